"""The match runner: each opening with both colours, and several games at once."""

import math
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from queue import SimpleQueue
from typing import Any

from plystorm.engine.match.openings import random_openings
from plystorm.engine.match.players import Player, play_game
from plystorm.engine.match.record import MatchRecord
from plystorm.engine.match.result import MatchResult, PlayedGame
from plystorm.games.rules import Rules

GAMES = 200
MAX_PLIES = 400

OnResult = Callable[[MatchResult], object]
_Play = Callable[[Callable[[], bool]], PlayedGame | None]


def play_match(
    game: Rules[Any],
    players: Sequence[Player],
    *,
    games: int = GAMES,
    seed: int = 0,
    openings: Sequence[Sequence[str]] | None = None,
    max_plies: int = MAX_PLIES,
    at_once: int = 1,
    seconds: float = math.inf,
    folder: Path | None = None,
    fresh: bool = False,
    on_progress: OnResult | None = None,
) -> MatchResult:
    """An odd number of `games` is rounded up. After `seconds`, unfinished pairs are left out.

    With a `folder` it keeps a record there, and unless `fresh` it goes on from an earlier one.
    """
    ends, pairs = time.monotonic() + seconds, (games + 1) // 2
    terms = {
        "game": [game.name, game.digests.rules],
        "players": [each.identity for each in players],
        "openings": seed if openings is None else openings,
        "max_plies": max_plies,
    }
    record = MatchRecord(folder, terms, fresh) if folder else None
    played = [each for each in record.games if each.number < 2 * pairs] if record else []
    resumed = {each.number for each in played}
    starts = random_openings(game, seed) if openings is None else openings
    wanted = (
        partial(play_game, game, players, number, opening, max_plies)
        for pair, opening in enumerate(islice(starts, pairs if len(resumed) < 2 * pairs else 0))
        for number in (2 * pair, 2 * pair + 1)
        if number not in resumed
    )
    for each in _play_together(wanted, at_once, ends):
        played.append(each)
        if record:
            record.add(each)
        if on_progress:
            on_progress(MatchResult.of_pairs(played, resumed))
    return MatchResult.of_pairs(played, resumed)


def _play_together(plays: Iterable[_Play], at_once: int, ends: float) -> Iterator[PlayedGame]:
    """Yields the games as they end. A pool's threads would hold up the exit after Ctrl-C."""
    outcomes: SimpleQueue[PlayedGame | BaseException | None] = SimpleQueue()
    waiting, running, abandoned = iter(plays), 0, threading.Event()

    def is_stopped() -> bool:
        return abandoned.is_set() or time.monotonic() >= ends

    def run(play: _Play) -> None:
        try:
            outcomes.put(play(is_stopped))
        except BaseException as error:
            outcomes.put(error)

    try:
        while True:
            for play in islice(waiting, 0 if is_stopped() else at_once - running):
                threading.Thread(target=run, args=[play], name="plystorm-game", daemon=True).start()
                running += 1
            if not running:
                return
            outcome, running = outcomes.get(), running - 1
            if isinstance(outcome, BaseException):
                raise outcome
            if outcome:
                yield outcome
    finally:
        abandoned.set()
