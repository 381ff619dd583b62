"""Reads the fields that give a request's game and position."""

from collections.abc import Mapping
from typing import Any

from plystorm.errors import RequestError
from plystorm.games.catalog import DEFAULT_GAME, game_named
from plystorm.games.notation.spelling import ORDERS, ROWS, Markers
from plystorm.games.rules import Position, Rules
from plystorm.games.wording import quoted
from plystorm.protocol.values import over_limit, read_count
from plystorm.settings import Limits

SPELLING_FIELDS = frozenset({"markers", "to_move", "order"})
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


def game_of(fields: Mapping[str, Any]) -> Rules[Any]:
    """With its moves named as the request names them."""
    game, first = read_game(fields.get("game")), fields.get("first_column")
    return game if first is None else game.numbered_from(read_count("first_column", first, 0, 1))


def game_fields(game: Rules[Any]) -> dict[str, Any]:
    """What `game_of` needs, to give this game."""
    return {"game": game.name} | ({} if game.first_column else {"first_column": 0})


def position_fields(game: Rules[Any], position: Position) -> dict[str, Any]:
    """What a request needs, to give this game and position, with any history that it keeps."""
    start, moves = game.history(position)
    fields = {**game_fields(game), "board": game.format(start), "to_move": start.to_move}
    return fields | {"moves": list(moves)} if moves else fields


def read_play(
    game: Rules[Any], fields: Mapping[str, Any], limits: Limits
) -> tuple[Position, list[str], Position]:
    """The position before the request's moves, those moves, and the position after them."""
    board, moves = fields.get("board"), fields.get("moves")
    notation, markers, to_move, order = game.notation, None, None, ROWS
    if not SPELLING_FIELDS.isdisjoint(fields):
        markers, to_move, order = _read_spelling(game, fields)
    for name, value in (("board", board), ("moves", moves)):
        if isinstance(value, str) and len(value) > limits.message_bytes:
            raise over_limit(name, f"{name} is too long", "message_bytes", limits)
    if game.cell_count > limits.board_cells:
        raise over_limit("game", f"{game.name} has {game.cell_count} cells", "board_cells", limits)

    if (
        moves is None
        and type(board) is str
        and board.isdigit()
        and _are_moves(game, board, markers)
    ):
        board, moves = None, board  # as below, without the cost of an error
    if board is not None:
        try:
            start = notation.read_board(board, markers, to_move, order)
        except RequestError as error:
            # A bare line of a file arrives as `board`, whichever it holds.
            if error.field != "board" or moves is not None or not _are_moves(game, board, markers):
                raise
            board, moves = None, board
    if board is None:
        start = game.start()
        start = start._replace(to_move=to_move) if to_move else start
    played, end = notation.read_moves(start, moves)
    return start, played, end


def _read_spelling(
    game: Rules[Any], fields: Mapping[str, Any]
) -> tuple[Markers | None, str | None, str]:
    markers = read_markers(fields.get("markers"))
    to_move, order = read_side(fields.get("to_move"), markers), read_order(fields.get("order"))
    if markers and not game.notation.has_markers:
        raise RequestError("bad_field", "markers", f"{game.name} has no markers to replace")
    if order != ROWS and not game.notation.likely_orders:
        raise RequestError("bad_field", "order", f"{game.name} has no cells to put in order")
    return markers, to_move, order


def _are_moves(game: Rules[Any], board: object, markers: Markers | None) -> bool:
    if not isinstance(board, str) or any(marker in board for marker in markers or ()):
        return False
    return game.notation.is_move_list(board)


def read_order(order: object) -> str:
    if order is None:
        return ROWS
    if isinstance(order, str) and (name := order.strip().lower().replace("_", "-")) in ORDERS:
        return name
    message = f"order must be rows, rows-up or columns-up, not {quoted(order)}"
    raise RequestError("bad_field", "order", message)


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
        words = markers.replace(",", " ").split()
        markers = list(markers) if len(markers) == 2 or words == [markers[:3]] else words
    if isinstance(markers, list | tuple) and len(markers) in (2, 3):
        symbols = tuple(quoted(each) if type(each) is int else each for each in markers)
        if len(symbols) == 3 and symbols[2] in (".", "-", "_", " ", "", None):
            symbols = symbols[:2]  # these mean an empty cell anyway
        if all(map(_is_marker, symbols)) and len(set(symbols)) == len(symbols):
            return symbols
    raise RequestError(
        "bad_field",
        "markers",
        'markers must be two different short symbols, such as ["A", "B"], that do not already mean '
        "an empty cell or a separator, and perhaps a third for an empty cell",
    )


def _is_marker(symbol: object) -> bool:
    if not isinstance(symbol, str) or len(symbol) > _LONGEST_MARKER:
        return False
    return bool(symbol.strip(".-_/|,; \t\r\n\ufe0e\ufe0f"))
