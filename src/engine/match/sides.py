"""A match between two kinds of request."""

import json
import math
import os
import shlex
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from importlib.metadata import version
from random import Random
from typing import TYPE_CHECKING, Any

from plystorm.engine.base import BaseEngine
from plystorm.engine.embedded import MOST_THREADS, Engine
from plystorm.engine.match.openings import random_play
from plystorm.engine.match.players import Choice, Chooser, TimeControl, Turn
from plystorm.engine.match.result import MatchResult
from plystorm.engine.match.runner import GAMES, MAX_PLIES, OnResult, play_match
from plystorm.engine.verification import check_rules
from plystorm.errors import RequestError
from plystorm.games.catalog import registry
from plystorm.games.rules import Rules
from plystorm.games.wording import quoted
from plystorm.host import cores
from plystorm.protocol.parse import POSITION_FIELDS, parse_request
from plystorm.protocol.plain_values import plain
from plystorm.protocol.position import read_game
from plystorm.protocol.request import BEST_LEVEL, SENDERS_FIELDS
from plystorm.protocol.values import read_count
from plystorm.settings import Settings, home_folder
from plystorm.tree.admitted import AdmittedRequest

if TYPE_CHECKING:
    from plystorm.engine.client import Client

Fields = Mapping[str, Any] | str
"""A request's fields, perhaps as text such as "level=7 time_ms=100"."""

COMPARED_GAMES = 3
_NOT_A_SIDES = (POSITION_FIELDS - {"game"}) | SENDERS_FIELDS


def match(
    first: Fields,
    second: Fields,
    /,
    *,
    game: str | None = None,
    games: int = GAMES,
    seed: int = 0,
    max_plies: int = MAX_PLIES,
    seconds: float = math.inf,
    threads: int | None = None,
    table_mb: int | None = None,
    cluster: "Client | None" = None,
    timeout: float | None = None,
    record: bool = True,
    fresh: bool = False,
    on_progress: OnResult | None = None,
) -> MatchResult:
    """Plays a game on each of `threads` cores, or on each slot of `cluster`, from `connect()`.

    With `record` it goes on where the same match stopped, unless `fresh`. Raises RequestError.
    """
    registry.add_when_needed(Settings.load().game_files)
    both = [read_fields(each) for each in (first, second)]
    rules = read_game(game or both[0].get("game") or both[1].get("game"))
    sides = [Side(rules, each, cluster, table_mb, timeout) for each in both]
    if threads is None:
        threads = cluster.slots if cluster else cores()
    at_once = read_count("threads", plain(threads), 1, MOST_THREADS)
    # Searches in Python would take turns at one interpreter.
    is_python = not cluster and any(each.request.game.search == "python" for each in sides)
    return play_match(
        rules,
        sides,
        games=read_count("games", plain(games), 1),
        seed=read_count("seed", plain(seed), 0),
        max_plies=read_count("max_plies", plain(max_plies), 1),
        at_once=1 if is_python else at_once,
        seconds=seconds,
        folder=home_folder() / "matches" if record else None,
        fresh=fresh,
        on_progress=on_progress,
    )


class Side:
    """A player that asks an engine. It has a table of its own, so its opponent cannot help it."""

    def __init__(
        self,
        game: Rules[Any],
        fields: Fields,
        cluster: BaseEngine | None = None,
        table_mb: int | None = None,
        timeout: float | None = None,
    ) -> None:
        self._fields = {"game": game.name} | read_fields(fields)
        self._cluster, self._table_mb, self._timeout = cluster, table_mb, timeout
        self.request = parse_request(self._fields, (cluster or Settings.load()).limits)
        clock_ms, increment_ms = self.request.clock_ms, self.request.increment_ms or 0
        self.time_control = None if clock_ms is None else TimeControl(clock_ms, increment_ms)
        _check_same_rules(game, self.request.game)
        admitted = AdmittedRequest("", self.request, 0.0)
        where = "cluster" if cluster else table_mb
        self.identity = json.dumps(
            [
                admitted.fingerprint,
                admitted.plan.identity,
                admitted.evaluator,
                where,
                version("plystorm"),
            ]
        )
        if cluster:
            self._fields["fresh_table"] = os.urandom(8).hex()
        else:
            admitted.plan.scorer.prepare()

    @contextmanager
    def join(self, seed: int) -> Iterator[Chooser]:
        fields = {"seed": seed} | self._fields if self.request.level < BEST_LEVEL else self._fields
        if self._cluster:
            yield partial(self._choose, self._cluster, fields)
            return
        with Engine(1, self._table_mb, precompile=False) as engine:
            if self.request.is_timed:
                engine.clear_table()  # or the first move would pay for the table's pages
            yield partial(self._choose, engine, fields)

    def limits_for(self, clock_ms: float | None) -> dict[str, Any]:
        """The fields that tell the engine what is left on its clock."""
        return {"clock_ms": clock_ms}

    def _choose(self, engine: BaseEngine, fields: Mapping[str, Any], turn: Turn) -> Choice:
        asked = {**fields, **self.limits_for(turn.clock_ms), "moves": list(turn.moves)}
        reply = engine.analyze(asked, timeout=self._timeout)
        check_rules(reply.game, reply.digest or "")
        # A lower level may well throw a proved win away.
        return Choice(reply.move or "", reply.outcome == "win" and self.request.level == BEST_LEVEL)


def read_fields(side: Fields) -> dict[str, Any]:
    """In text, a name with no value is a switch that is on."""
    if isinstance(side, str):
        try:
            words = [each.partition("=") for each in shlex.split(side)]
        except ValueError as error:
            raise RequestError("bad_field", None, f"in {quoted(side)}: {error}") from None
        side = {name.replace("-", "_"): value if sign else True for name, sign, value in words}
    for name in _NOT_A_SIDES.intersection(side):
        raise RequestError("bad_field", name, f"a side of a match takes no {name}")
    return dict(plain(side))


def _check_same_rules(game: Rules[Any], other: Rules[Any]) -> None:
    """By a few random games, since the same rules can be written in many ways."""

    def choices(rules: Rules[Any], position: Any) -> object:
        result = rules.result(position)
        return (position.to_move, set(rules.moves(position))) if result is None else result > 0

    for seed in range(0 if other.name == game.name else COMPARED_GAMES):
        moves, _ = random_play(game, MAX_PLIES, Random(seed))
        ours, theirs = game.start(), other.start()
        for ply in range(len(moves) + 1):
            if choices(game, ours) != choices(other, theirs):
                where = f"after {quoted(' '.join(moves[:ply]))}" if ply else "at the start"
                message = f"{other.name} has other rules than {game.name}: they differ {where}"
                raise RequestError("bad_game", "game", message)
            if ply < len(moves):
                ours, theirs = game.play(ours, moves[ply]), other.play(theirs, moves[ply])
