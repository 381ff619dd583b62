"""A reply: the protocol's JSON object, whose fields can also be read as attributes."""

from collections.abc import Mapping
from typing import Any, Generic, Self, TypeVar, cast

from plystorm.errors import RequestError
from plystorm.scoring.score import WIN, is_decisive
from plystorm.scoring.value import Claim, Value

T = TypeVar("T")


class _Field(Generic[T]):
    """Reads the key of its own name. A field that the object lacks is None."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, fields: dict[str, Any] | None, owner: type) -> T:
        return cast("T", self if fields is None else fields.get(self._name))


class MoveScore(dict[str, Any]):
    """What one legal move is worth."""

    move = _Field[str]()
    score = _Field[int | None]()
    bound = _Field[str | None]()
    outcome = _Field[str | None]()
    plies = _Field[int | None]()
    proved = _Field[bool]()
    line = _Field[list[str] | None]()


class After(dict[str, Any]):
    """The position once the reply's move is played."""

    board = _Field[str]()
    over = _Field[bool]()
    winner = _Field[str | None]()


class Reply(dict[str, Any]):
    """The answer to a request. docs/protocol.md defines the fields."""

    id = _Field[str | int | None]()
    meta = _Field[Any]()
    status = _Field[str]()
    game = _Field[str]()
    board = _Field[str]()
    to_move = _Field[str]()
    move = _Field[str | None]()
    score = _Field[int | None]()
    outcome = _Field[str | None]()
    plies = _Field[int | None]()
    exact = _Field[bool]()
    line = _Field[list[str]]()
    stopped = _Field[str | None]()
    depth = _Field[int]()
    evaluator = _Field[str]()
    nodes = _Field[int]()
    elapsed_ms = _Field[float]()
    reached = _Field[bool | None]()
    digest = _Field[str | None]()
    redis_key = _Field[str | None]()
    positions = _Field[int | None]()
    leaves = _Field[int | None]()
    games = _Field[int | None]()

    @classmethod
    def addressed(cls, fields: dict[str, Any], request_id: str | int | None, meta: Any) -> Self:
        """With the sender's own `id` and `meta`."""
        reply = cls(id=request_id)
        reply.update(fields)
        if meta is not None:
            reply["meta"] = meta
        return reply

    @property
    def scores(self) -> list[MoveScore]:
        return [MoveScore(each) for each in self.get("scores", ())]

    @property
    def after(self) -> After:
        return After(self.get("after", ()))

    @property
    def error(self) -> RequestError | None:
        fault = self.get("error")
        return None if fault is None else RequestError(**fault)


def claim_in(score: Mapping[str, Any]) -> Claim:
    """Of one of a reply's `scores`."""
    return Claim(score["score"], score["bound"], score.get("proved", False))


def value_in(reply: Mapping[str, Any]) -> Value:
    """What a reply says of its position, whichever move its level chose."""
    scores = reply["scores"]
    if reply["outcome"] and (not scores or scores[0]["move"] == reply["move"]):
        return Value.headed(reply["score"], reply["outcome"], reply["exact"])
    best, *_ = claims = [claim_in(each) for each in scores]
    value = Value.best_of(map(Value.claimed, claims))
    if value.outcome:
        return value
    if best.score is None or is_decisive(best.score):
        return Value()
    if best.proved and best.bound != "upper":
        return Value(lower=best.score)
    # A proof may have made a move the best though another's estimate is higher.
    is_highest = all(each.score is None or each.range[1] <= best.score for each in claims[1:])
    lower = best.range[0]
    return Value(estimate=(lower, best.score if is_highest or lower < best.score else WIN))


def error_fields(error: RequestError) -> dict[str, Any]:
    """An error reply, short of its `id` and `meta`."""
    fault = {"code": error.code, "field": error.field, "message": error.message}
    return {"status": "error", "error": fault}
