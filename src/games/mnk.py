"""m,n,k games, of which tic-tac-toe is 3,3,3."""

import re
from string import ascii_lowercase

from plystorm.games.grid import GridGame, Position
from plystorm.games.wording import quoted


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

    def split_moves(self, text: str) -> list[str]:
        return re.findall(r"[a-z][0-9]+|[^\s,;]+", text.lower())

    def is_move_list(self, text: str) -> bool:
        last_column = ascii_lowercase[self.width - 1]
        return bool(re.match(rf"\s*[a-{last_column}][0-9]", text, re.IGNORECASE))

    def why_not(self, move: str) -> str:
        if move in self._cell_of:
            return f"{move} is taken"
        return f"there is no cell {quoted(move)}; the cells are a1 to {self.move_names[-1]}"
