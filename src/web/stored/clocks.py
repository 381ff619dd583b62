"""A stored game's clocks. Nothing ticks: they are brought up to date whenever the game is read."""

import time
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from plystorm.games.rules import other

G = TypeVar("G", bound="Timed")


@dataclass(frozen=True, kw_only=True)
class Timed:
    """All null for a game with no clock, as in version 1 of the database, which lacks them."""

    clock_ms: int | None = None
    """What each side began with."""
    increment_ms: int | None = None
    clocks: dict[str, int] | None = None
    """The milliseconds that X and O had left at `clocks_at`, in seconds since the epoch."""
    clocks_at: float | None = None
    flag: str | None = None
    """The side that has lost on time."""


def run_clock(game: G) -> G:
    """The game as it stands now. It also has the fields of a `Play`."""
    play: Any = game
    if game.clocks is None or game.clocks_at is None or play.over:
        return game
    now, side = time.time(), play.to_move
    left = max(0, game.clocks[side] - round(1000 * max(0.0, now - game.clocks_at)))
    game = replace(game, clocks=game.clocks | {side: left}, clocks_at=now)
    return game if left else with_result(replace(game, flag=side))


def with_increment(game: G, side: str) -> G:
    if game.clocks is None:
        return game
    return replace(game, clocks=game.clocks | {side: game.clocks[side] + (game.increment_ms or 0)})


def with_result(game: G) -> G:
    """A fallen flag overrules what the position says."""
    if game.flag is None:
        return game
    result: dict[str, Any] = {"over": True, "winner": other(game.flag)}
    if hasattr(game, "legal_moves"):
        result["legal_moves"] = []
    return replace(game, **result)
