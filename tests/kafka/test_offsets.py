"""A restart reads again every message that was open, and few that were not."""

import random
import uuid

import pytest

from plystorm.kafka.offsets import MOST_LISTED, OffsetTracker


def read_to(tracker, end, first=0):
    """Reads as a TopicReader does, from a topic that holds the offsets from `first` up to `end`."""
    opened = []
    while (offset := max(tracker.wanted, first)) < end:
        first = offset + 1
        if tracker.open(offset):
            opened.append(offset)
    return opened


def test_a_long_request_does_not_force_a_replay_of_those_after_it():
    tracker = OffsetTracker(0)
    for offset in read_to(tracker, 10_000):
        if offset not in (3, 7000):
            tracker.close(offset)
    assert read_to(OffsetTracker(*tracker.commit()), 10_002) == [3, 7000, 10_000, 10_001]


def test_a_commit_before_anything_is_read_again_still_owes_it():
    tracker = OffsetTracker(0)
    read_to(tracker, 3)
    tracker.close(1)
    assert read_to(OffsetTracker(*OffsetTracker(*tracker.commit()).commit()), 3) == [0, 2]


def test_messages_that_kafka_has_deleted_are_no_longer_owed():
    tracker = OffsetTracker(0)
    read_to(tracker, 4)
    restarted = OffsetTracker(*tracker.commit())
    assert read_to(restarted, 4, first=3) == [3]
    restarted.close(3)
    assert restarted.commit() == OffsetTracker(4).commit()


@pytest.mark.parametrize("metadata", ["", "reset by hand"])
def test_an_offset_set_by_an_operator_is_taken_as_it_is(metadata):
    assert read_to(OffsetTracker(5, metadata), 7) == [5, 6]


def test_what_is_opened_ahead_of_its_turn_moves_no_commit_past_what_is_unread():
    tracker = OffsetTracker(0)
    read_to(tracker, 1)
    assert [tracker.open_ahead(3, 0), tracker.open_ahead(3, 0)] == [True, False]
    assert read_to(OffsetTracker(*tracker.commit()), 4) == [0, 1, 2, 3]
    assert [tracker.was_ahead(*each) for each in [(3, 0), (4, 0), (3, 1)]] == [True, False, False]
    tracker.advance(4)
    assert read_to(OffsetTracker(*tracker.commit()), 4) == [0, 3]


def test_the_metadata_fits_kafkas_limit():
    start = 2**63 - 1000
    tracker = OffsetTracker(start, "", str(uuid.uuid4()))
    read_to(tracker, start + 900)
    assert len(tracker.commit()[1].encode()) <= 4096


@pytest.mark.parametrize("seed", range(20))
def test_no_open_message_is_lost_over_many_restarts(seed):
    rng = random.Random(seed)
    tracker, end, unanswered = OffsetTracker(0), 0, set()
    for _ in range(15):
        arrived = rng.choice([0, 5, 600])
        unanswered |= set(range(end, end + arrived))
        end += arrived
        opened = read_to(tracker, end)
        assert unanswered <= set(opened)
        for offset in rng.sample(opened, int(len(opened) * rng.choice([0, 0.5, 0.99]))):
            tracker.close(offset)
            unanswered.discard(offset)
        still_open = len(unanswered | tracker._open)
        tracker = OffsetTracker(*tracker.commit())
        if still_open <= MOST_LISTED:
            assert len(read_to(OffsetTracker(*tracker.commit()), end)) == still_open
