"""Playing gomoku under a tournament manager, by the Gomocup protocol."""
