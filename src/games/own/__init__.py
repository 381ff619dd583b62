"""Games of users' own: how they are found, wrapped and checked."""
