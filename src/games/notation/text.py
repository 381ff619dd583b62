"""The notation that any game has: a board is what it parses, and a move is what it lists."""

import re
from collections.abc import Sequence
from typing import Any

from plystorm.errors import RequestError
from plystorm.games.game import Game, Position
from plystorm.games.notation.spelling import ROWS, Markers
from plystorm.games.wording import quoted

ENDED = "the game has already ended"

_SEPARATORS = " \t\r\n,;"
_BETWEEN_SQUARES = re.compile("(?<=[0-9])[-x:]")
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
        if not (moves is None or isinstance(moves, list | tuple | str) or type(moves) is int):
            raise not_moves(moves)
        whole, played, number = isinstance(moves, list | tuple), [], 0
        for item in moves if isinstance(moves, list | tuple) else [moves] * (moves is not None):
            rest = _as_text(item) if whole else _as_text(item).lstrip(_SEPARATORS)
            while rest or whole:
                number += 1
                made, length = self._next_moves(position, number, rest, whole=whole)
                for move in made:
                    position = self._game.play(position, move)
                played += made
                rest = rest[length:].lstrip(_SEPARATORS)
                if whole:
                    break
        return played, position

    def listed(self, moves: object) -> list[str]:
        """The moves, which are not checked. Empty if only playing them can tell them apart."""
        return []

    def is_move_list(self, text: str) -> bool:
        """Whether a bare line is meant as moves from the start rather than as a board."""
        return False

    def is_board_array(self, value: object) -> bool:
        """Whether a JSON array is one board, and so not a list of requests."""
        return False

    def trim(self, line: str) -> str:
        """A file's line without the spaces that are no part of a board."""
        return line.strip()

    def _has_ended(self, position: Position) -> bool:
        return self._game.result(position) is not None

    def _next_moves(
        self, position: Position, number: int, text: str, *, whole: bool, passed: bool = False
    ) -> tuple[list[str], int]:
        """The move that the text is or begins with, after any forced pass, and its length there."""
        if self._has_ended(position):
            raise move_error("illegal_move", number, ENDED)
        legal = self._game.moves(position)
        # Moves may hold spaces and commas too.
        for fold in (str, str.lower):
            for size in [len(text)] if whole else sorted(set(map(len, legal)), reverse=True):
                if size <= len(text) and text[size : size + 1] in _SEPARATORS:
                    fits = [move for move in legal if fold(move) == fold(text[:size])]
                    if fits:
                        return [_only(fits, text[:size], number)], size
        word = text if whole else re.split(f"[{_SEPARATORS}]", text, maxsplit=1)[0]
        if fits := [move for move in legal if _has_squares(move, word)]:
            return [_only(fits, word, number)], len(word)
        if not whole and (fits := [move for move in legal if self._is_joined(move, word, legal)]):
            return [_only(fits, word, number)], len(fits[0])
        if not passed and [move.lower() for move in legal] == ["pass"]:
            after = self._game.play(position, legal[0])
            made, length = self._next_moves(after, number, text, whole=whole, passed=True)
            return [legal[0], *made], length
        tried = text if whole else re.split(r"\s", text, maxsplit=1)[0]
        cause = f"{quoted(tried)} is not legal; the moves are {_listed(legal)}"
        raise move_error("illegal_move", number, cause)

    def _is_joined(self, move: str, word: str, legal: Sequence[str]) -> bool:
        """Whether the word is this move and more. 12 is no 1 and 2 if a move can be that long."""
        if not (word.lower().startswith(move.lower()) and word[len(move) :][:1].isalnum()):
            return False
        if not word[len(move) - 1 : len(move) + 1].isdigit():
            return True
        start = self._game.start()
        first = self._game.moves(start) if self._game.result(start) is None else ()
        return all(len(each) == 1 for each in (*legal, *first))


def _has_squares(move: str, word: str) -> bool:
    """Whether the word gives a jump's two ends, and in order any of the squares between."""
    squares, given = (_BETWEEN_SQUARES.split(each.lower()) for each in (move, word))
    between = iter(squares[1:-1])
    has_ends = len(given) > 1 < len(squares) and (given[0], given[-1]) == (squares[0], squares[-1])
    return has_ends and all(each in between for each in given[1:-1])


def _only(fits: Sequence[str], word: str, number: int) -> str:
    if len(set(fits)) > 1:
        raise move_error("illegal_move", number, f"{quoted(word)} could be {_listed(fits)}")
    return fits[0]


def move_error(code: str, number: int, cause: str) -> RequestError:
    return RequestError(code, "moves", f"move {number}: {cause}")


def not_moves(value: object) -> RequestError:
    return RequestError("bad_move", "moves", f"moves must be text or a list, not {quoted(value)}")


def _as_text(value: object) -> str:
    return value if isinstance(value, str) else quoted(value)


def _listed(moves: Sequence[str]) -> str:
    more = " and more" if len(moves) > _MOST_LISTED else ""
    return ", ".join(map(quoted, moves[:_MOST_LISTED])) + more
