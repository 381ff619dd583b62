"""Reads a request's `board` and `moves` for a game of one's own."""

import re
from collections.abc import Sequence

from plystorm.errors import RequestError
from plystorm.games.plugin import Plugin, PluginPosition
from plystorm.games.wording import quoted

_SEPARATORS = " \t\r\n,;"
_MOST_LISTED = 12


def read_plugin_play(
    game: Plugin, board: object, moves: object, to_move: str | None
) -> tuple[PluginPosition, list[str], PluginPosition]:
    position = game.start() if board is None else _parse(game, board)
    start = position = position._replace(to_move=to_move or "X")
    played = []
    if isinstance(moves, list | tuple):
        for number, move in enumerate(moves, 1):
            text = move if isinstance(move, str) else quoted(move)
            played.append(_next_move(game, position, number, text, whole=True))
            position = game.play(position, played[-1])
    elif isinstance(moves, str) or type(moves) is int:
        rest, number = moves if isinstance(moves, str) else quoted(moves), 0
        while rest := rest.lstrip(_SEPARATORS):
            number += 1
            played.append(_next_move(game, position, number, rest, whole=False))
            position, rest = game.play(position, played[-1]), rest[len(played[-1]) :]
    elif moves is not None:
        raise RequestError(
            "bad_move", "moves", f"moves must be text or a list, not {quoted(moves)}"
        )
    # The position travels as its text, so a game that cannot read that back must fail here.
    if game.restore(game.format(position), position.to_move) != position:
        raise game.fault(
            f"{quoted(game.format(position))} parses to another state than it came from"
        )
    return start, played, position


def _parse(game: Plugin, board: object) -> PluginPosition:
    if not isinstance(board, str) and type(board) is not int:
        raise RequestError("bad_board", "board", f"a board of {game.name} is text")
    try:
        return game.parse(board if isinstance(board, str) else quoted(board))
    except RequestError:
        raise
    except ValueError as error:
        raise RequestError("bad_board", "board", str(error)[:500]) from None


def _next_move(
    game: Plugin, position: PluginPosition, number: int, text: str, *, whole: bool
) -> str:
    """The move that the text is, or begins with. Moves may hold spaces and commas too."""
    if game.result(position) is not None:
        raise RequestError("illegal_move", "moves", f"move {number}: the game has already ended")
    legal = game.moves(position)
    for move in sorted(legal, key=len, reverse=True):
        after = text[len(move) : len(move) + 1]
        if text.startswith(move) and (not after or (not whole and after in _SEPARATORS)):
            return move
    tried = text if whole else re.split(r"\s", text, maxsplit=1)[0]
    message = f"move {number}: {quoted(tried)} is not legal; the moves are {_listed(legal)}"
    raise RequestError("illegal_move", "moves", message)


def _listed(moves: Sequence[str]) -> str:
    more = " and more" if len(moves) > _MOST_LISTED else ""
    return ", ".join(map(quoted, moves[:_MOST_LISTED])) + more
