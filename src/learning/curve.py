"""The curve of strength: each point is a quick match against the network of the point before."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from plystorm.engine.match.players import Choice, Chooser, Turn
from plystorm.engine.match.result import elo_of
from plystorm.engine.match.runner import play_match
from plystorm.games.rules import Rules
from plystorm.scoring.learned.home import Evaluator
from plystorm.scoring.play import PlayScorer
from plystorm.scoring.score import HEURISTIC_LIMIT, WIN
from plystorm.scoring.table import TranspositionTable

GAMES, DEPTH, MAX_PLIES = 200, 3, 200


def elo_gain(game: Rules[Any], network: str, earlier: str, seconds: float) -> int:
    """An estimate from a shallow search. One drawn game is added, so that it is never infinite."""
    players = [_ShallowPlayer(game, each) for each in (network, earlier)]
    result = play_match(game, players, games=GAMES, max_plies=MAX_PLIES, seconds=seconds)
    return round(elo_of((result.share * len(result.games) + 0.5) / (len(result.games) + 1)))


class _ShallowPlayer:
    """A request would cost far more than its search."""

    time_control = None

    def __init__(self, game: Rules[Any], network: str) -> None:
        self.identity = network
        scorer = PlayScorer(game, Evaluator("learned", network))
        self._search = scorer.new_search(TranspositionTable(1))

    @contextmanager
    def join(self, seed: int) -> Iterator[Chooser]:
        yield self._choose

    def _choose(self, turn: Turn) -> Choice:
        self._search.start(turn.position, DEPTH, -WIN, WIN)
        self._search.run(float("inf"))
        return Choice(self._search.line()[0], self._search.bounds()[0] > HEURISTIC_LIMIT)
