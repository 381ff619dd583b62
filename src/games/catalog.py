"""Finds a game by the name that a request gives."""

import re
from collections.abc import Callable
from difflib import get_close_matches
from functools import cache, lru_cache
from typing import Any

from plystorm.errors import SetupError
from plystorm.games.connect4 import ConnectFour
from plystorm.games.gomoku import SIZES, USUAL_SIZE, Gomoku
from plystorm.games.grid import GridGame
from plystorm.games.mnk import MnkGame
from plystorm.games.plugin import Plugin
from plystorm.games.registry import GameClass, Registry, family_of
from plystorm.games.rules import Rules
from plystorm.games.wording import quoted

DEFAULT_GAME = "tictactoe"
_SPELLINGS = ("tictactoe", "mnk:W,H,K", "connect4", "connect4:WxH", "gomoku", "gomoku:N")


@lru_cache(maxsize=256)
def game_named(name: str) -> Rules[Any]:
    """The game's `name` is its canonical spelling. Raises ValueError for an unknown one."""
    spelt, colon, size = name.partition(":")
    family = family_of(spelt)
    if family not in _FAMILIES:
        return _plugin(name, family, size if colon else None)
    try:
        return _FAMILIES[family](*(_numbers(size) if colon else ()))
    except ValueError as sizes:
        raise ValueError(f"{quoted(name)} is not supported: {sizes}") from None


def _plugin(name: str, family: str, argument: str | None) -> Plugin:
    try:
        plugins = registry.classes()
    except SetupError as error:
        raise ValueError(f"{quoted(name)} cannot be looked for: {error}") from None
    if family not in plugins:
        nearest = get_close_matches(family[:40], [*_FAMILIES, *plugins], n=1)
        hint = f" (did you mean {nearest[0]}?)" if nearest else ""
        *others, last = *_SPELLINGS, *(each.name for each in plugins.values())
        raise ValueError(
            f"unknown game {quoted(name)}{hint}; the games are {', '.join(others)} and {last}"
        )
    kind: Any = plugins[family]
    try:
        if argument is None:
            return Plugin(kind.name, kind())
        return Plugin(f"{kind.name}:{argument}", kind(argument))
    except (Exception, SystemExit) as error:
        raise ValueError(f"{quoted(name)} is not supported: {str(error)[:500]}") from None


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


@cache
def _gomoku(*size: int) -> GridGame:
    match size:
        case ():
            return _gomoku(USUAL_SIZE)
        case (width, height) if width == height:
            return _gomoku(width)
        case (width,) if width in SIZES:
            return Gomoku(width)
    raise ValueError(f"gomoku:N is a square board, with N from {SIZES[0]} to {SIZES[-1]}")


_FAMILIES: dict[str, Callable[..., GridGame]] = {
    "tictactoe": _tictactoe,
    "mnk": _mnk,
    "connect4": _connect4,
    "gomoku": _gomoku,
}

registry = Registry(built_in=_FAMILIES)


def register_game(game: GameClass) -> GameClass:
    """Lets requests in this process name a game of your own. It can decorate the class."""
    registry.add(game)
    return game
