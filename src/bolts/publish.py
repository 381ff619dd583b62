"""PublishBolt sends stored replies, and marks them published once Kafka has them."""

import logging
import queue
import threading
import time
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from kafka.errors import KafkaError
from pystorm.component import Tuple
from redis import RedisError

from plystorm.bolts.address import Address, ReplyTopics
from plystorm.bolts.component import BatchBolt
from plystorm.errors import Unavailable
from plystorm.protocol.kafka import open_consumer, open_producer
from plystorm.settings import REPLIES_TOPIC
from plystorm.tree.messages import Answer, refusal
from plystorm.tree.records import redis_key
from plystorm.tree.store import ROOT

log = logging.getLogger(__name__)

RETRY_SECONDS = 8
"""Shorter than Storm's message timeout, after which the reply is sent again anyway."""


class _Sent(NamedTuple):
    future: Any
    topic: str
    delivery: tuple[str, str] | None
    """The key and the delivery's id, if Redis is to be told."""


class PublishBolt(BatchBolt):
    def prepare(self) -> None:
        self._unconfirmed: queue.SimpleQueue[tuple[list[_Sent], list[Tuple]]] = queue.SimpleQueue()
        threading.Thread(target=self._confirm_forever, daemon=True).start()

    def process_batch(self, batches: Mapping[str, Sequence[Any]], tuples: list[Tuple]) -> None:
        try:
            sent = [
                self._send(answer, delivery, Address.unpack(address))
                for answer in (Answer(*each) for each in batches["answers"])
                for delivery, address in answer.deliveries
            ]
        except KafkaError as error:
            raise Unavailable(f"Kafka took no reply: {error}") from None
        self._unconfirmed.put((sent, tuples))

    def settle(self, tuples: list[Tuple]) -> None:
        """Left to the confirming thread, so that this one never waits for Kafka."""

    def _send(self, answer: Answer, delivery: str, address: Address) -> _Sent:
        topic, reply = address.topic, answer.reply
        root = redis_key(answer.key, ROOT) if answer.key and '"error"' not in reply[:20] else None
        if topic != REPLIES_TOPIC and (fault := self._topics.fault(topic)):
            topic, reply, root = REPLIES_TOPIC, refusal(fault, b"").reply, None
        future = self._producer.send(topic, address.render(reply, root), address.key)
        return _Sent(future, topic, (answer.key, delivery) if answer.key and answer.final else None)

    def _confirm_forever(self) -> None:
        while True:
            sent, tuples = self._unconfirmed.get()
            settle = self.ack if self._confirm(sent) else self.fail
            for tup in tuples:
                settle(tup)

    def _confirm(self, sent: list[_Sent]) -> bool:
        gives_up = time.monotonic() + RETRY_SECONDS + 1
        delivered = [each for each in sent if self._arrives(each, gives_up)]
        try:
            if published := [each.delivery for each in delivered if each.delivery]:
                self.store.mark_published(published, time.time())
        except RedisError as error:
            log.warning("%d replies will be sent again: %s", len(delivered), error)
            return False
        return len(delivered) == len(sent)

    def _arrives(self, sent: _Sent, gives_up: float) -> bool:
        try:
            if not sent.future.succeeded():
                sent.future.get(max(gives_up - time.monotonic(), 0.001))
        except KafkaError as error:
            log.warning("request %s: the reply was not delivered: %s", sent.delivery, error)
            if sent.topic != REPLIES_TOPIC:
                self._topics.doubt(sent.topic)
            return False
        return True

    @cached_property
    def _producer(self) -> Any:
        return open_producer(self.settings, RETRY_SECONDS)

    @cached_property
    def _topics(self) -> ReplyTopics:
        return ReplyTopics(open_consumer(self.settings))
