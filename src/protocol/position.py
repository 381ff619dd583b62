"""Reads a request's `game`, `board`, `moves`, `to_move` and `markers` into a position."""

import re
from collections.abc import Mapping
from typing import Any

from plystorm.errors import RequestError
from plystorm.games.catalog import DEFAULT_GAME, game_named
from plystorm.games.grid import GridGame, Position, WrongTurn
from plystorm.games.plugin import Plugin
from plystorm.games.rules import Rules, other
from plystorm.games.spelling import Markers, plain_text, read_marks
from plystorm.games.wording import quoted
from plystorm.protocol.plugin_position import read_plugin_play
from plystorm.protocol.values import over_limit
from plystorm.settings import Limits

_LONGEST_MARKER = 32
_LONGEST_GAME = 256


def read_game(name: object) -> Rules[Any]:
    if name is None:
        name = DEFAULT_GAME
    if not isinstance(name, str) or len(name) > _LONGEST_GAME:
        raise RequestError("bad_game", "game", f"game must be a game's name, not {quoted(name)}")
    try:
        return game_named(name)
    except ValueError as error:
        raise RequestError("bad_game", "game", str(error)) from None


def read_position(game: Rules[Any], fields: Mapping[str, Any], limits: Limits) -> Any:
    return read_play(game, fields, limits)[-1]


def read_play(
    game: Rules[Any], fields: Mapping[str, Any], limits: Limits
) -> tuple[Any, list[str], Any]:
    """The position before the request's moves, those moves, and the position after them."""
    board, moves = fields.get("board"), fields.get("moves")
    markers = read_markers(fields.get("markers"))
    to_move = read_side(fields.get("to_move"), markers)
    for name, value in (("board", board), ("moves", moves)):
        if isinstance(value, str) and len(value) > limits.message_bytes:
            raise over_limit(name, f"{name} is too long", "message_bytes", limits)
    if isinstance(game, Plugin):
        if markers:
            raise RequestError("bad_field", "markers", f"{game.name} has no markers to replace")
        return read_plugin_play(game, board, moves, to_move)
    assert isinstance(game, GridGame)
    if len(game.cells) > limits.board_cells:
        raise over_limit("game", f"{game.name} has {len(game.cells)} cells", "board_cells", limits)

    if board is None:
        position = game.start()._replace(to_move=to_move or "X")
    else:
        try:
            position = game.position(read_marks(board, game.width, game.height, markers), to_move)
        except WrongTurn as error:
            raise RequestError("bad_board", "to_move", str(error)) from None
        except ValueError as error:
            if moves is not None or not _is_move_list(game, board, markers):
                raise RequestError("bad_board", "board", str(error)) from None
            position, moves = game.start()._replace(to_move=to_move or "X"), board
    if moves is None:
        return position, [], position
    played = _read_moves(game, moves)
    return position, played, _play(game, position, played)


def _is_move_list(game: GridGame, board: object, markers: Markers | None) -> bool:
    if not isinstance(board, str) or any(marker in board for marker in markers or ()):
        return False
    return game.is_move_list(board)


def _read_moves(game: GridGame, moves: object) -> list[str]:
    if isinstance(moves, str):
        moves = plain_text(moves)
        # A list that arrived as text, from a shell or a CSV cell.
        listed = re.fullmatch(r"\s*\[(.*)\]\s*", moves, re.DOTALL)
        return game.split_moves(re.sub("['\"]", " ", listed[1]) if listed else moves)
    if type(moves) is int and 0 <= moves < 10 ** len(game.cells):
        return game.split_moves(str(moves))
    if isinstance(moves, list | tuple):
        return [each.strip().lower() if isinstance(each, str) else quoted(each) for each in moves]
    raise RequestError("bad_move", "moves", f"moves must be text or a list, not {quoted(moves)}")


def _play(game: GridGame, position: Position, moves: list[str]) -> Position:
    for number, move in enumerate(moves, 1):
        if move not in game.move_names:
            raise RequestError("bad_move", "moves", f"move {number}: {game.why_not(move)}")
        if (result := game.result(position)) is not None:
            ending = "in a draw" if result == 0 else f"with a win for {other(position.to_move)}"
            raise RequestError(
                "illegal_move", "moves", f"move {number}: the game has already ended, {ending}"
            )
        if move not in game.moves(position):
            raise RequestError("illegal_move", "moves", f"move {number}: {game.why_not(move)}")
        position = game.play(position, move)
    return position


def read_side(side: object, markers: Markers | None) -> str | None:
    if side is None:
        return None
    symbol = side.strip() if isinstance(side, str) else quoted(side)
    for fold in (str, str.lower):
        for pair in (markers or (), ("X", "O"), ("1", "2")):
            for mark, marker in zip("XO", pair, strict=False):
                if fold(symbol) == fold(marker):
                    return mark
    raise RequestError("bad_field", "to_move", f"to_move must be X or O, not {quoted(side)}")


def read_markers(markers: object) -> Markers | None:
    if markers is None:
        return None
    if isinstance(markers, str):
        markers = list(markers) if len(markers) == 2 else markers.replace(",", " ").split()
    if isinstance(markers, list | tuple) and len(markers) == 2:
        first, second = (quoted(each) if type(each) is int else each for each in markers)
        if _is_marker(first) and _is_marker(second) and first != second:
            return first, second
    raise RequestError(
        "bad_field",
        "markers",
        'markers must be two different short symbols, such as ["A", "B"], '
        "that do not already mean an empty cell or a separator",
    )


def _is_marker(symbol: object) -> bool:
    if not isinstance(symbol, str) or len(symbol) > _LONGEST_MARKER:
        return False
    return bool(symbol.strip(".-_/|,; \t\r\n"))
