"""Values, replies and trees, in words and in pictures."""
