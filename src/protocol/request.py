"""A request's fields, and the request once they have been checked."""

from dataclasses import dataclass
from typing import Annotated, Any

from plystorm.games.rules import Position, Rules
from plystorm.protocol import values
from plystorm.scoring.score import WIN

BEST_LEVEL = 10
MOST_KEPT_PLIES = 6
MOST_LINES = 400

Switch = Annotated[bool, lambda field, value, _limits: values.read_switch(field, value)]


@dataclass(slots=True)
class Request:
    """A request with no limit of its own has `time_ms` set.

    Each field after `position` is declared only here: its name, its type, the `FieldReader`
    that checks it, and its default. Stored fingerprints follow this order, so add at the end.
    """

    game: Rules[Any]
    position: Position
    id: Annotated[str | int | None, values.read_id] = None
    meta: Annotated[Any, values.read_meta] = None
    depth: Annotated[int | None, values.whole_number(1, limit="depth")] = None
    solve: Switch = False
    time_ms: Annotated[int | None, values.milliseconds(1)] = None
    deadline_ms: Annotated[int | None, values.milliseconds(0)] = None
    all_scores: Switch = False
    book: Switch = True
    level: Annotated[int, values.whole_number(1, BEST_LEVEL)] = BEST_LEVEL
    seed: Annotated[int | None, values.read_seed] = None
    full_tree: Switch = False
    keep_plies: Annotated[int, values.whole_number(1, MOST_KEPT_PLIES)] = 1
    progress: Switch = False
    reply_to: Annotated[str | None, values.read_reply_to] = None
    weak: Switch = False
    at_least: Annotated[int | None, values.whole_number(1 - WIN, WIN)] = None
    lines: Annotated[int | None, values.whole_number(1, MOST_LINES)] = None

    @property
    def window(self) -> tuple[int, int]:
        """A solve may end once it knows that the value is not strictly between these scores."""
        if self.at_least is not None:
            return self.at_least - 1, self.at_least
        return (-1, 1) if self.weak else (-WIN, WIN)


FIELD_READERS: dict[str, values.FieldReader] = {
    name: declared.__metadata__[0]
    for name, declared in Request.__annotations__.items()
    if hasattr(declared, "__metadata__")
}


@dataclass(frozen=True, slots=True)
class Cancel:
    """Asks that the request with this id end at once."""

    id: str | int
