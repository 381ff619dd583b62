"""One task's share of one request topic."""

from typing import Any

from kafka import TopicPartition
from kafka.structs import OffsetAndMetadata

from plystorm.errors import Unavailable
from plystorm.protocol.kafka import open_consumer
from plystorm.settings import Settings
from plystorm.spouts.ledger import Ledger

GROUP = "plystorm"
KAFKA_WAIT_MS = 3000


class Feed:
    """Raises Unavailable or a KafkaError while Kafka is away."""

    def __init__(self, settings: Settings, topic: str, index: int, tasks: int) -> None:
        self._topic = topic
        self._index, self._tasks = index, tasks
        self._ledgers: dict[int, Ledger] = {}
        self._committed: dict[int, tuple[int, str]] = {}
        self.consumer = open_consumer(
            settings,
            group_id=GROUP,
            auto_offset_reset="earliest",
            max_partition_fetch_bytes=262_144,
            metadata_max_age_ms=10_000,
        )

    def claim_partitions(self) -> None:
        """Takes this task's partitions, and any that have been added since."""
        numbers = self.consumer.partitions_for_topic(self._topic)
        if not numbers:
            raise Unavailable(f"there is no topic {self._topic}")
        mine = [number for number in numbers if number % self._tasks == self._index]
        added = {each: self._resume(each) for each in mine if each not in self._ledgers}
        if added:
            self._ledgers |= added
            self.consumer.assign([TopicPartition(self._topic, number) for number in mine])
            for number, ledger in self._ledgers.items():
                self.consumer.seek(TopicPartition(self._topic, number), ledger.wanted)

    def read(self, wait_ms: int, most: int) -> list[Any]:
        """Records that need a reply. Each stays open until it is closed."""
        records = []
        for partition, batch in self.consumer.poll(wait_ms, max_records=most).items():
            ledger = self._ledgers[partition.partition]
            records += [record for record in batch if ledger.open(record.offset)]
            if ledger.wanted > batch[-1].offset + 1:
                self.consumer.seek(partition, ledger.wanted)
        return records

    def close(self, partition: int, offset: int) -> None:
        self._ledgers[partition].close(offset)

    def commit(self) -> None:
        commits = {number: ledger.commit() for number, ledger in self._ledgers.items()}
        if commits != self._committed:
            offsets = {
                TopicPartition(self._topic, number): OffsetAndMetadata(resume, metadata, -1)
                for number, (resume, metadata) in commits.items()
            }
            self.consumer.commit(offsets, timeout_ms=KAFKA_WAIT_MS)
            self._committed = commits

    def _resume(self, number: int) -> Ledger:
        partition = TopicPartition(self._topic, number)
        committed = self.consumer.committed(partition, metadata=True, timeout_ms=KAFKA_WAIT_MS)
        return Ledger(committed.offset, committed.metadata or "") if committed else Ledger(0)
