"""A reply: the protocol's JSON object, whose fields can also be read as attributes."""

from typing import Any, Generic, TypeVar, cast

from plystorm.errors import RequestError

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
    score = _Field[int]()
    outcome = _Field[str | None]()
    plies = _Field[int | None]()
    exact = _Field[bool]()
    line = _Field[list[str]]()
    stopped = _Field[str | None]()
    depth = _Field[int]()
    nodes = _Field[int]()
    elapsed_ms = _Field[float]()
    reached = _Field[bool | None]()
    redis_key = _Field[str | None]()
    positions = _Field[int | None]()
    leaves = _Field[int | None]()
    games = _Field[int | None]()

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

    def svg(self) -> str:
        """The board as a picture, with each move's value. Raises an error reply's error."""
        from plystorm.formats.reply_svg import as_svg

        if self.error:
            raise self.error
        return as_svg(self)

    def _repr_svg_(self) -> str | None:
        return None if self.error else self.svg()


def error_fields(error: RequestError) -> dict[str, Any]:
    """An error reply, short of its `id` and `meta`."""
    fault = {"code": error.code, "field": error.field, "message": error.message}
    return {"status": "error", "error": fault}


def addressed(fields: dict[str, Any], request_id: str | int | None, meta: Any) -> Reply:
    """A reply with the sender's own `id` and `meta`."""
    reply = Reply(id=request_id, **fields)
    if meta is not None:
        reply["meta"] = meta
    return reply
