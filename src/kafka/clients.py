"""Kafka clients whose every wait is shorter than Storm's timeouts."""

import queue
import random
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from kafka import KafkaAdminClient, KafkaConsumer, KafkaProducer
from kafka.errors import KafkaConfigurationError, KafkaError
from kafka.partitioner import StickyPartitioner

from plystorm.errors import SetupError, Unavailable
from plystorm.kafka.internals import skip_unreadable
from plystorm.settings import Settings
from plystorm.timings import CALL_SECONDS, KAFKA_CONNECT_SECONDS

HEAD_START_SECONDS = 0.25
"""A broker has this long to answer before the next one is asked too."""

_COMMON = {
    "bootstrap_timeout_ms": KAFKA_CONNECT_SECONDS * 1000,
    "request_timeout_ms": KAFKA_CONNECT_SECONDS * 1000,
    "reconnect_backoff_max_ms": 1000,
    "metadata_max_age_ms": 10_000,
}
_NOT_FOR_ADMIN = {"allow_auto_create_topics": False, "metrics_enabled": False}


def open_consumer(
    settings: Settings, skipped: Callable[[str], object] = lambda _: None, **options: Any
) -> Any:
    """Give it partitions with `assign`: joining a group under short polls can hang for good.

    It passes over a batch that it cannot read, and describes that to `skipped`.
    """
    consumer = _open(
        KafkaConsumer, settings, {**_NOT_FOR_ADMIN, "enable_auto_commit": False, **options}
    )
    skip_unreadable(consumer, skipped)
    return consumer


def open_admin(settings: Settings) -> Any:
    return _open(KafkaAdminClient, settings, {})


def open_producer(settings: Settings, retry_seconds: int, **changes: Any) -> Any:
    """A send that is not delivered within `retry_seconds` fails through its future."""
    options = {
        "max_block_ms": CALL_SECONDS * 1000,
        "delivery_timeout_ms": retry_seconds * 1000,
        "batch_size": 262_144,
        "partitioner": StickyPartitioner(),
        # Replies may repeat anyway, and an idempotent producer's errors can be fatal to it.
        "enable_idempotence": False,
        "max_in_flight_requests_per_connection": 1,
        "acks": -1,
    }
    return _open(KafkaProducer, settings, _NOT_FOR_ADMIN | options | changes)


def bootstrap(kind: Any, settings: Settings, options: dict[str, Any]) -> Any:
    """A client through the first broker that answers. Raises what kafka-python raises.

    Given them all, kafka-python would spend its whole time on one that is silent.
    """
    options = options | {**settings.kafka_options}
    if kind is not KafkaProducer:
        options.pop("compression_type", None)
    brokers = [each.strip() for each in settings.kafka.split(",")]
    random.shuffle(brokers)
    clients: queue.SimpleQueue[Any] = queue.SimpleQueue()
    errors: list[Exception] = []
    first = threading.Lock()

    def attempt(broker: str) -> None:
        try:
            client = _client(kind, bootstrap_servers=broker, **options)
        except Exception as error:
            errors.append(error)
            if len(errors) == len(brokers):
                clients.put(None)
        else:
            if first.acquire(blocking=False):
                clients.put(client)
            else:
                client.close()

    for number, broker in enumerate(brokers, 1):
        threading.Thread(target=attempt, args=[broker], daemon=True).start()
        wait = HEAD_START_SECONDS if number < len(brokers) else None
        with suppress(queue.Empty):
            if client := clients.get(timeout=wait):
                return client
    raise errors[0]


def _client(kind: Any, **options: Any) -> Any:
    """A constructor that fails would leave its network thread and its sockets behind."""
    networks = []

    def network(**config: Any) -> Any:
        networks.append(kind.DEFAULT_CONFIG["kafka_client"](**config))
        return networks[-1]

    try:
        return kind(kafka_client=network, **options)
    except Exception:
        for each in networks:
            each.close()
        raise


def _open(kind: Any, settings: Settings, options: dict[str, Any]) -> Any:
    try:
        return bootstrap(kind, settings, _COMMON | options)
    except KafkaConfigurationError as error:
        raise SetupError(f"kafka_options cannot be used: {error}") from None
    except KafkaError:
        raise Unavailable(
            f"Kafka at {settings.kafka} did not answer within {KAFKA_CONNECT_SECONDS} s. "
            "`plystorm cluster up` starts a local cluster."
        ) from None
