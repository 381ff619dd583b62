"""The one loop that drives a search: choose an iteration, choose a leaf, search it, record it.

Slots and the coordinator's fallback both use it. They differ only in their goal, and in how long
they let it run.
"""

import math
import time
from collections.abc import Callable

from plystorm.tree.iterations import NO_CLOCK, Clock
from plystorm.tree.node import NodeResult
from plystorm.tree.plan import Plan
from plystorm.worker.goals import Goal
from plystorm.worker.leaf_search import HandOver, LeafSearch, SearchPool

LONGEST_RUN_SECONDS = 3600.0
"""A compiled search takes no infinite time."""


class Driver:
    def __init__(
        self, goal: Goal, plan: Plan, pool: SearchPool, now: Callable[[], float] = time.time
    ) -> None:
        self.leaf_seconds = 0.0
        """How long the leaf under search has taken so far."""
        self.costly = bytearray()
        """The costly table entries that it has proved. Whoever shares them clears this."""
        self._goal = goal
        self._plan = plan
        self._pool = pool
        self._now = now
        self._search: LeafSearch | None = None
        self._earlier_nodes = 0

    @property
    def nodes(self) -> int:
        return self._earlier_nodes + (self._search.nodes if self._search else 0)

    def run(self, seconds: float = math.inf, clock: Clock = NO_CLOCK) -> bool:
        """Searches for at most that long, and returns whether the goal is reached."""
        now = self._now()
        pause = now + seconds
        while iteration := self._goal.iteration(clock, now):
            self._iterate(iteration.depth, min(pause, iteration.until))
            if (now := self._now()) >= pause:
                return self._goal.iteration(clock, now) is None
        self.close()
        return True

    def results(self) -> list[NodeResult]:
        """All that is known so far."""
        self._record()
        return self._goal.results()

    def hand_over(self) -> HandOver:
        """The same with the search's stack, so that other slots can take parts of it."""
        assert self._search is not None, "only a leaf under search has a stack"
        stack = self._search.hand_over()
        self._goal.record(stack.results)
        return stack._replace(results=self._goal.results())

    def close(self) -> None:
        """Keeps what the leaf under search has proved, and ends that search."""
        if self._search:
            self._record()
            self._earlier_nodes += self._search.nodes
            self._search.close()
            self._search, self.leaf_seconds = None, 0.0

    def _iterate(self, depth: int, until: float) -> None:
        """Searches leaf after leaf, until the iteration is finished or the time has come."""
        if self._search and self._search.leaf.depth != depth:
            self.close()
        while True:
            if self._search is None:
                if (leaf := self._goal.next_leaf(depth)) is None:
                    return
                request, plan = self._goal.request, self._plan
                self._search = plan.strategy.leaf_search(request, plan.scorer, leaf, self._pool)
            began = self._now()
            settled = self._search.run(min(max(until - began, 0.0), LONGEST_RUN_SECONDS))
            self.costly += self._search.costly
            if not settled:
                self.leaf_seconds += self._now() - began
                return
            self.close()
            if self._now() >= until:
                return

    def _record(self) -> None:
        if search := self._search:
            self._goal.record(search.results(self._goal.listed_plies), search.settled)
