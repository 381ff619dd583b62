"""Gomoku's shapes, heuristic and minimax, from their definitions and with no tables of lines."""

from functools import cache
from itertools import combinations

import numpy as np

from plystorm.games.grid import Position
from plystorm.scoring.gomoku_weights import Weights
from plystorm.scoring.score import WIN, to_root

SHAPES = ["dead", "1", "open-1", "wide-1", "2", "open-2", "wide-2", "3", "open-3", "wide-3"]
SHAPES += ["4", "open-4", "5"]
WEIGHTS = Weights.load()


def after(game, moves):
    position = game.start()
    for move in moves.split():
        position = game.play(position, move)
    return position


def crowded(game, rng, stones, reach=None):
    """An unfinished position with its stones in one square, where they make threats."""
    reach = reach or game.width
    left, top = (rng.randrange(game.width - reach + 1) for _ in range(2))
    square = [(top + y) * game.width + left + x for x in range(reach) for y in range(reach)]
    while True:
        position = game.start()
        for index in rng.sample(square, stones):
            position = game.play(position, game.move_names[index])
        if not game.has_won(position.mine, position.to_move) and game.result(position) is None:
            return position


def walled(game, rng, stones, reach):
    """The same in a corner, with the rest full of stripes. It makes renju's board a small one."""
    while True:
        square = [y * game.width + x for x in range(reach) for y in range(reach)]
        owners = {at: at % game.width // 2 + at // game.width for at in range(game.cell_count)}
        owners = {at: owner for at, owner in owners.items() if at not in square}
        owners |= {at: ply for ply, at in enumerate(rng.sample(square, stones))}
        marks = [sum(game.cells[at] for at in owners if owners[at] % 2 == side) for side in (0, 1)]
        position = Position(*marks, rng.choice("XO"))
        if not any(map(game.has_line, marks)) and game.result(position) is None:
            return position


@cache
def shape(window):
    """Of nine cells: `x` for the side's stones, the middle one among them, and `.` if empty."""
    if "xxxxx" in window:
        return "5"
    nexts = [shape(f"{window[:at]}x{window[at + 1 :]}") for at in range(9) if window[at] == "."]
    nexts = [each.replace("wide", "open") for each in nexts]
    best = max(nexts, key=SHAPES.index, default="dead")
    steps = {
        "5": (2, "4", "open-4"),
        "open-4": (2, "open-3", "wide-3"),
        "open-3": (4, "open-2", "wide-2"),
        "open-2": (5, "open-1", "wide-1"),
    }
    if best in steps:
        ways, narrow, wide = steps[best]
        return wide if nexts.count(best) >= ways else narrow
    return {"4": "3", "3": "2", "2": "1"}.get(best, "dead")


def pattern_weights(marks, x, y, side):
    """What the shapes that the side would make on an empty cell add to its features."""
    windows = (
        [marks.get((x + i * dx, y + i * dy)) if i else side for i in range(-4, 5)]
        for dx, dy in ((1, 0), (0, 1), (1, 1), (1, -1))
    )
    shapes = [shape("".join({side: "x", ".": "."}.get(at, "o") for at in each)) for each in windows]
    pairs = combinations(sorted(map(SHAPES.index, shapes)), 2)
    return (sum(np.array(WEIGHTS.pairs[high][low]) for low, high in pairs) + 4) // 8


def heuristic(game, position):
    """Of freestyle."""
    mine, theirs, _ = position
    marks = {
        divmod(at, game.width): "mine" if cell & mine else "theirs" if cell & theirs else "."
        for at, cell in enumerate(game.cells)
    }
    sums = 0
    for x, y in [point for point, mark in marks.items() if mark == "."]:
        mover, other = (pattern_weights(marks, x, y, side) for side in ("mine", "theirs"))
        sums += np.maximum(0, mover + np.roll(other, len(other) // 2))
    hidden = np.maximum(0, (np.dot(WEIGHTS.hidden, sums) + WEIGHTS.hidden_bias) // 4096)
    return int(np.dot(WEIGHTS.output[-1], hidden) + WEIGHTS.output_bias[-1]) // 4096


@cache
def minimax(game, position, depth, leaf=heuristic):
    result = game.result(position)
    if result is not None:
        return result * WIN
    if depth == 0:
        return leaf(game, position)
    children = (game.play(position, move) for move in game.moves(position))
    return max(to_root(-minimax(game, child, depth - 1, leaf), 1) for child in children)
