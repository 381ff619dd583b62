"""Chooses a move as a weaker player would, from the scores of a full-strength search.

On each turn the player either works the position out, and plays one of the best moves, or only
glances at it. A glance shows the wins and losses within a few plies and nothing else, and leaves
the choice to how the moves look.
"""

from collections.abc import Mapping, Sequence
from random import Random
from typing import Any

from plystorm.games.grid import GridGame, Position
from plystorm.games.plugin import Plugin
from plystorm.protocol.request import BEST_LEVEL, Request

PASS_OVER = 0.5
"""The chance that the eye moves on from one move to the next best-looking."""

Scores = Sequence[Mapping[str, Any]]
"""A reply's `scores`."""


def choose_move(request: Request, scores: Scores) -> str:
    """For a level below the best. With a seed, it depends only on the position and the scores."""
    level, game, position = request.level, request.game, request.position
    # With the seed alone, every turn of a game would get the same draws.
    source = f"{request.seed} {game.format(position)}"
    # Of a generator's methods, only `random` is the same in every version of Python.
    draw = Random(None if request.seed is None else source).random

    works_it_out = draw() < (level - 1) / (BEST_LEVEL - 1)
    least, most = 1 + level // 3, 1 + level
    sight = least + int(draw() * (most - least + 1))
    moves = _best(scores) if works_it_out else _at_a_glance(scores, sight)

    looks = _looks(request, moves)
    ranked = sorted(sorted(moves), key=lambda move: (-looks[move], draw()))
    place = 0
    while draw() < PASS_OVER:
        place += 1
    return ranked[place % len(ranked)]


def _best(scores: Scores) -> list[str]:
    first = scores[0]
    worth = first["score"], first["outcome"]
    return [each["move"] for each in scores if (each["score"], each["outcome"]) == worth]


def _at_a_glance(scores: Scores, sight: int) -> list[str]:
    """The moves that seem playable to one who sees only `sight` plies ahead."""

    def seen(each: Mapping[str, Any], outcome: str) -> bool:
        return bool(each["outcome"] == outcome and each["plies"] <= sight)

    safe = [each["move"] for each in scores if each["score"] is not None and not seen(each, "loss")]
    return safe if safe and not seen(scores[0], "win") else _best(scores)


def _looks(request: Request, moves: Sequence[str]) -> dict[str, int]:
    """How good each move looks with no thought of a reply."""
    game, position = request.game, request.position
    after = {move: game.play(position, move) for move in moves}
    if isinstance(game, Plugin):
        return {
            move: -game.evaluate(state) if game.result(state) is None else 0
            for move, state in after.items()
        }
    assert isinstance(game, GridGame)
    worth = _worth_of_cells(game, position)
    return {move: worth.get(state.theirs ^ position.mine, 0) for move, state in after.items()}


def _worth_of_cells(game: GridGame, position: Position) -> dict[int, int]:
    """Sums the open lines through each empty cell. A learner would rather build than block."""
    worth: dict[int, int] = {}
    for line in game.lines:
        mine, theirs = line & position.mine, line & position.theirs
        if mine and theirs:
            continue
        weight = 4 ** theirs.bit_count() if theirs else 2 * 4 ** mine.bit_count()
        empty = line ^ mine ^ theirs
        while empty:
            cell = empty & -empty
            worth[cell] = worth.get(cell, 0) + weight
            empty ^= cell
    return worth
