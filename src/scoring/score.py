"""The scale of scores: quick wins above slow ones, then heuristics, then slow and quick losses."""

from typing import Final

from plystorm.games.game import HEURISTIC_LIMIT as HEURISTIC_LIMIT
from plystorm.games.game import WIN as WIN

SOLVE: Final = 999
"""The depth of a search that goes on to the end of the game."""


def is_decisive(score: int) -> bool:
    return abs(score) > HEURISTIC_LIMIT


def to_root(score: int, plies: int) -> int:
    """The same result for the same side, counted from `plies` earlier in the game."""
    if score > HEURISTIC_LIMIT:
        return score - plies
    if score < -HEURISTIC_LIMIT:
        return score + plies
    return score


def from_root(score: int, plies: int) -> int:
    """The same result for the same side, counted from `plies` later in the game."""
    return max(-WIN, min(WIN, to_root(score, -plies)))
