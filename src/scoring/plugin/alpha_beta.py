"""Alpha-beta with a table, over a plug-in's own states. It is a generator, so that it can pause."""

from collections import defaultdict
from collections.abc import Generator, Hashable
from time import perf_counter
from typing import Any

from plystorm.games.own.plugin import Plugin
from plystorm.games.rules import DEEPEST
from plystorm.scoring.object_table import BYTES_PER_ENTRY, Memory, Scales
from plystorm.scoring.plugin.endless import Endless
from plystorm.scoring.score import SOLVE, WIN, to_root

Steps = Generator[None, None, int]
"""Yields when it is time to pause, and returns a score."""


class AlphaBeta:
    """Scores count wins from the top of the search. The table counts them from each state."""

    def __init__(self, plugin: Plugin, tag: str, memory: Memory, scales: Scales) -> None:
        self._plugin = plugin
        self._game = plugin.game
        self._tag, self._memory, self._scales = tag, memory, scales
        self._bounds = memory.bounds
        self._pause_at = self._pause_at_nodes = 0.0

    def reset(self) -> None:
        """Comes before each search."""
        self.nodes = 0
        self._path: set[Hashable] = set()
        self._history: defaultdict[str, int] = defaultdict(int)
        """How much work each move has cut off. One that did well elsewhere is tried early."""

    def value(self, state: Any, depth: int, ply: int, alpha: int, beta: int) -> Steps:
        """Exact within the window. At or beyond its edge, a bound from that side."""
        self.nodes += 1
        # One call of a user's code may outlast a time slice, so every node reads the clock.
        if perf_counter() >= self._pause_at or self.nodes >= self._pause_at_nodes:
            yield

        # 1. A leaf, or a state whose known bounds settle the window.
        result = self._game.result(state)
        if result is not None or not depth:
            return self._leaf_value(state, result, ply)
        if entry := self._bounds.get((self._tag, state, depth)):
            lower, upper, best_move = to_root(entry[0], ply), to_root(entry[1], ply), entry[2]
        else:
            lower, upper, best_move = ply + 1 - WIN, WIN - ply - 1, None
        if lower >= beta or lower == upper:
            return lower
        if upper <= alpha:
            return upper

        # 2. The moves, until one cuts off.
        best, floor, beta, nodes = -WIN, alpha, min(beta, upper), self.nodes
        below = depth if depth == SOLVE else depth - 1
        if depth == SOLVE:
            if state in self._path or ply > DEEPEST:
                raise Endless
            self._path.add(state)
        for move in self.ordered_moves(state, depth, best_move):
            child, again = self._plugin.step(state, move)
            if again:
                score = yield from self.value(child, below, ply + 1, floor, beta)
            else:
                score = -(yield from self.value(child, below, ply + 1, -beta, -floor))
            if score > best:
                best = score
                if best > floor:
                    floor, best_move = best, move
                    if best >= beta:
                        self._history[move] += self.nodes - nodes
                        break
        self._path.discard(state)

        # 3. What that proves.
        lower, upper = (best if best > alpha else lower), (best if best < beta else upper)
        self._remember(state, depth, (to_root(lower, -ply), to_root(upper, -ply), best_move))
        return best

    def ordered_moves(self, state: Any, depth: int, first: str | None = None) -> list[str]:
        """The best move of an earlier search goes first, be it a shallower one."""
        moves = sorted(self._game.moves(state), key=self._history.__getitem__, reverse=True)
        if not moves:
            raise self._plugin.fault("moves gave none in an unfinished game")
        if first is None and depth != SOLVE:
            first = self._bounds.get((self._tag, state, depth - 1), (0, 0, None))[2]
        if first in moves:
            moves.insert(0, moves.pop(moves.index(first)))
        return moves

    def _remember(self, state: Any, depth: int, entry: tuple[int, int, str | None]) -> None:
        if (key := (self._tag, state, depth)) not in self._bounds:
            self._memory.make_room(BYTES_PER_ENTRY + self._scales.weigh(state))
        self._bounds[key] = entry

    def _leaf_value(self, state: Any, result: int | None, ply: int) -> int:
        if result is None:
            return self._plugin.checked_score(self._game.evaluate(state))
        result = self._plugin.checked_result(result)
        return result if self._plugin.margins else result * (WIN - ply)
