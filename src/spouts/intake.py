"""Turns a Kafka record into what the topology is to do about it."""

import logging
from typing import Any, NamedTuple

from plystorm.bolts.address import Address, ReplyTopics
from plystorm.errors import RequestError
from plystorm.protocol import wire
from plystorm.protocol.request import Cancel
from plystorm.settings import BULK_TOPIC, REPLIES_TOPIC, Limits
from plystorm.tree.messages import refusal
from plystorm.tree.order import Order, key_of

log = logging.getLogger(__name__)

# A reply's way back takes this share of a deadline, within these limits.
RETURN_SHARE = 0.25
RETURN_SECONDS = 0.025, 0.15


class Arrival(NamedTuple):
    topic: str
    partition: int
    offset: int
    stream: str
    item: Any
    delivery: tuple[str, str] | None = None
    """For a root, its key and its delivery's id. Anything else is done once Storm acks it."""


def arrival_of(record: Any, limits: Limits, topics: ReplyTopics, now: float) -> Arrival:
    where = record.topic, record.partition, record.offset
    message = wire.decode(record.value, limits)
    body = message.body
    if isinstance(body, Cancel):
        return Arrival(*where, "cancels", key_of(body.id))

    bulk = record.topic == BULK_TOPIC
    # With the time in it, the name stays unique when a topic is deleted and made again.
    name = f"{'bulk' if bulk else 'live'}-{record.partition}-{record.offset}-{record.timestamp}"
    request_id = name if message.id is None else message.id
    key, topic = key_of(request_id), message.reply_to or REPLIES_TOPIC
    if fault := topics.fault(topic):
        body, topic = fault, REPLIES_TOPIC
    address = Address(topic, record.key, message.encoding, request_id, message.meta).pack()
    if isinstance(body, RequestError):
        log.info("request %s: refused with %s", key, body.code)
        return Arrival(*where, "answers", refusal(body, address))

    received = min(record.timestamp / 1000, now)
    order = Order(key, body, received, _due(received, body.deadline_ms), bulk)
    return Arrival(*where, "roots", (order.to_wire(), name, address), (key, name))


def _due(received: float, deadline_ms: int | None) -> float | None:
    if deadline_ms is None:
        return None
    shortest, longest = RETURN_SECONDS
    allowed = deadline_ms / 1000
    return received + allowed - min(longest, max(shortest, allowed * RETURN_SHARE))
