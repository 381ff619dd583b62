"""Finds a game by the name that a request gives."""

from functools import lru_cache

from plystorm.games.connect4 import ConnectFour
from plystorm.games.grid import GridGame
from plystorm.games.mnk import MnkGame


@lru_cache(maxsize=256)
def game_named(name: str) -> GridGame:
    """The game's `name` is its canonical spelling. Raises ValueError for an unknown one."""
    if name == "tictactoe":
        return MnkGame(name, 3, 3, 3)
    if name == "connect4":
        return ConnectFour(name, 7, 6)
    raise ValueError(f"unknown game {name!r}; the games are tictactoe and connect4")
