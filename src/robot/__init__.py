"""Tic-tac-toe on a real table: a camera reads the mat, and an arm places the cubes."""
