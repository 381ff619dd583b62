"""Finds a game by the name that a request gives."""

import re
from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path
from typing import Any, TypeVar

from plystorm.errors import SetupError
from plystorm.games import connect4, gomoku, mnk, renju
from plystorm.games.array_game import ArrayGame
from plystorm.games.caches import count_new_game, holds_games
from plystorm.games.own.interpreted import ArrayPlugin
from plystorm.games.own.open_spiel import OpenSpiel
from plystorm.games.own.plugin import Plugin
from plystorm.games.own.registry import GameClass, Registry, family_of, file_of
from plystorm.games.rules import Rules
from plystorm.games.wording import quoted

G = TypeVar("G", bound=GameClass)

FAMILIES = {
    family_of(family.name): family
    for family in (
        mnk.TICTACTOE,
        mnk.FAMILY,
        connect4.FAMILY,
        gomoku.FAMILY,
        gomoku.EXACT_FAMILY,
        renju.FAMILY,
    )
}
"""The built-in games. A new one takes one line here."""

DEFAULT_GAME = mnk.TICTACTOE.name

registry = Registry(built_in=FAMILIES.keys())


def game_named(name: str) -> Rules[Any]:
    """The game's `name` is its canonical spelling. Raises ValueError for an unknown one."""
    return _game_named(name, registry.revision)


def is_replaced(game: Rules[Any]) -> bool:
    """Whether its class has been registered again since."""
    return game.is_plugin and game.revision < registry.revisions[family_of(game.name.split(":")[0])]


@holds_games(256)
def _game_named(name: str, _revision: int) -> Rules[Any]:
    spelt, colon, size = name.partition(":")
    family = family_of(spelt)
    argument = size if colon else None
    game = (_built_in if family in FAMILIES else _plugin)(name, family, argument)
    count_new_game()
    return game


def _built_in(name: str, family: str, size: str | None) -> Rules[Any]:
    try:
        return FAMILIES[family].sized(*(() if size is None else _numbers(size)))
    except ValueError as sizes:
        raise ValueError(f"{quoted(name)} is not supported: {sizes}") from None


def spellings() -> list[str]:
    """The ways to name a built-in game."""
    return [spelling for family in FAMILIES.values() for spelling in family.spellings]


def built_in_game(name: object) -> Rules[Any] | None:
    """The built-in game with just this name and no size, if any. It runs no user's code."""
    if isinstance(name, str) and name in FAMILIES:
        with suppress(ValueError):
            return game_named(name)
    return None


def _plugin(name: str, family: str, argument: str | None) -> Plugin:
    try:
        plugins = registry.classes()
    except SetupError as error:
        raise ValueError(f"{quoted(name)} cannot be looked for: {error}") from None
    kind: Any = plugins.get(family, OpenSpiel if family == OpenSpiel.name else None)
    if kind is None:
        nearest = get_close_matches(family[:40], [*FAMILIES, *plugins], n=1)
        hint = f" (did you mean {nearest[0]}?)" if nearest else ""
        *others, last = *spellings(), *(each.name for each in plugins.values())
        raise ValueError(
            f"unknown game {quoted(name)}{hint}; the games are {', '.join(others)} and {last}"
        )
    revision = registry.revisions[family]
    wrapped = ArrayPlugin if issubclass(kind, ArrayGame) else Plugin
    try:
        game = kind() if argument is None else kind(argument)
        digests = registry.digests(kind).of(game)
        plugin = wrapped(kind.name + ("" if argument is None else f":{argument}"), game, revision)
    except (Exception, SystemExit) as error:
        raise ValueError(f"{quoted(name)} is not supported: {str(error)[:500]}") from None
    plugin.digests, plugin.folder = digests, Path(file_of(kind) or "game").absolute().parent
    if plugin.symmetries > 1:
        plugin.images_digest = f"{plugin.symmetries}-{registry.digests(kind).of_symmetric}"
    return plugin


def _numbers(size: str) -> list[int]:
    """A part that is not a small number reads as 0, which no game supports."""
    parts = [part.strip() for part in re.split("[,xX\N{MULTIPLICATION SIGN}]", size)]
    return [int(part) if re.fullmatch("[0-9]{1,3}", part) else 0 for part in parts]


def register_game(game: G) -> G:
    """Lets requests in this process name a game of your own. It can decorate the class.

    Registering it again, as rerunning a notebook's cell does, replaces it.
    """
    registry.replace(game)
    return game
