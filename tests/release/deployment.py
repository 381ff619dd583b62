"""A cluster on which a release can be stopped with work in every state, and then replaced.

The release's spouts and bolts are paused with SIGSTOP, one kind after another. So what they leave
behind does not depend on how fast they are.
"""

import json
import time
from collections import defaultdict
from contextlib import ExitStack, suppress

import msgpack
import psutil
import redis
from kafka import KafkaConsumer, KafkaProducer, TopicPartition
from prometheus_client.parser import text_string_to_metric_families

from plystorm.cluster.nimbus import Nimbus
from tests.release.releases import PATIENCE_SECONDS

LIVE, BULK, REPLIES = "plystorm.requests", "plystorm.requests.bulk", "plystorm.replies"
SETTINGS = {"slots": 2, "partitions": 1, "batch": 16, "keep_seconds": 3600}
"""Small batches make a full tree take many steps."""

# `cluster up` would take Kafka's and Redis's usual ports.
_START = f"""
from plystorm.cluster.local import LocalCluster
LocalCluster(standard_ports=False).up(changes={SETTINGS})
"""


def wait_for(condition, what):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.01)


class Deployment(ExitStack):
    """One Storm host with its Kafka and Redis, as an operator and a client see them."""

    def __init__(self, host, folder, version):
        super().__init__()
        self.host, self.folder = host, folder
        self._group = "plystorm" if version == "0.1.0" else "plystorm.internal.request-offsets"
        self.replies = defaultdict(list)
        self.offsets = {}
        self._paused = set()

    def start(self):
        """Brings the release's local cluster up, and writes the config.json of an operator."""
        self.callback(self.plystorm, "cluster", "down", "--delete-data")
        self.callback(self.kill_paused)
        self.host.python(self.folder, "-c", _START)
        status = self.status()
        self.kafka, self.nimbus = status["kafka"], Nimbus.at(status["nimbus"])
        # Or Storm would restart the paused components after 20 s.
        storm = {"nimbus": status["nimbus"], "options": {"topology.subprocess.timeout.secs": 3600}}
        addresses = {"kafka": self.kafka, "redis": status["redis"]}
        config = {"plystorm": SETTINGS | addresses, "envs": {"production": storm}}
        (self.folder / "config.json").write_text(json.dumps(config))

        self.redis = self.enter_context(redis.from_url(status["redis"], decode_responses=True))
        self._producer = KafkaProducer(bootstrap_servers=self.kafka)
        self.callback(self._producer.close, timeout=5)
        self._consumer = KafkaConsumer(
            bootstrap_servers=self.kafka, group_id=self._group, enable_auto_commit=False
        )
        self.callback(self._consumer.close, timeout_ms=5000)
        self._consumer.assign([TopicPartition(REPLIES, 0)])
        self._consumer.seek(TopicPartition(REPLIES, 0), 0)

    def plystorm(self, *arguments):
        return self.host.plystorm(self.folder, *arguments)

    def deploy(self):
        self.plystorm("deploy", "--wait", PATIENCE_SECONDS)

    def status(self):
        return json.loads(self.plystorm("cluster", "status", "--json"))

    def metrics(self):
        families = text_string_to_metric_families(self.plystorm("metrics"))
        return {
            (sample.name, *sorted(sample.labels.items())): sample.value
            for family in families
            for sample in family.samples
        }

    def find_components(self):
        self._processes = self.status()["processes"]

    def components(self, name):
        """The processes that run this spout or bolt."""
        return [psutil.Process(each["pid"]) for each in self._processes if each["name"] == name]

    def pause(self, processes):
        for process in processes:
            self._paused.add(process)
            process.suspend()
        for process in processes:
            wait_for(lambda each=process: each.status() == psutil.STATUS_STOPPED, "a pause")

    def resume(self, processes):
        for process in processes:
            process.resume()
            self._paused.discard(process)

    def step_until(self, processes, condition, what):
        """Lets them run for a moment at a time, and leaves them paused."""

        def step():
            self.resume(processes)
            time.sleep(0.01)
            self.pause(processes)
            return condition()

        wait_for(step, what)

    def kill_paused(self):
        while self._paused:
            with suppress(psutil.NoSuchProcess):
                self._paused.pop().kill()

    def send(self, name, message, topic=LIVE, packed=False):
        """`name` is the message's key, and the id of a request that has none."""
        fields = message if "cancel" in message else {"id": name, "meta": [name], **message}
        value = msgpack.packb(fields) if packed else json.dumps(fields).encode()
        sent = self._producer.send(topic, value, name.encode()).get(PATIENCE_SECONDS)
        self.offsets[name] = sent.offset

    def read_replies(self):
        """Reads all that Kafka has now, and returns the replies by key."""
        partition = TopicPartition(REPLIES, 0)
        end = self._consumer.end_offsets([partition])[partition]
        while self._consumer.position(partition) < end:
            for record in self._consumer.poll(200).get(partition, []):
                packed = not record.value.startswith(b"{")
                reply = msgpack.unpackb(record.value) if packed else json.loads(record.value)
                self.replies[(record.key or b"").decode()].append(reply | {"packed": packed})
        return self.replies

    def await_replies(self, names):
        wait_for(lambda: set(names) <= set(self.read_replies()), f"replies to {list(names)}")

    def committed(self, topic):
        """Where the topology would go on reading, and the commit's metadata."""
        commit = self._consumer.committed(TopicPartition(topic, 0), metadata=True)
        return (commit.offset, commit.metadata) if commit else (0, "")

    def record(self, request, name="root"):
        return self.redis.hgetall(f"plystorm:{{{request}}}:{name}")

    def records(self, request, pattern):
        keys = list(self.redis.scan_iter(f"plystorm:{{{request}}}:{pattern}", count=10_000))
        with self.redis.pipeline(transaction=False) as pipeline:
            for key in keys:
                pipeline.hgetall(key)
            return dict(zip(keys, pipeline.execute(), strict=True))
