"""The scheduling policy: which job a slot should be running. Both stores follow this one module.

The frontier is a set of priority queues, called lanes. A slot looks through the lanes in the order
that keeps their shares of its time fair, and takes the first job of the first lane that has one.
"""

import math
from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

from plystorm.store.messages import Job
from plystorm.tree.admitted import AdmittedRequest


class Lane(IntEnum):
    DEADLINE = 0
    LIVE = 1
    BULK = 2
    SPARE = 3
    """Speculative and helping jobs, which run only where no request is waiting."""
    SUSPECT = 4
    """Requests that may be killing their workers. They run one at a time, on slot 0."""
    TIMED = 5
    """Live requests that state their time, and so must not queue behind those that do not."""


NO_SLOT = -1
COMPETING_SHARE = 0.5
"""A job competes with another if it is at least this share as likely to be needed."""
LOOK_AHEAD = 16
"""When a lane's first job is left for another slot, only so many behind it are read."""

# While they compete, the lanes share a slot's time in this ratio, so that none starves.
_SHARES = {Lane.DEADLINE: 12, Lane.TIMED: 8, Lane.LIVE: 8, Lane.BULK: 1, Lane.SUSPECT: 4}
_SHARE_WINDOW_SECONDS = 1.0
# A request drops behind newer ones once it has had this much time, and again at each fourfold.
_FIRST_TIER_SECONDS = {Lane.TIMED: 0.1, Lane.LIVE: 0.025, Lane.BULK: 3.0}
_TIER = 1e10
"""More than any time of arrival, so that a priority sorts by tier first."""
_PREEMPTING_LEAD_SECONDS = 0.05


class QueuedJob(NamedTuple):
    """A job as the frontier holds it."""

    lane: int
    priority: float
    """The lowest in a lane goes first."""
    preempt_below: float
    """A waiting job of its lane with a priority below this one interrupts it."""
    chance: float
    """That the job is needed."""
    payload: bytes
    successor: int = NO_SLOT
    """A slot that goes on with this job, if the same commit withdraws the one that it has."""


class WaitingJob(NamedTuple):
    """What a slot is told of a job that it might take."""

    id: str
    lane: int
    priority: float
    preempt_below: float
    suspended_on: int
    """The busy slot that was interrupted in this job and still has its stack, or NO_SLOT."""


class Lease(NamedTuple):
    """A slot's hold on a job, until its next check-in."""

    id: str
    payload: bytes
    """Empty if the slot goes on with the job that it has."""
    lane: int
    preempt_below: float
    competing: int
    """The jobs, running or waiting, that compete with this one, itself included."""
    waiting_deadlines: int
    """The jobs that wait in the deadline lane."""


def leading_job(job: Job, served: float) -> QueuedJob:
    """Queues a request's most needed job, after `served` seconds of search."""
    admitted = job.admitted
    if (due := admitted.due) is not None:
        return QueuedJob(Lane.DEADLINE, due, due - _PREEMPTING_LEAD_SECONDS, 1.0, job.pack())
    tier = tier_of(admitted, served) * _TIER
    return QueuedJob(_lane_of(admitted), tier + admitted.received, tier, 1.0, job.pack())


def suspect_job(job: Job) -> QueuedJob:
    return QueuedJob(Lane.SUSPECT, job.admitted.received, 0.0, 1.0, job.pack())


def spare_job(job: Job, chance: float) -> QueuedJob:
    """The likeliest goes first, and interrupts any that is too unlikely to compete with it."""
    return QueuedJob(Lane.SPARE, -chance, -chance / COMPETING_SHARE, chance, job.pack())


def tier_of(admitted: AdmittedRequest, served: float) -> int:
    """Short requests go first. One that states its time is taken at its word."""
    time_ms = admitted.request.time_ms
    seconds = served if time_ms is None else time_ms / 1000
    multiple = seconds / _FIRST_TIER_SECONDS[_lane_of(admitted)]
    return 0 if multiple <= 1 else math.ceil(math.log(multiple, 4))


def preempts(waiting: WaitingJob, running: Lease, lanes: Sequence[int]) -> bool:
    """Whether a slot that looks through the lanes in this order should change jobs."""
    if waiting.lane == running.lane:
        return waiting.priority < running.preempt_below
    return lanes.index(waiting.lane) < lanes.index(running.lane)


def is_left_for_another(job: WaitingJob, slot: int) -> bool:
    """Another slot can resume the job where this one would have to begin it again."""
    return job.lane not in (Lane.SPARE, Lane.SUSPECT) and job.suspended_on not in (NO_SLOT, slot)


def substitute(first: WaitingJob, queue: Sequence[WaitingJob], slot: int) -> WaitingJob:
    """For a job that is left for another slot: one that is as urgent, or else that job itself."""
    for job in queue:
        if first.priority >= job.preempt_below and not is_left_for_another(job, slot):
            return job
    return first


def can_wait(lane: int | None) -> bool:
    """Whether a request that still waits in this lane for its first slot needs no reconciling."""
    return lane is not None and lane != Lane.DEADLINE


class FairShare:
    """One slot's recent use of each lane."""

    def __init__(self, slot: int) -> None:
        self._used = {lane: 0.0 for lane in _SHARES if slot == 0 or lane != Lane.SUSPECT}

    def charge(self, lane: int, seconds: float) -> None:
        decay = math.exp(-seconds / _SHARE_WINDOW_SECONDS)
        for each, used in self._used.items():
            self._used[each] = used * decay + (seconds / _SHARES[each] if each == lane else 0.0)

    def lanes(self) -> list[int]:
        """In the order in which to look for work."""
        return [*sorted(self._used, key=self._used.__getitem__), Lane.SPARE]


def _lane_of(admitted: AdmittedRequest) -> Lane:
    if admitted.bulk:
        return Lane.BULK
    return Lane.LIVE if admitted.request.time_ms is None else Lane.TIMED
