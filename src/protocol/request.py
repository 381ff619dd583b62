"""A request, once it has been checked."""

from dataclasses import dataclass
from typing import Any

from plystorm.games.rules import Position, Rules

BEST_LEVEL = 10


@dataclass(slots=True)
class Request:
    """Defaults are filled in: a request with no limit of its own has `time_ms` set."""

    game: Rules[Any]
    position: Position
    id: str | int | None = None
    meta: Any = None
    depth: int | None = None
    solve: bool = False
    time_ms: int | None = None
    deadline_ms: int | None = None
    all_scores: bool = False
    book: bool = True
    level: int = BEST_LEVEL
    seed: int | None = None
    full_tree: bool = False
    keep_plies: int = 1
    progress: bool = False
    reply_to: str | None = None


@dataclass(frozen=True, slots=True)
class Cancel:
    """Asks that the request with this id end at once."""

    id: str | int
