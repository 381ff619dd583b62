"""The engine's interface over Kafka."""

import json
import logging
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import fields as declared_fields
from dataclasses import replace
from functools import cached_property, partial
from typing import Any, NamedTuple, get_args
from weakref import WeakSet

from kafka import TopicPartition
from kafka.errors import KafkaError
from redis import RedisError

from plystorm.coordinator.admission import restore_admitted
from plystorm.engine.base import BaseEngine
from plystorm.engine.pending import Ticket
from plystorm.engine.pictured import TreeNode
from plystorm.engine.trees.leaves import on_slots, on_this_thread
from plystorm.engine.trees.shown import tree_so_far
from plystorm.engine.trees.sources import LeafBounds
from plystorm.errors import RequestError, Unavailable
from plystorm.games.catalog import registry
from plystorm.games.wording import quoted
from plystorm.kafka.clients import open_consumer, open_producer
from plystorm.kafka.internals import known_partitions, known_topic_id
from plystorm.kafka.offsets import partitions_of
from plystorm.protocol import wire
from plystorm.protocol.plain_values import plain
from plystorm.protocol.reply import Reply
from plystorm.protocol.request import Request
from plystorm.protocol.values import read_reply_to
from plystorm.scoring.table import TranspositionTable
from plystorm.scoring.tablebase_home import use_settings
from plystorm.settings import (
    BULK_TOPIC,
    REPLIES_TOPIC,
    REQUESTS_TOPIC,
    Limits,
    Settings,
    without_password,
)
from plystorm.store.node_records import stored_results
from plystorm.store.redis_store import RedisStore
from plystorm.timings import GIVE_UP_AFTER_SECONDS, KAFKA_CONNECT_SECONDS, PING_AFTER_SECONDS
from plystorm.tree.admitted import fingerprint_of, key_of
from plystorm.tree.plan import Plan
from plystorm.worker.leaf_search import SearchPool, TimeLeft

log = logging.getLogger(__name__)

POLL_MS = 200
TREE_TABLE_MB = 64
LOOSEST_LIMITS = Limits(*(get_args(each.type)[1].le for each in declared_fields(Limits)))


def connect(
    kafka: str | None = None,
    *,
    redis: str | None = None,
    reply_to: str | None = None,
    settings: Settings | None = None,
) -> "Client":
    """An engine on a cluster: the one at `kafka`, else the configured one, else the local one.

    Only trees are read from `redis`. Replies come on the existing topic `reply_to`, or else on the
    shared one. Raises Unavailable if Kafka does not answer.
    """
    addresses = {name: each for name, each in (("kafka", kafka), ("redis", redis)) if each}
    settings = settings or Settings.for_client()
    topic = read_reply_to("reply_to", REPLIES_TOPIC if reply_to is None else reply_to, Limits())
    return Client(settings.changed(addresses) if addresses else settings, topic)


class _Asked(NamedTuple):
    ticket: Ticket
    topic: str
    message: bytes


