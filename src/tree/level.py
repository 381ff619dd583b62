"""Chooses a move as a weaker player would, from the scores of a full-strength search.

On each turn the player either works the position out, and plays one of the best moves, or looks
only a few plies ahead. Then it sees the wins and losses within those plies and nothing else, and
leaves the choice to how the moves look.
"""

import math
from collections.abc import Mapping, Sequence
from random import Random
from typing import Any

from plystorm.protocol.request import BEST_LEVEL, Request

PASS_OVER = 0.5
"""The chance of passing over a move for the next best-looking one."""

Scores = Sequence[Mapping[str, Any]]
"""A reply's `scores`."""


def choose_move(request: Request, scores: Scores, looks: Mapping[str, int] | None = None) -> str:
    """For a level below the best. With a seed, it depends only on the position and the scores.

    `looks` is what the game's `rate_moves` would say, if that is known already.
    """
    level, game, position = request.level, request.game, request.position
    # With the seed alone, every turn of a game would get the same draws.
    source = f"{request.seed} {game.format(position)}"
    # Of a generator's methods, only `random` is the same in every version of Python.
    draw = Random(None if request.seed is None else source).random

    works_it_out = draw() < (level - 1) / (BEST_LEVEL - 1)
    least, most = 1 + level // 3, 1 + level
    sight = least + int(draw() * (most - least + 1))
    moves = _best(scores) if works_it_out else _playable(scores, sight)

    rating = looks or game.rate_moves(position, moves)
    ranked = sorted(sorted(moves), key=lambda move: (-rating[move], draw()))
    place = 0
    while draw() < PASS_OVER:
        place += 1
    return ranked[place % len(ranked)]


def _best(scores: Scores) -> list[str]:
    first = scores[0]
    worth = first["score"], first["outcome"]
    return [each["move"] for each in scores if (each["score"], each["outcome"]) == worth]


def _playable(scores: Scores, sight: int) -> list[str]:
    """The moves that seem playable to one who sees only `sight` plies ahead."""

    def seen(each: Mapping[str, Any], outcome: str) -> bool:
        return bool(each["outcome"] == outcome and (each["plies"] or math.inf) <= sight)

    safe = [each["move"] for each in scores if each["score"] is not None and not seen(each, "loss")]
    return safe if safe and not seen(scores[0], "win") else _best(scores)
