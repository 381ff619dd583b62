"""Connect Four."""

import re
from collections.abc import Iterable, Sequence
from functools import cache

from plystorm.games.board import Board
from plystorm.games.grid import EMPTY, GridGame, Position, Rows
from plystorm.games.grid_notation import GridNotation
from plystorm.games.notation.spelling import ORDERS
from plystorm.games.rules import Appearance, BookIndex, Family
from plystorm.games.wording import quoted

_NUMBERS = re.compile(r"[\s,;]*[0-9][0-9\s,;]*")
_HIGH_DIGIT = re.compile("[3-9]")


class ConnectFour(GridGame):
    """Stones fall down a column.

    Bit `column * (height + 1) + row` is a cell, rows from the bottom. The spare bit above each
    column keeps a shifted line from wrapping into the next one.
    """

    search = "connect4"

    def __init__(self, name: str, width: int, height: int, first_column: int = 1) -> None:
        stride = height + 1
        cells = [1 << (x * stride + y) for y in reversed(range(height)) for x in range(width)]
        super().__init__(name, width, height, 4, cells)
        self.first_column = first_column
        self.move_names = [str(x + first_column) for x in range(width)]
        self._column_of = {
            move: ((1 << height) - 1) << (x * stride) for x, move in enumerate(self.move_names)
        }
        self._top = sum(cells[:width])
        self._open_columns = cache(
            lambda full: tuple(move for move in self.move_names if not full & self._column_of[move])
        )
        self._bottom = sum(cells[-width:])
        self._column_numbers = {move: x for x, move in enumerate(self.move_names)}
        self.notation = ColumnNotation(self)
        self.book = BookIndex(
            file_name=f"connect4-{width}x{height}.book",
            moves=self.move_names,
            key_bytes=(width * stride + 7) // 8,
            key=self._book_key,
        )

    def numbered_from(self, first_column: int) -> "ConnectFour":
        return _numbered(self.width, self.height, first_column)

    def declare_board(self) -> Board:
        return Board.squares(self.width, self.height, drops=self.move_names, look="discs")

    def moves(self, state: Position) -> Sequence[str]:
        return self._open_columns(self._top & (state.mine | state.theirs))

    def play(self, state: Position, move: str) -> Position:
        empty = self._column_of[move] & ~(state.mine | state.theirs)
        return self.place(state, empty & -empty)

    def after_columns(self, moves: list[str]) -> Position | None:
        """Plays them from the start, at once. None if one is illegal, or makes four."""
        bitboards = self._bitboards
        stones = bitboards.dropped(moves, self._column_numbers)
        if stones is None or any(map(bitboards.has_line, stones)):
            return None
        xs, os = stones
        return Position(os, xs, "O") if len(moves) % 2 else Position(xs, os, "X")

    def symmetric_moves(self, state: Position) -> Iterable[tuple[str, str]]:
        """The outer columns rule out nearly every position at once."""
        key, stride = state.mine + (state.mine | state.theirs), self.height + 1
        alike = key >> (self.width - 1) * stride == key & (1 << stride) - 1
        return super().symmetric_moves(state) if alike else ()

    def _book_key(self, state: Position) -> tuple[int, bool]:
        # In each column, adding the stones to the mover's gives a sum that no other filling does.
        key = state.mine + (state.mine | state.theirs)
        stride, mirror = self.height + 1, 0
        for column in range(self.width):
            mirror = mirror << stride | key >> column * stride & (1 << stride) - 1
        return min(key, mirror), mirror < key

    def _images(self, rows: Rows) -> list[Rows]:
        """Gravity leaves only the mirror image."""
        return [[row[::-1] for row in rows]]

    def _check_support(self, taken: int) -> None:
        if floating := taken & ~(taken << 1 | self._bottom):
            move = next(move for move, column in self._column_of.items() if floating & column)
            raise ValueError(
                f"a stone in column {move} floats above an empty cell; rows go from the top, "
                "unless order (--order) says otherwise"
            )

    def _removable(self, taken: int) -> int:
        return taken & ~(taken >> 1)


class ColumnNotation(GridNotation):
    """A move is a column's number, from the left."""

    likely_orders = ORDERS
    _game: ConnectFour

    def __init__(self, game: ConnectFour) -> None:
        super().__init__(game)
        self.numbered_moves = game.move_names
        self.has_digit_moves = len(game.move_names[-1]) == 1

    def read_moves(self, position: Position, moves: object) -> tuple[list[str], Position]:
        if moves is not None and position == EMPTY:
            played = self.listed(moves)
            if end := self._game.after_columns(played):
                return played, end
        return super().read_moves(position, moves)

    def split_moves(self, text: str) -> list[str]:
        if self.has_digit_moves and text.isdigit():
            return list(text)
        number = "[0-9]" if self.has_digit_moves else "[0-9]+"
        return re.findall(rf"{number}|-[0-9]+|[^\s,;0-9]+", text)

    def is_move_list(self, text: str) -> bool:
        if not _NUMBERS.fullmatch(text):
            return False
        # No game fills the board from three columns.
        if _HIGH_DIGIT.search(text):
            return True
        stray_zero = "0" in self.split_moves(text) and self._game.first_column
        return not (stray_zero or len(re.sub("[^0-9]", "", text)) == self._game.cell_count)

    def why_not(self, position: Position, move: str) -> str:
        if move in self.numbered_moves:
            return f"column {move} is full"
        shown = move if re.fullmatch("-?[0-9]{1,9}", move) else quoted(move)
        hint = "" if self.has_digit_moves else ", with spaces or commas between them"
        if move == "0" or (len(move) > 2 and "0" in move and move.isdigit()):
            hint += "; to count them from 0, set first_column (--first-column 0)"
        first, *_, last = self.numbered_moves
        return f"there is no column {shown}; the columns are {first} to {last}{hint}"


@cache
def _numbered(width: int, height: int, first_column: int) -> ConnectFour:
    name = "connect4" if (width, height) == (7, 6) else f"connect4:{width}x{height}"
    return ConnectFour(name, width, height, first_column)


def _sized(*size: int) -> ConnectFour:
    match size:
        case ():
            return _numbered(7, 6, 1)
        case (width, height) if 4 <= width <= 13 and 4 <= height < 128 // width:
            return _numbered(width, height, 1)
    raise ValueError("connect4:WxH has W from 4 to 13, H from 4, and W x (H + 1) of at most 128")


_TREE_MENU = (("connect4:4x4", "Connect Four 4\u00d74"), ("connect4", "Connect Four"))
_APPEARANCE = Appearance("Connect Four", in_play_menu=True, tree_menu=_TREE_MENU)
FAMILY = Family("connect4", ("connect4", "connect4:WxH"), _sized, _APPEARANCE)
