"""Creates the Kafka topics that the topology reads and writes."""

import logging
from collections.abc import Iterable, Mapping
from contextlib import closing
from typing import Any

from kafka import KafkaAdminClient, TopicPartition
from kafka.admin import ConfigResource, ConfigResourceType
from kafka.errors import (
    GroupAuthorizationFailedError,
    KafkaConfigurationError,
    KafkaError,
    NoError,
    TopicAlreadyExistsError,
    for_code,
)

from plystorm.errors import SetupError, Unavailable
from plystorm.kafka.clients import bootstrap, open_consumer
from plystorm.settings import BULK_TOPIC, REPLIES_TOPIC, REQUESTS_TOPIC, Settings

TOPICS = (REQUESTS_TOPIC, BULK_TOPIC, REPLIES_TOPIC)
# Deadlines count from the broker's clock, not the sender's.
TOPIC_CONFIG = {"message.timestamp.type": "LogAppendTime"}
CONNECT_SECONDS = 15


class _FirstLoggedError(logging.Handler):
    """kafka-python logs why it cannot connect, but raises only a timeout."""

    message = ""

    def emit(self, record: logging.LogRecord) -> None:
        if record.levelno >= logging.ERROR and not self.message:
            self.message = record.getMessage()


def create_topics(settings: Settings) -> None:
    """Create the topics, or bring those that exist up to the settings. None is ever shrunk.

    Raises SetupError with Kafka's own reason if it refuses any of that, or the spouts' group.
    """
    options = {"bootstrap_timeout_ms": CONNECT_SECONDS * 1000}
    logged = _FirstLoggedError()
    logging.getLogger("kafka").addHandler(logged)
    try:
        with closing(bootstrap(KafkaAdminClient, settings, options)) as admin:
            existing = set(admin.list_topics()).intersection(TOPICS)
            _update(admin, sorted(existing), settings.partitions)
            shape = {"num_partitions": settings.partitions, "configs": TOPIC_CONFIG}
            if missing := {topic: shape for topic in TOPICS if topic not in existing}:
                _check("create", admin.create_topics(missing, raise_errors=False)["topics"])
                admin.wait_for_topics(missing)
        with closing(open_consumer(settings, group_id=settings.kafka_group)) as consumer:
            consumer.committed(TopicPartition(REQUESTS_TOPIC, 0), timeout_ms=CONNECT_SECONDS * 1000)
    except GroupAuthorizationFailedError:
        raise SetupError(
            f"Kafka refused the use of the group {settings.kafka_group}. "
            "Grant the right to read it, or name another in the setting kafka_group."
        ) from None
    except (KafkaConfigurationError, ValueError, OSError) as error:
        raise SetupError(f"kafka_options cannot be used: {error}") from None
    except KafkaError as error:
        lines = [f"Cannot create the topics on {settings.kafka}: {error}", logged.message]
        if settings.kafka_options:
            lines.append("A wrong password or certificate in kafka_options can look like this.")
        raise Unavailable("\n".join(filter(None, lines))) from None
    finally:
        logging.getLogger("kafka").removeHandler(logged)


def _update(admin: KafkaAdminClient, topics: list[str], partitions: int) -> None:
    if not topics:
        return
    narrow = {
        topic["name"]: partitions
        for topic in admin.describe_topics(topics)
        if len(topic["partitions"]) < partitions
    }
    if narrow:
        response = admin.create_partitions(narrow, raise_errors=False)
        _check("add partitions to", response.to_dict()["results"])
    configs = [ConfigResource(ConfigResourceType.TOPIC, topic, TOPIC_CONFIG) for topic in topics]
    # A topic whose configuration we may not read comes back with none.
    found = admin.describe_configs(configs, config_filter="all")["topic"]
    wrong = [each for each in configs if not _is_configured(found[each.name])]
    if not wrong:
        return
    for topic, result in admin.alter_configs(wrong, raise_on_unknown=False)["topic"].items():
        if result != "OK":
            hint = "" if found[topic] else " If it is set, the right DescribeConfigs is enough."
            raise SetupError(f"Kafka refused to set LogAppendTime on {topic}: {result}{hint}")


def _is_configured(found: Mapping[str, Any]) -> bool:
    return all(found.get(name, {}).get("value") == value for name, value in TOPIC_CONFIG.items())


def _check(action: str, results: Iterable[Mapping[str, Any]]) -> None:
    for each in results:
        if (error := for_code(each["error_code"])) not in (NoError, TopicAlreadyExistsError):
            reason = error(each["error_message"])
            raise SetupError(f"Kafka refused to {action} {each['name']}: {reason}")
