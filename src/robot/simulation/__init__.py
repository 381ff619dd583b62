"""A table with no hardware: rendered pictures, an arm on a pseudo-terminal, and a player."""
