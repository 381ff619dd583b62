"""What an operator sees of a real cluster."""

import subprocess
import sys
import uuid
from contextlib import closing
from urllib.request import ProxyHandler, build_opener

import pytest
from prometheus_client.parser import text_string_to_metric_families

import plystorm
from plystorm.cluster.waiting import wait_until
from plystorm.settings import REQUESTS_TOPIC
from tests.cluster.commands import env_of
from tests.topologies.conftest import Sender

PLYSTORM = [sys.executable, "-m", "plystorm"]


@pytest.fixture(scope="module")
def sender(cluster):
    with closing(Sender(cluster.settings.kafka)) as opened:
        yield opened


@pytest.fixture
def scrape(cluster):
    """Reads `plystorm metrics --port` as Prometheus would."""
    command = [*PLYSTORM, "metrics", "--port", "0"]
    with subprocess.Popen(
        command, env=env_of(cluster), stderr=subprocess.PIPE, text=True
    ) as server:
        try:
            url = server.stderr.readline().split()[-1]
            yield lambda: _samples(build_opener(ProxyHandler({})).open(url, timeout=30).read())
        finally:
            server.kill()


def _samples(page):
    return {
        ":".join([sample.name.removeprefix("plystorm_"), *sample.labels.values()]): sample.value
        for family in text_string_to_metric_families(page.decode())
        for sample in family.samples
    }


def test_the_metrics_count_what_happened(cluster, sender, scrape):
    def drained():
        now = scrape()
        return not any(now[name] for name in now if name.startswith(("backlog", "open_requests")))

    wait_until(drained, "earlier requests", 30)
    before = scrape()
    sender.ask(b"XX.OO....")
    sender.ask(b"XXXXXXXXX")
    sender.ask({"game": "connect4", "deadline_ms": 0})
    nodes = sender.ask({"game": "connect4", "depth": 9})["nodes"]
    wait_until(drained, "the offsets to be committed", 30)
    change = {name: value - before.get(name, 0) for name, value in scrape().items()}
    assert change[f"requests_total:{REQUESTS_TOPIC}"] == change["replies_total"] == 4
    assert change["latency_seconds_count"] == change["latency_seconds_bucket:60"] == 4
    assert change["errors_total:bad_board"] == change["missed_deadlines_total"] == 1
    assert change["nodes_total"] >= nodes


def test_the_gauges_and_the_status_show_a_busy_cluster(cluster, scrape):
    slots = cluster.settings.slots
    with plystorm.connect(settings=cluster.settings) as engine:
        for _ in range(slots + 3):
            engine.submit(game="connect4:9x7", solve=True)
        expected = {"busy_slots": slots, "frontier_jobs:live": 3, "open_requests": slots + 3}
        expected[f"backlog:{REQUESTS_TOPIC}"] = slots + 3
        wait_until(lambda: expected.items() <= scrape().items(), "the gauges", 30)
        status = subprocess.check_output([*PLYSTORM, "cluster", "status"], env=env_of(cluster))
    assert f"{slots} of {slots} busy" in status.decode()
    assert "3 live" in status.decode()


def test_a_log_line_names_its_request_as_text(cluster, sender):
    name = uuid.uuid4().hex
    sender.ask({"id": f"{name}\n\x1b[2J", "board": "nonsense"})
    line = f"request {name}%0A%1B[2J: refused"
    logs = list(cluster.logs.glob("worker-*.log"))
    wait_until(lambda: any(line in log.read_text() for log in logs), "the log line", 10)
