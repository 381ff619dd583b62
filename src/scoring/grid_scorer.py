"""The games on a grid, each searched by the compiled kernel that fits its board."""

from collections.abc import Sequence
from importlib.util import find_spec
from itertools import product
from typing import Any

from plystorm.games.caches import count_new_game
from plystorm.games.grid import GridGame, Position
from plystorm.kernels import load_kernel
from plystorm.scoring.contract import Scorer, Search
from plystorm.scoring.gomoku_weights import Weights
from plystorm.scoring.table import TranspositionTable

CHEAP_LEAVES = 5_000
COMPACT_BITS = 56
"""A solve of a board of up to so many bits has table entries of one word."""


class GridScorer(Scorer):
    splits = True
    selective = False
    _rules: Any
    """The kernel's form of the game. Its `family` keeps games apart in the table."""

    def __init__(self, game: GridGame, kernel: str) -> None:
        self._game = game
        self._kernel = load_kernel(kernel)

    def prepare(self) -> None:
        pass

    def new_search(self, table: TranspositionTable) -> Search:
        search: Search = self._kernel.Search(self._rules, table)
        return search

    def next_target(self, position: Position, lower: int, upper: int) -> int | None:
        target: int | None = self._kernel.next_probe(self._game.plies_left(position), lower, upper)
        return target


class BatchScorer(GridScorer):
    """Its searches also have `score_rows`, which kernel/batch.pxi describes."""

    @property
    def size(self) -> tuple[int, int]:
        return self._game.width, self._game.height

    def rows_after(self, lines: Sequence[str]) -> bytearray:
        """For a game whose moves are digits."""
        text = "".join([f"{line}\n" if "\n" not in line else "?\n" for line in lines])
        first = ord(self._game.move_names[0])
        rows: bytearray = self._rules.rows_after(text.encode(errors="replace"), len(lines), first)
        return rows


class MnkScorer(BatchScorer):
    def __init__(self, game: GridGame) -> None:
        if max(game.width, game.height, game.run) > 8:
            raise ValueError(f"{game.name} is too large: m,n,k games go up to 8,8,8")
        super().__init__(game, "_mnk")
        self._rules = self._kernel.Rules(game, family=0)

    def is_cheap(self, position: Position, depth: int) -> bool:
        empty = self._game.plies_left(position)
        return empty <= 9 or (depth < empty and pow(empty, depth) <= CHEAP_LEAVES)


class ConnectFourScorer(BatchScorer):
    def __init__(self, game: GridGame, lanes: int | None = None) -> None:
        """`lanes` is how many moves a kernel of 64 bits takes at a time: by default, all it can."""
        size, lanes = (game.width, game.height), lanes or supported_lanes()[-1]
        if min(size) < 4 or game.width > 13 or _bits(*size) > 128:
            raise ValueError(f"{game.name} is not supported: the kernels hold 13 columns, 128 bits")
        if size == (7, 6):
            kernel = f"_connect4_standard_{lanes}"
        elif _bits(*size) <= 64:
            kernel = "_connect4" if lanes == 1 else f"_connect4_{lanes}"
        else:
            kernel = "_connect4_wide"
        super().__init__(game, kernel)
        self._rules = self._kernel.Rules(game, family=1, first_key=_first_key(size))

    def is_cheap(self, position: Position, depth: int) -> bool:
        empty = self._game.plies_left(position)
        return empty <= 12 or (depth < empty and pow(self._game.width, depth) <= CHEAP_LEAVES)


class GomokuScorer(GridScorer):
    def __init__(self, game: GridGame, selective: bool, weights: Weights | None = None) -> None:
        super().__init__(game, "_gomoku")
        self._rules = self._kernel.Rules(game, weights or Weights.load())
        count_new_game(weight=8)  # its tables take 1.5 MB
        self.selective = selective
        # A selective search takes each move's depth from what the moves before it scored.
        self.splits = not selective

    def new_search(self, table: TranspositionTable) -> Search:
        search: Search = self._kernel.Search(self._rules, table, self.selective)
        return search

    def is_cheap(self, position: Position, depth: int) -> bool:
        return self._game.plies_left(position) <= 8


def supported_lanes() -> list[int]:
    """The widths of the Connect Four kernels that this processor can run."""
    widest = load_kernel("_connect4_standard_1").lanes_supported()
    # A universal2 build has no wide kernels.
    return [1, widest] if widest > 1 and find_spec(f"plystorm.scoring._connect4_{widest}") else [1]


def _bits(width: int, height: int) -> int:
    return width * (height + 1)


def _first_key(size: tuple[int, int]) -> int:
    """Sizes share a table, so each that has compact entries gets its own range of keys."""
    compact = [each for each in product(range(4, 14), repeat=2) if _bits(*each) <= COMPACT_BITS]
    return 1 + sum(1 << _bits(*each) for each in compact if each < size) if size in compact else 0
