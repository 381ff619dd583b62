"""The notation that any game has: a board is what it parses, and a move is what it lists."""

import re
from collections.abc import Sequence
from typing import Any

from plystorm.errors import RequestError
from plystorm.games.game import Game, Position
from plystorm.games.notation.spelling import ROWS, Markers
from plystorm.games.wording import quoted

_SEPARATORS = " \t\r\n,;"
_MOST_LISTED = 12


class Notation:
    """A game that accepts further spellings has a subclass. Bad input raises RequestError."""

    has_markers = False
    """Whether a request may replace X and O with symbols of its own."""
    detects_moves = False
    """Whether `is_move_list` can tell moves from a board."""
    numbered_moves: Sequence[str] = ()
    """Every move, if moves are numbers and so can be mistaken for a file's other numbers."""
    has_digit_moves = False
    """Whether each of those is one digit, so that they need no separators."""
    likely_orders: Sequence[str] = ()
    """If a board is a list of cells: the orders among which the rules can tell a table's own."""

    def __init__(self, game: Game[Any]) -> None:
        self._game = game

    def read_board(
        self, board: object, markers: Markers | None, to_move: str | None, order: str = ROWS
    ) -> Position:
        if not isinstance(board, str) and type(board) is not int:
            raise RequestError("bad_board", "board", f"a board of {self._game.name} is text")
        try:
            position = self._game.parse(_as_text(board))
        except RequestError:
            raise
        except ValueError as error:
            message = f"as a board of {self._game.name}: {error}"
            raise RequestError("bad_board", "board", message[:500]) from None
        return position._replace(to_move=to_move or position.to_move)

    def read_moves(self, position: Position, moves: object) -> tuple[list[str], Position]:
        """The moves as the game spells them, and the position after them. None is no moves."""
        played: list[str] = []
        if isinstance(moves, list | tuple):
            for number, move in enumerate(moves, 1):
                played.append(self._next_move(position, number, _as_text(move), whole=True))
                position = self._game.play(position, played[-1])
        elif isinstance(moves, str) or type(moves) is int:
            rest = _as_text(moves)
            while rest := rest.lstrip(_SEPARATORS):
                played.append(self._next_move(position, len(played) + 1, rest, whole=False))
                position, rest = self._game.play(position, played[-1]), rest[len(played[-1]) :]
        elif moves is not None:
            raise not_moves(moves)
        return played, position

    def is_move_list(self, text: str) -> bool:
        """Whether a bare line is meant as moves from the start rather than as a board."""
        return False

    def is_board_array(self, value: object) -> bool:
        """Whether a JSON array is one board, and so not a list of requests."""
        return False

    def trim(self, line: str) -> str:
        """A file's line without the spaces that are no part of a board."""
        return line.strip()

    def _next_move(self, position: Position, number: int, text: str, *, whole: bool) -> str:
        """The move that the text is, or begins with. Moves may hold spaces and commas too."""
        if self._game.result(position) is not None:
            raise move_error("illegal_move", number, "the game has already ended")
        legal = self._game.moves(position)
        for move in sorted(legal, key=len, reverse=True):
            after = text[len(move) : len(move) + 1]
            if text.startswith(move) and (not after or (not whole and after in _SEPARATORS)):
                return move
        tried = text if whole else re.split(r"\s", text, maxsplit=1)[0]
        cause = f"{quoted(tried)} is not legal; the moves are {_listed(legal)}"
        raise move_error("illegal_move", number, cause)


def move_error(code: str, number: int, cause: str) -> RequestError:
    return RequestError(code, "moves", f"move {number}: {cause}")


def not_moves(value: object) -> RequestError:
    return RequestError("bad_move", "moves", f"moves must be text or a list, not {quoted(value)}")


def _as_text(value: object) -> str:
    return value if isinstance(value, str) else quoted(value)


def _listed(moves: Sequence[str]) -> str:
    more = " and more" if len(moves) > _MOST_LISTED else ""
    return ", ".join(map(quoted, moves[:_MOST_LISTED])) + more
