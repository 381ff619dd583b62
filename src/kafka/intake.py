"""Turns a Kafka record into what the topology is to do about it."""

import logging
import zlib
from typing import Any, NamedTuple

from plystorm.coordinator.poison_guard import PoisonGuard
from plystorm.errors import RequestError
from plystorm.kafka.address import Address, ReplyTopics
from plystorm.kafka.deadlines import Deadline, Deadlines
from plystorm.kafka.offsets import OffsetTracker
from plystorm.kafka.topic_reader import weight_of
from plystorm.protocol import wire
from plystorm.protocol.request import Cancel, Request
from plystorm.settings import BULK_TOPIC, REPLIES_TOPIC, Limits
from plystorm.store.messages import error_reply
from plystorm.tree.admitted import AdmittedRequest, key_of
from plystorm.tree.plan import Allowance
from plystorm.tree.time_policy import allowed_ms
from plystorm.worker.quick import cheap_depth, is_cheap

log = logging.getLogger(__name__)

LOG_APPEND_TIME = 1


class Arrival(NamedTuple):
    topic: str
    tracker: OffsetTracker
    offset: int
    weight: int
    stream: str
    item: Any
    delivery: tuple[str, str] | None = None
    """For a root that is stored, its key and its delivery's id. All else is done once acked."""
    deadline: Deadline | None = None


class Intake:
    def __init__(
        self, limits: Limits, topics: ReplyTopics, deadlines: Deadlines, guard: PoisonGuard
    ) -> None:
        self._limits = limits
        self._allowance = Allowance.of(limits)
        self._topics = topics
        self._guard = guard
        self._deadlines = deadlines

    def arrival(self, record: Any, tracker: OffsetTracker, now: float) -> Arrival:
        where = record.topic, tracker, record.offset, weight_of(record)
        bulk = record.topic == BULK_TOPIC
        name, message = self._decode(record)
        body = message.body
        if isinstance(body, Cancel):
            return Arrival(*where, "cancels", key_of(body.id))

        delivery = name
        if record.timestamp_type != LOG_APPEND_TIME:  # a sender's time can repeat, as offsets can
            name += f"-{zlib.crc32(record.value or b''):08x}"
            delivery += f"-{tracker.topic_id}"
        request_id = name if message.id is None else message.id
        key, topic = key_of(request_id), message.reply_to or REPLIES_TOPIC
        received = min(record.timestamp / 1000, now)
        deadline_ms = allowed_ms(body) if isinstance(body, Request) else None
        to = Address(
            topic, record.key, message.encoding, request_id, message.meta, received, deadline_ms
        )
        if fault := self._topics.fault(topic, now):
            log.info("request %s: there is no topic %s", key, topic)
            body, to = fault, to.shared()
        address = to.pack()
        if isinstance(body, Request):
            deadline = None
            if deadline_ms is not None:
                deadline = self._deadlines.deadline(received, deadline_ms / 1000, now)
            asked = key, body, received, deadline and deadline.due, bulk, self._allowance
            root = self._guard.run(key, delivery, self._root, asked, deadline, delivery, address)
            if isinstance(root, tuple):
                return Arrival(*where, *root, deadline)
            body = root or self._guard.last_error()
        log.info("request %s: refused with %s", key, body.code)
        return Arrival(*where, "replies", error_reply(body, address))

    def cancelled_by(self, record: Any) -> str | None:
        """The key of the request that it cancels. Most records need no decoding to tell."""
        if b"cancel" not in (record.value or b"").replace(b"\0", b""):  # UTF-16 has the zeros
            return None
        body = self._decode(record)[1].body
        return key_of(body.id) if isinstance(body, Cancel) else None

    def _decode(self, record: Any) -> tuple[str, wire.Message]:
        kind = "bulk" if record.topic == BULK_TOPIC else "live"
        # With the broker's time, the name stays unique when a topic is deleted and made again.
        name = f"{kind}-{record.partition}-{record.offset}-{record.timestamp}"
        message = self._guard.run(name, "", wire.decode, record.value, self._limits)
        return name, message or wire.Message("json", None, None, None, self._guard.last_error())

    def _root(
        self, asked: tuple[Any, ...], deadline: Deadline | None, delivery: str, address: bytes
    ) -> tuple[str, Any, tuple[str, str] | None] | RequestError:
        """The stream, item and delivery of its Arrival, or why it can have no plan."""
        try:
            admitted = AdmittedRequest(*asked)
        except RequestError as error:
            return error
        request, plan = admitted.request, admitted.plan
        if is_cheap(request, plan) or (
            deadline and cheap_depth(request, plan) and not self._deadlines.gets_slot(deadline)
        ):
            return "cheap_roots", (admitted.to_wire(), address, ()), None
        return "roots", (admitted.to_wire(), delivery, address), (admitted.key, delivery)
