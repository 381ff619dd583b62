"""The commands with --cluster, on real Storm, Kafka and Redis."""

import json
import signal
import time
from contextlib import closing

import pytest
import redis

from plystorm.cluster.metrics import read_census
from plystorm.cluster.waiting import wait_until
from plystorm.kafka.clients import open_producer
from plystorm.settings import REQUESTS_TOPIC


@pytest.fixture(autouse=True)
def _local_cluster(cluster, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PLYSTORM_HOME", str(cluster.home))
    for name in ("PLYSTORM_KAFKA", "PLYSTORM_REDIS"):
        monkeypatch.delenv(name, raising=False)


def test_move(plystorm):
    reply = json.loads(plystorm("move", "XX.OO....", "--cluster", "--json").out)
    assert (reply["move"], reply["redis_key"][:10]) == ("c1", "plystorm:{")


def test_ctrl_c_gives_the_best_so_far(spawn):
    process = spawn("move", "--game=connect4:8x7", "--solve", "--cluster", "--json", "--progress")
    while "best" not in (line := process.stderr.readline()):
        assert line
    process.send_signal(signal.SIGINT)
    reply = json.loads(process.communicate(timeout=30)[0])
    assert (process.returncode, reply["stopped"]) == (0, "cancelled")


def test_analyze_writes_what_the_embedded_engine_does(plystorm, tmp_path):
    (tmp_path / "boards").write_text("XX.OO....\nXX\nb2 b1\n" * 20)
    arguments = ("analyze", "boards", "--format=csv", "--solve")
    assert plystorm(*arguments, "--cluster") == plystorm(*arguments)


def test_tree_shows_what_the_embedded_engine_does(plystorm):
    arguments = ("tree", "XXOOX.O..", "--full-tree", "--levels=3")
    outcome = plystorm(*arguments, "--cluster")
    assert (outcome, outcome.status) == (plystorm(*arguments), 0)


def test_tree_by_id(plystorm, cluster):
    request_id = "<b>}\x1b[2J tree"
    status, _, err = plystorm("tree", "--id", request_id)
    assert (status, err.rstrip().isprintable()) == (2, True)

    request = {"id": request_id, "board": "XX.OO...."}
    with closing(open_producer(cluster.settings, 10)) as producer:
        producer.send(REQUESTS_TOPIC, json.dumps(request).encode()).get(10)
    deadline = time.monotonic() + 20
    while "c1 * min win 1" not in " ".join(plystorm("tree", "--id", request_id).out.split()):
        assert time.monotonic() < deadline
        time.sleep(0.1)


def test_a_solve_that_began_embedded_is_finished_through_a_flushed_redis(plystorm, spawn, cluster):
    command = "solve", "--game=connect4:8x5", "--weak", "--save=proof", "--json"
    assert json.loads(plystorm(*command, "--time-ms=300").out)["stopped"] == "time"
    process = spawn(*command, "--cluster")
    with redis.Redis.from_url(cluster.settings.redis) as client:
        wait_until(lambda: client.keys("plystorm:{*}:seed"), "the file's bounds in Redis", 60)
        client.flushall()
    assert json.loads(process.communicate(timeout=200)[0])["outcome"] == "win"
    assert plystorm("verify", "proof", "--cluster", "--sample=5").status == 0


def test_the_search_of_a_killed_solve_is_taken_over(plystorm, spawn, cluster, tmp_path):
    command = "solve", "--game=connect4:9x7", "--weak", "--save=progress", "--cluster"
    process, saved = spawn(*command), tmp_path / "progress"
    wait_until(lambda: saved.exists() and saved.read_text().count("\n") > 20, "a save", 60)
    process.kill()
    process.wait()
    assert plystorm(*command, "--time-ms=300").status == 0
    wait_until(lambda: not read_census(cluster.settings).open_requests, "both searches to end", 30)


def test_verify_reads_nothing_that_the_solve_left_in_the_clusters_table(plystorm, cluster):
    def nodes_of(*command):
        before = read_census(cluster.settings).counts.get("nodes", 0)
        assert plystorm(*command, "--cluster").status == 0
        return read_census(cluster.settings).counts["nodes"] - before

    solved = nodes_of("solve", "--game=connect4:6x5", "--weak", "--save=proof")
    assert min(nodes_of("verify", "proof"), nodes_of("verify", "proof")) > solved / 10 > 10_000
