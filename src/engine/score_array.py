"""`score_many`: positions in, an array of scores out. Only this part of Plystorm needs NumPy."""

from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from itertools import islice
from typing import Any

import numpy
from numpy.typing import NDArray

from plystorm.errors import RequestError
from plystorm.protocol.parse import parse_request
from plystorm.protocol.plain_values import plain
from plystorm.protocol.reply import Reply
from plystorm.protocol.request import Request
from plystorm.settings import Limits

Scores = NDArray[numpy.int32]

NO_SCORE = -(2**31)
"""For an illegal move, or one of which a time limit left nothing known."""
UNSCORED = NO_SCORE + 1
"""As in kernel/batch.pxi."""
BLOCK = 16_384
"""So many positions are in hand at a time, which bounds the memory."""
_SIGNS = {"win": 1, "draw": 0, "loss": -1, None: NO_SCORE}


def score_many(
    positions: Iterable[Any],
    fields: Mapping[str, Any],
    limits: Limits,
    score_quickly: Callable[..., None],
    analyze_many: Callable[..., Generator[Reply, None, None]],
) -> Scores:
    """Takes an engine's two ways. The first fills in what it can, and the second gets the rest."""
    request = _shared_request(fields, limits)
    every_move = bool(request.all_scores and fields.get("all_scores"))
    width = len(request.game.move_names) if every_move else 1
    if isinstance(positions, str | Mapping) or not isinstance(positions, Iterable):
        raise RequestError("bad_board", "board", "positions must be a sequence or an array")
    items: Any = positions.to_numpy() if hasattr(positions, "to_numpy") else positions
    items = items if hasattr(items, "__len__") else list(items)

    scores = numpy.full((len(items), width), UNSCORED, numpy.int32)
    for first, block in _blocks(items):
        out = scores[first : first + BLOCK]
        score_quickly(request, fields, block, out, every_move)
        left = numpy.flatnonzero(out[:, 0] == UNSCORED).tolist()
        requests = (fields_for(block[at], fields, request) for at in left)
        with closing(analyze_many(requests)) as replies:
            for at, reply in zip(left, replies, strict=True):
                if error := reply.error:
                    message = f"position {first + at}: {error.message}"
                    raise RequestError(error.code, error.field, message)
                out[at] = _scores_in(reply, request, every_move)
    return scores if every_move else scores[:, 0]


def fields_for(position: Any, fields: Mapping[str, Any], request: Request) -> dict[str, Any]:
    """Text that can only be moves is read as moves, and so is a list too short for a board."""
    position, game = plain(position), request.game
    is_flat = isinstance(position, list | tuple) and not game.notation.is_board_array(position)
    are_moves = (is_flat and not game.cell_count) or position == ""
    if is_flat and len(position) < game.cell_count:
        are_moves = all(str(each).lower() in game.move_names for each in position)
    if position is None:
        position = float("nan")  # None would be the start, and a gap in the data is not that
    return {**fields, "moves" if are_moves else "board": position}


def _shared_request(fields: Mapping[str, Any], limits: Limits) -> Request:
    for name in ("board", "moves", "at_least", "level"):
        if fields.get(name) is not None:
            raise RequestError("bad_field", name, f"score_many takes no {name}")
    request = parse_request(fields, limits)
    if fields.get("all_scores") and not request.game.move_names:
        message = (
            f"{request.game.name} has no fixed list of moves for the columns; use analyze_many"
        )
        raise RequestError("bad_field", "all_scores", message)
    return request


def _blocks(items: Any) -> Iterator[tuple[int, Sequence[Any]]]:
    each = iter(items)
    for first in range(0, len(items), BLOCK):
        is_array = isinstance(items, numpy.ndarray)
        yield first, items[first : first + BLOCK] if is_array else list(islice(each, BLOCK))


def _scores_in(reply: Reply, request: Request, every_move: bool) -> list[int]:
    def score(of: Mapping[str, Any]) -> int:
        if request.weak:
            return _SIGNS[of["outcome"]]
        return NO_SCORE if of["score"] is None else int(of["score"])

    if not every_move:
        return [score(reply)]
    known = {
        each.move: score(each) for each in reply.scores if request.weak or each.bound == "exact"
    }
    return [known.get(move, NO_SCORE) for move in request.game.move_names]
