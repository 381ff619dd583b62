"""Turns games of self-play into what the network learns from."""

from typing import NamedTuple

import numpy as np

from benchmarks.scoring.gomoku.selfplay import GAME, Game, Player
from plystorm.scoring.score import WIN, is_decisive

POINTS = 200
"""A score of this many points means odds of e to one."""
FORESIGHT = 0.7
"""The share of a position's target that comes from the next position's."""
FAR_AWAY = 15
"""The nearness of a cell beyond four steps. The others are numbered by their two distances."""

MOVER, OTHER, LISTED, NEAR_LAST, NEAR_OWN = range(5)
"""The columns of `Samples.cells`. The first two are patterns."""
POINT_OF = {move: divmod(index, GAME.width) for index, move in enumerate(GAME.move_names)}


class Samples(NamedTuple):
    cells: np.ndarray
    """A row for each lively cell, position after position."""
    counts: np.ndarray
    """How many of those each position has."""
    chosen: np.ndarray
    """Which of its cells the search chose, or -1 if that tells nothing."""
    targets: np.ndarray
    """The mover's chance of winning, as later searches saw it."""

    @classmethod
    def joined(cls, parts: list["Samples"]) -> "Samples":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


def samples_of(games: list[Game], player: Player) -> Samples:
    """Of the positions in which the mover has a choice."""
    found, rows = [], []
    for opening, choices in games:
        position, before = GAME.start(), [(-9, -9)] * 2
        for move in opening:
            position, before = GAME.play(position, move), [POINT_OF[move], before[0]]
        for (best, score, played), target in zip(choices, targets_of(choices), strict=True):
            player.search.start(position, 1, -WIN, WIN)
            cells = player.search.lively_cells()
            if cells[8::10].count(1) > 1:
                lost = is_decisive(score) and score < 0
                chosen = (-1, -1) if lost else POINT_OF[best]
                found.append(cells)
                rows.append((len(cells) // 10, target, *chosen, *before[0], *before[1]))
            position, before = GAME.play(position, played), [POINT_OF[played], before[0]]

    cells, table = np.frombuffer(b"".join(found), np.int16).reshape(-1, 5), np.array(rows)
    counts = table[:, 0].astype(int)
    steps = abs(np.repeat(table[:, 2:].astype(np.int16), counts, 0) - np.tile(cells[:, :2], 3))
    near, far = np.minimum(steps[:, ::2], steps[:, 1::2]), np.maximum(steps[:, ::2], steps[:, 1::2])
    nearness = np.where(far > 4, FAR_AWAY, far * (far + 1) // 2 + near)
    ends, chosen = np.cumsum(counts), np.full(len(counts), -1)
    hits = np.flatnonzero((far[:, 0] == 0) & (cells[:, 4] == 1))
    owners = np.searchsorted(ends, hits, "right")
    chosen[owners] = hits - (ends - counts)[owners]
    return Samples(np.hstack([cells[:, 2:], nearness[:, 1:]]), counts, chosen, table[:, 1])


def targets_of(choices: list) -> list[float]:
    """A position takes from the next one's target unless its move was a slip."""
    targets: list[float] = []
    for best, score, played in reversed(choices):
        chance = 0.5 + np.tanh(score / POINTS / 2) / 2
        follows = targets and played == best
        targets.append(chance + FORESIGHT * (1 - targets[-1] - chance) if follows else chance)
    return targets[::-1]
