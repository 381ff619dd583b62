"""One core's worth of search. It works in short time slices, and checks in between them.

At a check-in the store names the job that the slot should be running. That is how cutoffs, cancels
and urgent requests reach a search, and how the next job arrives without a new dispatch.
"""

import logging
import time
from collections.abc import Callable

from plystorm.errors import RequestError
from plystorm.store.contract import Store
from plystorm.store.messages import Job, Report, describe
from plystorm.store.scheduling import FairShare, Lane, Lease
from plystorm.timings import CHECKPOINT_SECONDS, SPLIT_AFTER_SECONDS, TIME_SLICE_SECONDS
from plystorm.tree.admitted import AdmittedRequest
from plystorm.worker.leaf_search import SearchPool
from plystorm.worker.running_job import RunningJob, take_up
from plystorm.worker.sharing import Sharing

log = logging.getLogger(__name__)

COORDINATOR_JOBS_PER_SECOND = 3500
"""With many slots, jobs must last longer, or their one coordinator falls behind."""
CHECK_INS_PER_SECOND, LONGEST_SLICE = 1500, 0.25
"""Likewise the time slices of a split search, or its slots spend them waiting for Redis."""
JOB_SHARE = 0.03
"""A leaf is split for idle slots only once it has run for this share of its search's age."""
CHECKPOINT_SHARE, FIRST_CHECKPOINT_SECONDS = 0.05, 1.0
"""After this share, and this long, it is split in any case, so that its progress is stored."""
HAND_OVER_AGAIN_SECONDS = 0.25
"""A hand-over that has not led to new jobs by then is repeated."""
# A job reports each time that it has grown older by a quarter, within these limits.
REPORT_SECONDS = 0.025, 1.0
REPORTED_NODES_PER_SECOND = 100_000
"""Of all slots together. A report has the whole tree, so a large one comes less often."""
ASK_FOR_HELP_SECONDS = 0.001
"""The first time slice of a search that idle slots can help."""
MOST_SUSPENDED = 8
"""Interrupted jobs whose stacks a slot keeps."""


