"""What the steps of a search send each other, and its form in tuples and in the frontier."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import msgpack

from plystorm.errors import RequestError
from plystorm.protocol import wire
from plystorm.protocol.reply import error_fields
from plystorm.tree.admitted import AdmittedRequest
from plystorm.tree.node import Leaf, NodeResult, Path

FORMAT = 1
"""The version of tuples, jobs and Redis records. Fields are only added, at the end."""

_DUMMY = '{"game":"tictactoe","board":".........","to_move":"X","book":false}'

Delivery = tuple[str, bytes]
"""One Kafka message that waits for a reply: its id, and the packed address to reply to.

The id is empty if the store does not track it.
"""

Expansion = tuple[int, str, Sequence[tuple[str, str]], int | None]
"""A position of a full tree: its ply, its board, each move's board, and a leaf's score."""


class Job(NamedTuple):
    """Work for a slot: one leaf, some positions of a full tree, or else the whole request."""

    admitted: AdmittedRequest
    leaf: Leaf | None = None
    results: Sequence[NodeResult] = ()
    """What a whole request has found before."""
    started: float | None = None
    positions: Sequence[tuple[int, str]] = ()
    """Each as its ply and its board."""
    helps_through: str | None = None
    """The table of the slot that has the whole request, if this job is only to help that one."""

    def pack(self) -> bytes:
        return pack((self.admitted.to_wire(), *self[1:]))

    @classmethod
    def unpack(cls, packed: bytes) -> "Job":
        admitted, leaf, *rest = unpack(packed)
        return cls(AdmittedRequest.from_wire(*admitted), leaf and Leaf(*leaf), *rest)

    @staticmethod
    def owner(packed: bytes) -> AdmittedRequest:
        """Enough to report an error, even if the game cannot be read. Its request is a dummy."""
        key, fingerprint, *timing = unpack(packed)[0]
        return replace(
            AdmittedRequest.from_wire(key, _DUMMY, *timing[:6]), _fingerprint=fingerprint
        )


class Report(NamedTuple):
    """What a search has found, on its way to the request's coordinator."""

    admitted: AdmittedRequest
    results: Sequence[NodeResult] = ()
    nodes: int = 0
    seconds: float = 0.0
    """Nodes and slot time count from the sender's last report."""
    started: float | None = None
    stopped: str | None = None
    """Set when the sender's clock has run out."""
    hand_over: tuple[int, int, Path] | None = None
    """The slot that gives its stack away, the iteration that it splits, and where the slot is."""
    expansions: Sequence[Expansion] = ()
    error: str | None = None
    wants_help_through: str | None = None
    """The sender's table, if other slots are idle and its search gains by their entries."""
    work: bytes = b""
    """What an errand has made."""

    def to_wire(self) -> tuple[Any, ...]:
        return (self.admitted.to_wire(), *self[1:])

    @classmethod
    def from_wire(cls, admitted: tuple[Any, ...], *rest: Any) -> "Report":
        return cls(AdmittedRequest.from_wire(*admitted), *rest)


class OutgoingReply(NamedTuple):
    """A reply, as JSON without `id` and `meta`, and who is waiting for it."""

    key: str
    reply: str
    deliveries: Sequence[Delivery]
    final: bool = True


def error_reply(error: RequestError, address: bytes) -> OutgoingReply:
    """An error reply that belongs to no stored request, and so has no key."""
    return OutgoingReply("", reply_text(error_fields(error)), [("", address)])


def reply_text(fields: Mapping[str, Any]) -> str:
    return wire.encode(fields, "json").decode()


def describe(error: Exception) -> str:
    return str(error) if isinstance(error, RequestError) else f"{type(error).__name__}: {error}"


def pack(body: Any) -> bytes:
    packed: bytes = msgpack.packb((FORMAT, body))
    return packed


def unpack(packed: bytes) -> Any:
    version, body = msgpack.unpackb(packed, use_list=False)
    check_format(version)
    return body


def check_format(version: int) -> None:
    if version > FORMAT:
        raise ValueError(f"format {version} is from a later release, which reads up to {FORMAT}")
