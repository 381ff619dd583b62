"""Where, and in what form, one Kafka message wants its replies."""

import json
from functools import cached_property
from typing import Any, NamedTuple

import msgpack

from plystorm.errors import RequestError
from plystorm.kafka.clients import open_admin
from plystorm.protocol import wire
from plystorm.protocol.reply import Reply
from plystorm.settings import REPLIES_TOPIC, Settings


class Address(NamedTuple):
    topic: str
    key: bytes | None
    encoding: str
    id: str | int
    meta: Any
    received: float
    deadline_ms: int | None

    def pack(self) -> bytes:
        packed: bytes = msgpack.packb(self)
        return packed

    @classmethod
    def unpack(cls, packed: bytes) -> "Address":
        return cls(*msgpack.unpackb(packed))

    def shared(self) -> "Address":
        """For an error, when its own topic fails. Every sender can read what goes there."""
        return self._replace(topic=REPLIES_TOPIC, meta=None)

    def render(self, reply: str, redis_key: str | None) -> bytes:
        """`reply` is a JSON object without the fields that belong to one delivery."""
        extra = {"redis_key": redis_key} if redis_key else {}
        if self.encoding != "json" or self.meta is not None:
            return wire.encode(
                Reply.addressed(json.loads(reply) | extra, self.id, self.meta), self.encoding
            )
        # The common case, without parsing the reply again.
        tail = f',"redis_key":{json.dumps(redis_key)}}}' if redis_key else "}"
        return f'{{"id":{json.dumps(self.id)},{reply[1:-1]}{tail}'.encode()


class ReplyTopics:
    """Which topics exist. A send to one that does not would wait, and hold up all the others."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._known = {REPLIES_TOPIC}
        self._asked_for = 0.0

    def fault(self, topic: str, arrived: float) -> RequestError | None:
        """Asks Kafka at most once for all that arrived together."""
        if topic not in self._known and self._asked_for != arrived:
            self._known = {REPLIES_TOPIC, *self._admin.list_topics()}
            self._asked_for = arrived
        if topic in self._known:
            return None
        return RequestError("bad_reply_to", "reply_to", "the topic in reply_to does not exist")

    def forget(self, topic: str) -> None:
        """Has a topic looked up again, after a send to it failed."""
        self._known = self._known - {topic} | {REPLIES_TOPIC}

    @cached_property
    def _admin(self) -> Any:
        return open_admin(self._settings)
