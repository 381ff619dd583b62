"""Takes over a solve that has no end, from the search in Python or from the compiled one."""

import math
from collections.abc import Callable, Hashable, Iterator
from time import perf_counter

from plystorm.errors import RequestError
from plystorm.games.own.plugin import Plugin, PluginPosition
from plystorm.games.rules import DEEPEST, Position
from plystorm.scoring.contract import Frame, Search
from plystorm.scoring.plugin.retrograde import Solution, solve_backwards
from plystorm.scoring.score import SOLVE, WIN, is_decisive, to_root

LONGEST_LINE = 64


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
        unwrap: Callable[[Position], Hashable],
        solved: Solution,
        capacity: int,
        nodes_per_state: int,
    ) -> None:
        self._search, self._plugin, self._unwrap = search, plugin, unwrap
        self._solved, self._capacity, self._nodes_per_state = solved, capacity, nodes_per_state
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
        is_solved = depth == SOLVE and self._unwrap(position) in self._solved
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

    def bounds(self) -> tuple[int, int]:
        return (self._lower, self._upper) if self._steps else self._search.bounds()

    def line(self) -> list[str]:
        return self._line if self._steps else self._search.line()

    def stack(self, limit: int) -> list[Frame]:
        """All the moves are solved at once, and a split would begin that again for each."""
        return self._frames[:limit] if self._steps else self._search.stack(limit)

    def _solve(self) -> Iterator[None]:
        state, deepening = self._unwrap(self._position), self._deepen()
        solution = self._solved
        if state not in solution:
            solution = {}
            for _ in solve_backwards(self._plugin, state, self._capacity, solution):
                self._earlier_nodes += 1
                yield
                next(deepening, None)
                if self._is_settled():
                    return
            if len(self._solved) + len(solution) <= 2 * self._capacity:
                self._solved.update(solution)
        if solution:
            self._read(solution, state)
        else:
            yield from deepening
        if not self._is_settled():
            raise self._plugin.fault(
                f"it is not decided in {DEEPEST} plies, and too large to solve"
            )

    def _deepen(self) -> Iterator[None]:
        search = self._search
        for depth in range(1, DEEPEST):
            self._earlier_nodes += search.nodes
            search.start(self._position, depth, -WIN, WIN)
            while not search.run(math.inf, self._nodes_per_state):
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

    def _read(self, solution: Solution, state: Hashable) -> None:
        self._lower = self._upper = solution[state][0]
        moves = []
        for move in self._plugin.moves(PluginPosition(state, "X")):
            child, again = self._plugin.step(state, move)
            score = to_root(solution[child][0] if again else -solution[child][0], 1)
            moves.append((move, score, score))
        self._frames, self._line = [Frame(moves, None)], []
        while (best := solution[state][1]) is not None and len(self._line) < LONGEST_LINE:
            self._line.append(best)
            state, _ = self._plugin.step(state, best)
