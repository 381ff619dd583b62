"""m,n,k games, of which tic-tac-toe is 3,3,3."""

from string import ascii_lowercase

from plystorm.games.grid import GridGame, Position


class MnkGame(GridGame):
    """A mark goes on any empty cell. Bit `row * width + column` is a cell, rows from the top."""

    def __init__(self, name: str, width: int, height: int, run: int) -> None:
        super().__init__(name, width, height, run, [1 << bit for bit in range(width * height)])
        self.move_names = [
            f"{column}{row}" for row in range(1, height + 1) for column in ascii_lowercase[:width]
        ]
        self._cell_of = dict(zip(self.move_names, self.cells, strict=True))

    def moves(self, state: Position) -> list[str]:
        taken = state.mine | state.theirs
        return [move for move, cell in self._cell_of.items() if not cell & taken]

    def play(self, state: Position, move: str) -> Position:
        return self.place(state, self._cell_of[move])
