"""An admitted request: what was asked, under which key, and by when."""

import json
import re
from dataclasses import dataclass, field, fields
from functools import lru_cache
from typing import Any

from plystorm.games.catalog import game_named, registry
from plystorm.protocol.position import game_fields
from plystorm.protocol.request import Request

_SENDERS_FIELDS = {"game", "position", "id", "meta", "reply_to"}
_DEFAULTS = [
    (each.name, each.default) for each in fields(Request) if each.name not in _SENDERS_FIELDS
]
_UNSAFE_IN_KEY = re.compile(r"[%{}\x00-\x1f\x7f-\x9f]")
_JSON = json.JSONEncoder(separators=(",", ":"), check_circular=False)


def key_of(request_id: str | int) -> str:
    """The id as it stands in Redis keys and logs: it cannot close the braces or break a line."""
    return _UNSAFE_IN_KEY.sub(lambda match: f"%{ord(match[0]):02X}", str(request_id))


@dataclass(slots=True)
class AdmittedRequest:
    key: str
    request: Request = field(compare=False)
    received: float
    """Times are seconds since the epoch, so that a replay does not restart the clock."""
    due: float | None = None
    """When the search must end, for the reply to arrive by its deadline."""
    bulk: bool = False
    _fingerprint: str = ""

    @property
    def fingerprint(self) -> str:
        """The request as JSON, without `id`, `meta` and `reply_to`.

        Every write carries it, so that none lands on another request with the same id.
        """
        if not self._fingerprint:
            request = self.request
            asked = {
                **game_fields(request.game),
                "board": request.game.format(request.position),
                "to_move": request.position.to_move,
            }
            for name, default in _DEFAULTS:
                if (value := getattr(request, name)) != default:
                    asked[name] = value
            self._fingerprint = _JSON.encode(asked)
        return self._fingerprint

    def to_wire(self) -> tuple[Any, ...]:
        return self.key, self.fingerprint, self.received, self.due, self.bulk

    @classmethod
    def from_wire(
        cls, key: str, fingerprint: str, received: float, due: float | None, bulk: bool
    ) -> "AdmittedRequest":
        request = _request_in(fingerprint, registry.revision)
        return cls(key, request, received, due, bulk, fingerprint)


@lru_cache(maxsize=8192)
def _request_in(fingerprint: str, _revision: int) -> Request:
    """It was checked when it arrived, so it stays readable after a limit is lowered."""
    asked = json.loads(fingerprint)
    game = game_named(asked.pop("game")).numbered_from(asked.pop("first_column", 1))
    position = game.restore(asked.pop("board"), asked.pop("to_move"))
    return Request(game, position, **asked)
