"""ExpandBolt records a node's children, then sends them on."""

import logging
import time
from collections.abc import Mapping, Sequence
from typing import Any

from pystorm.component import Tuple

from plystorm.bolts.component import BatchBolt, streams
from plystorm.errors import RequestError
from plystorm.games.wording import quoted
from plystorm.tree.admission import expand_root
from plystorm.tree.expansion import expand_batch
from plystorm.tree.messages import Answer, refusal
from plystorm.tree.order import Order
from plystorm.tree.store import Standing

log = logging.getLogger(__name__)


class ExpandBolt(BatchBolt):
    outputs = streams("children", "positions", "answers")

    def process_batch(self, batches: Mapping[str, Sequence[Any]], tuples: list[Tuple]) -> None:
        now = time.time()
        if roots := batches.get("roots"):
            self._admit(roots, now)
        for key in batches.get("cancels", ()):
            self.store.cancel(key, now)
        for batch in batches.get("expansions", ()):
            order, expansions = expand_batch(batch)
            self.send("positions", [(order.to_wire(), expansions)])

    def _admit(self, roots: Sequence[Any], now: float) -> None:
        """Cheap children go straight to scoring. A costly root goes onto the frontier."""
        expanded = [
            expand_root(Order.from_wire(*order), delivery, address, now)
            for order, delivery, address in roots
        ]
        standings = self.store.admit([admission for admission, _ in expanded], now)
        children, answers = [], []
        for root, (admission, cheap), (standing, reply) in zip(
            roots, expanded, standings, strict=True
        ):
            order, delivery, address = root
            key = admission.key
            # A replay of an open request is left to its review, which tries it alone.
            if standing == Standing.NEW and cheap is not None:
                children.append((order, cheap))
            elif standing == Standing.TAKEN:
                log.info("request %s: the id is in use", key)
                message = f"the id {quoted(key)} is in use for another position or limit"
                answers.append(refusal(RequestError("id_in_use", "id", message), address))
            elif reply:
                answers.append(Answer(key, reply, [(delivery, address)]))
        if children:
            self.send("children", children)
        self.send_by_key("answers", [(each.key, each) for each in answers])
