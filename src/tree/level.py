"""Chooses a move as a weaker player would, from the scores of a full-strength search.

A move's error is how far it falls short of the best one. The unit is the mean error of a careless
player in the same position, so the scale of the scores does not matter. A level is allowed a share
of that on average, and spends it on small errors before large ones.
"""

import math
from bisect import bisect
from collections.abc import Mapping, Sequence
from itertools import accumulate
from operator import itemgetter, mul
from random import Random
from typing import Any

from plystorm.protocol.request import BEST_LEVEL, Request
from plystorm.scoring.score import is_decisive

BEGINNERS_ERROR, CURVE = 0.9, 1.4
"""Level 1's share, and how it falls to none. These space the levels evenly in matches."""
BEGINNERS_SIGHT, SIGHT_GROWTH = 1.7, 1.125
"""In plies, on average. Level 3 must reach 2, so that it blocks a win."""
NEXT_LOOK = 0.75
"""How much less a careless player is drawn to each next best-looking move."""
FAR_PLIES = 10
"""A loss that is so far away lies as much below the worst estimate as that does below the best."""
MOST_CARE, HALVINGS = 64.0, 12

Score = Mapping[str, Any]
"""One of a reply's `scores`."""


def choose_move(request: Request, scores: Sequence[Score]) -> str:
    """For a level below the best. With a seed, it depends only on the position and the scores."""
    level, game, position = request.level, request.game, request.position
    # With the seed alone, every turn of a game would get the same draws.
    source = f"{request.seed} {game.format(position)}"
    # Of a generator's methods, only `random` is the same in every version of Python.
    draw = Random(None if request.seed is None else source).random

    best, sight = scores[0], int(BEGINNERS_SIGHT * SIGHT_GROWTH ** (level - 1) + draw())
    choices = sorted(_choices(scores, sight), key=itemgetter("move"))
    moves: list[str] = [each["move"] for each in choices]
    if len(moves) == 1:
        return moves[0]
    looks = game.rate_moves(position, moves)
    ranked = sorted(looks.values(), reverse=True)
    careless = [NEXT_LOOK ** ranked.index(looks[move]) for move in moves]
    errors = _errors(best, choices, careless)

    steps = BEST_LEVEL - level
    # Sight limits the errors that change a forced result, and this limits the others.
    tempting = [
        weight if error <= steps or each["plies"] or best["plies"] else 0.0
        for each, error, weight in zip(choices, errors, careless, strict=True)
    ]
    share = BEGINNERS_ERROR * (steps / (BEST_LEVEL - 1)) ** CURVE
    totals = list(accumulate(_with_care(tempting, errors, share)))
    return moves[bisect(totals, draw() * totals[-1])]


def _choices(scores: Sequence[Score], sight: int) -> list[Score]:
    """What seems playable to one who is sure of wins and losses only within `sight` plies."""

    def is_seen(each: Score) -> bool:
        return bool(each["plies"] and each["plies"] <= sight)

    def is_valued(each: Score) -> bool:
        return bool(each["plies"] or (each["score"] is not None and not is_decisive(each["score"])))

    best = scores[0]
    if is_seen(best):
        return [each for each in scores if each["score"] == best["score"] and is_seen(each)]
    valued = [each for each in scores if is_valued(each) and not is_seen(each)]
    return valued if is_valued(best) else [best]


def _errors(best: Score, choices: Sequence[Score], careless: Sequence[float]) -> list[float]:
    """A win or a loss counts for more the nearer it is."""
    estimates = [each["score"] for each in choices if not each["plies"]] or [0]
    lowest, highest = min(estimates), max(estimates)

    def worth(each: Score) -> float:
        if not each["plies"]:
            return float(each["score"])
        beyond: float = (highest - lowest or 1) * FAR_PLIES / each["plies"]
        return float(highest + beyond if each["outcome"] == "win" else lowest - beyond)

    errors = [max(0.0, worth(best) - worth(each)) for each in choices]
    unit = _mean(errors, careless) or 1.0
    return [error / unit for error in errors]


def _with_care(weights: Sequence[float], errors: Sequence[float], allowed: float) -> list[float]:
    """Makes each move rarer, exponentially in its error, until the mean error is as allowed."""
    low, high, cared = 0.0, MOST_CARE, list(weights)
    for _ in range(HALVINGS):
        care = (low + high) / 2
        cared = list(map(mul, weights, (math.exp(-care * error) for error in errors)))
        low, high = (care, high) if _mean(errors, cared) > allowed else (low, care)
    return cared


def _mean(values: Sequence[float], weights: Sequence[float]) -> float:
    return math.fsum(map(mul, values, weights)) / math.fsum(weights)
