"""Which of a partition's messages are still open, and what a restart must read again."""

import json
from bisect import bisect_left
from collections.abc import Iterable
from typing import Any

from kafka import TopicPartition

from plystorm.timings import CALL_SECONDS

FORMAT = 1
MOST_LISTED = 200
"""Kafka allows a commit 4,096 bytes of metadata."""
OURS = '{"format":'


class OffsetTracker:
    """A commit holds where to resume, and the few older offsets that are still open.

    So an hour's solve does not force a replay of all that came after it.
    """

    def __init__(self, resume: int, metadata: str = "", topic_id: str = "") -> None:
        self.topic_id = topic_id
        self._next = resume
        self._open: set[int] = set()
        self._owed: list[int] = listed_in(metadata)
        """Offsets that were open at the last commit, and have not been read again yet."""
        self._ahead = self._ahead_timestamp = -1
        """Of the last message that was opened ahead of its turn."""

    @property
    def wanted(self) -> int:
        """The first offset that is worth reading."""
        return self._owed[0] if self._owed else self._next

    def next_unread(self, offset: int) -> int:
        """The first offset from this one on that is worth reading."""
        at = bisect_left(self._owed, offset)
        return self._owed[at] if at < len(self._owed) else max(offset, self._next)

    def open(self, offset: int) -> bool:
        """Returns whether the message still needs its reply."""
        if unread := self.next_unread(offset) == offset:
            self._open.add(offset)
        self.advance(offset + 1)
        return unread

    def advance(self, position: int) -> None:
        """Whatever is before this offset and has not been opened never will be."""
        del self._owed[: bisect_left(self._owed, position)]
        self._next = max(self._next, position)

    def open_ahead(self, offset: int, timestamp: int) -> bool:
        """Opens an unread message, and leaves those before it unread. False if it did so before."""
        if offset <= self._ahead:
            return False
        self._ahead, self._ahead_timestamp = offset, max(timestamp, self._ahead_timestamp)
        self._open.add(offset)
        return True

    def was_ahead(self, offset: int, timestamp: int) -> bool:
        """Whether `open_ahead` has got past it. A partition that loses its end reuses offsets."""
        return offset <= self._ahead and timestamp <= self._ahead_timestamp

    def close(self, offset: int) -> None:
        self._open.discard(offset)

    def commit(self) -> tuple[int, str]:
        unfinished = sorted(each for each in {*self._open, *self._owed} if each < self._next)
        resume = unfinished[MOST_LISTED] if len(unfinished) > MOST_LISTED else self._next
        listed = {"format": FORMAT, "open": unfinished[:MOST_LISTED], "topic_id": self.topic_id}
        return resume, json.dumps(listed, separators=(",", ":"))


def listed_in(metadata: str) -> list[int]:
    return sorted(_fields_of(metadata).get("open", []))


def _fields_of(metadata: str) -> Any:
    """An offset that an operator set with Kafka's own tools has none of our metadata."""
    return json.loads(metadata) if metadata.startswith(OURS) else {}


def is_outdated(metadata: str, topic_id: str) -> bool:
    """Whether a commit is for an earlier topic of this name. One that names no id is trusted."""
    return bool(topic_id) and _fields_of(metadata).get("topic_id", "") not in ("", topic_id)


def resumed(commit: tuple[int, str] | None, topic_id: str) -> OffsetTracker:
    if commit is None or is_outdated(commit[1], topic_id):
        commit = 0, ""
    return OffsetTracker(*commit, topic_id)


def partitions_of(consumer: Any, topics: Iterable[str]) -> set[TopicPartition]:
    return {
        TopicPartition(topic, number)
        for topic in topics
        for number in consumer.partitions_for_topic(topic)
    }


def commits_of(
    consumer: Any, partitions: set[TopicPartition]
) -> dict[TopicPartition, tuple[int, str]]:
    """The offset and the metadata that were last committed to the consumer's group."""
    return {
        each: (commit.offset, commit.metadata or "")
        for each in partitions
        if (commit := consumer.committed(each, metadata=True, timeout_ms=CALL_SECONDS * 1000))
    }
