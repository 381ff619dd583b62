"""Gomoku: five in a row win. In freestyle so do more, and in `gomoku-exact` they do not."""

from functools import cache, partial

from plystorm.games.board import Board
from plystorm.games.grid import Position
from plystorm.games.mnk import MnkGame
from plystorm.games.rules import Appearance, Family, other

SIZES = range(5, 21)
USUAL_SIZE = 15


class Gomoku(MnkGame):
    search = "gomoku"
    family = "gomoku"
    needs_exactly_five = ""
    """The sides to which six or more in a row are worth nothing."""
    has_fouls = False

    def __init__(self, size: int) -> None:
        name = self.family if size == USUAL_SIZE else f"{self.family}:{size}"
        super().__init__(name, size, size, 5)

    def declare_board(self) -> Board:
        return Board.squares(self.width, self.height, look="stones", sides=("Black", "White"))

    def has_won(self, marks: int, side: str) -> bool:
        return self.has_line(marks) and bool(self.winning_lines(marks, side))

    def winning_lines(self, marks: int, side: str) -> list[int]:
        made = super().winning_lines(marks, side)
        if side not in self.needs_exactly_five:
            return made
        # Six in a row are two fives that share four stones.
        return [line for line in made if all((line & each).bit_count() != 4 for each in made)]

    def result(self, state: Position) -> int | None:
        if self.has_won(state.theirs, other(state.to_move)):
            return -1
        return 0 if state.mine | state.theirs == self.full else None

    def restore(self, board: str, to_move: str) -> Position:
        """Whatever the numbers of stones, since a Gomocup manager may set up any board."""
        xs, os = self._bitboards.marks(board.replace("/", ""))
        return Position(xs, os, "X") if to_move == "X" else Position(os, xs, "O")

    def faces_four(self, state: Position) -> bool:
        """Whether the side to move must block or win at once."""
        mine, theirs, to_move = state
        fours = (line for line in self.lines if (line & theirs).bit_count() == 4)
        return any(self.has_won(theirs | line, other(to_move)) for line in fours if not line & mine)


class ExactGomoku(Gomoku):
    family = "gomoku-exact"
    needs_exactly_five = "XO"


@cache
def _sized(kind: type[Gomoku], *size: int) -> Gomoku:
    match size:
        case ():
            return _sized(kind, USUAL_SIZE)
        case (width, height) if width == height:
            return _sized(kind, width)
        case (width,) if width in SIZES:
            return kind(width)
    raise ValueError(f"{kind.family}:N is a square board, with N from {SIZES[0]} to {SIZES[-1]}")


def appearance(name: str, title: str) -> Appearance:
    return Appearance(title, in_play_menu=True, tree_menu=((name, title),))


def _family(kind: type[Gomoku], title: str) -> Family:
    name = kind.family
    return Family(name, (name, f"{name}:N"), partial(_sized, kind), appearance(name, title))


FAMILY = _family(Gomoku, "Gomoku")
EXACT_FAMILY = _family(ExactGomoku, "Exact five")
