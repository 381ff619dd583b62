"""Describes bodies for the OpenAPI document.

These models check nothing. The protocol's own parser does, so that its messages are the same
over HTTP as everywhere else.
"""

from collections.abc import Collection, Iterable
from typing import Any, Literal, get_args

from pydantic import BaseModel, ConfigDict, Field, create_model

from plystorm.games.catalog import FAMILIES, built_in_game
from plystorm.protocol import reply
from plystorm.protocol.request import BEST_LEVEL, DECLARED
from plystorm.protocol.values import WholeNumber

Side = Literal["X", "O"]


class _Body(BaseModel):
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)


_SCHEMA_ONLY: dict[str, dict[str, Any]] = {
    "game": {"examples": [*filter(built_in_game, FAMILIES), "mnk:4,4,3"]},
    "markers": {"min_length": 2, "max_length": 3},
}


def _of_request(title: str, names: Iterable[str]) -> Any:
    described: dict[str, Any] = {}
    for name in names:
        field, more = DECLARED[name], _SCHEMA_ONLY.get(name, {})
        if isinstance(reader := field.metadata["reader"], WholeNumber):
            more = {"ge": reader.least, "le": reader.most}
        text = field.metadata["help"]
        described[name] = field.type, Field(field.default, description=text, **more)
    return create_model(title, __base__=_Body, **described)


Request = _of_request("Request", (name for name in DECLARED if name != "reply_to"))
_TERMS = "level", "seed", "time_ms", "clock_ms", "increment_ms"
_Start = _of_request("Start", ("game", "board", "moves", "to_move", "markers", "order", *_TERMS))


class NewGame(_Start):  # type: ignore[misc, valid-type]
    engine: Side | None = None
    """The side that the engine plays. Default: neither."""
    id: str | None = Field(None, pattern="^[A-Za-z0-9_-]{1,64}$")
    """With an id of your own, a request that is sent twice stores one game."""
    meta: dict[str, Any] | None = None
    """An export's terms and date."""


class Seen(_Body):
    seen: list[str] | None = None
    """The game's moves as the caller has them. If they have changed, it gets 409."""


class NewTerms(Seen):
    engine: Side | None = None
    level: int | None = Field(None, ge=1, le=BEST_LEVEL)
    seed: int | None = None
    time_ms: int | None = Field(None, ge=1)
    markers: list[str] | None = Field(None, min_length=2, max_length=2)


class Move(Seen):
    move: str | int
    ply: int = Field(ge=0)
    """The game's `ply` when the move was chosen."""


class Cancel(_Body):
    cancel: str | int
    """The request's id."""


_CHOICES: dict[str, Any] = {
    "status": Literal["done", "progress"],
    "to_move": Side,
    "winner": Side | None,
    "outcome": Literal["win", "loss", "draw"] | None,
    "bound": Literal["exact", "upper", "lower"] | None,
    "stopped": Literal["solved", "depth", "time", "deadline", "cancelled", "limit"] | None,
}


def _of_reply(kind: type, optional: Collection[str], text: str, **nested: Any) -> Any:
    """A model of the fields that `kind` declares, each as a `_Field[TYPE]`."""
    described: dict[str, Any] = {name: (model, ...) for name, model in nested.items()}
    for name, field in vars(kind).items():
        for declared in get_args(getattr(field, "__orig_class__", None)):
            described[name] = _CHOICES.get(name, declared), None if name in optional else ...
    return create_model(kind.__name__, __doc__=text, **described)


_MoveScore = _of_reply(reply.MoveScore, ["line", "proved"], "Only `lines` adds a `line`.")
Reply = _of_reply(
    reply.Reply,
    ["meta", "reached", "digest", "redis_key", "positions", "leaves", "games"],
    "Scores are seen by the side to move. A win in n plies is 1,000,000 - n, or its margin.",
    scores=list[_MoveScore],  # type: ignore[valid-type]
    after=_of_reply(reply.After, [], "The position once the reply's move is played."),
)


class Fault(BaseModel):
    code: str
    field: str | None
    message: str


class ErrorReply(BaseModel):
    id: str | int | None
    meta: Any = None
    status: Literal["error"]
    error: Fault


ERRORS: dict[int | str, dict[str, Any]] = {
    "4XX": {"model": ErrorReply, "description": "Bad input, or too many searches (429)"},
    503: {"model": ErrorReply, "description": "The engine did not answer"},
}


def body(model: type[BaseModel], example: Any, required: bool = True) -> dict[str, Any]:
    """A route's `openapi_extra`. If the example is a list, the body is a list of the model."""
    schema = model.model_json_schema()
    if isinstance(example, list):
        schema = {"type": "array", "items": schema}
    content = {"application/json": {"schema": schema, "example": example}}
    return {"requestBody": {"required": required, "content": content}}
