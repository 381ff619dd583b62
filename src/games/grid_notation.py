"""The notation that the games on a grid share. Each game adds how its moves are spelt."""

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence

from plystorm.errors import RequestError
from plystorm.games.grid import GridGame, WrongTurn
from plystorm.games.notation.spelling import ROWS, Markers, plain_text, read_marks
from plystorm.games.notation.text import Notation, move_error, not_moves
from plystorm.games.rules import Position, other
from plystorm.games.wording import quoted


class GridNotation(Notation, ABC):
    has_markers = True
    detects_moves = True
    likely_orders: Sequence[str] = (ROWS,)
    _game: GridGame

    def read_board(
        self, board: object, markers: Markers | None, to_move: str | None, order: str = ROWS
    ) -> Position:
        game = self._game
        if type(board) is type(game.start()):
            return board  # a front end has set it up, and no message can hold one
        try:
            return game.position(
                read_marks(board, game.width, game.height, markers, order), to_move
            )
        except ValueError as error:
            field = "to_move" if isinstance(error, WrongTurn) else "board"
            raise RequestError("bad_board", field, str(error)) from None

    def read_moves(self, position: Position, moves: object) -> tuple[list[str], Position]:
        if moves is None:
            return [], position
        game, played = self._game, self.listed(moves)
        for number, move in enumerate(played, 1):
            if move not in game.move_names:
                raise move_error("bad_move", number, self.why_not(position, move))
            if (result := game.result(position)) is not None:
                winner = position.to_move if result > 0 else other(position.to_move)
                ending = f"with a win for {winner}" if result else "in a draw"
                raise move_error("illegal_move", number, f"the game has already ended, {ending}")
            if move not in game.moves(position):
                raise move_error("illegal_move", number, self.why_not(position, move))
            position = game.play(position, move)
        return played, position

    def is_board_array(self, value: object) -> bool:
        try:
            read_marks(value, self._game.width, self._game.height)
        except ValueError:
            return False
        return True

    def trim(self, line: str) -> str:
        """Spaces can be cells, so a board keeps its own."""
        return line

    @abstractmethod
    def split_moves(self, text: str) -> list[str]:
        """The moves in a text, which are not checked."""

    @abstractmethod
    def why_not(self, position: Position, move: str) -> str:
        """Why a move that the game does not list cannot be played."""

    def listed(self, moves: object) -> list[str]:
        if isinstance(moves, str):
            if moves.isascii() and moves.isalnum():
                return self.split_moves(moves)
            moves = plain_text(moves)
            # A list that arrived as text, from a shell or a CSV cell.
            listed = re.fullmatch(r"\s*\[(.*)\]\s*", moves, re.DOTALL)
            return self.split_moves(re.sub("['\"]", " ", listed[1]) if listed else moves)
        if type(moves) is int and 0 <= moves < 10**self._game.cell_count:
            return self.split_moves(str(moves))
        if isinstance(moves, list | tuple):
            return [
                each.strip().lower() if isinstance(each, str) else quoted(each) for each in moves
            ]
        raise not_moves(moves)
