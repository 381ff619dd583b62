"""ExpandBolt admits requests and their cancels, and lists the children of what needs no slot."""

import time
from collections.abc import Mapping, Sequence
from typing import Any

from pystorm.component import Tuple

from plystorm.coordinator.batches import admit_roots, expand_positions
from plystorm.coordinator.cheap import list_children, score_children
from plystorm.storm.component import BatchBolt, streams

FEW = 2
"""So many cheap requests are answered here sooner than they could be passed on to the next bolt."""


class ExpandBolt(BatchBolt):
    outputs = streams("children", "positions", "replies")

    def process_batch(self, batches: Mapping[str, Sequence[Any]], tuples: list[Tuple]) -> None:
        now = time.time()
        if roots := batches.get("roots"):
            self.send_replies(admit_roots(roots, self.store, self.guard, now))
        children = list_children(batches.get("cheap_roots", ()), self.guard)
        if len(children) > FEW:
            self.send("children", children)
        elif children:
            self.send_replies(self.answer_cheaply(score_children(children, self.pool, self.guard)))
        for key in batches.get("cancels", ()):
            self.store.cancel(key, now)
        for batch in batches.get("expansions", ()):
            if positions := expand_positions([batch], self.guard):
                self.send("positions", positions)
