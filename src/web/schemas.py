"""Describes bodies for the OpenAPI document.

These models check nothing. The protocol's own parser does, so that its messages are the same
over HTTP as everywhere else.
"""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from plystorm.games.catalog import DEFAULT_GAME, FAMILIES, built_in_game
from plystorm.protocol.parse import DEFAULT_TIME_MS
from plystorm.protocol.request import BEST_LEVEL, MOST_KEPT_PLIES, MOST_LINES
from plystorm.scoring.score import WIN

Side = Literal["X", "O"]
Outcome = Literal["win", "loss", "draw"]


class _Body(BaseModel):
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)


class _Start(_Body):
    game: str = Field(DEFAULT_GAME, examples=[*filter(built_in_game, FAMILIES), "mnk:4,4,3"])
    board: str | list[Any] | None = None
    """Rows from the top, such as `XX./OO./...`. Default: the start."""
    moves: str | list[str | int] | None = None
    """Played after `board`, such as `4453` or `b2 a1`."""
    to_move: Side | None = None
    """Whose turn it is on `board`. Default: the side with fewer marks."""
    markers: list[str] | None = Field(None, min_length=2, max_length=3)
    """Two other symbols for X and O, and perhaps one for an empty cell."""
    order: Literal["rows", "rows-up", "columns-up"] = "rows"
    """How the cells of `board` are listed."""
    level: int = Field(BEST_LEVEL, ge=1, le=BEST_LEVEL)
    """From a beginner's play to the best."""
    seed: int | None = None
    """Makes a lower level's choices repeat."""
    time_ms: int | None = Field(None, ge=1, description=f"Search time. Default: {DEFAULT_TIME_MS}.")


class Request(_Start):
    first_column: int = Field(1, ge=0, le=1)
    """How Connect Four's columns are numbered, in `moves` and in the reply."""
    id: str | int | None = None
    """Echoed in the reply. It names the request to `/v1/cancel` and `/v1/tree`."""
    meta: Any = None
    """Any small value, echoed in the reply."""
    depth: int | None = Field(None, ge=1)
    """Plain minimax to this many plies."""
    solve: bool = False
    """Go on until the value is exact."""
    weak: bool = False
    """Solve for the outcome alone."""
    at_least: int | None = Field(None, gt=-WIN, le=WIN)
    """Solve only whether the value reaches this score. The reply's `reached` says."""
    deadline_ms: int | None = Field(None, ge=0)
    """The reply is due this long after the request arrived."""
    all_scores: bool = False
    """Give every move a value, not just a bound."""
    lines: int | None = Field(None, ge=1, le=MOST_LINES)
    """Give so many of the best moves a value and a line, in `scores`."""
    book: bool = True
    full_tree: bool = False
    """Score every position, with no pruning."""
    keep_plies: int = Field(1, ge=1, le=MOST_KEPT_PLIES)
    """How many levels of the tree a cluster keeps."""
    progress: bool = False
    """Answer with server-sent events."""


class NewGame(_Start):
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


class MoveScore(BaseModel):
    move: str
    score: int | None
    bound: Literal["exact", "upper", "lower"] | None
    outcome: Outcome | None
    plies: int | None
    line: list[str] | None = None
    """Only with `lines`, for so many of the best moves."""


class After(BaseModel):
    board: str
    over: bool
    winner: Side | None


class Reply(BaseModel):
    """Scores are seen by the side to move. A win in n plies is 1,000,000 - n, or its margin."""

    id: str | int | None
    meta: Any = None
    status: Literal["done", "progress"]
    game: str
    board: str
    to_move: Side
    move: str | None
    score: int | None
    outcome: Outcome | None
    plies: int | None
    exact: bool
    line: list[str]
    scores: list[MoveScore]
    after: After
    stopped: Literal["solved", "depth", "time", "deadline", "cancelled", "limit"] | None
    depth: int
    nodes: int
    elapsed_ms: float
    reached: bool | None = None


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
