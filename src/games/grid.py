"""What the games of marks in a row share: a grid, held as two bitboards."""

from collections.abc import Iterable, Sequence
from functools import reduce
from operator import and_
from typing import Any, NamedTuple

from plystorm.games.bitboards import bitboards_of
from plystorm.games.board import Board
from plystorm.games.notation.spelling import read_marks
from plystorm.games.rules import Rules

Rows = list[tuple[str, ...]]


class Position(NamedTuple):
    """Bitboards seen by the side to move, so that no search needs to know who began."""

    mine: int
    theirs: int
    to_move: str


EMPTY = Position(0, 0, "X")


class WrongTurn(ValueError):
    """The board is possible, but not with that side to move."""


class GridGame(Rules[Position]):
    """X and O place marks in turn, and the first with `run` in a row wins."""

    is_bounded = True

    def __init__(self, name: str, width: int, height: int, run: int, cells: Sequence[int]) -> None:
        """`cells` holds each cell's bit, by rows from the top."""
        super().__init__(name)
        self.width = width
        self.height = height
        self.run = run
        self.cells = cells
        self.cell_count = len(cells)
        self.full = sum(cells)
        self.lines = self._all_lines()
        self._bitboards = bitboards_of(width, height, cells, self.lines)

    def start(self) -> Position:
        return EMPTY

    def result(self, state: Position) -> int | None:
        if self._bitboards.has_line(state.theirs):
            return -1
        return 0 if state.mine | state.theirs == self.full else None

    def has_line(self, marks: int) -> bool:
        return self._bitboards.has_line(marks)

    def has_won(self, marks: int, side: str) -> bool:
        return self.has_line(marks)

    def winning_lines(self, marks: int, side: str) -> list[int]:
        return [line for line in self.lines if marks & line == line]

    def plies_left(self, state: Position) -> int:
        """The number of empty cells."""
        return self.cell_count - (state.mine | state.theirs).bit_count()

    def restore(self, board: str, to_move: str) -> Position:
        return self.position(board.replace("/", ""), to_move)

    def place(self, state: Position, cell: int) -> Position:
        return Position(state.theirs, state.mine | cell, "O" if state.to_move == "X" else "X")

    def parse(self, text: str) -> Position:
        return self.position(read_marks(text, self.width, self.height))

    def position(self, marks: str, to_move: str | None = None) -> Position:
        """The position with these marks, by rows. Raises ValueError if play cannot lead to it.

        Either side may have begun, so with equal marks it is X's turn unless X has just won.
        """
        xs, os = self._bitboards.marks(marks)
        lead = xs.bit_count() - os.bit_count()
        if abs(lead) > 1:
            raise ValueError(
                f"the board has {xs.bit_count()} X and {os.bit_count()} O, but the sides take "
                "turns, so they differ by one at most"
            )
        self._check_support(xs | os)
        due = "O" if lead > 0 else "X" if lead < 0 else None
        x_won, o_won = self.has_won(xs, "X"), self.has_won(os, "O")
        if x_won and o_won:
            raise ValueError(f"both X and O have {self.run} in a row")
        if x_won or o_won:
            winner, loser = "XO" if x_won else "OX"
            if due == winner or not self._won_by_last_move(xs if x_won else os, winner, xs | os):
                raise ValueError(f"play went on after {winner} had {self.run} in a row")
            due = loser
        if to_move and due and to_move != due:
            reason = "has just won" if x_won or o_won else "has more marks"
            raise WrongTurn(f"it cannot be {to_move}'s turn: {to_move} {reason}")
        return Position(os, xs, "O") if (to_move or due) == "O" else Position(xs, os, "X")

    def format(self, state: Position) -> str:
        mine, theirs, to_move = state
        text = self._bitboards.text
        return text(mine, theirs) if to_move == "X" else text(theirs, mine)

    def declare_board(self) -> Board:
        return Board.squares(self.width, self.height)

    def winning_cells(self, state: Position, side: str) -> list[list[int]]:
        made = self.winning_lines(state.theirs, side)
        return [[at for at, cell in enumerate(self.cells) if cell & line] for line in made]

    def symmetric_moves(self, state: Position) -> Iterable[tuple[str, str]]:
        names, width = self.move_names, self.width
        marks = [tuple(row) for row in self.format(state).split("/")]
        moves = [tuple(names[at : at + width]) for at in range(0, len(names), width)]
        for marks_image, moves_image in zip(self._images(marks), self._images(moves), strict=True):
            if marks_image == marks:
                yield from zip(names, (move for row in moves_image for move in row), strict=True)

    def cell_images(self) -> list[list[int]]:
        """Where each cell goes under each of the board's symmetries, and first under none."""
        width = self.width
        rows: Any = [tuple(range(at, at + width)) for at in range(0, self.cell_count, width)]
        images: list[Any] = [rows, *self._images(rows)]
        return [[cell for row in image for cell in row] for image in images]

    def rate_moves(self, state: Position, moves: Sequence[str]) -> dict[str, int]:
        """Sums the open lines through each move's cell. A learner would rather build than block."""
        worth: dict[int, int] = {}
        for line in self.lines:
            mine, theirs = line & state.mine, line & state.theirs
            if mine and theirs:
                continue
            weight = 4 ** theirs.bit_count() if theirs else 2 * 4 ** mine.bit_count()
            empty = line ^ mine ^ theirs
            while empty:
                cell = empty & -empty
                worth[cell] = worth.get(cell, 0) + weight
                empty ^= cell
        return {move: worth.get(self._target(state, move), 0) for move in moves}

    def _target(self, state: Position, move: str) -> int:
        """The cell that a move fills."""
        return self.play(state, move).theirs ^ state.mine

    def _images(self, rows: Rows) -> list[Rows]:
        """The rows under each of the board's symmetries."""
        mirrored = [row[::-1] for row in rows]
        images = [mirrored, rows[::-1], mirrored[::-1]]
        if self.width == self.height:
            images += [list(zip(*each, strict=True)) for each in (rows, *images)]
        return images

    def _check_support(self, taken: int) -> None:
        """Raises ValueError if the marks cannot lie where they do, whoever owns them."""

    def _removable(self, taken: int) -> int:
        """The marks that could have been the last one placed."""
        return taken

    def _won_by_last_move(self, marks: int, side: str, taken: int) -> bool:
        return bool(reduce(and_, self.winning_lines(marks, side), self._removable(taken)))

    def _all_lines(self) -> list[int]:
        reach = self.run - 1
        return [
            sum(self.cells[(y + i * dy) * self.width + x + i * dx] for i in range(self.run))
            for y in range(self.height)
            for x in range(self.width)
            for dx, dy in ((1, 0), (0, 1), (1, 1), (-1, 1))
            if 0 <= x + reach * dx < self.width and y + reach * dy < self.height
        ]
