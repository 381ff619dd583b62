"""A build that stays in one process's memory, within the size of its transposition table."""

from collections.abc import Callable, Generator
from time import perf_counter

from plystorm.errors import RequestError
from plystorm.games.rules import Position
from plystorm.scoring.object_table import Memory
from plystorm.scoring.tablebase.pieces import SHARDS, InMemory
from plystorm.scoring.tablebase.rounds import Build
from plystorm.scoring.tablebase.steps import take_step
from plystorm.scoring.tablebase.table import Table
from plystorm.scoring.tablebase.walks import Walk

SURVEYED = 2000
SMALL_LIST_SHARE = 1 / 32
"""A list that takes less of the memory than this never waits for room."""
IDLE_LIST_SECONDS = 2.0
"""One that has stood still for this long is suspended, and may never go on."""


def solve_within(
    memory: Memory, walk: Callable[[], Walk], position: Position
) -> Generator[tuple[int, Table | None, int], None, None]:
    """Yields about every millisecond: the new positions, any solution, and the bytes that it holds.

    If the positions do not fit, it ends with no solution.
    """
    listing, listed, solution = _Listing(walk, position, memory), 0, None
    try:
        while listing.size <= memory.size and not (solution := listing.grow()):
            yield listing.positions - listed, None, listing.size
            listed = listing.positions
        size = listing.size
    except RequestError as error:
        if error.code != "over_limit":
            raise
    finally:
        listing.drop()
    if solution:
        yield 0, solution, size


class _Listing:
    """A list of states in the making. Where all do not fit together, the largest goes on."""

    def __init__(self, walk: Callable[[], Walk], position: Position, memory: Memory) -> None:
        self._walk, self._position, self._memory = walk, position, memory
        self._making: Generator[tuple[int, int], None, Table] | None = None
        self._grown_at = 0.0
        self.size = self.positions = 0

    def grow(self) -> Table | None:
        """Takes a step if there is room, and gives the solution once it is whole."""
        if not self._finds_room():
            return None
        if (making := self._making) is None:
            making = self._making = _build(self._walk(), self._position)
            self._memory.lists.add(self)
        self._grown_at = perf_counter()
        try:
            size, self.positions = next(making)
        except StopIteration as end:
            solution: Table = end.value
            return solution
        more, self.size = size - self.size, size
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


def _build(walk: Walk, position: Position) -> Generator[tuple[int, int], None, Table]:
    """Yields about every millisecond, with the bytes that it holds and its positions so far."""
    shelf, build = InMemory(), Build.begin(walk, walk.state_of(position), SURVEYED)
    while not build.counts:
        step = take_step(walk, shelf, build.round, 0, SHARDS)
        try:
            while True:
                next(step)
                yield shelf.size + walk.weight, build.round.positions
        except StopIteration as end:
            build = build.after(end.value, walk)
        shelf.keep(build.pieces)
    yield shelf.size + walk.weight, build.round.positions
    return Table(walk.game.name, build.contents(), shelf, walk, lambda: walk)
