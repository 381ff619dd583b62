"""Nothing that an ordinary Kafka client does keeps the spout from reading."""

import json
import socket
import uuid
from contextlib import closing

import pytest
from kafka import KafkaConsumer, KafkaProducer
from kafka.admin import ConfigResource, ConfigResourceType

import plystorm
from plystorm.cluster.metrics import read_backlog, read_census
from plystorm.cluster.topics import create_topics
from plystorm.cluster.waiting import wait_until
from plystorm.kafka.clients import open_admin
from plystorm.settings import BULK_TOPIC, REPLIES_TOPIC, REQUESTS_TOPIC
from tests.engine.test_connect4 import ENDLESS

BOARD = b"XX.OO...."
LARGE_SOLVE = {**ENDLESS, "solve": True, "meta": "x" * 63_000}


def unique():
    return uuid.uuid4().hex


def await_no_backlog(cluster):
    empty = {REQUESTS_TOPIC: 0, BULK_TOPIC: 0}
    wait_until(lambda: read_backlog(cluster.settings) == empty, "an empty backlog", 60)


def times_logged(cluster, text):
    return sum(log.read_text().count(text) for log in cluster.logs.glob("worker-*.log"))


@pytest.mark.parametrize("codec", ["gzip", "lz4", "snappy", "zstd"])
def test_requests_and_replies_may_be_compressed(cluster, codec):
    def compress_replies(how):
        config = ConfigResource(ConfigResourceType.TOPIC, REPLIES_TOPIC, {"compression.type": how})
        with closing(open_admin(cluster.settings)) as admin:
            assert admin.alter_configs([config])["topic"][REPLIES_TOPIC] == "OK"

    settings = cluster.settings.changed({"kafka_options": {"compression_type": codec}})
    compress_replies(codec)
    try:
        with plystorm.connect(settings=settings) as engine:
            # kafka-python compresses only what gets shorter by it.
            replies = list(engine.analyze_many([{"board": BOARD.decode()}] * 200))
    finally:
        compress_replies("producer")
    assert {reply.move for reply in replies} == {"c1"}


def test_a_batch_that_cannot_be_read_is_skipped(cluster, sender):
    class Latin1(str):
        def encode(self, *_):
            return super().encode("latin-1")

    def skipped():
        return read_census(cluster.settings).counts.get("skipped_batches", 0)

    before, key = skipped(), unique().encode()
    with closing(KafkaProducer(bootstrap_servers=sender.kafka)) as producer:
        producer.send(REQUESTS_TOPIC, BOARD, partition=0, headers=[(Latin1("é"), b"")]).get(30)
        producer.send(REQUESTS_TOPIC, BOARD, key, partition=0).get(30)
    assert sender.reply(key)["move"] == "c1"
    await_no_backlog(cluster)
    wait_until(lambda: skipped() == before + 1, "the count", 30)
    wait_until(lambda: times_logged(cluster, "skipped a batch"), "the log line", 30)


def test_replies_may_be_read_with_the_group_id_plystorm(cluster, sender):
    options = {"bootstrap_servers": sender.kafka, "group_id": "plystorm"}
    with closing(KafkaConsumer(REPLIES_TOPIC, **options)) as reader:
        wait_until(lambda: reader.poll(1000) or reader.assignment(), "the group", 60)
        assert sender.ask(BOARD)["move"] == "c1"
        await_no_backlog(cluster)


def test_only_committed_requests_count(cluster, sender, records):
    aborted, committed = unique(), unique()
    options = {"bootstrap_servers": sender.kafka, "transactional_id": unique()}
    with closing(KafkaProducer(**options)) as producer:
        producer.init_transactions()
        for name in (aborted, committed, aborted):
            producer.begin_transaction()
            request = json.dumps({"id": name, "board": BOARD.decode()}).encode()
            producer.send(REQUESTS_TOPIC, request, name.encode(), partition=0).get(30)
            (producer.abort_transaction if name == aborted else producer.commit_transaction)()
    assert sender.reply(committed.encode())["move"] == "c1"
    await_no_backlog(cluster)
    assert not records.exists(f"plystorm:{{{aborted}}}:request")


def test_cancels_and_small_requests_get_through_a_full_intake(cluster, sender, records):
    def fill(topic, count):
        before = times_logged(cluster, f"intake of {topic} is full")
        names = [unique() for _ in range(count)]
        keys = {name: sender.send({"id": name, **LARGE_SOLVE}, topic) for name in names}
        wait_until(lambda: times_logged(cluster, f"intake of {topic} is full") > before, "a log")
        return keys

    bulk, live = fill(BULK_TOPIC, 70), fill(REQUESTS_TOPIC, 170)
    late = unique()
    bulk[late] = sender.send({"id": late, **LARGE_SOLVE}, BULK_TOPIC)
    assert sender.ask(BOARD)["move"] == sender.ask(BOARD, BULK_TOPIC)["move"] == "c1"

    # This cancel is for a request that is still in Kafka, and must wait for it.
    sender.send({"cancel": late})
    wait_until(lambda: records.zscore("plystorm:cancels", late), "the cancel's mark")
    assert not records.exists(f"plystorm:{{{late}}}:request")

    for name in (live | bulk).keys() - {late}:
        # One that is not small can only be found by looking ahead.
        cancel = {"cancel": name, "meta": "x" * 2000 * (name in bulk)}
        sender.send(cancel, BULK_TOPIC if name in bulk else REQUESTS_TOPIC)
    assert {sender.reply(key)["stopped"] for key in (live | bulk).values()} == {"cancelled"}
    await_no_backlog(cluster)


def test_cancels_get_through_while_redis_is_full(cluster, sender, records):
    name = unique()
    key = sender.send({"id": name, **ENDLESS, "solve": True})
    wait_until(lambda: records.exists(f"plystorm:{{{name}}}:request"), "the request")
    before, limit = times_logged(cluster, "Redis is nearly full"), records.config_get("maxmemory")
    try:
        records.config_set("maxmemory", 100_000)
        wait_until(lambda: times_logged(cluster, "Redis is nearly full") > before, "a full Redis")
        sender.send({"cancel": name})
        assert sender.reply(key)["stopped"] == "cancelled"
    finally:
        records.config_set("maxmemory", limit["maxmemory"])


def test_silent_brokers_among_the_first_addresses_are_passed_over(cluster, monkeypatch):
    monkeypatch.setattr("random.shuffle", lambda _: None)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        brokers = f"127.0.0.1:{silent.getsockname()[1]},{cluster.settings.kafka}"
        settings = cluster.settings.changed({"kafka": brokers})
        create_topics(settings)
        with plystorm.connect(settings=settings) as engine:
            assert engine.analyze(board=BOARD.decode()).move == "c1"


def test_a_client_leaves_the_default_time_to_the_cluster(cluster):
    """The cluster may allow less than the usual default, and would refuse that."""
    with plystorm.connect(settings=cluster.settings) as client:
        pending = client.submit(game="connect4:9x7")
        (asked,) = client._tickets.values()
        assert pending.result(60).stopped == "time"
    assert "time_ms" not in json.loads(asked.message)
