"""Solves a game whose positions repeat, backwards from its ends.

A position is a draw unless one side can force a win. That is the same as scoring a repetition as a
draw, but it depends on no path, and so it can be kept in a table.
"""

from array import array
from collections.abc import Hashable, Iterator, Sequence
from heapq import heappop, heappush
from typing import Any

from plystorm.games.own.plugin import Plugin, PluginPosition
from plystorm.scoring.object_table import Scales
from plystorm.scoring.score import WIN, to_root

BYTES_PER_STATE, BYTES_PER_MOVE = 120, 12
NO_MOVE, UNDECIDED = -1, -2


class Solution:
    """States and moves go by their numbers, in arrays, so that many of them fit."""

    def __init__(self, plugin: Plugin) -> None:
        self._plugin = plugin
        self._numbers: dict[Hashable, int] = {}
        self._scores, self._best = array("i"), array("i")

    def __contains__(self, state: Hashable) -> bool:
        return state in self._numbers

    def score(self, state: Hashable) -> int:
        return self._scores[self._numbers[state]]

    def best_move(self, state: Hashable) -> str | None:
        best = self._best[self._numbers[state]]
        return None if best < 0 else self._plugin.moves(PluginPosition(state, "X"))[best]

    def solve(self, start: Any, scales: Scales) -> Iterator[int]:
        """Yields after each step, with the bytes that the step took."""
        plugin, numbers, scores, best = self._plugin, self._numbers, self._scores, self._best
        states: list[Hashable] = []
        unrefuted, last_link, links = array("i"), array("i"), array("i")
        decided: list[int] = []

        def add(state: Hashable) -> int:
            numbers[state] = len(states)
            states.append(state)
            scores.append(0)
            best.append(UNDECIDED)
            unrefuted.append(0)
            last_link.append(-1)
            return BYTES_PER_STATE + scales.weigh(state)

        def decide(number: int, score: int, move: int) -> None:
            scores[number], best[number] = score, move
            if score:
                heappush(decided, (WIN - abs(score)) << 32 | number)

        # 1. Every reachable state, with a chain of the moves that lead to it.
        yield add(start)
        for number, state in enumerate(states):
            size = 0
            if (score := plugin.final_score(PluginPosition(state, "X"))) is not None:
                decide(number, score, NO_MOVE)
            for move, name in enumerate(plugin.game.moves(state) if score is None else ()):
                after, is_extra = plugin.step(state, name)
                size += BYTES_PER_MOVE + (0 if after in numbers else add(after))
                child = numbers[after]
                links.extend((last_link[child], number, move << 1 | is_extra))
                last_link[child] = len(links) - 3
                unrefuted[number] += 1
            yield size

        # 2. Wins and losses, the quickest or largest first. A state is lost once all its moves are.
        while decided:
            yield 0
            child = heappop(decided) & 0xFFFF_FFFF
            for parent, move, again in _chain(links, last_link[child]):
                score = to_root(scores[child] if again else -scores[child], 1)
                unrefuted[parent] -= 1
                if best[parent] == UNDECIDED and (score > 0 or not unrefuted[parent]):
                    decide(parent, score, move)

        # 3. The rest are draws, held by any move to another draw.
        for child in range(len(states)):
            yield 0
            for parent, move, _ in () if scores[child] else _chain(links, last_link[child]):
                if best[parent] == UNDECIDED:
                    best[parent] = move


def _chain(links: Sequence[int], link: int) -> Iterator[tuple[int, int, int]]:
    """Each parent, its move, and whether that is an extra turn. A link begins with the next one."""
    while link >= 0:
        link, parent, move = links[link : link + 3]
        yield parent, move >> 1, move & 1
