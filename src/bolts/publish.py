"""PublishBolt sends stored replies, and marks them published once Kafka has them."""

import logging
import queue
import threading
import time
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from kafka.errors import (
    CorruptRecordError,
    InvalidRecordError,
    KafkaError,
    MessageSizeTooLargeError,
    RecordListTooLargeError,
    TopicAuthorizationFailedError,
)
from pystorm.component import Tuple

from plystorm.errors import RequestError, Unavailable
from plystorm.kafka.address import Address, ReplyTopics
from plystorm.kafka.clients import open_producer
from plystorm.kafka.reply_counts import ERROR_START, count_reply
from plystorm.store.contract import ROOT
from plystorm.store.messages import OutgoingReply, describe, error_reply
from plystorm.store.node_records import redis_key
from plystorm.storm.component import BatchBolt
from plystorm.timings import PUBLISH_SECONDS
from plystorm.tree.admitted import key_of

log = logging.getLogger(__name__)

MOST_COMPRESSED_BYTES = 64 * 2**20
"""Of a reply before it is compressed. Kafka's own limit counts what is left of it."""

_TOO_LARGE = MessageSizeTooLargeError, RecordListTooLargeError
_REFUSALS = *_TOO_LARGE, CorruptRecordError, InvalidRecordError, TopicAuthorizationFailedError
"""Sending the same reply again would not help."""


class _Attempt(NamedTuple):
    outgoing: OutgoingReply
    address: Address
    compressed: bool = False


class _Sent(NamedTuple):
    outcome: Any
    """A future, or the error with which it was refused at once."""
    attempt: _Attempt
    delivery: str
    fallbacks: list[_Attempt] | None = None
    """What is left to try, once the reply has been refused."""


class PublishBolt(BatchBolt):
    def prepare(self) -> None:
        self._unconfirmed: queue.SimpleQueue[tuple[list[_Sent], list[Tuple]]] = queue.SimpleQueue()
        self._topics = ReplyTopics(self.settings)
        threading.Thread(target=self._confirm_forever, daemon=True).start()

    def process_batch(self, batches: Mapping[str, Sequence[Any]], tuples: list[Tuple]) -> None:
        sent, now = [], time.time()
        try:
            for outgoing in (OutgoingReply(*each) for each in batches["replies"]):
                for delivery, address in outgoing.deliveries:
                    attempt = _Attempt(outgoing, Address.unpack(address))
                    outcome = self._topics.fault(attempt.address.topic, now) or self._send(attempt)
                    sent.append(_Sent(outcome, attempt, delivery))
        except KafkaError as error:
            raise Unavailable(f"Kafka took no reply: {error}") from None
        self._unconfirmed.put((sent, tuples))

    def settle(self, tuples: list[Tuple]) -> None:
        """Left to the confirming thread, so that this one never waits for Kafka."""

    def _send(self, attempt: _Attempt) -> Any:
        outgoing, address, compressed = attempt
        stored = outgoing.key and not outgoing.reply.startswith(ERROR_START)
        value = address.render(outgoing.reply, redis_key(outgoing.key, ROOT) if stored else None)
        producer = self._compressing_producer if compressed else self._producer
        try:
            return producer.send(address.topic, value, address.key)
        except _REFUSALS as error:
            return error

    def _confirm_forever(self) -> None:
        while True:
            sent, tuples = self._unconfirmed.get()
            try:
                settle = self.ack if self._confirm(sent) else self.fail
            except Exception as error:
                log.warning("%d replies will be sent again: %s", len(sent), describe(error))
                settle = self.fail
            for tup in tuples:
                settle(tup)

    def _confirm(self, sent: list[_Sent]) -> bool:
        """Returns whether Kafka has every final reply, or an error in its place."""
        gives_up = time.monotonic() + PUBLISH_SECONDS + 1
        finals, complete = [], True
        while sent:
            waiting, sent = sent, []
            for each in waiting:
                outgoing, address, _ = each.attempt
                failure = _failure(each.outcome, gives_up)
                refused = isinstance(failure, (RequestError, *_REFUSALS))
                if failure is None:
                    finals += [each] if outgoing.final else []
                elif refused and not outgoing.final:
                    continue  # the final reply will say why, and an error now would be a second
                elif refused and each.fallbacks != []:
                    attempt, *rest = each.fallbacks or _fallbacks(outgoing, address, failure)
                    sent.append(_Sent(self._send(attempt), attempt, each.delivery, rest))
                else:
                    log.warning("request %s: no reply was sent: %s", key_of(address.id), failure)
                    self._topics.forget(address.topic)
                    complete = False
        if finals:
            self._mark_published(finals)
        return complete

    def _mark_published(self, finals: list[_Sent]) -> None:
        now = time.time()
        for each in finals:
            count_reply(self.store.counts, each.attempt.outgoing.reply, each.attempt.address, now)
        stored = [(each.attempt.outgoing.key, each.delivery) for each in finals if each.delivery]
        self.store.mark_published(stored, now)

    @cached_property
    def _producer(self) -> Any:
        return open_producer(self.settings, PUBLISH_SECONDS)

    @cached_property
    def _compressing_producer(self) -> Any:
        """Every client reads gzip. Each reply is its own batch, since a limit is on a batch."""
        sizes = {"batch_size": 1, "max_request_size": MOST_COMPRESSED_BYTES}
        return open_producer(self.settings, PUBLISH_SECONDS, compression_type="gzip", **sizes)


def _failure(outcome: Any, gives_up: float) -> Exception | None:
    if isinstance(outcome, Exception):
        return outcome
    try:
        if not outcome.succeeded():
            outcome.get(max(gives_up - time.monotonic(), 0.001))
    except KafkaError as error:
        failure: Exception = error
        return failure
    return None


def _fallbacks(outgoing: OutgoingReply, address: Address, refusal: Exception) -> list[_Attempt]:
    """What to send in place of a reply, until Kafka takes one. The shared topic comes last."""

    def error(code: str, field: str | None, message: str) -> OutgoingReply:
        return outgoing._replace(reply=error_reply(RequestError(code, field, message), b"").reply)

    cause = refusal.message if isinstance(refusal, RequestError) else type(refusal).__name__
    log.warning("request %s: %s refused its reply: %s", key_of(address.id), address.topic, cause)
    if isinstance(refusal, _TOO_LARGE):
        size = len(address.render(outgoing.reply, None))
        message = f"the reply has {size} bytes, and Kafka's max.message.bytes does not allow it"
        instead = error("reply_too_large", None, message)
        first = [
            _Attempt(outgoing, address, compressed=True),
            _Attempt(instead, address, compressed=True),
            _Attempt(instead, address._replace(meta=None), compressed=True),
        ]
    else:
        instead, first = error("bad_reply_to", "reply_to", f"Kafka refused the reply: {cause}"), []
    shared = address.shared()
    return [*first, _Attempt(instead, shared), _Attempt(instead, shared._replace(key=None))]
