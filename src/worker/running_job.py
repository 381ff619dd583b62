"""A job in a slot's hands. It can be suspended and resumed, and counts its unreported work."""

import math
from collections.abc import Callable

from plystorm.errors import RequestError
from plystorm.store.messages import Job, Report
from plystorm.tree.iterations import Clock
from plystorm.tree.node import NodeResult
from plystorm.worker.driver import Driver
from plystorm.worker.goals import Fallback, Goal, OneLeaf, WholeRequest
from plystorm.worker.leaf_search import SearchPool


class RunningJob:
    keep_seconds = math.inf
    """How long a slot keeps it while it is suspended."""

    def __init__(self, job: Job, pool: SearchPool, now: Callable[[], float]) -> None:
        self.admitted = job.admitted
        self.started = job.started or now()
        self.whole = job.leaf is None
        self.has_news = self.whole
        """Whether anyone waits for what it finds before it ends."""
        self.can_use_help = False
        """Whether idle slots should be asked to fill its table."""
        self.seconds = 0.0
        self.unreported_seconds = 0.0
        self.report_size = 0
        """The nodes that its last report listed."""
        self.payload = b""
        """The job as it was last offered."""
        self._reported_nodes = 0
        self._now = now
        self._pool = pool
        self._fallback: Driver | None = None
        self._goal = self._goal_of(job)
        self.driver = Driver(self._goal, job.admitted.plan, pool, now)
        self.catch_up(job)

    def catch_up(self, job: Job) -> None:
        """Takes in what other slots found while this job was suspended."""
        if self.whole:
            self._goal.record(job.results)
        if isinstance(goal := self._goal, WholeRequest):
            # Whoever finished those iterations has already chosen to go on.
            goal.tree.time_policy.observe(goal.tree.deepest, False, self._now())

    def has_thought_enough(self, clock: Clock, now: float) -> bool:
        goal = self._goal
        return isinstance(goal, WholeRequest) and goal.tree.has_thought_enough(clock, now)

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
        if self.admitted.plan.placement.in_bolts:
            # It keeps to its slice. If it waited for a core, that must not cost it its place.
            spent = min(spent, 1.2 * seconds)
        self.seconds += spent
        self.unreported_seconds += spent
        return done

    def report(self, stopped: str | None = None) -> Report:
        return self._report((self._fallback or self.driver).results())._replace(stopped=stopped)

    def hand_over(self, slot: int) -> Report:
        results, depth, path = self.driver.hand_over()
        return self._report(results)._replace(hand_over=(slot, depth, path))

    def asking_for_help(self) -> Report:
        self.can_use_help = False
        return self.report()._replace(wants_help_through=self._pool.table.name)

    def _goal_of(self, job: Job) -> Goal:
        request, plan = job.admitted.request, job.admitted.plan
        if job.leaf:
            return OneLeaf(request, job.leaf)
        tree = plan.new_tree(request)
        if not plan.placement.in_bolts:
            # The coordinator cannot secure a sound move, so the slot does that before all else.
            self._fallback = Driver(Fallback(tree), plan, self._pool, self._now)
        return WholeRequest(tree)

    def _search(self, until: float, clock: Clock) -> bool:
        return self.driver.run(max(0.0, until - self._now()), clock)

    def _report(self, results: list[NodeResult]) -> Report:
        self.report_size = sum([len(children) for *_, children in results])
        return Report(self.admitted, results, *self._take_unreported(), self.started)

    def _take_unreported(self) -> tuple[int, float]:
        nodes = (self._fallback or self.driver).nodes
        work = nodes - self._reported_nodes, self.unreported_seconds
        self._reported_nodes, self.unreported_seconds = nodes, 0.0
        return work


def take_up(job: Job, pool: SearchPool, now: Callable[[], float]) -> RunningJob:
    plan = job.admitted.plan
    if job.admitted.digest != plan.identity.digest:
        message = (
            f"the rules of {plan.identity.name} differ from one process to another: a file was "
            "edited or differs among the hosts, or a constant is not the same at every start"
        )
        raise RequestError("internal", "game", message)
    running: RunningJob = plan.strategy.running_job(job, pool.within(plan.budget.table), now)
    return running
