"""A topic that is deleted and made again uses its offsets again."""

import json
import time
import uuid
from contextlib import closing

from kafka import KafkaProducer

import plystorm
from plystorm.cluster.topics import create_topics
from plystorm.cluster.waiting import wait_until
from plystorm.kafka.clients import open_admin
from plystorm.settings import BULK_TOPIC, REQUESTS_TOPIC
from tests.topologies.test_intake import BOARD, await_no_backlog, times_logged

STORED = {"board": BOARD.decode(), "keep_plies": 2}


def remake(settings, partitions_by_topic):
    with closing(open_admin(settings)) as admin:
        admin.delete_topics(list(set(admin.list_topics()) & partitions_by_topic.keys()))
        for topic, partitions in partitions_by_topic.items():
            admin.create_topics({topic: {"num_partitions": partitions}}, wait_for_metadata=True)


def send_all(settings, topic, messages, **options):
    """Returns their keys. The producer is new, and so knows the topic as it is now."""
    keys = [uuid.uuid4().hex.encode() for _ in messages]
    with closing(KafkaProducer(bootstrap_servers=settings.kafka)) as producer:
        pairs = zip(messages, keys, strict=True)
        for sent in [producer.send(topic, message, key, **options) for message, key in pairs]:
            sent.get(30)
    return keys


def test_all_is_answered_that_comes_while_the_spout_is_paused(cluster, sender):
    settings, mine = cluster.settings, "plystorm.replies.remade"
    (spout,) = (each.process for each in cluster.members() if each.name == "RequestSpout")
    # The sender's clock stands still, so that the offsets' times repeat too.
    same_place = {"partition": 0, "timestamp_ms": int(time.time() * 1000)}
    repeated = [json.dumps(STORED).encode(), json.dumps(STORED | {"id": "repeated"}).encode()]

    def send_and_check(first, count, let_go=lambda: None):
        keys = send_all(settings, REQUESTS_TOPIC, [*repeated, first], **same_place)
        for topic in (REQUESTS_TOPIC, BULK_TOPIC):
            keys += send_all(settings, topic, [BOARD] * count)
        let_go()
        assert {sender.reply(key)["status"] for key in keys} == {"done"}

    try:
        remake(settings, {REQUESTS_TOPIC: 4, mine: 2})
        send_and_check(b"X........", 200)
        with plystorm.connect(settings=settings, reply_to=mine) as engine:
            assert engine.analyze(BOARD.decode()).move == "c1"
            await_no_backlog(cluster)
            spout.suspend()
            try:
                deleted = engine.submit(BOARD.decode())
                remake(settings, {REQUESTS_TOPIC: 2, BULK_TOPIC: 4, mine: 1})
                later = [engine.submit(BOARD.decode()) for _ in range(20)]
                send_and_check(b".X.......", 1000, spout.resume)
            finally:
                spout.resume()
            assert {each.result(60).move for each in (deleted, *later)} == {"c1"}
    finally:
        create_topics(settings)
    await_no_backlog(cluster)
    wait_until(lambda: times_logged(cluster, f"{BULK_TOPIC} was deleted and made again"), "a log")
