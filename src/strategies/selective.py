"""A search for play under a clock, which follows threats far and leaves out unlikely moves.

Its depth only measures effort. Each move's depth depends on what the moves before it scored, so it
cannot be split. Idle slots help it through the table instead.
"""

import time
from collections.abc import Callable, Sequence
from typing import cast

from plystorm.coordinator.open_search import OpenSearch
from plystorm.protocol.request import Request
from plystorm.scoring.catalog import timed_scorer_for
from plystorm.scoring.contract import Search, SelectiveSearch
from plystorm.scoring.score import HEURISTIC_LIMIT, SOLVE, WIN, is_decisive
from plystorm.scoring.value import Range, Value
from plystorm.store.messages import Job, Report
from plystorm.store.scheduling import QueuedJob, spare_job
from plystorm.strategies.exact import ExactTree
from plystorm.tree.iterations import Clock, Iteration
from plystorm.tree.node import Leaf, Node, NodeResult
from plystorm.tree.plan import Strategy
from plystorm.tree.root_moves import RootMoves, nth_best
from plystorm.worker.goals import Goal
from plystorm.worker.leaf_search import LeafSearch, SearchPool
from plystorm.worker.running_job import RunningJob

MOST_HELPERS = 31
HELPER_CHANCE = 0.1
"""A helping job ranks with a speculative one that has this chance of being needed."""


class SelectiveTree(ExactTree):
    def is_plain(self, depth: int) -> bool:
        return depth == SOLVE

    def value_at(self, depth: int, lower: int, upper: int) -> Value:
        return Value.searched(depth, lower, upper, self.request.game.margins, depth == SOLVE)

    def root_moves(self) -> RootMoves:
        if not self.deepest or self.is_finished(SOLVE):
            return super().root_moves()
        proofs, (depth, root, estimates) = self._proofs(), self._latest_estimates()
        values = {
            move: Value(*proofs[move][:2], estimates.get(move), depth)
            for move in self.moves
            if move in estimates or proofs[move].outcome == "win"
        }
        return self._ranked(root, values or proofs, proofs, is_solved=False)

    def _line(self, root: Node, move: str) -> list[str]:
        """Its wins and losses are only bounds, and have their lines all the same."""
        child = root.children.get(move)
        return max(super()._line(root, move), [move, *(child.line if child else ())], key=len)

    def _is_enough(self, proofs: list[Value]) -> bool:
        """It looks for no quicker end than the first that it proves."""
        return all(each.outcome for each in nth_best(proofs)[: self.valued])

    def _latest_estimates(self) -> tuple[int, Node, dict[str, Range]]:
        """Of the moves that it has looked at, with the iteration that has the best.

        The deeper, unfinished iteration counts once it has searched the move that the finished one
        chose. If it has refuted that move and found no other yet, the next that it tries stands in.
        """
        depth, root = self.deepest, self.iterations[self.deepest]
        estimates, deeper = _searched(root), self.iterations.get(depth + 1)
        if deeper is None or self.valued > 1:
            return depth, root, estimates
        fresh = _searched(deeper)
        lost = {move for move, (_, upper) in fresh.items() if upper < -HEURISTIC_LIMIT}
        if fresh.get(root.line[0], (-WIN, WIN))[1] <= deeper.lower:
            older = {move: (-WIN, min(each[1], deeper.lower)) for move, each in estimates.items()}
            return depth + 1, deeper, older | fresh
        if root.line[0] in lost:
            for move in [each for each in deeper.children if each not in lost][:1]:
                estimates.setdefault(move, (-WIN, root.lower))
        return depth, root, estimates


def _searched(root: Node) -> dict[str, Range]:
    """Of its decisive bounds, only those that prove the result mean anything."""
    ranges = {move: child.worth for move, child in root.children.items()}
    ranges = {move: each for move, each in ranges.items() if each != (1 - WIN, WIN - 1)}
    if root.line and root.lower > 1 - WIN:
        ranges[root.line[0]] = root.lower, max(root.lower, ranges.get(root.line[0], (0, -WIN))[1])
    return {
        move: (
            lower if lower >= -HEURISTIC_LIMIT else -WIN,
            upper if upper <= HEURISTIC_LIMIT else WIN,
        )
        for move, (lower, upper) in ranges.items()
    }


class SelectiveLeaf(LeafSearch):
    """One search finds all of the lines, and the nodes that are to be kept along the best."""

    def _start(self, search: Search) -> None:
        self._listed_plies = self._request.keep_plies
        if not self.leaf.path:
            selective = cast(SelectiveSearch, search)
            selective.lines, selective.cooperates = self._lines(), True
        super()._start(search)

    def _lines(self) -> int:
        return self._request.lines or 1

    def _best_lines(self, search: Search) -> dict[str, list[str]]:
        return cast(SelectiveSearch, search).best_lines()


class HelpedSearch(OpenSearch):
    _helped_table: str | None = None

    def absorb(self, report: Report) -> None:
        super().absorb(report)
        self._helped_table = report.wants_help_through or self._helped_table

    def _whole_job(self) -> dict[str, QueuedJob | None]:
        is_helped = self._helped_table and not self.suspect
        job = Job(self.admitted, started=self._state.started, helps_through=self._helped_table)
        helpers = range(min(self._settings.slots - 1, MOST_HELPERS) if is_helped else 0)
        names = [f"help:{number}" for number in helpers]
        return super()._whole_job() | dict.fromkeys(names, spare_job(job, HELPER_CHANCE))


class _Helping:
    """Deepens the search for the sake of its table entries, and keeps no results."""

    listed_plies = 0

    def __init__(self, request: Request) -> None:
        self.request = request
        self._depth = 1
        self._last_depth = request.game.plies_left(request.position) - 1

    def iteration(self, clock: Clock, now: float) -> Iteration | None:
        return Iteration(self._depth, clock.end) if self._depth <= self._last_depth else None

    def next_leaf(self, depth: int) -> Leaf | None:
        return Leaf(depth, (), -WIN, WIN) if depth == self._depth else None

    def record(self, results: Sequence[NodeResult], settled: bool = False) -> None:
        if settled:
            _, _, (score, _, _), _ = results[0]
            if is_decisive(score) and not self.request.lines:
                self._last_depth = self._depth
            self._depth += 1

    def results(self) -> list[NodeResult]:
        return []


class _RunningHelper(RunningJob):
    """Searches what another slot does, and gives it nothing but table entries."""

    def report(self, stopped: str | None = None) -> Report:
        return self._report([])

    def _goal_of(self, job: Job) -> Goal:
        self._is_of_use = job.helps_through == self._pool.table.name
        return _Helping(job.admitted.request)

    def _search(self, until: float, clock: Clock) -> bool:
        if self._is_of_use:
            return super()._search(until, clock)
        # On another host it rests. If it gave up, it would take the job of a slot that can help.
        time.sleep(max(0.0, until - self._now()))
        return False


def take_up_helped(job: Job, pool: SearchPool, now: Callable[[], float]) -> RunningJob:
    running = (_RunningHelper if job.helps_through else RunningJob)(job, pool, now)
    running.can_use_help = running.whole and not job.helps_through
    return running


def _takes(request: Request) -> bool:
    return request.depth is None and not request.solve and timed_scorer_for(request.game).selective


STRATEGY = Strategy(
    precedence=1,
    takes=_takes,
    scorer=timed_scorer_for,
    tree=SelectiveTree,
    open_request=HelpedSearch,
    running_job=take_up_helped,
    leaf_search=SelectiveLeaf,
    is_minimax=False,
)
