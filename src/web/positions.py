"""A position with all that a client needs to draw it and play on, knowing no rules itself."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import reduce
from typing import Any

from plystorm.games import grid
from plystorm.games.rules import other
from plystorm.protocol.position import read_game, read_play
from plystorm.settings import Limits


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
    legal_moves: list[str]
    grid: Grid | None
    """Null for a plug-in's game."""


def describe(fields: Mapping[str, Any], limits: Limits) -> Position:
    """The position of a request. Raises RequestError, and may run a plug-in's code."""
    game = read_game(fields.get("game"))
    start, moves, now = read_play(game, fields, limits)
    result = game.result(now)
    legal = list(game.moves(now)) if result is None else []
    layout = None
    if isinstance(game, grid.GridGame):
        layout = _grid(game, reduce(game.play, moves[:-1], start), now, legal)
    return Position(
        game=game.name,
        start=game.format(start),
        first=start.to_move,
        moves=moves,
        board=game.format(now),
        to_move=now.to_move,
        over=result is not None,
        winner=None if not result else now.to_move if result > 0 else other(now.to_move),
        legal_moves=legal,
        grid=layout,
    )


def _grid(game: grid.GridGame, before: grid.Position, now: grid.Position, legal: list[str]) -> Grid:
    numbers = {bit: number for number, bit in enumerate(game.cells)}
    made = [line for line in game.lines if now.theirs & line == line]
    return Grid(
        width=game.width,
        height=game.height,
        targets={move: numbers[_taken(game.play(now, move)) ^ _taken(now)] for move in legal},
        last=numbers.get(_taken(now) ^ _taken(before)),
        lines=[[number for bit, number in numbers.items() if bit & line] for line in made],
    )


def _taken(position: grid.Position) -> int:
    return position.mine | position.theirs
