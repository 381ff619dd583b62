"""A finished tablebase, in memory or on disk."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any, NamedTuple

import msgspec

from plystorm.errors import RequestError
from plystorm.games.rules import DEEPEST, Position
from plystorm.kernels import load_kernel
from plystorm.scoring.contract import LONGEST_LINE
from plystorm.scoring.score import WIN
from plystorm.scoring.tablebase.packing import Packing
from plystorm.scoring.tablebase.pieces import SHARDS, Piece, Shelf
from plystorm.scoring.tablebase.walks import Walk


class Count(NamedTuple):
    score: int
    stored: int
    positions: int
    """With each image apart."""
    example: list[int]


class Contents(msgspec.Struct):
    folds: bool
    packing: Packing
    stored: int
    salt: int
    pieces: list[Piece]
    counts: list[Count]
    """The best score first."""


class Entry(NamedTuple):
    result: int
    """For the side to move: 1, 0 or -1, or the margin."""
    rounds: int
    """Without margins, the plies to the end. With them, a winner's best move lowers it."""

    def score(self, margins: bool) -> int:
        return self.result if margins else self.result * (WIN - self.rounds)


class Answer(NamedTuple):
    moves: list[tuple[str, int]]
    """Each with its score."""
    line: list[str]


class Table:
    """Safe to share among threads."""

    def __init__(
        self, name: str, contents: Contents, shelf: Shelf, walk: Walk, quick: Callable[[], Walk]
    ) -> None:
        """`quick` makes a walk for the look-ups that play moves. That may take a compiler."""
        self.name, self.contents, self.walk, self._make_quick = name, contents, walk, quick
        self._kernel, self._readers = load_kernel("_tablebase"), threading.local()
        with self._checked():
            pieces = [shelf.read(each.name) for each in contents.pieces]
            self._table = self._kernel.Table(pieces, contents.stored, contents.salt)

    @property
    def blocks(self) -> int:
        return int(self._reader(self.walk).blocks)

    def check_files(self) -> None:
        with self._checked():
            for shard in range(SHARDS):
                self._reader(self.walk).check_shard(shard)

    def entry(self, position: Position) -> Entry | None:
        with self._checked():
            found = self._reader(self.walk).entry(self.walk.state_of(position))
        return found and Entry(*found)

    def entries_in(self, block: int) -> list[tuple[Position, Entry]]:
        """Of the `blocks`, each has a few dozen positions, which are as good as a random sample."""
        with self._checked():
            found = self._reader(self.walk).entries_in(block)
        return [(self.walk.position_of(state), Entry(*entry)) for state, *entry in found]

    def answer(self, position: Position) -> Answer | None:
        """None unless the position is in it, and is unfinished."""
        walk = self._quick
        reader, state = self._reader(walk), walk.state_of(position)
        with self._checked():
            if not (entry := reader.entry(state)) or not (moves := reader.move_scores(state)):
                return None
            line = reader.line(state, DEEPEST if entry[0] else LONGEST_LINE)
        codes, scores = zip(*moves, strict=True)
        named = zip(walk.names(state, codes, in_turn=False), scores, strict=True)
        return Answer(list(named), walk.names(state, line, in_turn=True))

    def score_rows(self, rows: bytes, moves: int, out_address: int) -> None:
        """For a game on a grid, as in kernel/batch.pxi. It fills in only what is not scored yet."""
        cells = self.walk.game.cell_count
        with self._checked():
            self._reader(self.walk).score_rows(rows, len(rows) // cells, cells, moves, out_address)

    @cached_property
    def _quick(self) -> Walk:
        return self._make_quick()

    def _reader(self, walk: Walk) -> Any:
        readers, name = vars(self._readers), type(walk).__name__
        if name not in readers:
            keys = self._kernel.Keys(walk.walker(), self.contents.packing)
            readers[name] = self._kernel.Reader(self._table, keys)
        return readers[name]

    @contextmanager
    def _checked(self) -> Iterator[None]:
        try:
            yield
        except self._kernel.Damaged:
            raise damaged(
                self.name, "a file is cut short or damaged; delete that folder, and build it again"
            ) from None
        except OSError as error:
            raise damaged(self.name, f"{error.filename}: {error.strerror}") from None


def damaged(name: str, cause: object) -> RequestError:
    return RequestError("internal", "book", f"the tablebase {name} cannot be used: {cause}")
