"""What `plystorm learn` makes: a network that evaluates an ArrayGame, and where it is kept."""
