"""What the intake makes of a record."""

import json
from types import SimpleNamespace

import pytest

from plystorm.coordinator.poison_guard import PoisonGuard
from plystorm.kafka.address import ReplyTopics
from plystorm.kafka.deadlines import Deadlines
from plystorm.kafka.intake import Intake
from plystorm.kafka.offsets import OffsetTracker
from plystorm.settings import REQUESTS_TOPIC, Settings
from plystorm.tree.admitted import AdmittedRequest

RECEIVED = 1000.0


def arrival(waited=0.0, **fields):
    intake = Intake(Settings().limits, ReplyTopics(Settings()), Deadlines(2), PoisonGuard())
    where = {"topic": REQUESTS_TOPIC, "partition": 0, "offset": 0, "timestamp": RECEIVED * 1000}
    record = SimpleNamespace(key=None, value=json.dumps(fields).encode(), timestamp_type=1, **where)
    return intake.arrival(record, OffsetTracker(0), RECEIVED + waited)


@pytest.mark.parametrize(
    ("fields", "stream"),
    [
        ({"board": "XX.OO...."}, "cheap_roots"),
        ({"game": "connect4", "depth": 2}, "cheap_roots"),
        ({"board": "XX.OO....", "keep_plies": 2}, "roots"),
        ({"board": "XX.OO....", "full_tree": True}, "roots"),
        ({"game": "connect4"}, "roots"),
        ({"board": "?"}, "replies"),
    ],
)
def test_only_what_may_wait_for_a_slot_is_tracked_in_the_store(fields, stream):
    found = arrival(**fields)
    assert (found.stream, found.delivery is not None) == (stream, stream == "roots")


def test_a_deadline_counts_from_when_kafka_took_the_request():
    found = arrival(0.1, game="connect4", deadline_ms=400)
    assert AdmittedRequest.from_wire(*found.item[0]).due == pytest.approx(RECEIVED + 0.3)
    assert found.stream == "roots"


@pytest.mark.parametrize(
    ("fields", "stream"),
    [
        ({"game": "connect4"}, "cheap_roots"),
        ({"game": "connect4", "keep_plies": 2}, "roots"),
        ({"game": "gomoku"}, "roots"),
    ],
)
def test_an_overdue_request_takes_the_cheap_way_if_it_can(fields, stream):
    assert arrival(5.0, deadline_ms=250, **fields).stream == stream
