"""Freestyle gomoku: five or more in a row win."""

from functools import cache

from plystorm.games.grid import Position
from plystorm.games.mnk import MnkGame
from plystorm.games.rules import Appearance, Family

SIZES = range(5, 21)
USUAL_SIZE = 15


class Gomoku(MnkGame):
    search = "gomoku"

    def __init__(self, size: int) -> None:
        super().__init__("gomoku" if size == USUAL_SIZE else f"gomoku:{size}", size, size, 5)
        starts = dict.fromkeys((1, size - 1, size, size + 1), 0)
        for line in self.lines:
            first = line & -line
            rest = line - first
            starts[(rest & -rest).bit_length() - first.bit_length()] |= first
        self._starts = starts
        """By the step along a line, the cells at which five in a row can begin."""

    def has_line(self, marks: int) -> bool:
        """Four shifts of the whole board are quicker than a look at each of 572 lines."""
        for step, starts in self._starts.items():
            twos = marks & marks >> step
            if starts & twos & twos >> 2 * step & marks >> 4 * step:
                return True
        return False

    def faces_four(self, state: Position) -> bool:
        """Whether the side to move must block or win at once."""
        mine, theirs, _ = state
        return any((line & theirs).bit_count() == 4 for line in self.lines if not line & mine)


@cache
def _sized(*size: int) -> Gomoku:
    match size:
        case ():
            return _sized(USUAL_SIZE)
        case (width, height) if width == height:
            return _sized(width)
        case (width,) if width in SIZES:
            return Gomoku(width)
    raise ValueError(f"gomoku:N is a square board, with N from {SIZES[0]} to {SIZES[-1]}")


_APPEARANCE = Appearance(
    "Gomoku", "stones", ("Black", "White"), in_play_menu=True, tree_menu=(("gomoku", "Gomoku"),)
)
FAMILY = Family("gomoku", ("gomoku", "gomoku:N"), _sized, _APPEARANCE)
