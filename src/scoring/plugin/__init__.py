"""The search for games of users' own, in plain Python."""
