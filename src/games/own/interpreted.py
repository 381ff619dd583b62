"""An ArrayGame's rules run as plain Python. Only its searches use the compiled ones."""

from collections.abc import Iterable
from operator import index
from typing import Any

from plystorm.bits import signed
from plystorm.errors import RequestError
from plystorm.games.array_game import MOST_INTEGERS, MOST_MOVES, ArrayGame
from plystorm.games.caches import holds_games
from plystorm.games.game import Game
from plystorm.games.own.plugin import Plugin, PluginPosition
from plystorm.games.wording import quoted

Integers = tuple[int, ...]

CACHED_STATES = 1024
"""A coordinator walks the same few lines again and again."""
CACHED_BOARDS = 16
"""A request's board is read and written once to check it, and again for its use."""


class ArrayPlugin(Plugin):
    search = "array"
    game: "Interpreted"

    def __init__(self, name: str, game: ArrayGame, revision: int = 0) -> None:
        super().__init__(name, Interpreted(game), revision)
        self.has_extra_turns = True
        self.has_heuristic = game.evaluate is not ArrayGame.evaluate

    @property
    def written(self) -> ArrayGame:
        return self.game.rules

    def step(self, state: Integers, move: str) -> tuple[Integers, bool]:
        after, again = self.game.step(state, move)
        self.side_in(after)
        return after, again

    # These are not cached in `Interpreted`, where `check-game` looks for answers that vary.
    @holds_games(CACHED_BOARDS)
    def parse(self, text: str) -> PluginPosition:
        return super().parse(text)

    @holds_games(CACHED_BOARDS)
    def format(self, state: PluginPosition) -> str:
        return super().format(state)

    def move_name(self, move: int) -> str:
        return self.guarded(self.game.rules.move_name, move)

    def explain_failure(self, state: Integers, move: int | None) -> RequestError:
        """Compiled code can say only that it failed, so Python runs the same step to say how."""
        position = PluginPosition(state, "X")
        where = f"on the board {quoted(self.format(position))}"
        try:
            if move is not None:
                where += f" after the move {quoted(self.move_name(move))}"
                position = self.play(position, self.move_name(move))
            if self.result(position) is None:
                self.evaluate(position)
        except RequestError as error:
            return error
        return self.fault(f"its rules fail once compiled, though not in Python, {where}")


class Interpreted(Game[Integers]):
    def __init__(self, rules: ArrayGame) -> None:
        self.rules = rules
        self.margins = bool(rules.margins)
        self.size = len(rules.start())
        if not 1 <= self.size <= MOST_INTEGERS:
            raise ValueError(f"a state has 1 to {MOST_INTEGERS:,} integers, not {self.size:,}")

    def start(self) -> Integers:
        return self._state(self.rules.start())

    def moves(self, state: Integers) -> list[str]:
        return list(self.named_moves(state))

    def play(self, state: Integers, move: str) -> Integers:
        return self.step(state, move)[0]

    def result(self, state: Integers) -> int | None:
        return None if self.named_moves(state) else index(self.rules.result(state))

    def evaluate(self, state: Integers) -> int:
        return index(self.rules.evaluate(state))

    def to_move(self, state: Integers) -> str | None:
        return self.rules.to_move(state)

    def symmetric(self, state: Integers, number: int) -> Integers:
        image = _Int64s(state, f"the state has {self.size:,} integers")
        self.rules.symmetric(image, number)
        return self._state(image)

    def parse(self, text: str) -> Integers:
        return self._state(self.rules.parse(text))

    def format(self, state: Integers) -> str:
        return self.rules.format(list(state))

    @holds_games(CACHED_STATES)
    def named_moves(self, state: Integers) -> dict[str, int]:
        out = _Int64s([0] * MOST_MOVES, f"out has room for {MOST_MOVES:,} moves")
        count = index(self.rules.moves(state, out))
        if not 0 <= count <= MOST_MOVES:
            raise OverflowError(f"moves returned {count:,}, not from 0 to {MOST_MOVES:,}")
        moves = {self.rules.move_name(move): move for move in out[:count]}
        if len(moves) < count:
            names = [self.rules.move_name(move) for move in out[:count]]
            raise KeyError(f"two moves are named {quoted(max(names, key=names.count))}")
        return moves

    @holds_games(CACHED_STATES)
    def step(self, state: Integers, move: str) -> tuple[Integers, bool]:
        after = _Int64s(state, f"the state has {self.size:,} integers")
        again = self.rules.play(after, self.named_moves(state)[move])
        return self._state(after), bool(again)

    def _state(self, integers: Iterable[int]) -> Integers:
        state = tuple([signed(index(each)) for each in integers])
        if len(state) != self.size:
            raise ValueError(f"a state has {self.size:,} integers, and this one {len(state):,}")
        return state


class _Int64s(list[int]):
    """Keeps the low 64 bits of what is written to it, as a compiled array does."""

    def __init__(self, values: Iterable[int], room: str) -> None:
        super().__init__(values)
        self._room = room

    def __setitem__(self, at: Any, value: Any) -> None:
        try:
            super().__setitem__(at, value if isinstance(at, slice) else signed(index(value)))
        except IndexError:
            raise IndexError(f"index {at} is out of range: {self._room}") from None
