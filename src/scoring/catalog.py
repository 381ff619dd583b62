"""Finds the search for a game."""

from functools import lru_cache

from plystorm.games.grid import GridGame
from plystorm.scoring.contract import Scorer, Search
from plystorm.scoring.grid_scorer import GridScorer
from plystorm.scoring.table import Table


def scorer_for(game: GridGame) -> Scorer:
    return _grid_scorer(game)


def new_search(game: GridGame, table: Table) -> Search:
    return _grid_scorer(game).new_search(table)


@lru_cache(maxsize=256)
def _grid_scorer(game: GridGame) -> GridScorer:
    return GridScorer(game)
