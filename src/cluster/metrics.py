"""A cluster's metrics. They are read from Redis and Kafka, so they work while Storm is down."""

from collections.abc import Iterator, Mapping
from contextlib import closing
from itertools import accumulate

from kafka.errors import KafkaError
from prometheus_client.core import CounterMetricFamily as Counter
from prometheus_client.core import GaugeMetricFamily as Gauge
from prometheus_client.core import HistogramMetricFamily, Metric
from prometheus_client.registry import Collector
from redis import RedisError

from plystorm.errors import Unavailable
from plystorm.kafka.clients import open_consumer
from plystorm.kafka.internals import known_topic_id
from plystorm.kafka.offsets import commits_of, listed_in, partitions_of, resumed
from plystorm.kafka.reply_counts import LATENCY_NAMES
from plystorm.settings import BULK_TOPIC, REQUESTS_TOPIC, Settings
from plystorm.store.redis_store import Census, RedisStore
from plystorm.store.scheduling import Lane

TOPICS = (REQUESTS_TOPIC, BULK_TOPIC)

_COUNTERS = {
    "replies": "Final replies that Kafka has taken, errors and repeats included.",
    "deadlines": "Replies to requests with a deadline.",
    "missed_deadlines": "Replies that Kafka took after their deadline.",
    "nodes": "Positions searched.",
    "replays": "Messages sent in again, after a failure or because Redis forgot them.",
    "skipped_batches": "Kafka batches that could not be read, whose messages got no reply.",
    "lost_jobs": "Jobs on which a slot died or hung.",
}


def read_census(settings: Settings) -> Census | None:
    try:
        with closing(RedisStore(settings)) as store:
            return store.census()
    except RedisError:
        return None


def labelled(counts: Mapping[str, int], name: str) -> dict[str, int]:
    """The counters `name:LABEL`, by label."""
    prefix = f"{name}:"
    return {each.removeprefix(prefix): counts[each] for each in counts if each.startswith(prefix)}


def latency_buckets(counts: Mapping[str, int]) -> list[tuple[str, float]]:
    """Each bound in seconds, with the number of replies that took no longer."""
    totals = accumulate(counts.get(name, 0) for name in LATENCY_NAMES)
    return list(zip((name.partition(":")[2] for name in LATENCY_NAMES), totals, strict=True))


class ClusterCollector(Collector):
    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    def collect(self) -> Iterator[Metric]:
        census, backlog = read_census(self._settings), read_backlog(self._settings)
        up = {"redis": census is not None, "kafka": backlog is not None}
        yield _family(Gauge, "service_up", "Whether the service answered.", "service", up)
        if backlog is not None:
            meaning = "Messages that are unread or unanswered, as of the last commit."
            yield _family(Gauge, "backlog", meaning, "topic", backlog)
        if census is not None:
            yield from _from_redis(census)


def _from_redis(census: Census) -> Iterator[Metric]:
    counts = census.counts
    requests = dict.fromkeys(TOPICS, 0) | labelled(counts, "requests")
    yield _family(Counter, "requests", "Requests read from Kafka.", "topic", requests)
    errors = {"internal": 0} | labelled(counts, "errors")
    yield _family(Counter, "errors", "Error replies.", "code", errors)
    for name, meaning in _COUNTERS.items():
        yield Counter(f"plystorm_{name}", meaning, counts.get(name, 0))
    yield HistogramMetricFamily(
        "plystorm_latency_seconds",
        "From Kafka taking a request to Kafka taking its final reply.",
        latency_buckets(counts),
        counts.get("latency_us", 0) / 1e6,
    )
    yield Gauge("plystorm_open_requests", "Requests under way.", census.open_requests)
    yield Gauge("plystorm_busy_slots", "Slots that hold a job.", census.busy_slots)
    waiting = {lane.name.lower(): census.waiting[lane] for lane in Lane}
    yield _family(Gauge, "frontier_jobs", "Jobs that wait for a slot.", "lane", waiting)


def _family(
    kind: type[Counter | Gauge], name: str, meaning: str, label: str, values: Mapping[str, int]
) -> Metric:
    family = kind(f"plystorm_{name}", meaning, labels=[label])
    for each, value in values.items():
        family.add_metric([each], value)
    return family


def read_backlog(settings: Settings) -> dict[str, int] | None:
    try:
        consumer = open_consumer(settings, group_id=settings.kafka_group)
    except Unavailable:
        return None
    backlog = dict.fromkeys(TOPICS, 0)
    try:
        partitions = partitions_of(consumer, TOPICS)
        ids = {topic: known_topic_id(consumer, topic) for topic in TOPICS}
        starts = consumer.beginning_offsets(partitions)
        commits = commits_of(consumer, partitions)
        for partition, end in consumer.end_offsets(partitions).items():
            resume, metadata = resumed(commits.get(partition), ids[partition.topic]).commit()
            older = listed_in(metadata)
            backlog[partition.topic] += max(end - max(resume, starts[partition]), 0) + len(older)
    except (KafkaError, Unavailable):
        return None
    finally:
        consumer.close(timeout_ms=0)
    return backlog