class Slot:
    def __init__(
        self,
        number: int,
        slots: int,
        store: Store,
        pool: SearchPool,
        send: Callable[[Report], None],
        now: Callable[[], float] = time.time,
        send_later: Callable[[Report], None] | None = None,
    ) -> None:
        """`send_later` takes the reports for which no other slot and no deadline waits."""
        self._number = number
        self._slots = slots
        self._store = store
        self._pool = pool
        self._send = send
        self._send_later = send_later or send
        self._now = now
        self._share = FairShare(number)
        self._sharing = Sharing(store, pool)
        self._lease: Lease | None = None
        self._job: RunningJob | None = None
        """None, beside a lease, once that job is done."""
        self._suspended: dict[str, tuple[RunningJob, float]] = {}
        """Each with the time until which it is kept."""
        self._hand_over_at = 0.0

    def check_in(self) -> bool:
        """Returns whether there is a job to work on."""
        self._sharing.exchange_if_due(self._now())
        holding = self._lease.id if self._lease else ""
        done = self._job is None
        self.take(self._store.lease(self._number, self._share.lanes(), holding, done, self._now()))
        return self._lease is not None

    def check_out(self) -> None:
        """Gives the job in hand back to the frontier."""
        if self._lease is not None:
            self._store.lease(self._number, [], self._lease.id, self._job is None, self._now())
        self.take(None)

    def take(self, lease: Lease | None) -> None:
        """Turns to the leased job. The one in hand keeps its stack, in case it comes back."""
        if lease is None or lease.payload:
            previous = self._job
            self._suspend()
            self._hand_over_at = 0.0
            if lease is not None:
                self._job = self._resume(lease)
            if previous and self._job and previous.admitted == self._job.admitted:
                self._job.inherit(previous)
        self._lease = lease

    @property
    def slice_seconds(self) -> float:
        job = self._job
        if job is not None and job.can_use_help and not job.seconds:
            return ASK_FOR_HELP_SECONDS
        if job is None or job.whole or job.admitted.due is not None:
            return TIME_SLICE_SECONDS
        return min(max(TIME_SLICE_SECONDS, self._slots / CHECK_INS_PER_SECOND), LONGEST_SLICE)

    def work(self, seconds: float | None = None) -> bool:
        """Searches for at most that long, or for a time slice. False once the job is done."""
        job, lease = self._job, self._lease
        if job is None or lease is None:
            return False
        began = self._now()
        try:
            report, done = self._time_slice(job, lease, seconds or self.slice_seconds)
        except Exception as error:
            report, done = _failure(job.admitted, error), True
        self._share.charge(lease.lane, self._now() - began)
        plan = job.admitted.plan
        if not job.whole and plan.budget.table is None:
            self._sharing.add(plan.identity.name, job.driver.costly, began - job.started, began)
        job.driver.costly.clear()
        if done:
            self._job = None
        if report is not None:
            is_urgent = report.hand_over or report.wants_help_through
            can_wait = lease.lane == Lane.BULK and job.whole and not is_urgent
            (self._send_later if can_wait else self._send)(report)
        return not done

    def _time_slice(
        self, job: RunningJob, lease: Lease, seconds: float
    ) -> tuple[Report | None, bool]:
        clock = job.admitted.clock(job.started, lease.waiting_deadlines / self._slots)
        if job.run(seconds, clock):
            return job.report(), True
        now = self._now()
        if now >= clock.end or job.has_thought_enough(clock, now):
            report = job.report(clock.reason if now >= clock.end else "time")
            job.driver.close()
            return report, True
        if now >= self._hand_over_at and self._should_split(job, lease):
            self._hand_over_at = now + HAND_OVER_AGAIN_SECONDS
            return job.hand_over(self._number), False
        if job.can_use_help and lease.competing < self._slots:
            return job.asking_for_help(), False
        soonest, latest = REPORT_SECONDS
        pause = max(job.seconds / 4, job.report_size * self._slots / REPORTED_NODES_PER_SECOND)
        if job.unreported_seconds >= (min(latest, max(soonest, pause)) if job.has_news else latest):
            return job.report(), False
        return None, False

    def _should_split(self, job: RunningJob, lease: Lease) -> bool:
        """Only while the jobs that are about as needed as this one do not fill the slots."""
        seconds, age = job.driver.leaf_seconds, self._now() - job.started
        checkpoint = min(max(age * CHECKPOINT_SHARE, FIRST_CHECKPOINT_SECONDS), CHECKPOINT_SECONDS)
        if not job.admitted.plan.scorer.splits:
            # Its only leaves are those of `plystorm solve`, which has its progress to save.
            return not job.whole and seconds >= checkpoint
        if seconds >= checkpoint:
            return True
        shortest = max(
            SPLIT_AFTER_SECONDS, self._slots / COORDINATOR_JOBS_PER_SECOND, age * JOB_SHARE
        )
        return seconds >= shortest and lease.competing < self._slots

    def _suspend(self) -> None:
        now = self._now()
        if self._job is not None and self._lease is not None:
            self._suspended[self._lease.id] = self._job, now + self._job.keep_seconds
        self._job = None
        for name, (job, until) in list(self._suspended.items()):
            if len(self._suspended) > MOST_SUSPENDED or now > until:
                del self._suspended[name]
                job.driver.close()

    def _resume(self, lease: Lease) -> RunningJob | None:
        job, _ = self._suspended.pop(lease.id, (None, 0.0))
        if job is not None and job.payload == lease.payload:
            return job  # lanes swap at every slice, and to read a large tree takes several
        try:
            offered = Job.unpack(lease.payload)
            if job is None or job.admitted != offered.admitted:
                job = take_up(offered, self._pool, self._now)
            else:
                job.catch_up(offered)
            job.payload = lease.payload
        except Exception as error:
            self._send(_failure(Job.owner(lease.payload), error))
            return None
        return job


def _failure(admitted: AdmittedRequest, error: Exception) -> Report:
    if not isinstance(error, RequestError):  # a plug-in's fault is told in full by the reply
        log.exception("request %s: the search failed", admitted.key)
    return Report(admitted, error=describe(error))
