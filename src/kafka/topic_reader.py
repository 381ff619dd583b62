"""Reads one task's share of one request topic, and commits its offsets."""

import logging
import time
from collections import Counter
from functools import cached_property
from typing import Any

from kafka import TopicPartition
from kafka.structs import OffsetAndMetadata

from plystorm.errors import Unavailable
from plystorm.kafka.clients import open_consumer
from plystorm.kafka.internals import known_partitions, known_position, known_topic_id
from plystorm.kafka.offsets import OffsetTracker, commits_of, is_outdated, resumed
from plystorm.settings import Settings
from plystorm.timings import RECOMMIT_SECONDS

log = logging.getLogger(__name__)

BYTES_PER_WEIGHT = 1024
REMADE = "%s was deleted and made again, and is read from its start"

Opened = list[tuple[Any, OffsetTracker]]
"""Records that need a reply, each with the tracker in which it stays open until then."""


def weight_of(record: Any) -> int:
    """A large message counts as several, so that a cap on messages is one on memory too."""
    return 1 + (len(record.value or b"") + len(record.key or b"")) // BYTES_PER_WEIGHT


class TopicReader:
    """Raises Unavailable or a KafkaError while Kafka is away.

    `read` takes every message in its turn. While that has to wait, `read_small` and `peek` go on
    ahead of it. Each has a consumer of its own, so nothing that is passed over need be remembered.
    """

    def __init__(
        self, settings: Settings, topic: str, index: int, tasks: int, counts: Counter[str]
    ) -> None:
        self._settings, self._topic, self._counts = settings, topic, counts
        self._index, self._tasks = index, tasks
        self._trackers: dict[TopicPartition, OffsetTracker] = {}
        self._topic_id = ""
        self._ahead: dict[str, Any] = {}
        self._committed: dict[TopicPartition, OffsetAndMetadata] = {}
        self._recommit_at = 0.0

    def claim_partitions(self) -> None:
        """Takes this task's partitions, and any that have been added since."""
        topic_id = known_topic_id(self._consumer, self._topic)
        if topic_id and self._topic_id not in ("", topic_id):
            self._start_over()
        if self._trackers:
            numbers = known_partitions(self._consumer, self._topic)
        elif not (numbers := self._consumer.partitions_for_topic(self._topic)):
            raise Unavailable(f"there is no topic {self._topic}")
        self._topic_id = self._topic_id or known_topic_id(self._consumer, self._topic)
        mine = {
            TopicPartition(self._topic, each)
            for each in numbers
            if each % self._tasks == self._index
        }
        if added := mine - self._trackers.keys():
            commits = commits_of(self._committer, added)
            if any(is_outdated(metadata, self._topic_id) for _, metadata in commits.values()):
                log.warning(REMADE, self._topic)
            self._trackers |= {each: resumed(commits.get(each), self._topic_id) for each in added}
            self._assign(self._consumer)
            self._stop_reading_ahead()

    def read(self, wait_ms: int) -> Opened:
        opened = []
        for partition, batch in self._consumer.poll(wait_ms, self._settings.batch).items():
            if batch[0].offset < self._trackers[partition].wanted:
                log.warning("%s has lost its end, and is read again", partition)
                self._trackers[partition] = OffsetTracker(batch[0].offset, "", self._topic_id)
                self._stop_reading_ahead()
            tracker = self._trackers[partition]
            for record in batch:
                if tracker.was_ahead(record.offset, record.timestamp) and weight_of(record) == 1:
                    tracker.advance(record.offset + 1)
                elif tracker.open(record.offset):
                    opened.append((record, tracker))
            if tracker.wanted > batch[-1].offset + 1:
                self._consumer.seek(partition, tracker.wanted)
        return opened

    def read_small(self) -> tuple[Opened, bool]:
        """Messages of weight 1, which `read` then leaves out, and whether it got any further."""
        records = self._read_ahead("small")
        small = [
            (record, tracker)
            for record, tracker in records
            if weight_of(record) == 1 and tracker.open_ahead(record.offset, record.timestamp)
        ]
        return small, bool(records)

    def peek(self) -> list[Any]:
        """The next of the messages that `read` is still to give."""
        return [record for record, _ in self._read_ahead("peek")]

    def commit(self) -> None:
        """Does not wait, so that a commit that fails holds nothing up."""
        for partition, tracker in self._trackers.items():
            # A transaction's marker, an aborted message and a skipped batch are never given to us.
            tracker.advance(known_position(self._consumer, partition) or 0)
        offsets = {
            partition: OffsetAndMetadata(*tracker.commit(), -1)
            for partition, tracker in self._trackers.items()
        }
        if offsets and (offsets != self._committed or time.monotonic() >= self._recommit_at):
            self._committed, self._recommit_at = offsets, time.monotonic() + RECOMMIT_SECONDS
            self._committer.commit_async(offsets).add_errback(self._commit_failed)

    def _start_over(self) -> None:
        """Kafka gives no error for an old position that lies within the new topic."""
        log.warning(REMADE, self._topic)
        self._trackers, self._topic_id = {}, ""
        self._stop_reading_ahead()
        self._consumer.close(timeout_ms=0)
        del self._consumer

    def _commit_failed(self, error: Exception) -> None:
        self._recommit_at = 0.0
        group = self._settings.kafka_group
        log.warning("offsets of %s were not committed to group %s: %s", self._topic, group, error)

    def _read_ahead(self, purpose: str) -> Opened:
        if purpose not in self._ahead:
            self._ahead[purpose] = self._open()
            self._assign(self._ahead[purpose])
        consumer = self._ahead[purpose]
        for partition, tracker in self._trackers.items():
            position = known_position(consumer, partition)
            if position is not None and (unread := tracker.next_unread(position)) > position:
                consumer.seek(partition, unread)
        return [
            (record, self._trackers[partition])
            for partition, batch in consumer.poll(0, self._settings.batch).items()
            for record in batch
            if self._trackers[partition].next_unread(record.offset) == record.offset
        ]

    def _stop_reading_ahead(self) -> None:
        while self._ahead:
            self._ahead.popitem()[1].close(timeout_ms=0)

    def _assign(self, consumer: Any) -> None:
        consumer.assign(list(self._trackers))
        for partition, tracker in self._trackers.items():
            consumer.seek(partition, tracker.wanted)

    def _open(self, **options: Any) -> Any:
        return open_consumer(
            self._settings,
            auto_offset_reset="earliest",
            isolation_level="read_committed",
            max_partition_fetch_bytes=262_144,
            **options,
        )

    def _skipped(self, batch: str) -> None:
        log.error("skipped a batch that cannot be read, at %s", batch)
        self._counts["skipped_batches"] += 1

    @cached_property
    def _consumer(self) -> Any:
        return self._open(skipped=self._skipped)

    @cached_property
    def _committer(self) -> Any:
        """A consumer with a group reads nothing while that group's coordinator is away."""
        return open_consumer(self._settings, group_id=self._settings.kafka_group)
