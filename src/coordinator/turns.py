"""Bounds in sum what one coordinator's heavy requests take, so that the others pass between them.

Every request goes through the same few bolts, and waits there for whatever is ahead of it.
"""

from collections.abc import Mapping
from typing import NamedTuple

from plystorm.store.contract import Record
from plystorm.timings import CHECKPOINT_SECONDS, RECONCILE_SECONDS

BATCH_WORK = 100_000
"""Of one batch of a full tree: about the bytes that it lists, which take some 10 ms in all."""
BATCHES_IN_FLIGHT = 4
"""Of all full trees together. It is enough to keep the bolts busy."""
COMPANY_SECONDS = 1.0
"""For this long after another kind of request is seen, they have only one batch between them."""
ROOM_PER_NODE = 16
"""A tree other than the largest grows while so many nodes are free for each of its own."""

FIELDS_PER_SECOND = 50_000
"""Writing the records of unfinished searches at this rate takes about a tenth of a core."""
FIELDS_PER_RECORD, FREE_FIELDS = 100, 600
"""What a record costs besides its fields, and a write that is too small to count."""


class Growth(NamedTuple):
    """How a full tree stands."""

    nodes: int
    in_flight: int
    """The work that it has in the bolts."""
    wants_turn: bool
    told_at: float


class Turns:
    def __init__(self, stored_nodes: int) -> None:
        self._stored_nodes = stored_nodes
        self._trees: dict[str, Growth] = {}
        """The one whose last turn is longest ago comes first."""
        self._written_until = self._company_until = 0.0

    def take(self, key: str, growth: Growth) -> bool:
        """Whether this full tree may send a batch now."""
        self._trees[key] = growth
        if not growth.wants_turn or self.next_tree(growth.told_at) != key:
            return False
        self._trees[key] = self._trees.pop(key)
        return True

    def next_tree(self, now: float) -> str | None:
        """The largest may always grow, and the others share one more `stored_nodes`.

        Those that find no room wait for it to end. Each leaves most of the room to later ones.
        """
        # An open tree tells at every reconcile, so a silent one has been closed elsewhere.
        since = now - 2 * RECONCILE_SECONDS
        trees = self._trees = {key: t for key, t in self._trees.items() if t.told_at > since}
        window = BATCH_WORK * (1 if now < self._company_until else BATCHES_IN_FLIGHT)
        if not trees or sum([each.in_flight for each in trees.values()]) >= window:
            return None
        sizes = {key: each.nodes for key, each in trees.items()}
        size, largest = max(zip(sizes.values(), sizes, strict=True))
        most = (self._stored_nodes + size - sum(sizes.values())) / ROOM_PER_NODE
        wanting = (key for key, each in trees.items() if each.wants_turn)
        return next((key for key in wanting if key == largest or sizes[key] <= most), None)

    def note_search(self, now: float) -> None:
        self._company_until = now + COMPANY_SECONDS

    def forget(self, key: str) -> None:
        self._trees.pop(key, None)

    def next_write(self, written: Mapping[str, Record], now: float) -> float:
        """When a search that has written these records may write again."""
        fields = sum([FIELDS_PER_RECORD + len(each) for each in written.values()])
        if fields <= FREE_FIELDS:
            return now
        until = max(self._written_until, now) + fields / FIELDS_PER_SECOND
        self._written_until = min(until, now + CHECKPOINT_SECONDS)
        return self._written_until
