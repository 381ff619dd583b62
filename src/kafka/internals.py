"""All that we need from inside kafka-python, which has no public way to do these things."""

from collections.abc import Callable, Iterator
from typing import Any

from kafka import KafkaProducer, TopicPartition
from kafka.consumer.fetcher import Fetcher


def known_partitions(consumer: Any, topic: str) -> set[int]:
    """As of the consumer's last metadata. Its own method may wait for Kafka without a limit."""
    return consumer._cluster.partitions_for_topic(topic) or set()


def known_topic_id(client: Any, topic: str) -> str:
    """As of a consumer's or a producer's last metadata. A topic that is made again has a new one.

    It is empty while there is no such topic, and before Kafka 2.8.
    """
    metadata = client._metadata if isinstance(client, KafkaProducer) else client._cluster
    return str(metadata.topic_id(topic) or "")


def known_position(consumer: Any, partition: TopicPartition) -> int | None:
    """None while the consumer is looking for its place. Its own method would wait for that."""
    position = consumer._subscription.assignment[partition].position
    return position.offset if position else None


def skip_unreadable(consumer: Any, skipped: Callable[[str], object]) -> None:
    """Has `poll` pass over a batch that it cannot unpack, and describe it to `skipped`.

    Otherwise `poll` raises on that batch for ever, and does not say where it is.
    """

    class Skipping(Fetcher.PartitionRecords):  # type: ignore[misc]
        def _unpack_records(self, tp: TopicPartition, records: Any, *rest: Any) -> Iterator[Any]:
            self._batches, self._batch = records, None
            try:
                yield from super()._unpack_records(tp, self, *rest)
            except Exception as error:  # each codec has errors of its own
                first = max(self.fetch_offset, self.next_fetch_offset)
                end = max(first + 1, getattr(self._batch, "next_offset", 0))
                self.next_fetch_offset: int = end
                self.drain()
                skipped(f"offsets {first} to {end - 1} of {tp.topic}-{tp.partition}: {error!r}")

        def next_batch(self) -> Any:
            self._batch = self._batches.next_batch()
            return self._batch

    consumer._fetcher.PartitionRecords = Skipping
