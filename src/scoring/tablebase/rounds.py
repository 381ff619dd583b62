"""The course of a build: which round comes next, and which steps it still needs.

1. Down. Each round adds the new children of the last round's positions, and notes the edges.
2. Up. In each round, the positions that were just decided tell their parents. Without margins, any
   win decides a position, so the round in which that happens is its distance to the end.
3. Write. What is still open is a draw, since neither side can force its way out.

With margins, a position first waits for all of its children. Once no more can be decided that way,
the largest win that an open position has secured is the *bar*: nobody can do better, so whoever
reaches it is decided. The bar falls until no open position has secured a win.
"""

import math
from itertools import pairwise
from typing import Self
from zlib import crc32

import msgspec
from msgspec.structs import replace

from plystorm.errors import RequestError
from plystorm.scoring.score import HEURISTIC_LIMIT, WIN
from plystorm.scoring.tablebase.packing import Extent, packing_of
from plystorm.scoring.tablebase.pieces import SHARDS, Column, Piece
from plystorm.scoring.tablebase.steps import GROWING, Done, Kind, Round
from plystorm.scoring.tablebase.table import Contents, Count
from plystorm.scoring.tablebase.walks import State, Walk

_USED_UP: dict[Kind, tuple[Column, ...]] = {
    "down": ("batch",),
    "link": ("facts", "edges"),
    "up": ("open", "news"),
    "write": ("keys", "symmetric", "decided"),
}
_ALSO_READ: dict[Kind, Column] = {"down": "keys", "up": "parents"}

STEP_SECONDS = 0.02, 2.0
"""A shorter step is not worth sending. A longer one would be much to lose, and to wait for."""
OVERHEAD_BYTES = 10_000
"""A round takes as long as if it had so many more to read."""


class Build(msgspec.Struct):
    """It is never changed, so whenever a run ends, it has a whole one to save."""

    round: Round
    extents: list[Extent]
    surveyed: int
    restarts: int = 0
    done: list[Done] = []
    """The finished steps of this round."""
    added: list[int] = []
    """The positions of each round down."""
    decided: int = 0
    pace: float = 1e-8
    """The seconds that the last round took for each byte that it read."""
    counts: list[Count] = []
    """Empty until it is finished."""

    @classmethod
    def begin(cls, walk: Walk, root: State, surveyed: int) -> Self:
        extents = walk.survey([root], surveyed)
        first = Round("down", 0, list(root), walk.symmetries > 1, packing_of(extents))
        return cls(first, extents, surveyed)

    @property
    def pieces(self) -> list[Piece]:
        """All that are still needed. A shard's pieces of one column are in the order of writing."""
        left, replaced = self._left(), {name for each in self.done for name in each.replaced}
        earlier = [
            each
            for each in self.round.pieces
            if each.name not in replaced
            and (each.column not in _USED_UP[self.round.kind] or any(each.meets(*s) for s in left))
        ]
        return earlier + [piece for each in self.done for piece in each.pieces]

    @property
    def bytes_to_read(self) -> int:
        return sum(each.size for each in self.round.pieces if self._is_read(each))

    def for_steps(self) -> Round:
        """The round, without the pieces that no step looks at."""
        last = {each.column: each for each in self.round.pieces if each.column in GROWING}
        pieces = [p for p in self.round.pieces if self._is_read(p) or p is last.get(p.column)]
        return replace(self.round, pieces=pieces)

    def steps(self, slots: int, step_bytes: int) -> list[tuple[int, int]]:
        """The ranges of shards that are left, cut so that they keep all slots busy to the end."""
        size = self.bytes_to_read
        count = step_count(self.pace * (size + OVERHEAD_BYTES), size / step_bytes, slots)
        cuts = [SHARDS * each // count for each in range(count)]
        return [
            step
            for first, end in self._left()
            for step in pairwise([first, *(each for each in cuts if first < each < end), end])
        ]

    def after(self, done: Done, walk: Walk) -> "Build":
        """With a step's result. With a misfit, all that was done so far is void."""
        if done.misfit is not None:
            return self._begun_again(walk, done.misfit)
        build = replace(self, done=[*self.done, done])
        return build if build._left() else build._in_next_round(walk)

    def contents(self) -> Contents:
        last = self.round
        return Contents(
            last.folds, last.packing, last.positions, last.salt, last.pieces, self.counts
        )

    def _left(self) -> list[tuple[int, int]]:
        ends = sorted(end for each in self.done for end in (each.first, each.end))
        gaps = zip([0, *ends[1::2]], [*ends[::2], SHARDS], strict=True)
        return [(first, end) for first, end in gaps if first < end]

    def _is_read(self, piece: Piece) -> bool:
        return piece.column in (*_USED_UP[self.round.kind], _ALSO_READ.get(self.round.kind))

    def _in_next_round(self, walk: Walk) -> "Build":
        old, done, pieces = self.round, self.done, self.pieces
        found, seconds = sum(each.found for each in done), sum(each.seconds for each in done)
        columns = {each.column for each in pieces}
        new = replace(old, number=old.number + 1, pieces=pieces)
        pace = seconds / (self.bytes_to_read + OVERHEAD_BYTES)
        build = replace(self, round=new, done=[], pace=pace)
        if old.kind == "write":
            build.counts = _summed([count for each in done for count in each.counts])
        elif old.kind == "down":
            build.added, new.positions = [*self.added, found], old.positions + found
            if "batch" not in columns:
                new.kind, new.number, new.bar = "link", 1, WIN if walk.game.margins else 1
        else:
            build.decided += found
            new.kind, new.bar = "up", old.bar if "news" in columns else max(e.most for e in done)
            if "open" not in columns or not new.bar:
                new.kind, new.salt = "write", crc32(repr([old.packing, old.root]).encode())
                new.pieces = [each for each in pieces if each.column in _USED_UP["write"]]
        if new.number >= WIN - HEURISTIC_LIMIT:
            message = f"{walk.game.name} goes on for more than {new.number - 1:,} plies"
            raise RequestError("over_limit", "game", message)
        return build

    def _begun_again(self, walk: Walk, misfit: list[int]) -> "Build":
        """What did not fit gets twice the room, and if that happens often, so does all else."""
        surveyed = min(2 * self.surveyed, 4 * walk.surveyed)
        found = walk.survey([self.round.root, misfit], surveyed)
        extents = [
            old.joined(new) if old.holds(value) and self.restarts < 2 else old.joined(new).doubled()
            for old, new, value in zip(self.extents, found, misfit, strict=True)
        ]
        first = Round("down", 0, self.round.root, self.round.folds, packing_of(extents))
        return Build(first, extents, surveyed, self.restarts + 1)


def step_count(seconds: float, fewest: float, slots: int) -> int:
    """For a round that takes so long on one slot."""
    shortest, longest = STEP_SECONDS
    count = math.ceil(max(1, fewest, seconds / longest, min(slots, seconds / shortest)))
    return min(count if count <= slots else slots * math.ceil(count / slots), SHARDS)


def _summed(counts: list[Count]) -> list[Count]:
    totals: dict[int, Count] = {}
    for score, stored, positions, example in counts:
        old = totals.get(score, Count(score, 0, 0, example))
        example = min(list(example), list(old.example))
        totals[score] = Count(score, old.stored + stored, old.positions + positions, example)
    return sorted(totals.values(), reverse=True)
