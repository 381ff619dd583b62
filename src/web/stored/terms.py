"""The terms on which a stored game is played: the engine's side and strength, and the markers."""

import re
import secrets
import time
from collections.abc import Mapping
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from plystorm.errors import RequestError
from plystorm.games.wording import is_unicode, quoted
from plystorm.protocol.position import read_markers
from plystorm.protocol.request import BEST_LEVEL, DEFAULT_TIME_MS, FIELD_READERS
from plystorm.settings import Limits
from plystorm.web.stored.game_store import GameOptions

TERMS = "engine", "level", "seed", "time_ms", "markers"
EXPORTED = (*TERMS, "created")
"""An export has these in `meta`, where markers are only for show and do not spell its board."""
EXPORTED_ON_CLOCK = (*EXPORTED, "clock_ms", "increment_ms", "clocks")

_TIME = "%Y-%m-%dT%H:%M:%SZ"


def new_terms(asked: Mapping[str, Any], limits: Limits) -> GameOptions:
    exported = {} if asked.get("meta") is None else asked["meta"]
    if not isinstance(exported, dict):
        raise RequestError("bad_field", "meta", "meta must be an object, as an export has it")
    game_id = secrets.token_hex(6) if asked.get("id") is None else asked["id"]
    if not isinstance(game_id, str) or not re.fullmatch("[A-Za-z0-9_-]{1,64}", game_id):
        raise RequestError("bad_field", "id", "a game's id is up to 64 letters, digits, - and _")
    time_ms = min(DEFAULT_TIME_MS, limits.time_ms)
    created = _read_time(exported.get("created"))
    usual = GameOptions(game_id, created, None, BEST_LEVEL, secrets.randbits(31), time_ms, None)
    given = {name: value for name, value in asked.items() if value is not None}
    return _with_clocks(changed_terms(usual, exported | given, limits), exported | given, limits)


def _with_clocks(terms: GameOptions, asked: Mapping[str, Any], limits: Limits) -> GameOptions:
    """They start now: full, or as an export left them."""

    def read(name: str, value: object) -> Any:
        return FIELD_READERS[name](name, value, limits)

    if asked.get("clock_ms") is None:
        if asked.get("increment_ms") is not None:
            raise RequestError("bad_field", "increment_ms", "increment_ms needs clock_ms")
        return terms
    clock_ms, left = read("clock_ms", asked["clock_ms"]), asked.get("clocks") or {}
    if not isinstance(left, dict):
        raise RequestError("bad_field", "meta", "clocks must give the milliseconds of X and of O")
    return replace(
        terms,
        clock_ms=clock_ms,
        increment_ms=read("increment_ms", asked.get("increment_ms", 0)),
        clocks={side: read("clock_ms", left.get(side, clock_ms)) for side in "XO"},
        clocks_at=time.time(),
    )


def changed_terms(terms: GameOptions, asked: Mapping[str, Any], limits: Limits) -> GameOptions:
    """Null takes the engine or the markers away, and leaves any other term as it is."""
    changes: dict[str, Any] = {
        name: FIELD_READERS[name](name, asked[name], limits)
        for name in ("level", "seed", "time_ms")
        if asked.get(name) is not None
    }
    if "engine" in asked:
        changes["engine"] = _read_side(asked["engine"])
    if "markers" in asked:
        changes["markers"] = _read_markers(asked["markers"])
    return replace(terms, **changes)


def _read_time(text: object) -> str:
    try:
        when = datetime.now(UTC) if text is None else datetime.strptime(str(text), _TIME)
    except ValueError:
        message = f"created must be a time such as 2026-01-31T12:00:00Z, not {quoted(text)}"
        raise RequestError("bad_field", "meta", message) from None
    return f"{when.replace(tzinfo=None).isoformat(timespec='seconds')}Z"


def _read_side(side: object) -> str | None:
    if side is None:
        return None
    if side not in ("X", "O", "x", "o"):
        raise RequestError("bad_field", "engine", f"engine must be X or O, not {quoted(side)}")
    return str(side).upper()


def _read_markers(markers: object) -> list[str] | None:
    """A request takes more spellings of them than can be shown."""
    if read_markers(markers) is None:
        return None
    if isinstance(markers, list) and all(isinstance(m, str) and is_unicode(m) for m in markers):
        return markers[:2]
    raise RequestError("bad_field", "markers", 'markers must be a list of text, like ["A", "B"]')
