"""Finds the search for a game."""

from collections.abc import Callable
from functools import partial
from typing import Any

from plystorm.errors import RequestError
from plystorm.games.caches import holds_games
from plystorm.games.rules import Rules
from plystorm.scoring.array.scorer import ArrayScorer
from plystorm.scoring.contract import Scorer, Search
from plystorm.scoring.grid_scorer import ConnectFourScorer, GomokuScorer, MnkScorer
from plystorm.scoring.learned.home import OWN, Evaluator
from plystorm.scoring.plugin.search import PluginScorer
from plystorm.scoring.table import TranspositionTable
from plystorm.scoring.tablebase.in_python import IntegerWalk, TextWalk
from plystorm.scoring.tablebase.walks import ConnectFourWalk, MnkWalk, Walk

_EXACT: dict[str, Callable[[Any], Scorer]] = {
    "python": PluginScorer,
    "array": ArrayScorer,
    "mnk": MnkScorer,
    "connect4": ConnectFourScorer,
    "gomoku": partial(GomokuScorer, selective=False),
}
"""By the name that a game gives as its `search`."""

_SELECTIVE: dict[str, Callable[[Any], Scorer]] = {"gomoku": partial(GomokuScorer, selective=True)}
"""The searches that have a second form, which plays better under a clock."""

_WALKS: dict[str, Callable[[Any, bool], Walk]] = {
    "python": TextWalk,
    "array": IntegerWalk,
    "mnk": MnkWalk,
    "connect4": ConnectFourWalk,
}


def scorer_for(game: Rules[Any], evaluator: Evaluator = OWN) -> Scorer:
    """The exact search. A network takes the place of the game's heuristic."""
    return _scorer_for(game, evaluator.network)


@holds_games(256)
def _scorer_for(game: Rules[Any], network: str) -> Scorer:
    return ArrayScorer(game, network) if network else _EXACT[game.search](game)


@holds_games(256)
def timed_scorer_for(game: Rules[Any], _evaluator: Evaluator = OWN) -> Scorer:
    """For a request that asks only for the best move within a time."""
    return _SELECTIVE[game.search](game) if game.search in _SELECTIVE else scorer_for(game)


def has_walk(game: Rules[Any]) -> bool:
    return game.search in _WALKS


def walk_for(game: Rules[Any], folds: bool, compiled: bool = False) -> Walk:
    """For a tablebase. Unless it is `compiled`, it never waits for Numba."""
    if not has_walk(game):
        raise RequestError("bad_game", "game", f"{game.name} can have no tablebase")
    if compiled and isinstance(scorer := scorer_for(game), ArrayScorer):
        return scorer.walk(folds)
    return _WALKS[game.search](game, folds)


def new_search(game: Rules[Any], table: TranspositionTable) -> Search:
    return scorer_for(game).new_search(table)
