"""Caches that hold games. They are emptied together, so that new names cannot fill the memory."""

import gc
from collections.abc import Callable
from functools import lru_cache
from typing import ParamSpec, TypeVar, cast

P = ParamSpec("P")
T = TypeVar("T")

MOST_GAMES = 128

_clearers: list[Callable[[], None]] = []
_made = 0


def holds_games(size: int) -> Callable[[Callable[P, T]], Callable[P, T]]:
    """`lru_cache`, for a function whose arguments or results lead to a game."""

    def decorate(function: Callable[P, T]) -> Callable[P, T]:
        cached = lru_cache(size)(function)
        _clearers.append(cached.cache_clear)
        return cast("Callable[P, T]", cached)

    return decorate


def count_new_game(weight: int = 1) -> None:
    """What is large counts as several games."""
    global _made
    _made += weight
    if _made >= MOST_GAMES:
        _made = 0
        for clear in _clearers:
            clear()
        gc.collect(1)  # finished trees hold their games, and a Storm worker seldom collects
