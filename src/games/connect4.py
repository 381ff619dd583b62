"""Connect Four."""

from plystorm.games.grid import GridGame, Position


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
