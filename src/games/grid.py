"""What the games of marks in a row share: a grid, held as two bitboards."""

from collections.abc import Sequence
from typing import NamedTuple

from plystorm.games.game import Game


class Position(NamedTuple):
    """Bitboards seen by the side to move, so that no search needs to know who began."""

    mine: int
    theirs: int
    to_move: str


class GridGame(Game[Position]):
    """X and O place marks in turn, and the first with `run` in a row wins."""

    move_names: Sequence[str]
    """Every move of the game, in the game's order. Compiled code knows a move by its index."""

    def __init__(self, name: str, width: int, height: int, run: int, cells: Sequence[int]) -> None:
        """`cells` holds each cell's bit, by rows from the top."""
        self.name = name
        self.width = width
        self.height = height
        self.run = run
        self.cells = cells
        self.full = sum(cells)
        self.lines = self._all_lines()

    def start(self) -> Position:
        return Position(0, 0, "X")

    def result(self, state: Position) -> int | None:
        if self.has_line(state.theirs):
            return -1
        return 0 if state.mine | state.theirs == self.full else None

    def has_line(self, marks: int) -> bool:
        return any(marks & line == line for line in self.lines)

    def empty_cells(self, state: Position) -> int:
        return len(self.cells) - (state.mine | state.theirs).bit_count()

    def place(self, state: Position, cell: int) -> Position:
        return Position(state.theirs, state.mine | cell, "O" if state.to_move == "X" else "X")

    def parse(self, text: str) -> Position:
        marks = text.replace("/", "")
        xs = sum(cell for cell, mark in zip(self.cells, marks, strict=True) if mark == "X")
        os = sum(cell for cell, mark in zip(self.cells, marks, strict=True) if mark == "O")
        return Position(os, xs, "O") if os.bit_count() < xs.bit_count() else Position(xs, os, "X")

    def format(self, state: Position) -> str:
        xs, os = (state.mine, state.theirs) if state.to_move == "X" else (state.theirs, state.mine)
        marks = "".join(["X" if cell & xs else "O" if cell & os else "." for cell in self.cells])
        return "/".join([marks[at : at + self.width] for at in range(0, len(marks), self.width)])

    def _all_lines(self) -> list[int]:
        reach = self.run - 1
        return [
            sum(self.cells[(y + i * dy) * self.width + x + i * dx] for i in range(self.run))
            for y in range(self.height)
            for x in range(self.width)
            for dx, dy in ((1, 0), (0, 1), (1, 1), (-1, 1))
            if 0 <= x + reach * dx < self.width and y + reach * dy < self.height
        ]
