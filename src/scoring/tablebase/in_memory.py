"""A build that stays in one process's memory, for the solve of a game with cycles."""

from collections.abc import Generator

from plystorm.games.rules import Position
from plystorm.scoring.tablebase.pieces import SHARDS, InMemory
from plystorm.scoring.tablebase.rounds import Build
from plystorm.scoring.tablebase.steps import take_step
from plystorm.scoring.tablebase.table import Table
from plystorm.scoring.tablebase.walks import Walk

SURVEYED = 2000


def solve_in_memory(walk: Walk, position: Position) -> Generator[tuple[int, int], None, Table]:
    """Yields about every millisecond, with the bytes that it holds and its positions so far."""
    shelf, build = InMemory(), Build.begin(walk, walk.state_of(position), SURVEYED)
    while not build.counts:
        step = take_step(walk, shelf, build.round, 0, SHARDS)
        try:
            while True:
                next(step)
                yield shelf.size + walk.weight, build.round.positions
        except StopIteration as end:
            build.finish(end.value, walk)
        shelf.keep(build.pieces)
    yield shelf.size + walk.weight, build.round.positions
    return Table(walk.game.name, build.contents(), shelf, walk, lambda: walk)
