"""Checks a request's fields and fills in the defaults."""

from collections.abc import Callable, Mapping
from difflib import get_close_matches
from typing import Any

from plystorm.errors import RequestError
from plystorm.games.wording import quoted
from plystorm.protocol import values
from plystorm.protocol.position import read_game, read_position
from plystorm.protocol.request import BEST_LEVEL, Request
from plystorm.settings import Limits

DEFAULT_TIME_MS = 1000
MOST_KEPT_PLIES = 6

POSITION_FIELDS = frozenset({"game", "board", "moves", "to_move", "markers"})
LIMIT_FIELDS = frozenset({"depth", "solve", "full_tree", "time_ms", "deadline_ms"})
"""The fields that say when a search ends."""


def parse_request(fields: Mapping[str, Any], limits: Limits) -> Request:
    """Raises RequestError. A field whose value is None counts as absent."""
    options = {}
    for name, value in fields.items():
        if name in POSITION_FIELDS:
            continue
        if name not in _READERS:
            raise _unknown(name)
        if value is not None:
            options[name] = _READERS[name](name, value, limits)

    game = read_game(fields.get("game"))
    request = Request(game, read_position(game, fields, limits), **options)
    if request.solve and request.depth:
        raise RequestError(
            "bad_field", "depth", "depth cannot go with solve, which searches to the end"
        )
    limited = request.depth or request.solve or request.full_tree or request.time_ms
    if not limited and request.deadline_ms is None:
        request.time_ms = DEFAULT_TIME_MS
    if game.name == "tictactoe" or request.level < BEST_LEVEL:
        request.all_scores = True
    return request


def _depth(field: str, value: object, limits: Limits) -> int:
    depth = values.read_count(field, value, 1)
    if depth > limits.depth:
        raise values.over_limit(field, f"depth is {quoted(depth)}", "depth", limits)
    return depth


def _time(field: str, value: object, limits: Limits) -> int:
    time_ms = values.read_milliseconds(field, value, 0 if field == "deadline_ms" else 1)
    if time_ms > limits.time_ms:
        raise values.over_limit(field, f"{field} is {quoted(time_ms)}", "time_ms", limits)
    return time_ms


def _switch(field: str, value: object, limits: Limits) -> bool:
    return values.read_switch(field, value)


_READERS: dict[str, Callable[[str, Any, Limits], Any]] = {
    "id": values.read_id,
    "meta": lambda _field, value, limits: values.read_meta(value, limits),
    "depth": _depth,
    "solve": _switch,
    "time_ms": _time,
    "deadline_ms": _time,
    "all_scores": _switch,
    "book": _switch,
    "level": lambda field, value, _limits: values.read_up_to(field, value, BEST_LEVEL),
    "seed": lambda _field, value, _limits: values.read_seed(value),
    "full_tree": _switch,
    "keep_plies": lambda field, value, _limits: values.read_up_to(field, value, MOST_KEPT_PLIES),
    "progress": _switch,
    "reply_to": lambda _field, value, _limits: values.read_reply_to(value),
}

FIELDS = POSITION_FIELDS | _READERS.keys()
"""Every field that a request may have."""


def _unknown(name: object) -> RequestError:
    if not isinstance(name, str):
        return RequestError("unknown_field", None, f"a field's name is text, not {quoted(name)}")
    if name == "cancel":
        return RequestError("bad_field", name, 'a cancel is a message of its own: {"cancel": ID}')
    start = name[:40].lower()
    nearest = get_close_matches(start, FIELDS, n=1) or sorted(
        field for field in FIELDS if start and field.startswith(start)
    )
    hint = f"did you mean {nearest[0]!r}?" if nearest else "data of your own goes in 'meta'"
    field = name[:64].encode(errors="replace").decode()
    return RequestError("unknown_field", field, f"unknown field {quoted(name)}; {hint}")
