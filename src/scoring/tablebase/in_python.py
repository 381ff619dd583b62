"""Walks of games whose rules run as Python. They differ in how a state becomes integers."""

from abc import abstractmethod
from collections.abc import Hashable, Sequence
from typing import Any

from plystorm.errors import RequestError
from plystorm.games.array_game import MOST_INTEGERS, MOST_MOVES
from plystorm.games.own.interpreted import ArrayPlugin
from plystorm.games.own.plugin import Plugin, PluginPosition
from plystorm.games.rules import Position, Rules
from plystorm.games.wording import quoted
from plystorm.kernels import load_kernel
from plystorm.scoring.object_table import Scales
from plystorm.scoring.tablebase.packing import Extent
from plystorm.scoring.tablebase.walks import State, Walk

ABSENT = (-1,)
"""A state that no packing of a number or a text takes."""
BYTES_PER_NUMBER = 100
SPARE_LETTERS = 8


class PythonWalk(Walk):
    surveyed = 2000
    size: int

    def __init__(self, game: Rules[Any], folds: bool) -> None:
        super().__init__(game, folds)
        self.plugin = game if isinstance(game, Plugin) else Plugin(game.name, game)

    @abstractmethod
    def encode(self, own: Hashable) -> State:
        """From the game's own form of a state."""

    @abstractmethod
    def decode(self, state: State) -> Hashable:
        """Zeros at its end may be missing."""

    def walker(self) -> Any:
        parts = _Rules(self), self.size, self.symmetries, self.game.margins
        return load_kernel("_tablebase").InPython(*parts)

    def state_of(self, position: Position) -> State:
        return self.encode(self.game.unwrap(position))

    def position_of(self, state: State) -> Position:
        own: Any = self.decode(state)
        return self.plugin.position(own) if self.game.is_plugin else own

    def names(self, state: State, codes: Sequence[int], in_turn: bool) -> list[str]:
        own, names = self.decode(state), list[str]()
        moves = self.moves(own) if codes else []
        for code in codes:
            if in_turn and names:
                own, _ = self.plugin.step(own, names[-1])
                moves = self.moves(own)
            names.append(moves[code])
        return names

    def moves(self, own: Hashable) -> list[str]:
        """In an order that does not vary, as a set's may."""
        moves = sorted(self.plugin.moves(PluginPosition(own, "X")))
        if len(moves) > MOST_MOVES:
            raise _over_limit(self.game, f"more than {MOST_MOVES:,} moves")
        return moves


class IntegerWalk(PythonWalk):
    """An ArrayGame that is not compiled. It shares its tables with the compiled one."""

    def __init__(self, game: ArrayPlugin, folds: bool) -> None:
        super().__init__(game, folds)
        self.size = game.game.size

    def encode(self, own: Any) -> State:
        state: State = own
        return state

    def decode(self, state: State) -> Hashable:
        return (*state, *[0] * (self.size - len(state)))


class TextWalk(PythonWalk):
    """A state is the bytes of its board, which are the same in every process."""

    size = MOST_INTEGERS

    def encode(self, own: Hashable) -> State:
        text = self.plugin.format(PluginPosition(own, "X")).rstrip("\0")
        if len(state := text.encode()) > self.size:
            return ABSENT
        try:
            is_faithful = self.decode(state) == own
        except ValueError:
            is_faithful = False
        if not is_faithful:
            raise self.plugin.fault(f"the board {quoted(text)} does not parse back to its state")
        return state

    def decode(self, state: State) -> Hashable:
        if state[:1] == ABSENT:
            raise _over_limit(self.game, f"a board of more than {self.size:,} bytes")
        return self.plugin.parse(bytes(state).rstrip(b"\0").decode()).state

    def survey(self, starts: list[State], steps: int) -> list[Extent]:
        """Where boards differ in length, any letter may come to any place."""
        extents = super().survey(starts, steps)
        if any(each.low == 0 < each.high for each in extents):
            length = min(sum(each.high > 0 for each in extents) + SPARE_LETTERS, self.size)
            extents[:length] = [Extent(0, 255, 255, 0)] * length
        return extents


class NumberWalk(PythonWalk):
    """It numbers the states as it meets them, so its table is of use only while it lives."""

    size = 1

    def __init__(self, game: Rules[Any], scales: Scales) -> None:
        super().__init__(game, folds=False)
        self._scales = scales
        self._states: list[Hashable] = []
        self._numbers: dict[Hashable, int] = {}

    def encode(self, own: Hashable) -> State:
        number = self._numbers.setdefault(own, len(self._states))
        if number == len(self._states):
            self._states.append(own)
            self.weight += BYTES_PER_NUMBER + self._scales.weigh(own)
        return (number,)

    def decode(self, state: State) -> Hashable:
        return self._states[state[0] if state else 0]

    def state_of(self, position: Position) -> State:
        """The first that is asked for is the root. No later one is added."""
        own = self.game.unwrap(position)
        return self.encode(own) if own in self._numbers or not self._states else ABSENT

    def survey(self, starts: list[State], steps: int) -> list[Extent]:
        return [Extent(0, 2**32 - 1, 2**32 - 1, 0)]


class _Rules:
    """What the kernel's `InPython` calls. It plays a state's moves just after listing them."""

    def __init__(self, walk: PythonWalk) -> None:
        self._walk, self._plugin = walk, walk.plugin
        self._listed: tuple[State | None, Hashable, list[str], int] = None, None, [], 0

    def count_moves(self, state: State) -> tuple[int, int]:
        """With the result, if there are none."""
        if state != self._listed[0]:
            result = self._result(own := self._walk.decode(state))
            self._listed = state, own, self._walk.moves(own) if result is None else [], result or 0
        return len(self._listed[2]), self._listed[3]

    def play(self, state: State, code: int) -> tuple[State, bool, int | None]:
        self.count_moves(state)
        after, again = self._plugin.guarded(
            self._plugin.step, self._listed[1], self._listed[2][code]
        )
        return self._plugin.guarded(self._walk.encode, after), again, self._result(after)

    def turn(self, state: State, number: int) -> State:
        position = PluginPosition(self._walk.decode(state), "X")
        return self._walk.encode(self._plugin.symmetric(position, number).state)

    def _result(self, own: Hashable) -> int | None:
        return self._plugin.result(PluginPosition(own, "X"))


def _over_limit(game: Rules[Any], what: str) -> RequestError:
    return RequestError("over_limit", "game", f"{game.name} has a position with {what}")
