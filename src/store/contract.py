"""The few atomic steps through which requests, node records and the frontier change.

The store has two forms, in memory and in Redis. Neither ranks jobs: `lease` and `poll`
apply the policy of scheduling.py for both.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from enum import IntEnum
from typing import NamedTuple

from plystorm.store import scheduling
from plystorm.store.messages import Delivery
from plystorm.store.scheduling import Lease, QueuedJob, WaitingJob

Record = Mapping[str, str | int]
"""A node's fields. They are all text when read back."""

ROOT = "root"
ANY_VERSION = -1

Entries = tuple[str, bytes]
"""A game's name, and costly entries of its transposition table."""
MOST_ENTRY_BYTES = 8 << 20


def job_id(key: str, name: str) -> str:
    """A job's name is unique within its request, and a key holds no brace."""
    return f"{{{key}}}{name}"


class Admission(NamedTuple):
    """What is written when a request arrives."""

    key: str
    fingerprint: str
    timing: str
    delivery: str
    address: bytes
    root: Record
    jobs: Mapping[str, QueuedJob]
    due: float
    digest: str = ""
    """Of a user's game."""


class Answer(NamedTuple):
    """All that is written of a cheap request."""

    key: str
    fingerprint: str
    timing: str
    root: Record
    reply: str


class Status(IntEnum):
    """Of a request, or of one delivery of it."""

    UNKNOWN = 0
    OPEN = 1
    CLOSED = 2
    """A request has its final reply; a delivery has been sent it."""
    TAKEN = 3
    """The key belongs to a request with another fingerprint."""
    NEW = 4


class StoredRequest(NamedTuple):
    fingerprint: str
    timing: str
    version: int
    state: str
    """What the coordinator wrote last."""
    stopped: str
    """The reply's `stopped`, if the request has been told to end."""
    lost: bool
    """Whether a slot has gone silent on one of its jobs since the last commit."""
    reply: str
    """Empty while the request is open."""
    deliveries: list[Delivery]
    """Those still to be published."""
    format: int
    digest: str
    """Of the game under which its records and its reply were found."""


class Update(NamedTuple):
    """What the coordinator commits."""

    key: str
    fingerprint: str
    version: int
    """The one that was read, or ANY_VERSION."""
    state: str
    records: Mapping[str, Record]
    """An empty one is deleted."""
    jobs: Mapping[str, QueuedJob | None]
    """Every job that is wanted, with None for one that stays as it is. Others are withdrawn."""
    expansions: Sequence[bytes]
    due: float
    """When the coordinator is to look at the request again, if no report comes first."""
    reply: str
    """If not empty, this closes the request: the reply is final, and no later one is stored."""
    digest: str = ""
    """Unless it is empty, it replaces the request's."""
    jobs_expand: bool = False
    """Whether the jobs grow a full tree, so that a full store holds them back like expansions."""


class Backlog(NamedTuple):
    due_keys: list[str]
    """The requests that the coordinator should look at now."""
    expansions: list[bytes]
    waiting: int
    """Jobs that no slot holds."""
    next_due: float
    busy_slots: int


class Store(ABC):
    @abstractmethod
    def admit(self, admissions: Sequence[Admission], now: float) -> list[tuple[Status, str]]:
        """Creates each request if absent, and adds the delivery. A closed one gives its reply.

        The reply is empty for a delivery that is published already. For any other, a request
        that was answered under another digest is forgotten, and created again.
        """

    @abstractmethod
    def answer(self, answers: Sequence[Answer], now: float) -> list[str | None]:
        """Stores each request as finished, or closes it if it is open.

        Gives its earlier reply, which stands, or "" if it had none, or None if its key is taken.
        """

    @abstractmethod
    def cancel(self, key: str, now: float) -> None:
        """Marks an open request and makes it due. An unknown one is marked when it arrives."""

    @abstractmethod
    def load(self, key: str) -> StoredRequest | None: ...

    @abstractmethod
    def records(self, key: str, names: Sequence[str] | None = None) -> dict[str, dict[str, str]]:
        """The named records that exist, or all of the request's."""

    @abstractmethod
    def commit(self, updates: Sequence[Update], now: float) -> list[list[Delivery] | None]:
        """Applies each update whose request is open, with that fingerprint and that version.

        A request that has been told to end takes only an update that closes it.
        Gives the request's unpublished deliveries, or None where nothing was written.
        """

    @abstractmethod
    def mark_published(self, deliveries: Sequence[tuple[str, str]], now: float) -> None:
        """Takes keys with delivery ids. A request with none left to publish is finished."""

    @abstractmethod
    def statuses(self, deliveries: Sequence[tuple[str, str]]) -> list[Status]:
        """Takes keys with delivery ids. A delivery is closed once it is published."""

    @abstractmethod
    def exchange(self, table: str, entries: Sequence[Entries]) -> list[Entries]:
        """Adds to the log of entries, and gives what other tables have added since the last call.

        The log is common to all requests, and keeps only its latest MOST_ENTRY_BYTES.
        """

    @abstractmethod
    def busy_slots(self) -> int: ...

    def lease(
        self, slot: int, lanes: Sequence[int], holding: str, done: bool, now: float
    ) -> Lease | None:
        """The job that the slot should be running. With no lanes, the slot gives its job back.

        `holding` is the id of the job that it has in hand, which `done` takes off the frontier.
        A slot that has nothing in hand, though it holds a lease, has died and lost that job.
        """
        lease, first = self._check_in(slot, lanes, holding, done, now)
        if not lanes or (lease and lease.lane not in lanes):
            self._release(slot)
            lease = None
        if first and (lease is None or scheduling.preempts(first, lease, lanes)):
            lease = self._claim(slot, self._choose(slot, first), lanes, now)
        return lease._replace(payload=b"") if lease and lease.id == holding and not done else lease

    def poll(self, now: float, expansions: int) -> Backlog:
        """Hands out the requests that are due, and up to so many batches of expansions.

        The job of an expired lease is withdrawn, and its request is marked `lost` and made due.
        A due request comes up again after RECONCILE_SECONDS, unless a commit sets another time.
        """
        backlog, lanes = self._poll(now, expansions)
        due = zip(backlog.due_keys, lanes, strict=True)
        return backlog._replace(due_keys=[key for key, at in due if not scheduling.can_wait(at)])

    def _choose(self, slot: int, first: WaitingJob) -> str:
        if scheduling.is_left_for_another(first, slot):
            queue = self._peek([first.lane], 1 + scheduling.LOOK_AHEAD)
            return scheduling.substitute(first, queue, slot).id
        return first.id

    @abstractmethod
    def _check_in(
        self, slot: int, lanes: Sequence[int], holding: str, done: bool, now: float
    ) -> tuple[Lease | None, WaitingJob | None]:
        """Renews the slot's lease if it still has a job, and peeks at the first that waits."""

    @abstractmethod
    def _peek(self, lanes: Sequence[int], most: int) -> list[WaitingJob]:
        """The first jobs of the first of these lanes that has any."""

    @abstractmethod
    def _claim(self, slot: int, job: str, lanes: Sequence[int], now: float) -> Lease | None:
        """Swaps the slot's job for this one, unless another slot has taken it meanwhile.

        In that case a slot keeps the job that it has, or with none takes the lanes' first.
        """

    @abstractmethod
    def _release(self, slot: int) -> None:
        """Ends the slot's lease, and puts its job back to wait."""

    @abstractmethod
    def _poll(self, now: float, expansions: int) -> tuple[Backlog, list[int | None]]:
        """Every due request, each with the lane in which it waits for its first slot, if any."""
