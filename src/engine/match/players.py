"""What a match asks of a player, and one game between two of them."""

import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, ExitStack
from typing import Any, NamedTuple, Protocol

from plystorm.engine.match.result import PlayedGame
from plystorm.games.rules import Position, Rules


class TimeControl(NamedTuple):
    clock_ms: int
    increment_ms: int


class Turn(NamedTuple):
    moves: Sequence[str]
    """From the start of the game, the opening included."""
    position: Position
    clock_ms: float | None
    """What is left on the player's clock, if it has one."""


class Choice(NamedTuple):
    move: str
    wins: bool = False
    """Whether the player has proved that it wins from here, so that the game need not go on."""


Chooser = Callable[[Turn], Choice]


class Forfeit(Exception):
    """A player raises this to lose the game, with a word or two that say why."""


class Player(Protocol):
    @property
    def identity(self) -> str:
        """All that affects its play. A match is resumed only while this stays the same."""

    @property
    def time_control(self) -> TimeControl | None: ...

    def join(self, seed: int) -> AbstractContextManager[Chooser]:
        """Gets ready for one game. Other games go on at the same time, on other threads."""


def play_game(
    game: Rules[Any],
    players: Sequence[Player],
    number: int,
    opening: Sequence[str],
    max_plies: int,
    is_stopped: Callable[[], bool] = lambda: False,
) -> PlayedGame | None:
    """None if it was stopped. In the even games the first player moves first after the opening."""
    moves, position = list(opening), game.start()
    for move in moves:
        position = game.play(position, move)
    opener = position.to_move
    controls = [player.time_control for player in players]
    clocks = [float(each.clock_ms) if each else None for each in controls]
    times: tuple[list[int], list[int]] = [], []

    def mover() -> int:
        return number % 2 if position.to_move == opener else 1 - number % 2

    def ended(points: float, ending: str) -> PlayedGame:
        """`points` are those of the side to move."""
        return PlayedGame(number, 1 - points if mover() else points, ending, moves, times)

    with ExitStack() as stack:
        choosers = [stack.enter_context(player.join(number)) for player in players]
        while (result := game.result(position)) is None:
            if len(moves) >= max_plies:
                return ended(0.5, "length")
            if is_stopped():
                return None
            side, began = mover(), time.monotonic()
            try:
                choice = choosers[side](Turn(tuple(moves), position, clocks[side]))
            except Forfeit as reason:
                return ended(0.0, str(reason))
            spent_ms = 1000 * (time.monotonic() - began)
            times[side].append(round(spent_ms))
            if (control := controls[side]) and (left := clocks[side]) is not None:
                if spent_ms > left:
                    return ended(0.0, "flag")
                clocks[side] = left - spent_ms + control.increment_ms
            if choice.move not in game.moves(position):
                return ended(0.0, "illegal move")
            moves.append(choice.move)
            if choice.wins and not any(controls):  # on a clock, a won game can still be lost
                return ended(1.0, "proof")
            position = game.play(position, choice.move)
    return ended(0.5 if not result else float(result > 0), "rules")
