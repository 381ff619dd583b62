"""Where a reply goes, and what is sent in its place when Kafka refuses it."""

import json
import uuid
from contextlib import closing

import pytest

import plystorm
from plystorm.kafka.clients import open_admin
from plystorm.settings import REPLIES_TOPIC, REQUESTS_TOPIC
from tests.engine.test_connect4 import ENDLESS

BOARD = "XX.OO...."


@pytest.fixture
def own_topic(cluster, sender):
    def create(configs):
        topic = f"{REPLIES_TOPIC}.secret-{uuid.uuid4().hex}"
        with closing(open_admin(cluster.settings)) as admin:
            shape = {"num_partitions": 1, "configs": configs}
            admin.create_topics({topic: shape}, wait_for_metadata=True)
        sender.listen(REPLIES_TOPIC, topic)
        return topic

    return create


def shared_error(record):
    assert record.topic == REPLIES_TOPIC
    assert b"secret" not in record.value
    return json.loads(record.value)["error"]["code"]


@pytest.mark.parametrize("topic", ["secret", "plystorm.replies.secret"])
@pytest.mark.parametrize("board", [BOARD, "secret"])
def test_a_mistyped_reply_to_shows_nothing_on_the_shared_topic(sender, topic, board):
    key = sender.send({"board": board, "meta": "secret", "reply_to": topic})
    assert shared_error(sender.record(key)) == "bad_reply_to"


def test_nor_does_a_topic_that_refuses_the_reply(cluster, sender, own_topic):
    needs_keys = own_topic({"cleanup.policy": "compact"})
    request = json.dumps({"board": BOARD, "meta": "secret", "reply_to": needs_keys})
    sender._producer.send(REQUESTS_TOPIC, request.encode()).get(30)
    assert shared_error(sender.record(None)) == "bad_reply_to"

    key = sender.send({"meta": "secret", "reply_to": own_topic({"max.message.bytes": "100"})})
    assert shared_error(sender.record(key)) == "reply_too_large"


def test_a_reply_that_is_too_large_gets_one_error_on_its_own_topic(sender, own_topic):
    topic = own_topic({"max.message.bytes": "500", "compression.type": "uncompressed"})
    request = {**ENDLESS, "depth": 14, "progress": True, "reply_to": topic}
    keys = [sender.send(request | {"meta": meta}) for meta in ("short", "long" * 200)]
    for key, meta in zip(keys, ("short", None), strict=True):
        record = sender.record(key)
        reply = json.loads(record.value)
        assert (record.topic, reply["error"]["code"]) == (topic, "reply_too_large")
        assert reply.get("meta") == meta
    sender.ask({"reply_to": topic})
    assert not any(sender._arrived[key] for key in keys)


@pytest.mark.parametrize("heaps", [5, 16])
def test_thousands_of_moves_are_answered_even_in_over_a_megabyte(sender, heaps):
    record = sender.record(sender.send({"game": "nim:" + ",".join(["999"] * heaps), "depth": 1}))
    assert len(json.loads(record.value)["scores"]) == 999 * heaps
    assert (len(record.value) > 2**20) == (heaps == 16)


def test_a_client_may_have_a_reply_topic_of_its_own(cluster, sender, own_topic):
    topic = own_topic({})
    with plystorm.connect(settings=cluster.settings, reply_to=topic) as engine:
        reply = engine.analyze(BOARD, meta="mine")
        assert (reply.move, reply.meta) == ("c1", "mine")
        assert [each.move for each in engine.analyze_many([BOARD] * 3)] == ["c1"] * 3
    with pytest.raises(plystorm.Unavailable, match=f"no topic {topic}.typo"):
        plystorm.connect(settings=cluster.settings, reply_to=f"{topic}.typo")
    with pytest.raises(plystorm.RequestError, match="must be a topic whose name starts"):
        plystorm.connect(settings=cluster.settings, reply_to=REQUESTS_TOPIC)
