"""AggregateBolt runs the coordinator: it folds max/min upward, offers jobs and stores replies."""

import time
from collections.abc import Mapping, Sequence
from typing import Any

from pystorm.component import Tuple

from plystorm.coordinator.batches import read_reports
from plystorm.coordinator.coordinator import Coordinator
from plystorm.storm.component import BatchBolt, streams


class AggregateBolt(BatchBolt):
    outputs = streams("replies")

    def prepare(self) -> None:
        self._coordinator = Coordinator(self.store, self.settings, self.pool, self.guard)

    def process_batch(self, batches: Mapping[str, Sequence[Any]], tuples: list[Tuple]) -> None:
        reports = read_reports(batches.get("reports", ()), self.guard)
        self.store.counts["nodes"] += sum([each.nodes + len(each.expansions) for each in reports])
        replies = self._coordinator.handle(reports, batches.get("due_keys", ()), time.time())
        if values := batches.get("values"):
            replies += self.answer_cheaply(values)
        self.send_replies(replies)
