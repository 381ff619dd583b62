"""The search of an ArrayGame: its rules compiled by Numba, under a kernel for any game."""
