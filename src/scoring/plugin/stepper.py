"""A game's rules in Python, as the compiled searches for play call them."""

import secrets
from collections.abc import Callable, Hashable, Sequence
from itertools import count
from time import perf_counter as perf_counter
from typing import Any, cast

from plystorm.errors import RequestError
from plystorm.games.own.open_spiel import OpenSpiel, sign
from plystorm.games.own.plugin import Plugin
from plystorm.games.rules import Position, Rules
from plystorm.scoring.object_table import BYTES_PER_ENTRY, Memory, Scales

MOST_MOVES = 32_000

# Processes may share a table, so each begins at a place of its own.
_numbers = count(secrets.randbits(62))


class Stepper:
    """It calls the rules unguarded, and `fault_of` says what an exception means."""

    roll_out: Callable[[Any], int] | None = None
    """Plays at random to the end, and gives the result for the side that was to move."""

    def __init__(
        self, game: Rules[Any], plugin: Plugin, tag: str, memory: Memory, scales: Scales
    ) -> None:
        self._game, self._plugin, self._rules = game, plugin, plugin.game
        self._tag, self._memory, self._scales = tag, memory, scales
        self.step = plugin.step

    def begin(self, position: Position) -> None:
        self._position = position
        self._pinned: dict[Hashable, int] = {}

    def enter(self, state: Hashable) -> Any:
        """The state in the form that `step` and `look` take."""
        return state

    def look(self, state: Any, evaluates: int) -> tuple[Sequence[Hashable], int]:
        """The moves, and the result if there are none or else the heuristic."""
        rules, plugin = self._rules, self._plugin
        if (result := rules.result(state)) is not None:
            return (), plugin.checked_result(result)
        moves = list(rules.moves(state))
        if not 0 < len(moves) <= MOST_MOVES:
            raise plugin.fault(
                f"an unfinished game has {len(moves):,} moves, not 1 to {MOST_MOVES:,}"
            )
        return moves, plugin.checked_score(rules.evaluate(state)) if evaluates else 0

    def number_of(self, state: Hashable) -> int:
        """It stands for the state in the table. Python's own hashes collide far too often."""
        numbers, key = self._memory.numbers, (self._tag, state)
        if (number := self._pinned.get(state) or numbers.get(key)) is None:
            self._memory.make_room(BYTES_PER_ENTRY + self._scales.weigh(state))
            number = numbers[key] = next(_numbers)
        return number

    def pin(self, state: Hashable) -> int:
        """Its number then stays the same until the next `begin`, whatever is forgotten."""
        return self._pinned.setdefault(state, self.number_of(state))

    def names(self, codes: Sequence[int]) -> list[str]:
        """Of moves in the position."""
        named = self._named(self._position)
        if not named.keys() >= set(codes):
            raise self.fault_of(None)
        return [named[code] for code in codes]

    def line(self, codes: Sequence[int]) -> list[str]:
        """The names of moves that are played one after another."""
        game, line = self._game, []
        position = game.alone(self._position)
        for code in codes:
            if (move := self._named(position).get(code)) is None:
                raise self.fault_of(None)
            line.append(move)
            position = game.play(position, move)
        return line

    def _named(self, position: Position) -> dict[int, str]:
        return {hash(move): move for move in self._game.moves(position)}

    def fault_of(self, error: BaseException | None) -> BaseException:
        if error is None:
            return self._plugin.fault("its answers for one state vary")
        is_ours = isinstance(error, RequestError | KeyboardInterrupt)
        return error if is_ours else self._plugin.raised(error)


class OpenSpielStepper(Stepper):
    """For playouts. It takes OpenSpiel's own states and actions, and lets it play them out."""

    def __init__(self, *parts: Any) -> None:
        super().__init__(*parts)
        self._native = cast(OpenSpiel, self._rules).native
        self.step, self.roll_out = self._step, self._roll_out
        self._play_out = cast(OpenSpiel, self._rules).random_play(secrets.randbits(30))

    def enter(self, state: Hashable) -> Any:
        return self._native(str(state))

    def look(self, state: Any, evaluates: int) -> tuple[Sequence[Hashable], int]:
        native, player = state
        return (actions := native.legal_actions()), 0 if actions else sign(native.returns(), player)

    def _named(self, position: Position) -> dict[int, str]:
        actions = self._native(position.state)[0].legal_actions()
        return dict(zip(actions, self._game.moves(position), strict=True))

    def _step(self, state: Any, move: Any) -> tuple[Any, bool]:
        native, player = state[0].child(move), state[1]
        again = native.current_player() == player
        return (native, player if again else 1 - player), again

    def _roll_out(self, state: Any) -> int:
        return sign(self._play_out(state[0]), state[1])
