"""Moves the offsets that version 0.1.0 committed to the group that the settings name."""

from contextlib import closing, suppress

from kafka.errors import GroupAuthorizationFailedError, KafkaError
from kafka.structs import OffsetAndMetadata

from plystorm.errors import Unavailable
from plystorm.kafka.clients import open_consumer
from plystorm.kafka.offsets import OURS, commits_of, partitions_of
from plystorm.settings import BULK_TOPIC, REQUESTS_TOPIC, Settings
from plystorm.timings import CALL_SECONDS

EARLIER_GROUP = "plystorm"


def move_offsets(
    settings: Settings, topics: tuple[str, ...] = (REQUESTS_TOPIC, BULK_TOPIC)
) -> None:
    """A partition that has an offset in `kafka_group` is left alone, so this happens once."""
    try:
        with (
            closing(open_consumer(settings, group_id=settings.kafka_group)) as consumer,
            closing(open_consumer(settings, group_id=EARLIER_GROUP)) as earlier,
            suppress(GroupAuthorizationFailedError),
        ):
            partitions = partitions_of(consumer, topics)
            found = commits_of(earlier, partitions - commits_of(consumer, partitions).keys())
            # Anyone may have used that name, and their offsets say nothing of what was answered.
            if ours := {each: found[each] for each in found if found[each][1].startswith(OURS)}:
                offsets = {each: OffsetAndMetadata(*ours[each], -1) for each in ours}
                consumer.commit(offsets, CALL_SECONDS * 1000)
    except KafkaError as error:
        raise Unavailable(f"Cannot move the offsets to {settings.kafka_group}: {error}") from None
