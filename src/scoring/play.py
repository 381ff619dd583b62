"""The searches for play in a user's game: selective alpha-beta, or playouts."""

import secrets
from functools import cached_property
from typing import Any, cast

from plystorm.games.rules import Position, Rules
from plystorm.kernels import load_kernel
from plystorm.scoring.array.scorer import ArrayScorer
from plystorm.scoring.catalog import scorer_for
from plystorm.scoring.contract import Search
from plystorm.scoring.learned.home import PLAYOUTS, Evaluator
from plystorm.scoring.plugin.search import PluginScorer
from plystorm.scoring.score import SOLVE
from plystorm.scoring.table import TranspositionTable


class PlayScorer:
    splits = False
    selective = True

    def __init__(self, game: Rules[Any], evaluator: Evaluator) -> None:
        self._exact = scorer_for(game, evaluator)
        self._rules = self._exact if isinstance(self._exact, PluginScorer) else PluginScorer(game)
        self._kind = "Playouts" if evaluator == PLAYOUTS else "AlphaBeta"
        self.is_cheap, self.next_target = self._exact.is_cheap, self._exact.next_target

    def prepare(self) -> None:
        self._exact.prepare()
        load_kernel("_play")

    @cached_property
    def compiled_rules(self) -> Any:
        """None if the rules run as Python."""
        return self._rules.kernel_rules("_play") if isinstance(self._rules, ArrayScorer) else None

    def new_search(self, table: TranspositionTable) -> Search:
        kernel, rules, stepper = load_kernel("_play"), self.compiled_rules, None
        if rules is None:
            rules, stepper = self._rules.in_python(table, self._kind == "Playouts")
        player = getattr(kernel, self._kind)(rules, table, secrets.randbits(64), stepper)
        return cast(Search, _WithSolver(player, self._exact.new_search(table)))


class _WithSolver:
    """Gives a solve to the exact search, and any other depth to the search for play."""

    lines, cooperates = 1, False

    def __init__(self, player: Any, solver: Search) -> None:
        self._player, self._solver, self._search = player, solver, solver

    def start(self, position: Position, depth: int, alpha: int, beta: int) -> None:
        self._player.lines, self._player.cooperates = self.lines, self.cooperates
        self._search = self._solver if depth == SOLVE else self._player
        self._search.start(position, depth, alpha, beta)

    def best_lines(self) -> dict[str, list[str]]:
        return {} if self._search is self._solver else dict(self._player.best_lines())

    def __getattr__(self, name: str) -> Any:
        return getattr(self._search, name)
