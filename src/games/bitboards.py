"""What `_bitboards.pyx` does for a game on a grid."""

from collections.abc import Sequence
from typing import Protocol

from plystorm.kernels import load_kernel


class Bitboards(Protocol):
    def has_line(self, marks: int, /) -> bool: ...

    def text(self, xs: int, os: int) -> str:
        """The rows from the top, with a slash between them."""

    def marks(self, symbols: str) -> tuple[int, int]:
        """X's and O's, from a symbol for each cell."""

    def dropped(self, moves: list[str], columns: dict[str, int]) -> tuple[int, int] | None:
        """X's and O's stones, once these have fallen in turn. None if one has no room."""


def bitboards_of(width: int, height: int, cells: Sequence[int], lines: Sequence[int]) -> Bitboards:
    """`cells` holds each cell's bit, by rows from the top."""
    found: Bitboards = load_kernel("_bitboards", "games").Bitboards(width, height, cells, lines)
    return found
