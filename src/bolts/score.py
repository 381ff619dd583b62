"""ScoreBolt gives leaves their values.

It runs as two components, so that a 3x3 board never queues behind a long search: one takes
batches of cheap leaves, and each task of the other is a slot.
"""

import logging
import math
import os
import time
from collections.abc import Mapping, Sequence
from typing import Any

from pystorm.component import Tuple

from plystorm.coordinator.batches import score_positions
from plystorm.coordinator.cheap import score_children
from plystorm.games.catalog import registry
from plystorm.scoring.array.scorer import compile_ahead
from plystorm.store.messages import Report
from plystorm.storm.component import BatchBolt, streams
from plystorm.storm.deployment import SLOTS_COMPONENT
from plystorm.storm.standby import Standby
from plystorm.storm.table_files import open_host_table, remove_earlier_tables_soon, slots_on_host
from plystorm.timings import DISPATCH_SECONDS, LINGER_SECONDS
from plystorm.worker.leaf_search import SearchPool
from plystorm.worker.slot import Slot

log = logging.getLogger(__name__)

HOLD_SECONDS = 0.1
"""Bulk reports are sent together, since a lone reply costs more than a short search."""
NICENESS = 5
"""Searches fill every core, and the short steps of other requests must get through."""


def linger_poll_seconds(slots: int) -> float:
    """However many slots are idle, they ask Redis at most 8,000 times a second between them."""
    return max(0.002, slots / 8000)


class ScoreBolt(BatchBolt):
    outputs = streams("reports", "values")

    def initialize(self, storm_conf: Mapping[str, Any], context: Mapping[str, Any]) -> None:
        if context["componentid"] == SLOTS_COMPONENT:
            # Before a user's game is loaded, since the threads that it starts would be left behind.
            self._standby = Standby()
            for tuple_id in self._standby.orphaned_tuples:
                log.error("a slot's process died or hung in a search, and is replaced")
                self.fail(tuple_id)
        super().initialize(storm_conf, context)
        if context["componentid"] == SLOTS_COMPONENT:
            self.run_at_length(lambda: compile_ahead(registry.found()))

    def prepare(self) -> None:
        remove_earlier_tables_soon(self.deployment)
        self._slot: Slot | None = None
        self._held: list[Report] = []
        self._send_at = math.inf

    def process_batch(self, batches: Mapping[str, Sequence[Any]], tuples: list[Tuple]) -> None:
        if numbers := batches.get("jobs"):
            with self._standby.at_risk([each.id for each in tuples]):
                self._run_slot(self._slot_numbered(numbers[0]))
            return
        if children := batches.get("children"):
            self.send("values", score_children(children, self.pool, self.guard))
        reports = score_positions(batches.get("positions", ()), self.pool, self.guard)
        self.send_by_key("reports", [(each.admitted.key, each.to_wire()) for each in reports])

    def _run_slot(self, slot: Slot) -> None:
        ends = time.monotonic() + DISPATCH_SECONDS
        try:
            while time.monotonic() < ends and self._find_work(slot):
                slot.work()
                if time.monotonic() >= self._send_at:
                    self._send_held()
            slot.check_out()
        finally:
            self._send_held()
            slot.take(None)

    def _find_work(self, slot: Slot) -> bool:
        gives_up = time.monotonic() + LINGER_SECONDS
        while not slot.check_in():
            self._send_held()
            if time.monotonic() >= gives_up:
                return False
            time.sleep(linger_poll_seconds(self.siblings))
        return True

    def _report(self, report: Report) -> None:
        self._hold(report)
        self._send_held()

    def _hold(self, report: Report) -> None:
        self._held.append(report)
        self._send_at = min(self._send_at, time.monotonic() + HOLD_SECONDS)

    def _send_held(self) -> None:
        held, self._held, self._send_at = self._held, [], math.inf
        # Unanchored: a report that is lost is made good when its request is reconciled.
        self.send_by_key(
            "reports", [(each.admitted.key, each.to_wire()) for each in held], anchors=[]
        )

    def _slot_numbered(self, number: int) -> Slot:
        """Storm maps slot numbers to tasks one to one, but a task learns its own only here."""
        if self._slot is None:
            os.nice(NICENESS)
            here = slots_on_host(self.siblings, self.settings.workers)
            pool = SearchPool(open_host_table(self.deployment, self.settings.table_mb, here))
            self._slot = Slot(
                number, self.siblings, self.store, pool, self._report, send_later=self._hold
            )
        return self._slot