class Client(BaseEngine):
    window = 2000
    is_shared = True

    def __init__(self, settings: Settings, reply_to: str) -> None:
        # The limits that count are the cluster's, and it names them itself.
        super().__init__(LOOSEST_LIMITS)
        registry.add_when_needed(settings.game_files, optional=True)
        use_settings(settings)
        self.slots = settings.slots
        self.least_in_flight = max(64, 2 * settings.slots)
        self._settings = settings
        self._reply_to = reply_to
        self._address = "" if reply_to == REPLIES_TOPIC else f'"reply_to":"{reply_to}",'
        self._tickets: dict[bytes, _Asked] = {}
        self._cancelled: WeakSet[Ticket] = WeakSet()
        self._resends = 0
        self._heard_at = self._pinged_at = time.monotonic()
        self._consumer = _listen_for_replies(settings, reply_to)
        self._topic_ids = {reply_to: known_topic_id(self._consumer, reply_to)}
        try:
            self._producer = open_producer(settings, GIVE_UP_AFTER_SECONDS)
        except Exception:
            self._consumer.close(timeout_ms=0)
            raise
        self._listener = threading.Thread(target=self._listen, name="plystorm-replies", daemon=True)
        self._listener.start()

    def stored_tree(self, request_id: str | int, /, *, levels: int = 2) -> TreeNode:
        """The tree of the request with this id on Kafka, during its search or after it."""
        key, levels = key_of(plain(request_id)), plain(levels)
        with self._store() as store:
            stored = store.load(key)
            if stored is None:
                message = f"Redis holds no request with the id {quoted(request_id)}"
                raise RequestError("unknown_id", "id", message)
            admitted, reply = restore_admitted(key, stored), Reply(json.loads(stored.reply or "{}"))
            if reply.status != "done":
                return tree_so_far(admitted.request, store, key, levels)
            # An unpruned tree's records are many, and the layout would take nothing from them.
            records = store.records(key) if admitted.plan.strategy.tree.prunes else {}
        return self._earlier_tree(admitted.request, reply, levels, stored_results(records.values()))

    def close(self) -> None:
        """Searches that are still running are cancelled, and waiting for them fails."""
        if self._closed:
            return
        super().close()
        self._give_up("the engine is closed")
        with suppress(KafkaError):
            self._producer.close(timeout=KAFKA_CONNECT_SECONDS)
        if threading.current_thread() is not self._listener:
            self._listener.join()

    def _after_fork(self) -> None:
        super()._after_fork()
        # At exit the producer would wait for its thread, and for locks which that thread held.
        self._producer._closed = True

    def _start(self, ticket: Ticket, bulk: bool) -> None:
        key = ticket.key.encode()
        request = ticket.request
        if not request.has_own_limit:  # the cluster knows how long its default may be
            request = replace(request, time_ms=None)
        fingerprint = fingerprint_of(request)
        if not self._tickets:
            self._heard_at = time.monotonic()
        message = f'{{"id":"{ticket.key}",{self._address}{fingerprint[1:]}'.encode()
        self._tickets[key] = asked = _Asked(ticket, BULK_TOPIC if bulk else REQUESTS_TOPIC, message)
        try:
            self._ask(key, asked)
        except KafkaError as error:
            self._tickets.pop(key, None)
            raise self._not_taken(error) from None

    def _ask(self, key: bytes, asked: _Asked) -> None:
        resends = self._resends
        self._producer.send(asked.topic, asked.message, key).add_errback(self._fail, key, resends)

    def _fail(self, key: bytes, resends: int, error: Exception) -> None:
        """A send to a partition that is gone fails late, and by then another has replaced it."""
        if resends == self._resends and (asked := self._tickets.pop(key, None)):
            asked.ticket.future.set_exception(self._not_taken(error))

    def _not_taken(self, error: Exception) -> Unavailable:
        return Unavailable(f"Kafka at {self._settings.kafka} took no request: {error}")

    def _cancel(self, ticket: Ticket) -> None:
        self._cancelled.add(ticket)
        self._send_quietly({"cancel": ticket.key}, ticket.key)

    def _leaves(self, request: Request, plan: Plan, depth: int, time_left: TimeLeft) -> LeafBounds:
        if plan.placement.in_bolts:
            return on_this_thread(request, plan, depth, time_left, self._pool)
        return on_slots(request, depth, time_left, self.analyze)

    @cached_property
    def _pool(self) -> SearchPool:
        return SearchPool(TranspositionTable(TREE_TABLE_MB))

    def _listen(self) -> None:
        while not self._closed:
            try:
                self._follow_topics()
                batches = self._consumer.poll(POLL_MS, max_records=self.window)
            except KafkaError:
                batches = {}
                time.sleep(POLL_MS / 1000)
            now = time.monotonic()
            for records in batches.values():
                self._heard_at = now
                for record in records:
                    if record.key in self._tickets:
                        self._receive(record.key, record.value)
            self._check_liveness(now)
        self._consumer.close(timeout_ms=0)

    def _follow_topics(self) -> None:
        """A topic may be widened, or made again. Whatever is new in it is read from its start."""
        consumer, topic = self._consumer, self._reply_to
        ids = {each: known_topic_id(self._producer, each) for each in (REQUESTS_TOPIC, BULK_TOPIC)}
        ids[topic] = known_topic_id(consumer, topic)
        ids = {each: ids[each] for each in ids if ids[each]}
        remade = [each for each in ids if (self._topic_ids.get(each) or ids[each]) != ids[each]]
        partitions = [TopicPartition(topic, each) for each in known_partitions(consumer, topic)]
        if topic in remade and not partitions:
            return
        if topic in remade or len(partitions) > len(consumer.assignment()):
            consumer.assign(partitions)
        if topic in remade:
            for partition in partitions:
                consumer.seek(partition, 0)
        if remade:
            log.warning("%s was deleted and made again: asking again", " and ".join(remade))
            self._ask_again()
        self._topic_ids |= ids

    def _ask_again(self) -> None:
        """Requests or replies may have gone with their topic. The same id repeats its reply."""
        self._resends += 1
        for key, asked in self._tickets.copy().items():
            self._ask(key, asked)
            if asked.ticket in self._cancelled:
                self._cancel(asked.ticket)

    def _receive(self, key: bytes, payload: bytes) -> None:
        fields = json.loads(payload)
        del fields["id"]
        final = fields["status"] != "progress"
        if asked := self._tickets.pop(key, None) if final else self._tickets.get(key):
            asked.ticket.deliver(fields)

    def _check_liveness(self, now: float) -> None:
        """A long search is silent, and so is a cluster that is away. A ping tells them apart."""
        if not self._tickets:
            return
        if now - self._heard_at > GIVE_UP_AFTER_SECONDS:
            rights = f" Can it write to {self._reply_to}?" if self._address else ""
            self._give_up(
                f"the cluster behind {self._settings.kafka} has answered nothing for "
                f"{GIVE_UP_AFTER_SECONDS} s. `plystorm cluster status` shows what is running."
                + rights
            )
        elif now - max(self._heard_at, self._pinged_at) > PING_AFTER_SECONDS:
            self._pinged_at = now
            ping = f"{self._prefix}-{next(self._serials)}"
            self._send_quietly({"id": ping, "depth": 1, "reply_to": self._reply_to}, ping)

    def _give_up(self, reason: str) -> None:
        taken = [self._tickets.pop(key, None) for key in list(self._tickets)]
        tickets = [each.ticket for each in taken if each]
        for ticket in tickets:
            ticket.future.set_exception(Unavailable(reason))
        # A send can wait seconds for a Kafka that is away, so the first failure ends this.
        with suppress(KafkaError):
            for ticket in tickets:
                self._send({"cancel": ticket.key}, ticket.key)

    def _send_quietly(self, fields: dict[str, Any], key: str) -> None:
        with suppress(KafkaError):
            self._send(fields, key)

    def _send(self, fields: dict[str, Any], key: str) -> None:
        self._producer.send(REQUESTS_TOPIC, wire.encode(fields, "json"), key.encode())

    @contextmanager
    def _store(self) -> Iterator[RedisStore]:
        try:
            with closing(RedisStore(self._settings)) as store:
                yield store
        except RedisError as error:
            where = without_password(self._settings.redis)
            raise Unavailable(f"cannot read the tree from Redis at {where}: {error}") from None


def _listen_for_replies(settings: Settings, topic: str) -> Any:
    """A consumer that knows its place at the end of the replies, as it must before any send."""
    skipped = partial(log.warning, "skipped a batch that cannot be read, at %s")
    consumer = open_consumer(settings, skipped, auto_offset_reset="earliest")
    try:
        if partitions := list(partitions_of(consumer, [topic])):
            consumer.assign(partitions)
            for partition, end in consumer.end_offsets(partitions).items():
                consumer.seek(partition, end)
            return consumer
        remedy = "`plystorm deploy` creates it" if topic == REPLIES_TOPIC else "Create it first"
        problem = f"has no topic {topic}. {remedy}."
    except KafkaError as error:
        problem = f"does not answer: {error}"
    consumer.close(timeout_ms=0)
    raise Unavailable(f"Kafka at {settings.kafka} {problem}")
