"""Connect Four."""

import re

from plystorm.games.grid import GridGame, Position
from plystorm.games.wording import quoted


class ConnectFour(GridGame):
    """Stones fall down a column.

    Bit `column * (height + 1) + row` is a cell, rows from the bottom. The spare bit above each
    column keeps a shifted line from wrapping into the next one.
    """

    def __init__(self, name: str, width: int, height: int) -> None:
        stride = height + 1
        cells = [1 << (x * stride + y) for y in reversed(range(height)) for x in range(width)]
        super().__init__(name, width, height, 4, cells)
        self.move_names = [str(x + 1) for x in range(width)]
        self._column_of = {
            move: ((1 << height) - 1) << (x * stride) for x, move in enumerate(self.move_names)
        }
        self._steps = (1, stride - 1, stride, stride + 1)

    def moves(self, state: Position) -> list[str]:
        empty = ~(state.mine | state.theirs)
        return [move for move, column in self._column_of.items() if column & empty]

    def play(self, state: Position, move: str) -> Position:
        empty = self._column_of[move] & ~(state.mine | state.theirs)
        return self.place(state, empty & -empty)

    def has_line(self, marks: int) -> bool:
        for step in self._steps:
            pairs = marks & (marks >> step)
            if pairs & (pairs >> 2 * step):
                return True
        return False

    def split_moves(self, text: str) -> list[str]:
        # No board is ten columns wide, so every digit is a move.
        return re.findall(r"[0-9]|-[0-9]+|[^\s,;0-9]+", text)

    def is_move_list(self, text: str) -> bool:
        if not re.fullmatch(r"[\s,;]*[0-9][0-9\s,;]*", text):
            return False
        digits = re.sub("[^0-9]", "", text)
        # No game has a column 0, or fills the board from two columns.
        return bool(digits.strip("012")) or ("0" not in digits and len(digits) != len(self.cells))

    def why_not(self, move: str) -> str:
        if move in self._column_of:
            return f"column {move} is full"
        shown = move if re.fullmatch("-?[0-9]{1,9}", move) else quoted(move)
        return f"there is no column {shown}; the columns are 1 to {self.width}"

    def _check_support(self, taken: int) -> None:
        for move, column in self._column_of.items():
            stones = taken & column
            if stones & (stones + (column & -column)):
                raise ValueError(
                    f"a stone in column {move} floats above an empty cell; rows go from the top"
                )

    def _removable(self, taken: int) -> int:
        return taken & ~(taken >> 1)
