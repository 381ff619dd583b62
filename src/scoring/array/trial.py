"""What `check-game` does with an ArrayGame's compiled rules: compare, count and time them."""

import time
from collections.abc import Iterator
from itertools import count, cycle
from typing import Any

from plystorm.games.own.interpreted import ArrayPlugin, Integers
from plystorm.games.own.plugin import PluginPosition
from plystorm.games.rules import DEEPEST, Rules
from plystorm.scoring.array.scorer import ArrayScorer
from plystorm.scoring.score import WIN
from plystorm.scoring.table import TranspositionTable

TABLE_MB = 64
SECONDS = 0.5
"""For the search, and about as long for perft."""
MOST_PERFT_PLIES = 12


class Trial:
    def __init__(self, game: ArrayPlugin) -> None:
        """Raises RequestError if the rules do not compile."""
        self._game = game
        scorer, table = ArrayScorer(game), TranspositionTable(TABLE_MB)
        self._kernel, self._search = scorer.new_kernel(table), scorer.new_search(table)
        self._images = cycle(range(1, game.symmetries))

    @classmethod
    def of(cls, game: Rules[Any]) -> "Trial | None":
        return cls(game) if isinstance(game, ArrayPlugin) else None

    @property
    def is_compiled(self) -> bool:
        return self._kernel is not None

    def difference(self, state: Integers, move: str | None) -> str | None:
        """How the compiled rules differ from Python's, in this state or after this move."""
        game, code, after, again = self._game.game, None, state, False
        if move is not None:
            code, (after, again) = game.named_moves(state)[move], game.step(state, move)
            if (side := game.to_move(state)) and again != (game.to_move(after) == side):
                return f"play returns {again}, and to_move says otherwise"
        if not self.is_compiled:
            return None
        moves = list(game.named_moves(after).values())
        score = game.evaluate(after) if moves else game.result(after)
        if (compiled := self._kernel.look(state, code)) is None:
            return "the rules fail once compiled, though not in Python"
        names = "play", "play", "moves", "evaluate" if moves else "result"
        for name, ours, theirs in zip(names, (after, again, moves, score), compiled, strict=True):
            if ours != theirs:
                return (
                    f"{name} gives {ours} in Python, but {theirs} once compiled. "
                    "Compiled integers have 64 bits and a sign; plystorm.bits has helpers"
                )
        return self._difference_of_image(after) if self._game.symmetries > 1 else None

    def _difference_of_image(self, state: Integers) -> str | None:
        from plystorm.scoring.array.compiler import compile_rules

        compiled, number = compile_rules(type(self._game.written)), next(self._images)
        assert not isinstance(compiled, str)
        ours = self._game.symmetric(PluginPosition(state, "X"), number).state
        if (theirs := compiled.image(state, number)) == ours:
            return None
        outcome = f"{theirs}" if theirs else "fails"
        return f"symmetric gives {ours} as image {number} in Python, but {outcome} once compiled"

    def perft(self, deepest: int | None) -> Iterator[int]:
        """The lines of 1 ply, 2 plies and so on. By default, as far as is quick."""
        start, began = self._game.alone(self._game.start()), time.monotonic()
        lines = self._kernel.perft if self.is_compiled else self._lines
        for depth in range(1, (deepest or MOST_PERFT_PLIES) + 1):
            yield lines(start, depth)
            if deepest is None and time.monotonic() - began > SECONDS / 4:
                return

    def speed(self) -> tuple[int, float]:
        """The depth that a short search of the start finishes, and its nodes a second."""
        search, nodes, began = self._search, 0, time.monotonic()
        for depth in count(1):
            search.start(self._game.start(), depth, -WIN, WIN)
            finished = search.run(max(0.0, began + SECONDS - time.monotonic()))
            nodes += search.nodes
            if not finished or depth == DEEPEST:
                break
        return depth - (not finished), nodes / (time.monotonic() - began)

    def _lines(self, position: PluginPosition, depth: int) -> int:
        game = self._game
        if not depth or game.result(position) is not None:
            return 1
        return sum(
            self._lines(game.play(position, each), depth - 1) for each in game.moves(position)
        )
