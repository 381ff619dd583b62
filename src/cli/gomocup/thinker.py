"""The engine of a Gomocup player, kept within the manager's limits of time and memory."""

import threading
import time
from collections.abc import Iterable

import plystorm
from plystorm.games.gomoku import Gomoku
from plystorm.games.rules import Position

MOVES_TO_PLAN_FOR = 20
SPARE_MS = 10
"""For the pipes and the manager, on top of what the engine keeps back from a deadline."""
PROGRAM_MB = 48
"""More than the interpreter and the engine take without a table."""
TABLE_MB_PER_SECOND = 16
LONGEST_TURN_MS = 3_600_000
MOST_THREADS = 64
PLAIN_DEPTH = 3
"""Up to here plain minimax is quick. Deeper, the selective search is stopped instead."""


class Thinker:
    def __init__(self, table_mb: int, threads: int) -> None:
        self.limits = {"timeout_turn": 1000, "timeout_match": 0, "max_memory": 0}
        """By the keys of INFO. So is `time_left`, once it is known."""
        self.limits |= {"thread_num": threads, "max_depth": 0, "max_node": 0}
        self._most_table_mb = table_mb
        self._engine: tuple[tuple[int, int], plystorm.Engine] | None = None
        self._asked_at = 0.0

    def prepare(self, games: Iterable[Gomoku]) -> None:
        """Whatever a first search would load or build is not to come out of a move's time."""
        self.limits.pop("time_left", None)
        engine = self._fitting_engine()
        engine.clear_table()
        for game in games:
            engine.analyze(game=game.name, depth=1)
            engine.analyze(game=game.name, time_ms=1)

    def start_clock(self) -> None:
        self._asked_at = time.monotonic()

    def stop_clock(self) -> None:
        if (left := self._match_time_left()) is not None:
            self.limits["time_left"] = left - self._spent_ms()

    def think(self, game: Gomoku, position: Position, share: float = 1.0) -> plystorm.Reply:
        """For that share of the time that the move has left."""
        engine = self._fitting_engine()
        forced = game.faces_four(position)
        limit = {"depth": 2} if forced else {"deadline_ms": int(share * self.turn_time_left())}
        asked = {"game": game.name, "board": position, **limit}
        depth, nodes = self.limits["max_depth"], self.limits["max_node"]
        if forced or max(depth, nodes) <= 0:
            return engine.analyze(asked)
        if 0 < depth <= PLAIN_DEPTH:
            return engine.analyze(asked, depth=depth)
        enough = threading.Event()

        def watch(reply: plystorm.Reply) -> None:
            if 0 < depth <= reply.depth or 0 < nodes <= reply.nodes:
                enough.set()

        pending = engine.submit(asked, on_progress=watch)
        while not pending.done() and not enough.wait(0.001):
            pass
        pending.cancel()
        return pending.result()

    def turn_time_left(self) -> int:
        allowed, left = min(self.limits["timeout_turn"], LONGEST_TURN_MS), self._match_time_left()
        if left is not None:
            allowed = min(allowed, left // MOVES_TO_PLAN_FOR)
        return max(0, allowed - SPARE_MS - self._spent_ms())

    def close(self) -> None:
        if self._engine:
            self._engine[1].close()
        self._engine = None

    def _match_time_left(self) -> int | None:
        return self.limits.get("time_left", self.limits["timeout_match"] or None)

    def _spent_ms(self) -> int:
        return round((time.monotonic() - self._asked_at) * 1000)

    def _fitting_engine(self) -> plystorm.Engine:
        """The limits may come after START, and may change. Fresh memory is slow to touch."""
        seconds = max(1, self.limits["timeout_turn"] // 1000)
        table_mb = min(self._most_table_mb, TABLE_MB_PER_SECOND * seconds)
        if self.limits["max_memory"] > 0:
            table_mb = max(1, min(table_mb, (self.limits["max_memory"] >> 20) - PROGRAM_MB))
        size = max(1, min(self.limits["thread_num"], MOST_THREADS)), table_mb
        if self._engine is None or self._engine[0] != size:
            self.close()
            self._engine = size, plystorm.Engine(*size)
        return self._engine[1]
