"""Solves a game whose positions repeat, backwards from its ends.

A position is a draw unless one side can force a win. That is the same as scoring a repetition as a
draw, but it depends on no path, and so it can be kept in a table.
"""

from collections.abc import Hashable, Iterator
from heapq import heappop, heappush
from typing import Any

from plystorm.games.own.plugin import Plugin, PluginPosition
from plystorm.scoring.score import to_root

Solution = dict[Hashable, tuple[int, str | None]]
"""Each state's value and best move."""

_Parents = dict[Hashable, list[tuple[Hashable, str, bool]]]


def solve_backwards(plugin: Plugin, start: Any, most: int, solution: Solution) -> Iterator[None]:
    """Fills `solution`, unless more than `most` states can be reached. Yields for each state."""
    decided: list[tuple[int, int, Hashable]] = []

    def decide(state: Hashable, score: int, move: str | None) -> None:
        solution[state] = score, move
        if score:
            heappush(decided, (-abs(score), len(solution), state))

    # 1. Every reachable state, with the moves that lead to it.
    parents: _Parents = {start: []}
    unrefuted: dict[Hashable, int] = {}
    states = [start]
    for state in states:
        yield
        if len(states) > most:
            solution.clear()
            return
        if (score := plugin.final_score(PluginPosition(state, "X"))) is not None:
            decide(state, score, None)
            continue
        for move in plugin.game.moves(state):
            child, again = plugin.step(state, move)
            if child not in parents:
                parents[child] = []
                states.append(child)
            parents[child].append((state, move, again))
            unrefuted[state] = unrefuted.get(state, 0) + 1

    # 2. Wins and losses, the quickest or largest first. A state is lost once all of its moves are.
    while decided:
        yield
        *_, child = heappop(decided)
        for parent, move, again in parents[child]:
            score = to_root(solution[child][0] if again else -solution[child][0], 1)
            unrefuted[parent] -= 1
            if parent not in solution and (score > 0 or not unrefuted[parent]):
                decide(parent, score, move)

    # 3. The rest are draws, held by any move to another draw.
    for child in states:
        yield
        if not solution.get(child, (0, None))[0]:
            for parent, move, _ in parents[child]:
                solution.setdefault(parent, (0, move))
