"""A position with all that a client needs to draw it and play on, knowing no rules itself."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

from plystorm.games.rules import Diagram
from plystorm.protocol.position import game_of, read_play
from plystorm.settings import Limits
from plystorm.tree.reply_fields import position_status


@dataclass(frozen=True)
class Grid:
    """Cells are numbered from 0, by rows from the top."""

    width: int
    height: int
    targets: dict[str, int]
    """The cell that each legal move would fill."""
    last: int | None
    """The cell that the last move filled."""
    lines: list[list[int]]
    """The cells of each winning line."""
    forbidden: dict[str, int]
    """The empty cells that the side to move may not fill, by their moves."""


@dataclass(frozen=True)
class Play:
    """`moves` lead from the board `start`, on which `first` was to move, to `board`."""

    game: str
    start: str
    first: str
    moves: list[str]
    board: str
    to_move: str
    over: bool
    winner: str | None

    def as_request(self) -> dict[str, Any]:
        return {"game": self.game, "board": self.start, "to_move": self.first, "moves": self.moves}


@dataclass(frozen=True)
class Position(Play):
    sides: list[str]
    """Who made each of the moves. In a game with extra turns, a side may follow itself."""
    legal_moves: list[str]
    grid: Grid | None
    """Null for a game that is shown as text, such as a plug-in's."""


def describe(fields: Mapping[str, Any], limits: Limits) -> Position:
    """The position of a request. Raises RequestError, and may run a plug-in's code."""
    game = game_of(fields)
    start, moves, now = read_play(game, fields, limits)
    status = position_status(game, now)
    *earlier, _ = accumulate(moves, game.play, initial=start)
    diagram = game.diagram(now, earlier[-1] if moves else None)
    return Position(
        game=game.name,
        start=game.format(start),
        first=start.to_move,
        moves=moves,
        to_move=now.to_move,
        **status,
        sides=[each.to_move for each in earlier],
        legal_moves=[] if status["over"] else list(game.moves(now)),
        grid=_grid(diagram) if diagram else None,
    )


def _grid(diagram: Diagram) -> Grid:
    width, height = len(diagram.column_names), len(diagram.rows)
    return Grid(
        width, height, diagram.targets, diagram.last, diagram.lines, dict(diagram.forbidden)
    )
