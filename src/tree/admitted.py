"""An admitted request: what was asked, under which key, by when and by what plan."""

import json
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from typing import Any

from plystorm.games.caches import holds_games
from plystorm.games.catalog import game_named, registry
from plystorm.protocol.position import position_fields
from plystorm.protocol.request import SENDERS_FIELDS, Request
from plystorm.scoring.learned.home import OWN, Evaluator
from plystorm.tree.iterations import Clock
from plystorm.tree.plan import USUAL_ALLOWANCE, Allowance, Plan, plan_of

_DEFAULTS = [
    (each.name, each.default)
    for each in fields(Request)
    if each.metadata and each.name not in SENDERS_FIELDS
]
_OURS = "ours"
_UNSAFE_IN_KEY = re.compile(r"[%{}\x00-\x1f\x7f-\x9f]")
_JSON = json.JSONEncoder(separators=(",", ":"), check_circular=False)


def key_of(request_id: str | int) -> str:
    """The id as it stands in Redis keys and logs: it cannot close the braces or break a line."""
    return _UNSAFE_IN_KEY.sub(lambda match: f"%{ord(match[0]):02X}", str(request_id))


def fingerprint_of(request: Request) -> str:
    """The request as JSON, without `id`, `meta` and `reply_to`."""
    asked = position_fields(request.game, request.position)
    for name, default in _DEFAULTS:
        if (value := getattr(request, name)) != default:
            asked[name] = value
    return _JSON.encode(asked)


@dataclass(slots=True)
class AdmittedRequest:
    key: str
    request: Request = field(compare=False)
    received: float
    """Times are seconds since the epoch, so that a replay does not restart the clock."""
    due: float | None = None
    """When the search must end, for the reply to arrive by its deadline."""
    bulk: bool = False
    allowance: Allowance = USUAL_ALLOWANCE
    digest: str = _OURS
    """Of the rules under which a job, a report or a record was made. By default this process's."""
    _fingerprint: str = ""
    evaluator: Evaluator | None = field(default=None, compare=False)
    """It is chosen at admission, since `learn` may keep another at any time."""
    plan: Plan = field(init=False, compare=False)

    def __post_init__(self) -> None:
        self.plan = plan_of(self.request, self.allowance, self.evaluator)
        self.evaluator = self.plan.evaluator
        if self.digest == _OURS:
            self.digest = self.plan.identity.digest

    def clock(self, started: float, crowding: float = 0.0) -> Clock:
        """`crowding` is the number of other deadline requests that wait, for each slot.

        With others waiting, a request takes half of an even share of the time that it has left.
        That keeps the queue from growing to where replies are late.
        """
        budget = self.plan.budget
        end = started + budget.seconds
        due = math.inf if self.due is None else self.due
        due = min(due, started + (due - started) / (1 + 2 * crowding))
        return Clock(started, due, "deadline") if due < end else Clock(started, end, budget.stopped)

    @property
    def fingerprint(self) -> str:
        """Every write carries it, so that none lands on another request with the same id."""
        if not self._fingerprint:
            self._fingerprint = fingerprint_of(self.request)
        return self._fingerprint

    def asks_as(self, other: "AdmittedRequest") -> bool:
        """Whether what was found for one holds for the other."""
        return self.fingerprint == other.fingerprint and self.digest == other.digest

    def to_wire(self) -> tuple[Any, ...]:
        timing, (stored_nodes, time_ms) = (self.received, self.due, self.bulk), self.allowance
        chosen = () if self.evaluator == OWN and self.plan.placement.in_bolts else (self.evaluator,)
        return self.key, self.fingerprint, *timing, stored_nodes, self.digest, time_ms, *chosen

    @classmethod
    def from_wire(
        cls,
        key: str,
        fingerprint: str,
        received: float,
        due: float | None,
        bulk: bool,
        stored_nodes: int = USUAL_ALLOWANCE.stored_nodes,
        digest: str = "",
        time_ms: int = USUAL_ALLOWANCE.time_ms,
        evaluator: Sequence[str] = (),
    ) -> "AdmittedRequest":
        read = _request_with_past if '"moves":' in fingerprint else _request_without_past
        request = read(fingerprint, registry.revision)
        allowance = Allowance(stored_nodes, time_ms)
        chosen = Evaluator(*evaluator) if evaluator else None
        return cls(key, request, received, due, bulk, allowance, digest, fingerprint, chosen)


def _request_in(fingerprint: str, _revision: int) -> Request:
    """It was checked when it arrived, so it stays readable after a limit is lowered."""
    asked = json.loads(fingerprint)
    game = game_named(asked.pop("game")).numbered_from(asked.pop("first_column", 1))
    position = game.restore(asked.pop("board"), asked.pop("to_move"))
    if moves := asked.pop("moves", None):
        _, position = game.notation.read_moves(position, moves)
    request = Request(game, position, **asked)
    request.drop_unwanted_past()
    return request


# A past may hold hundreds of states.
_request_with_past = holds_games(512)(_request_in)
_request_without_past = holds_games(8192)(_request_in)
