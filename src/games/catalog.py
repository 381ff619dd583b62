"""Finds a game by the name that a request gives."""

import re
from collections.abc import Callable
from difflib import get_close_matches
from functools import cache, lru_cache

from plystorm.games.connect4 import ConnectFour
from plystorm.games.grid import GridGame
from plystorm.games.mnk import MnkGame
from plystorm.games.wording import quoted

DEFAULT_GAME = "tictactoe"


@lru_cache(maxsize=256)
def game_named(name: str) -> GridGame:
    """The game's `name` is its canonical spelling. Raises ValueError for an unknown one."""
    family, colon, size = name.partition(":")
    family = re.sub(r"[\s_-]", "", family).lower()
    if family not in _FAMILIES:
        nearest = get_close_matches(family[:40], _FAMILIES, n=1)
        hint = f" (did you mean {nearest[0]}?)" if nearest else ""
        raise ValueError(
            f"unknown game {quoted(name)}{hint}; "
            "the games are tictactoe, mnk:W,H,K, connect4 and connect4:WxH"
        )
    try:
        return _FAMILIES[family](*(_numbers(size) if colon else ()))
    except ValueError as sizes:
        raise ValueError(f"{quoted(name)} is not supported: {sizes}") from None


def _numbers(size: str) -> list[int]:
    """A part that is not a small number reads as 0, which no game supports."""
    parts = [part.strip() for part in re.split("[,xX\N{MULTIPLICATION SIGN}]", size)]
    return [int(part) if re.fullmatch("[0-9]{1,3}", part) else 0 for part in parts]


@cache
def _tictactoe(*size: int) -> GridGame:
    if size:
        raise ValueError("tictactoe takes no size; other boards are mnk:W,H,K, up to 8x8")
    return MnkGame("tictactoe", 3, 3, 3)


@cache
def _mnk(*size: int) -> GridGame:
    match size:
        case (width, height, run) if min(size) >= 1 and 2 <= run <= max(width, height) <= 8:
            return MnkGame(f"mnk:{width},{height},{run}", width, height, run)
    raise ValueError(
        "mnk:W,H,K goes up to 8x8, with W and H from 1 to 8 and K from 2 to the longer side"
    )


@cache
def _connect4(*size: int) -> GridGame:
    match size:
        case ():
            return ConnectFour("connect4", 7, 6)
        case (7, 6):
            return _connect4()
        case (width, height) if 4 <= width <= 9 and 4 <= height <= 7:
            return ConnectFour(f"connect4:{width}x{height}", width, height)
    raise ValueError("connect4:WxH goes from 4x4 to 9x7, with W from 4 to 9 and H from 4 to 7")


_FAMILIES: dict[str, Callable[..., GridGame]] = {
    "tictactoe": _tictactoe,
    "mnk": _mnk,
    "connect4": _connect4,
}
