"""Offsets, on a real Kafka and on topics that the topology does not read."""

import uuid
from collections import Counter
from contextlib import closing

import pytest
from kafka import TopicPartition
from kafka.structs import OffsetAndMetadata

from plystorm.cluster.metrics import read_backlog
from plystorm.cluster.migration import EARLIER_GROUP, move_offsets
from plystorm.cluster.waiting import wait_until
from plystorm.kafka import topic_reader
from plystorm.kafka.clients import open_admin, open_consumer, open_producer
from plystorm.kafka.topic_reader import TopicReader
from tests.topologies.test_remade_topics import remake

SMALL, LARGE = b"x", b"x" * 2000


class Topic:
    def __init__(self, settings):
        self.name = f"offsets-{uuid.uuid4().hex}"
        self.settings = settings.changed({"kafka_group": self.name})
        self.partition = TopicPartition(self.name, 0)
        with closing(open_admin(settings)) as admin:
            admin.create_topics({self.name: {"num_partitions": 1}}, wait_for_metadata=True)

    def send(self, *values):
        with closing(open_producer(self.settings, 30)) as producer:
            for value in values:
                producer.send(self.name, value).get(30)

    def reader(self):
        reader = TopicReader(self.settings, self.name, 0, 1, Counter())
        reader.claim_partitions()
        return reader

    def commit(self, group, offset, metadata):
        with closing(open_consumer(self.settings, group_id=group)) as consumer:
            consumer.commit({self.partition: OffsetAndMetadata(offset, metadata, -1)}, 30_000)

    def committed(self, metadata=False):
        with closing(open_consumer(self.settings, group_id=self.name)) as consumer:
            return consumer.committed(self.partition, metadata, timeout_ms=30_000)


@pytest.fixture
def topic(cluster):
    return Topic(cluster.settings)


def offsets_up_to(last, read):
    offsets = []

    def arrived():
        offsets.extend(record.offset for record, _ in read())
        return last in offsets

    wait_until(arrived, f"offset {last}", 30)
    return offsets


@pytest.mark.parametrize(
    ("metadata", "unread"), [('{"format":1,"open":[1]}', [1, 3]), ("", [0, 1, 2, 3])]
)
def test_only_our_own_offsets_are_moved_from_the_earlier_group_and_only_once(
    topic, monkeypatch, metadata, unread
):
    topic.send(*[SMALL] * 4)
    topic.commit(EARLIER_GROUP, 3, metadata)
    monkeypatch.setattr("plystorm.cluster.metrics.TOPICS", [topic.name])
    assert read_backlog(topic.settings) == {topic.name: 4}
    move_offsets(topic.settings, (topic.name,))
    assert read_backlog(topic.settings) == {topic.name: len(unread)}
    reader = topic.reader()
    assert offsets_up_to(3, lambda: reader.read(100)) == unread
    topic.commit(topic.name, 4, "")
    move_offsets(topic.settings, (topic.name,))
    assert read_backlog(topic.settings) == {topic.name: 0}


def test_a_commit_for_a_deleted_topic_says_nothing_of_its_successor(topic, monkeypatch, caplog):
    topic.send(SMALL, SMALL)
    reader = topic.reader()
    wait_until(lambda: [t.close(r.offset) for r, t in reader.read(100) if r.offset], "both", 30)
    wait_until(lambda: reader.commit() or topic.committed() == 2, "a commit", 30)
    late = topic.committed(metadata=True)
    remake(topic.settings, {topic.name: 1})
    topic.send(*[SMALL] * 4)
    wait_until(lambda: topic.committed() is None, "Kafka to delete the topic's commits", 30)
    # It still takes this one, from a spout that has not noticed yet.
    topic.commit(topic.name, late.offset, late.metadata)
    monkeypatch.setattr("plystorm.cluster.metrics.TOPICS", [topic.name])
    assert read_backlog(topic.settings) == {topic.name: 4}
    restarted = topic.reader()
    assert offsets_up_to(3, lambda: restarted.read(100)) == [0, 1, 2, 3]
    assert f"{topic.name} was deleted and made again" in caplog.text


def test_offsets_that_stand_still_are_committed_again(topic, monkeypatch):
    monkeypatch.setattr(topic_reader, "RECOMMIT_SECONDS", 0)
    reader = topic.reader()
    reader.commit()
    wait_until(lambda: topic.committed() == 0, "the first commit", 30)
    topic.commit(topic.name, 7, "")
    reader.commit()
    wait_until(lambda: topic.committed() == 0, "the second commit", 30)


def test_reading_goes_on_while_commits_are_refused(topic, caplog):
    reader = topic.reader()
    with closing(open_consumer(topic.settings, group_id=topic.name)) as member:
        member.subscribe([topic.name])
        wait_until(lambda: member.poll(1000) or member.assignment(), "the group", 60)
        wait_until(lambda: reader.commit() or "not committed" in caplog.text, "a refusal", 30)
        topic.send(SMALL)
        assert offsets_up_to(0, lambda: reader.read(100)) == [0]
    wait_until(lambda: reader.commit() or topic.committed() == 1, "a commit", 60)


def test_each_message_is_given_once_although_small_ones_go_ahead(topic):
    topic.send(LARGE, SMALL, LARGE, SMALL)
    reader = topic.reader()
    assert offsets_up_to(3, lambda: reader.read_small()[0]) == [1, 3]
    topic.send(SMALL)
    assert offsets_up_to(4, lambda: reader.read(100)) == [0, 2, 4]
    topic.send(SMALL)
    assert offsets_up_to(5, lambda: reader.read_small()[0]) == [5]
