"""A request's fields. The parser, the flags and the OpenAPI schema are all made from these."""

from collections.abc import Callable
from dataclasses import dataclass, field, fields
from typing import Any, Literal

from plystorm.games.catalog import DEFAULT_GAME, spellings
from plystorm.games.rules import Position, Rules
from plystorm.protocol import values
from plystorm.protocol.values import FieldReader, Milliseconds, WholeNumber, switch
from plystorm.scoring.score import WIN

BEST_LEVEL = 10
DEFAULT_TIME_MS = 1000
MOST_KEPT_PLIES = 6
MOST_LINES = 400
MOST_SELF_PLAY = 20_000
LONGEST_CLOCK_MS = 10**12


def _kind(panel: str | None = None, role: str | None = None) -> Callable[..., Any]:
    """A way to declare fields. Their flags are in this panel of `--help`, if they have flags."""

    def declare(text: str, reader: FieldReader | None = None, default: Any = None) -> Any:
        about = {"help": text, "reader": reader, "panel": panel, "role": role}
        return field(default=default, metadata=about)

    return declare


_position, _search, _strength = _kind("Position"), _kind("Search"), _kind("Strength")
_limit, _senders, _flagless = _kind("Search", "limit"), _kind(role="sender"), _kind()


@dataclass(init=False, repr=False, eq=False)
class _PositionFields:
    """`read_play` reads these together, into a request's game and position."""

    game: str = _position(
        f"{', '.join(spellings())}, or yours. Default: {DEFAULT_GAME}.", default=DEFAULT_GAME
    )
    board: str | list[Any] | None = _position("The board, by rows from the top: XX./OO./...")
    moves: str | list[str | int] | None = _position("Moves to play first, such as 4453 or 'b2 a1'.")
    to_move: Literal["X", "O"] | None = _position("X or O. Default: the side with fewer marks.")
    markers: list[str] | None = _position(
        "The board's own symbols for X, O and empty, such as A,B or A,B,C."
    )
    order: Literal["rows", "rows-up", "columns-up"] = _position(
        "Of a board's cells: rows, rows-up or columns-up.", default="rows"
    )
    first_column: int = _position(
        "0 or 1 (the default), for Connect Four's moves.", WholeNumber(0, 1), 1
    )


@dataclass(slots=True)
class Request:
    """A request that has been checked. One with no limit of its own has `time_ms` set.

    Stored fingerprints follow the order of the fields, so add at the end.
    """

    game: Rules[Any]
    position: Position
    id: str | int | None = _senders("Echoed in the reply. A cancel names it.", values.read_id)
    meta: Any = _senders("Any small value, echoed in the reply.", values.read_meta)
    depth: int | None = _limit("Plain minimax to this many plies.", WholeNumber(1, limit="depth"))
    solve: bool = _limit("Go on until the value is exact.", switch, False)
    time_ms: int | None = _limit(
        f"Search time. Default: {DEFAULT_TIME_MS}, if there is no other limit.", Milliseconds(1)
    )
    deadline_ms: int | None = _limit(
        "Time until the reply is due, waiting included.", Milliseconds(0)
    )
    all_scores: bool = _search("Give every move a value, not a bound.", switch, False)
    book: bool = _search("Use the opening book and tablebases. Default: yes.", switch, True)
    level: int = _strength(
        "From 1, a beginner, to 10, best play (the default).",
        WholeNumber(1, BEST_LEVEL),
        BEST_LEVEL,
    )
    seed: int | None = _strength("Makes the choices of a lower level repeatable.", values.read_seed)
    full_tree: bool = _limit("Score every position, with no pruning.", switch, False)
    keep_plies: int = _flagless(
        "How many levels of the tree a cluster keeps.", WholeNumber(1, MOST_KEPT_PLIES), 1
    )
    progress: bool = _flagless("Send improving replies: over HTTP, as events.", switch, False)
    reply_to: str | None = _senders("On Kafka, the topic for the reply.", values.read_reply_to)
    weak: bool = _limit("Solve for win, draw or loss alone.", switch, False)
    at_least: int | None = _limit(
        "Solve only whether the value reaches this score.", WholeNumber(1 - WIN, WIN)
    )
    lines: int | None = _search(
        "Give so many of the best moves a value and a line.", WholeNumber(1, MOST_LINES)
    )
    fresh_table: str | None = _flagless(
        "A name. The search uses only what requests with the same name have proved.",
        values.read_name,
    )
    evaluator: Literal["own", "playouts", "learned"] | None = _search(
        "own, playouts or learned. Default: on a clock the strongest, and else own.",
        values.read_evaluator,
    )
    network: str | None = _flagless(
        "The checksum of a learned network. Default: the kept one.", values.read_checksum
    )
    self_play: int | None = _kind(role="limit")(
        "For `learn`: play whole games, of this many moves in all.", WholeNumber(1, MOST_SELF_PLAY)
    )
    clock_ms: int | None = _limit(
        "Time left on the mover's clock. The engine chooses how long to think.",
        Milliseconds(0, LONGEST_CLOCK_MS),
    )
    increment_ms: int | None = _limit(
        "What each move adds to that clock.", Milliseconds(0, LONGEST_CLOCK_MS)
    )
    tablebase_step: str | None = _kind(role="limit")(
        "For `tablebase`: one step of a build or of a check.", values.read_step
    )
    has_own_limit: bool = field(default=True, compare=False)

    @property
    def is_timed(self) -> bool:
        return (self.time_ms, self.deadline_ms, self.clock_ms) != (None, None, None)

    @property
    def is_for_play(self) -> bool:
        """Whether it asks for a good move in its game, and not for the value of its position."""
        # A tree that is kept to be looked at is plain minimax's, if the evaluator allows.
        is_shown = self.keep_plies > 1 and self.evaluator != "playouts"
        return self.depth is None and not (self.solve or is_shown or self.full_tree)

    def drop_unwanted_past(self) -> None:
        """Only a request for play keeps its game's history, and one whose game that has drawn."""
        game = self.game
        if game.repetitions and not self.is_for_play:
            alone = game.alone(self.position)
            if game.result(alone) == game.result(self.position):
                self.position = alone

    @property
    def window(self) -> tuple[int, int]:
        """A solve may end once it knows that the value is not strictly between these scores."""
        if self.at_least is not None:
            return self.at_least - 1, self.at_least
        return (-1, 1) if self.weak else (-WIN, WIN)


DECLARED = {each.name: each for each in fields(_PositionFields) + fields(Request) if each.metadata}
SENDERS_FIELDS = frozenset(name for name in DECLARED if DECLARED[name].metadata["role"] == "sender")
"""The fields that have no effect on the search."""
FIELD_READERS: dict[str, FieldReader] = {
    each.name: each.metadata["reader"] for each in fields(Request) if each.metadata
}


@dataclass(frozen=True, slots=True)
class Cancel:
    """Asks that the request with this id end at once."""

    id: str | int
