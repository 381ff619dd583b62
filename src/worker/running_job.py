"""A job in a slot's hands. It can be suspended and resumed, and counts its unreported work."""

import time
from collections.abc import Callable

from plystorm.store.messages import Expansion, Job, Report
from plystorm.tree.iterations import Clock
from plystorm.tree.node import NodeResult
from plystorm.tree.search_tree import SearchTree, scorer_of
from plystorm.worker.driver import Driver
from plystorm.worker.expansion import expand, score_leaves
from plystorm.worker.goals import Fallback, Goal, Helping, OneLeaf, WholeRequest
from plystorm.worker.leaf_search import SearchPool


class RunningJob:
    def __init__(self, job: Job, pool: SearchPool, now: Callable[[], float]) -> None:
        self.admitted, request = job.admitted, job.admitted.request
        self.started = job.started or now()
        self.whole = job.leaf is None
        self.can_use_help = self.whole and not job.helps_through and scorer_of(request).selective
        self.seconds = 0.0
        self.unreported_seconds = 0.0
        self._reported_nodes = 0
        self._now = now
        self._pool = pool
        self._fallback: Driver | None = None
        """The coordinator searches no plug-in, so the slot secures a sound move before all else."""
        if job.leaf:
            self._goal: Goal = OneLeaf(request, job.leaf)
        elif job.helps_through:
            self._goal = Helping(request)
        else:
            self._goal = WholeRequest(tree := SearchTree(request))
            if request.game.is_plugin:
                self._fallback = Driver(Fallback(tree), pool, now)
        self.driver = Driver(self._goal, pool, now)
        self.catch_up(job)

    def catch_up(self, job: Job) -> None:
        """Takes in what other slots found while this job was suspended."""
        if self.whole:
            self._goal.record(job.results)

    def inherit(self, previous: "RunningJob") -> None:
        """Takes over the unreported work of a job of the same request, which may never resume."""
        nodes, seconds = previous._take_unreported()
        self._reported_nodes -= nodes
        self.unreported_seconds += seconds

    def run(self, seconds: float, clock: Clock) -> bool:
        """Returns whether the job is done. Only the fallback search may overrun the clock."""
        began = self._now()
        if self._fallback and self._fallback.run(seconds, clock._replace(end=began)):
            self._reported_nodes -= self._fallback.nodes
            self._fallback = None
        done = not self._fallback and self._search(min(began + seconds, clock.end), clock)
        spent = self._now() - began
        self.seconds += spent
        self.unreported_seconds += spent
        return done

    def report(self, stopped: str | None = None) -> Report:
        return self._report((self._fallback or self.driver).results())._replace(stopped=stopped)

    def hand_over(self, slot: int) -> Report:
        results, depth, path = self.driver.hand_over()
        return self._report(results)._replace(hand_over=(slot, depth, path))

    def _search(self, until: float, clock: Clock) -> bool:
        return self.driver.run(max(0.0, until - self._now()), clock)

    def _report(self, results: list[NodeResult]) -> Report:
        return Report(self.admitted, results, *self._take_unreported(), self.started)

    def _take_unreported(self) -> tuple[int, float]:
        nodes = (self._fallback or self.driver).nodes
        work = nodes - self._reported_nodes, self.unreported_seconds
        self._reported_nodes, self.unreported_seconds = nodes, 0.0
        return work


class RunningHelper(RunningJob):
    """Searches what another slot does, and gives it nothing but table entries."""

    def __init__(self, job: Job, pool: SearchPool, now: Callable[[], float]) -> None:
        super().__init__(job, pool, now)
        self._is_of_use = job.helps_through == pool.table.name

    def report(self, stopped: str | None = None) -> Report:
        return self._report([])

    def _search(self, until: float, clock: Clock) -> bool:
        if self._is_of_use:
            return super()._search(until, clock)
        # On another host it rests. If it gave up, it would take the job of a slot that can help.
        time.sleep(max(0.0, until - self._now()))
        return False


class RunningExpansion(RunningJob):
    """Some positions of a plug-in's full tree. Other games' go through the bolts instead."""

    def __init__(self, job: Job, pool: SearchPool, now: Callable[[], float]) -> None:
        super().__init__(job, pool, now)
        self._positions = list(job.positions)
        self._expansions: list[Expansion] = []

    def _search(self, until: float, clock: Clock) -> bool:
        while self._positions and self._now() < until:
            expansion = expand(self.admitted.request, *self._positions.pop())
            self._expansions += score_leaves(self.admitted, [expansion], self._pool).expansions
        return not self._positions

    def _report(self, results: list[NodeResult]) -> Report:
        expansions, self._expansions = self._expansions, []
        return super()._report(results)._replace(expansions=expansions)


def take_up(job: Job, pool: SearchPool, now: Callable[[], float]) -> RunningJob:
    kind = RunningExpansion if job.positions else RunningHelper if job.helps_through else RunningJob
    return kind(job, pool, now)
