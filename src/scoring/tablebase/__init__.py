"""The backward solver, which gives every position of a game its value, and its tables."""
