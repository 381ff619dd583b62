"""A user's game on a clock: a search for play, with a turn for the solver.

The search is selective alpha-beta over a heuristic or a network, or else playouts. Like gomoku's,
its depth only measures effort, and idle slots help it through the table.
"""

from collections import Counter
from collections.abc import Callable
from functools import cached_property
from typing import cast

from plystorm.games.caches import holds_games
from plystorm.protocol.request import Request
from plystorm.scoring.contract import Search
from plystorm.scoring.play import PlayScorer
from plystorm.scoring.plugin.stepper import MOST_MOVES
from plystorm.scoring.score import SOLVE, WIN, is_decisive
from plystorm.scoring.value import Range, Value
from plystorm.store.messages import Job
from plystorm.strategies.exact import ExactTree
from plystorm.strategies.selective import HelpedSearch, SelectiveLeaf, SelectiveTree, take_up_helped
from plystorm.tree.iterations import Clock, Iteration
from plystorm.tree.plan import Strategy
from plystorm.worker.leaf_search import SearchPool
from plystorm.worker.running_job import RunningJob

SOLVER_TURN = 0.03, 0.1
SOUND_DEPTH = 4
EXHAUSTED_DEPTH = 64
"""A search gets this deep only where it has run out of positions."""


class PlayTree(SelectiveTree):
    def iteration(self, clock: Clock, now: float) -> Iteration:
        """The solver has a short turn early on, and all of the time once the end is in sight."""
        if not self._may_solve:
            return Iteration(self.deepest + 1, clock.end)
        is_cheap = self.scorer.is_cheap(self.request.position, SOLVE)
        if is_cheap or self.deepest >= EXHAUSTED_DEPTH or self._has_outcome():
            return Iteration(SOLVE, clock.end)
        return self._deeper_or_solver(clock, now, SOLVER_TURN, SOUND_DEPTH)

    def reason_to_finish(self) -> str | None:
        is_exhausted = self.deepest >= EXHAUSTED_DEPTH and not self._may_solve
        return super().reason_to_finish() or ("depth" if is_exhausted else None)

    def window(self, depth: int) -> Range:
        """Once a win or a loss is proved, the solver need look no further than that."""
        if depth != SOLVE or self.valued > 1 or not self._has_outcome():
            return super().window(depth)
        score = self.iterations[self.deepest].lower
        return (score - 1, WIN) if score > 0 else (-WIN, score + 1)

    def is_by_moves(self, depth: int) -> bool:
        """One search for play finds the scores of all the moves that need one."""
        return depth == SOLVE and super().is_by_moves(depth)

    def _is_enough(self, proofs: list[Value]) -> bool:
        return ExactTree._is_enough(self, proofs) or (not self._may_solve and self._has_outcome())

    def _has_outcome(self) -> bool:
        """Whether the search for play has proved the outcome of each move that needs a value."""
        if not self.deepest or not is_decisive((root := self.iterations[self.deepest]).lower):
            return False
        scores = sorted((child.worth[0] for child in root.children.values()), reverse=True)
        return all(map(is_decisive, scores[1 : self.valued]))

    @cached_property
    def _may_solve(self) -> bool:
        """The solver knows nothing of the past, so no position may be one short of a draw."""
        game, position = self.request.game, self.request.position
        if not game.repetitions:
            return True
        return max(Counter([*position.past, position.state]).values()) < game.repetitions - 1


class _Leaf(SelectiveLeaf):
    def _lines(self) -> int:
        return MOST_MOVES if self._request.all_scores else super()._lines()

    def _best_lines(self, search: Search) -> dict[str, list[str]]:
        return super()._best_lines(search) if self._request.lines else {}


def _take_up(job: Job, pool: SearchPool, now: Callable[[], float]) -> RunningJob:
    running = take_up_helped(job, pool, now)
    # Threads would only take turns at rules in Python.
    running.can_use_help &= cast(PlayScorer, job.admitted.plan.scorer).compiled_rules is not None
    return running


def _takes(request: Request) -> bool:
    return request.is_for_play and (request.game.is_plugin or request.evaluator == "playouts")


STRATEGY = Strategy(
    precedence=2,
    takes=_takes,
    scorer=holds_games(256)(PlayScorer),
    tree=PlayTree,
    open_request=HelpedSearch,
    running_job=_take_up,
    leaf_search=_Leaf,
    is_minimax=False,
    is_quick=True,
)
