"""Writes reviewed games as a table for people, as JSON Lines, or as CSV."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Protocol

import typer

from plystorm.display import phrases
from plystorm.display.phrases import printable
from plystorm.engine.review import MoveReview
from plystorm.errors import RequestError
from plystorm.formats.results import CsvLayout
from plystorm.protocol.reply import After, Reply, error_fields
from plystorm.scoring.value import Value

_HEADINGS = ("ply", "side", "played", "value", "best", "value")


@dataclass(slots=True)
class Reviewed:
    """One game of the input, with its review or its error."""

    id: str | int
    meta: Any
    cells: Sequence[str]
    """A table's row, as it was."""
    name: str = ""
    after: After = field(default_factory=After)
    """The position after the last move."""
    moves: Sequence[MoveReview] = ()
    error: RequestError | None = None


class ReviewLayout(Protocol):
    """One record for each game, after a header. Each is empty or ends in a line end."""

    header: str

    def record(self, game: Reviewed) -> str: ...


class ReviewJson:
    header = ""

    def record(self, game: Reviewed) -> str:
        review = {
            "status": "done",
            "game": game.name,
            "moves": [asdict(each) for each in game.moves],
            "after": game.after,
        }
        reply = Reply.addressed(
            error_fields(game.error) if game.error else review, game.id, game.meta
        )
        return json.dumps(reply) + "\n"


class ReviewCsv(CsvLayout):
    """A row for each move."""

    identity = ("id", "meta")
    results = (
        *("ply", "side", "played", "best", "played_score", "best_score", "played_outcome"),
        *("best_outcome", "worsened", "error", "played_exact", "best_exact", "mark"),
    )

    def record(self, game: Reviewed) -> str:
        first: Sequence[object] = self._cells(game.cells) or [game.id, game.meta]
        rows = [{"error": game.error.message}] if game.error else map(asdict, game.moves)
        return "".join(self._row([*first, *map(row.get, self.results)]) for row in rows)


class ReviewText:
    """Aligned columns, in colour. An error is left to standard error."""

    header = ""

    def __init__(self, *, titled: bool) -> None:
        self._titled = titled
        self._gap = ""

    def record(self, game: Reviewed) -> str:
        if game.error:
            return ""
        rows = [_HEADINGS, *map(_cells, game.moves)]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        heading, *lines = ("  ".join(map(str.ljust, row, widths)) + "  " for row in rows)
        text = [typer.style(heading.rstrip(), dim=True)]
        text += [
            (line + _mark(each)).rstrip() for line, each in zip(lines, game.moves, strict=True)
        ]
        text.append(phrases.ending(game.after))
        if self._titled:
            text.insert(0, self._gap + typer.style(printable(f"Game {game.id}"), bold=True))
            self._gap = "\n"
        return "\n".join(text) + "\n"


def _cells(move: MoveReview) -> tuple[str, ...]:
    played = _label(move.played_score, move.played_outcome, move.played_exact)
    best = _label(move.best_score, move.best_outcome, move.best_exact)
    return str(move.ply), move.side, printable(move.played), played, printable(move.best), best


def _label(score: int | None, outcome: str | None, exact: bool) -> str:
    if score is None and outcome:
        return outcome
    return phrases.value_label(Value.headed(score, outcome, exact).shown())


def _mark(move: MoveReview) -> str:
    if move.worsened:
        return typer.style(f"?? a {move.best_outcome} became a {move.played_outcome}", "red")
    why = "passes up a proved win" if move.best_outcome else "loses, and the best move may not"
    return move.mark and typer.style(f"{move.mark}  {why}", "yellow")
