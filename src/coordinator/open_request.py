"""What the coordinator keeps of any open request, whichever way its tree is walked."""

import json
import time
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from operator import attrgetter
from typing import Any

from plystorm.coordinator.turns import Turns
from plystorm.settings import Settings
from plystorm.store.contract import ROOT, Record, StoredRequest, Update
from plystorm.store.messages import Job, Report, reply_text
from plystorm.store.node_records import unscored_root
from plystorm.store.scheduling import QueuedJob, leading_job, suspect_job
from plystorm.timings import CHECKPOINT_SECONDS, RECONCILE_SECONDS
from plystorm.tree.admitted import AdmittedRequest
from plystorm.tree.iterations import Clock
from plystorm.tree.reply_fields import reply_fields
from plystorm.worker.driver import Driver
from plystorm.worker.goals import FALLBACK_DEPTH, EveryMove, Fallback
from plystorm.worker.leaf_search import SearchPool

FALLBACK_SECONDS = 0.005
"""How long the coordinator itself deepens a request that ends with no sound move."""
DEADLINE_FALLBACK_SECONDS = 0.0003
"""The same under a deadline, since many of those can fall together."""

SUSPECT_AFTER_ATTEMPTS, MOST_ATTEMPTS = 2, 5
"""After so many failed attempts a request runs alone, and after so many it gets an error."""


@dataclass(slots=True)
class RequestState:
    """The part of a request's state that is not in its node records. It is stored in this order."""

    nodes: int = 0
    seconds: float = 0.0
    started: float | None = None
    split_depth: int | None = None
    """The depth of the iteration that is shared among slots."""
    failed_attempts: int = 0
    failed_at: float = 0.0
    """How often slots went silent on the request, and `seconds` when the last one did."""

    @classmethod
    def read(cls, text: str) -> "RequestState":
        return cls(*json.loads(text)) if text else cls()

    def text(self) -> str:
        return json.dumps(attrgetter(*self.__slots__)(self))


class OpenRequest(ABC):
    def __init__(
        self, admitted: AdmittedRequest, settings: Settings, pool: SearchPool, turns: Turns
    ) -> None:
        self.admitted = replace(admitted, digest=admitted.plan.identity.digest)
        self.tree = admitted.plan.new_tree(admitted.request)
        self.version = 0
        self.stopped: str | None = None
        """Set from outside the tree: by a cancel, a slot's clock or a limit."""
        self.failure: str | None = None
        self._state = RequestState()
        self._settings = settings
        self._pool = pool
        self._turns = turns
        self._outdated: dict[str, Record] = {}

    def restore(self, state: str, stored: Mapping[str, Mapping[str, str]]) -> None:
        self._state = RequestState.read(state)

    def start_again(self, records: Iterable[str]) -> None:
        """In place of `restore`, for records that were found under other rules."""
        root = unscored_root(self.admitted.request, self.tree.moves)
        self._outdated = {name: {} for name in records} | {ROOT: root}

    def write_again(self, records: Mapping[str, Record]) -> None:
        """Takes back the records of an update that the store has refused."""
        self._outdated = dict(records)

    def is_only_stopped(self, stored: StoredRequest) -> bool:
        """Whether the store's one change since the last commit is that the request must end."""
        ours = self.admitted.fingerprint, self.admitted.digest, self.version + 1
        is_next = (stored.fingerprint, stored.digest, stored.version) == ours
        return is_next and bool(stored.stopped) and not stored.reply

    def absorb(self, report: Report) -> None:
        state = self._state
        state.nodes += report.nodes
        state.seconds += report.seconds
        # A search that is not split begins again, so it must get well past where it has failed.
        repeated = 0.0 if self.tree.scorer.splits else 2 * state.failed_at
        if state.seconds - state.failed_at > max(CHECKPOINT_SECONDS, repeated):
            state.failed_attempts = 0
        state.started = state.started or report.started
        self.stopped = self.stopped or report.stopped
        self.failure = self.failure or report.error

    def note_failed_attempt(self) -> None:
        """Notes that a slot died, or hung, with one of the request's jobs."""
        state = self._state
        state.failed_attempts += 1
        state.failed_at = state.seconds
        if state.failed_attempts >= MOST_ATTEMPTS:
            self.failure = f"its worker died or hung {state.failed_attempts} times"

    @property
    def suspect(self) -> bool:
        """A worker's death fails all of its requests. Running alone shows which one caused it."""
        return self._state.failed_attempts >= SUSPECT_AFTER_ATTEMPTS

    @abstractmethod
    def advance(self, now: float) -> Update:
        """What to write next: the changed records with the work now wanted, or the reply."""

    def progress(self, now: float) -> str | None:
        """A reply that improves on the last one, if the request asks for those."""
        return None

    def closing(
        self, reply: Mapping[str, Any], records: Mapping[str, Record], now: float
    ) -> Update:
        """The update that makes this reply the request's final one."""
        return self._update(records, now + RECONCILE_SECONDS)._replace(reply=reply_text(reply))

    def _update(self, records: Mapping[str, Record], due: float) -> Update:
        admitted, records = self.admitted, {**self._outdated, **records}
        self._outdated = {}
        head = admitted.key, admitted.fingerprint, self.version, self._state.text()
        return Update(*head, records, {}, (), due, "", admitted.digest)

    def _lone_job(self, positions: Sequence[tuple[int, str]] = ()) -> QueuedJob:
        """The request's only job, with all that has been found so far."""
        job = Job(self.admitted, None, self.tree.results(), self._state.started, positions)
        return suspect_job(job) if self.suspect else leading_job(job, self._state.seconds)

    def _clock(self, now: float) -> Clock:
        return self.admitted.clock(self._state.started or now)

    def _fall_back(self, stopped: str | None, now: float) -> None:
        """Searches a little here, if too little is known for a sound move and the plan allows."""
        plan, tree = self.admitted.plan, self.tree
        if stopped != "solved" and tree.deepest < FALLBACK_DEPTH and plan.placement.in_bolts:
            seconds = FALLBACK_SECONDS if self.admitted.due is None else DEADLINE_FALLBACK_SECONDS
            clock = Clock(now, time.time() + seconds, "time")
            for goal in EveryMove(tree), Fallback(tree, keeps=False):
                driver = Driver(goal, plan, self._pool.within(plan.budget.table))
                driver.run(clock=clock)
                self._state.nodes += driver.nodes

    def _reply_fields(self, stopped: str | None, now: float) -> dict[str, Any]:
        admitted, state = self.admitted, self._state
        seconds = now - (state.started or admitted.received)
        found = self.tree.root_moves()
        return reply_fields(admitted.request, admitted.plan, found, stopped, state.nodes, seconds)
