"""Takes over a solve that has no end, from the search in Python or from the compiled one."""

import math
from collections.abc import Callable, Generator, Hashable, Iterator
from time import perf_counter

from plystorm.errors import RequestError
from plystorm.games.own.plugin import Plugin, PluginPosition
from plystorm.games.rules import DEEPEST, Position
from plystorm.scoring.contract import Frame, Search
from plystorm.scoring.object_table import Memory, Scales
from plystorm.scoring.plugin.retrograde import Solution
from plystorm.scoring.score import SOLVE, WIN, is_decisive, to_root

LONGEST_LINE = 64
SMALL_LIST_SHARE = 1 / 32
"""A list that takes less of the memory than this never waits for room."""
IDLE_LIST_SECONDS = 2.0
"""One that has stood still for this long is suspended, and may never go on."""


class Endless(Exception):
    """A solve met a repeated position, or a line too long for the stack."""


class _Listing:
    """A list of states in the making. Where all do not fit together, the largest goes on."""

    def __init__(self, plugin: Plugin, state: Hashable, memory: Memory, scales: Scales) -> None:
        self._plugin, self._state, self._memory, self._scales = plugin, state, memory, scales
        self._making: tuple[Solution, Iterator[int]] | None = None
        self._grown_at = 0.0
        self.size = 0

    def grow(self) -> Solution | None:
        """Takes a step if there is room, and gives the solution once it is whole."""
        if not self._finds_room():
            return None
        if (making := self._making) is None:
            solution = Solution(self._plugin)
            making = self._making = solution, solution.solve(self._state, self._scales)
            self._memory.lists.add(self)
        self._grown_at = perf_counter()
        if (more := next(making[1], None)) is None:
            return making[0]
        self.size += more
        self._memory.lend(more)
        return None

    def drop(self) -> None:
        """If it is to grow after this, it begins again."""
        size, self.size, self._making = self.size, 0, None
        self._memory.lists.discard(self)
        self._memory.lend(-size)

    def _finds_room(self) -> bool:
        memory = self._memory
        if len(memory.lists) < 2 or self.size < SMALL_LIST_SHARE * memory.size:
            return True
        others: list[_Listing] = [each for each in memory.lists.copy() if each is not self]
        if self.size + sum([each.size for each in others]) <= memory.size:
            return True
        idle_since = perf_counter() - IDLE_LIST_SECONDS
        yielding = [o for o in others if o.size <= self.size or o._grown_at < idle_since]
        # Only the largest takes from the others, or two could undo each other's work for ever.
        if len(yielding) < len(others):
            return False
        for each in sorted(yielding, key=lambda each: each._grown_at)[:1]:
            each.drop()
        return True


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
        tag: str,
        memory: Memory,
        scales: Scales,
        nodes_per_state: int,
    ) -> None:
        self._search, self._plugin, self._unwrap = search, plugin, unwrap
        self._tag, self._memory, self._scales = tag, memory, scales
        self._nodes_per_state = nodes_per_state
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
        is_solved = depth == SOLVE and self._solution_with(self._unwrap(position))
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
        state, deepening = self._unwrap(self._position), self._deepen()
        solution = self._solution_with(state) or (yield from self._list(state, deepening))
        if solution:
            self._read(solution, state)
        elif not self._is_settled():
            yield from deepening
        if not self._is_settled():
            raise self._plugin.fault(
                f"it is not decided in {DEEPEST} plies, and too large to solve"
            )

    def _solution_with(self, state: Hashable) -> Solution | None:
        known = (each for tag, each, _ in self._memory.solutions if tag == self._tag)
        return next((each for each in known if state in each), None)

    def _list(
        self, state: Hashable, deepening: Iterator[None]
    ) -> Generator[None, None, Solution | None]:
        """None if the states do not fit, or deepening is first to settle the window."""
        memory = self._memory
        listing = _Listing(self._plugin, state, memory, self._scales)
        try:
            while (solution := listing.grow()) is None:
                self._earlier_nodes += 1
                yield
                next(deepening, None)
                if listing.size > memory.size or self._is_settled():
                    return None
            size = listing.size
        finally:
            listing.drop()
        memory.add_solution(self._tag, solution, size)
        return solution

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
        self._lower = self._upper = solution.score(state)
        moves = []
        for move in self._plugin.moves(PluginPosition(state, "X")):
            child, again = self._plugin.step(state, move)
            score = to_root(solution.score(child) * (1 if again else -1), 1)
            moves.append((move, score, score))
        self._frames, self._line = [Frame(moves, None)], []
        while (best := solution.best_move(state)) is not None and len(self._line) < LONGEST_LINE:
            self._line.append(best)
            state, _ = self._plugin.step(state, best)
