"""Takes over a solve that has no end, from the search in Python or from the compiled one."""

import logging
import math
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from functools import cache
from time import perf_counter

from plystorm.errors import RequestError
from plystorm.games.own.plugin import Plugin
from plystorm.games.rules import DEEPEST, Position
from plystorm.scoring.contract import Frame, Search
from plystorm.scoring.object_table import Memory
from plystorm.scoring.score import SOLVE, WIN, is_decisive
from plystorm.scoring.tablebase.answered import Answered
from plystorm.scoring.tablebase.in_memory import solve_within
from plystorm.scoring.tablebase.table import Table
from plystorm.scoring.tablebase.walks import Walk

log = logging.getLogger(__name__)

TURN_SECONDS, DEEPENING_SHARE = 0.001, 0.5
"""Deepening gets turns so long, and that share of the time that listing takes."""


class Endless(Exception):
    """A solve met a repeated position, or a line too long for the stack."""


class WithEndlessSolves:
    """Passes every call on to a search, until that raises Endless.

    Two methods then take turns. Listing every state proves any value, if they all fit. Deepening
    needs no room, but proves only a forced win or loss.
    """

    def __init__(
        self,
        search: Search,
        plugin: Plugin,
        tag: str,
        memory: Memory,
        walk: Callable[[], Walk],
    ) -> None:
        self._search, self._plugin, self._tag, self._memory = search, plugin, tag, memory
        self._walk = walk
        self.take_costly, self.learn = search.take_costly, search.learn

    @property
    def nodes(self) -> int:
        return self._earlier_nodes + self._search.nodes

    def start(self, position: Position, depth: int, alpha: int, beta: int) -> None:
        self._search.start(position, depth, alpha, beta)
        self._position, self._window = position, (alpha, beta)
        self._earlier_nodes = 0
        self._lower, self._upper = -WIN, WIN
        self._line: list[str] = []
        self._frames: list[Frame] = []
        is_solved = depth == SOLVE and self._solution_with(position)
        self._steps = self._solve() if is_solved else None

    def run(self, seconds: float, nodes: int = 0) -> bool:
        until, most = perf_counter() + seconds, self.nodes + nodes if nodes else math.inf
        try:
            if self._steps is None:
                try:
                    return self._search.run(seconds, nodes)
                except Endless:
                    self._steps = self._solve()
            for _ in self._steps:
                if perf_counter() >= until or self.nodes >= most:
                    return False
        except RequestError:
            raise
        except (Exception, SystemExit) as error:
            raise self._plugin.raised(error) from error
        return True

    def let_go(self) -> None:
        """Frees what an unfinished search holds. Its generators would keep it in a cycle."""
        self._steps = None
        self._search.let_go()

    def bounds(self) -> tuple[int, int]:
        return (self._lower, self._upper) if self._steps else self._search.bounds()

    def line(self) -> list[str]:
        return self._line if self._steps else self._search.line()

    def stack(self, limit: int) -> list[Frame]:
        """All the moves are solved at once, and a split would begin that again for each."""
        return self._frames[:limit] if self._steps else self._search.stack(limit)

    def _solve(self) -> Iterator[None]:
        deepening = self._deepen()
        solution = self._solution_with(self._position) or (yield from self._list(deepening))
        if solution and (answer := solution.answer(self._position)):
            found = Answered(answer)
            self._lower, self._upper = found.bounds()
            self._frames, self._line = found.stack(1), found.line()
        elif not self._is_settled():
            yield from deepening
        if not self._is_settled():
            raise self._plugin.fault(
                f"it is not decided in {DEEPEST} plies, and too large to solve"
            )

    def _solution_with(self, position: Position) -> Table | None:
        known = (each for tag, each, _ in self._memory.solutions if tag == self._tag)
        return next((each for each in known if each.entry(position)), None)

    def _list(self, deepening: Iterator[None]) -> Generator[None, None, Table | None]:
        """None if the states do not fit, or deepening is first to settle the window."""
        owed, since = TURN_SECONDS, perf_counter()
        with closing(solve_within(self._memory, self._walk, self._position)) as listing:
            for positions, solution, size in listing:
                self._earlier_nodes += max(1, positions)
                if solution:
                    self._memory.add_solution(self._tag, solution, size)
                    return solution
                owed += DEEPENING_SHARE * (perf_counter() - since)
                yield
                if owed > 0:
                    began = perf_counter()
                    next(deepening, None)
                    owed -= perf_counter() - began
                since = perf_counter()
                if self._is_settled():
                    return None
        _say_too_large(self._plugin.name, round(self._memory.size / 2**20))
        return None

    def _deepen(self) -> Iterator[None]:
        search = self._search
        for depth in range(1, DEEPEST):
            self._earlier_nodes += search.nodes
            search.start(self._position, depth, -WIN, WIN)
            while not search.run(TURN_SECONDS):
                yield
            score, horizon = search.bounds()[0], WIN - depth - 1
            if is_decisive(score):
                self._lower, self._upper, self._line = score, score, search.line()
            else:
                self._lower, self._upper, self._line = -horizon, horizon, search.line()[:1]
            if self._is_settled():
                return
            yield

    def _is_settled(self) -> bool:
        alpha, beta = self._window
        return max(self._lower, alpha) >= min(self._upper, beta)


@cache
def _say_too_large(game: str, megabytes: int) -> None:
    log.warning(
        "%s has cycles, and its positions do not fit in the table's %d MB. So a solve can prove "
        "only a forced win or loss, and may never end. Try `plystorm tablebase build`.",
        game,
        megabytes,
    )
