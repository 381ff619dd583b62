"""A wheel for the stable ABI, built from a git URL, installed and run far from the checkout.

Its cluster is a wide one, and starts with the standard ports taken. The tests go in order.
"""

import os
import re
import shutil
import signal
import socket
import sys
from contextlib import ExitStack, suppress
from pathlib import Path

import pytest
import redis
from streamparse import thrift

from plystorm.cluster.local import LocalCluster
from plystorm.cluster.local.state import STANDARD_PORTS
from plystorm.cluster.waiting import wait_until
from plystorm.storm.deployment import DEPLOYMENT
from tests.cluster.commands import (
    CHECKOUT,
    assert_answers,
    cluster_status,
    listening,
    pids,
    run,
    working_in,
)

pytestmark = [pytest.mark.cluster, pytest.mark.timeout(600)]


def commit_working_tree(repository):
    listed = run("git", "ls-files", "-z", "-co", "--exclude-standard", cwd=CHECKOUT).stdout
    for name in listed.split("\0"):
        if (CHECKOUT / name).is_file():
            (repository / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(CHECKOUT / name, repository / name)
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for step in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "--message", "All"]):
        run(*git, *step, cwd=repository)


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    commit_working_tree(folder / "repository")
    run(sys.executable, "-m", "venv", folder / "a venv")
    python = folder / "a venv/bin/python"
    abi3 = os.environ | {"PLYSTORM_ABI3": "1"}
    url = f"git+{(folder / 'repository').as_uri()}"
    run(python, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", folder, url, env=abi3)
    shutil.rmtree(folder / "repository")
    [wheel] = folder.glob("*-cp311-abi3-*.whl")
    run(sys.executable, "-m", "abi3audit", wheel)
    audit = run(sys.executable, "-m", "auditwheel", "show", wheel).stdout
    assert re.search(r"manylinux_2_(5|12|17)_", audit.split("This constrains")[0]), audit
    install = [python, "-m", "pip", "install"]
    if shutil.which("uv"):  # many times quicker
        install = ["uv", "pip", "install", "--python", python]
    run(*install, wheel)
    # The embedded engine needs no extra.
    run(python.with_name("plystorm"), "move", "(;GM[4];B[hh])", "--depth=1", cwd=folder)
    run(python.with_name("plystorm"), "--help", cwd=folder)
    run(*install, f"{wheel}[storm]")
    return python.with_name("plystorm")


@pytest.fixture(scope="module")
def wide(tmp_path_factory):
    cluster = LocalCluster(tmp_path_factory.mktemp("wide") / "a home")
    yield cluster
    cluster.down()


@pytest.fixture(scope="module")
def user(wide):
    """Where the user stands: outside the checkout, and with no venv activated."""
    return {"cwd": wide.home.parent, "env": {**os.environ, "PLYSTORM_HOME": str(wide.home)}}


@pytest.fixture(scope="module")
def started(program, user):
    with ExitStack() as taken:
        for port in STANDARD_PORTS.values():
            with suppress(OSError):  # taken already
                taken.enter_context(socket.create_server(("127.0.0.1", port)))
        flags = ["--workers", "2", "--supervisors", "2", "--set", "spouts=2"]
        return run(program, "cluster", "up", *flags, **user)


def test_it_answers_embedded(program, user):
    assert '"c1"' in run(program, "move", "XX.OO....", "--json", **user).stdout


def test_it_holds_the_page_and_names_the_extra_that_serves_it(program, user):
    def files(folder):
        return {path.relative_to(folder) for path in folder.rglob("*")}

    [installed] = program.parents[1].glob("lib/*/site-packages/plystorm/web/static")
    assert files(installed) == files(CHECKOUT / "src/web/static")
    assert "plystorm[web]" in run(program, "serve", "--port=0", status=1, **user).stderr


def test_up_moves_to_free_ports_where_clients_find_it(started, program, user, wide):
    assert "Starting zookeeper" in started.stderr
    assert "Warning" not in started.stderr
    assert f"STREAMPARSE_NIMBUS=127.0.0.1:{wide.nimbus.port}" in started.stderr
    status = cluster_status(program, **user)
    assert status["ready"]
    assert status["kafka"] in started.stdout
    assert not status["kafka"].endswith(":9092")
    assert not status["redis"].endswith(":6379")
    assert '"c1"' in run(program, "move", "XX.OO....", "--cluster", "--json", **user).stdout


def test_two_workers_run_the_installed_code_under_two_supervisors(started, program, wide):
    assert_answers(wide.settings)
    members = wide.members()
    workers = [member for member in members if member.name == "worker"]
    assert sorted(worker.service for worker in workers) == ["supervisor", "supervisor-2"]
    spouts = [member for member in members if member.name == "RequestSpout"]
    assert len(spouts) == 2
    assert set().union(*listening(wide).values()) == {"127.0.0.1"}
    for spout in spouts:
        assert str(program.with_name("streamparse_run")) in spout.process.cmdline()


def test_a_rebalance_loses_nothing(started, wide):
    def workers():
        return {member.pid for member in wide.members() if member.name == "worker"}

    def rebalance():
        before = workers()
        options = thrift.RebalanceOptions(wait_secs=0, num_workers=1)
        wide.nimbus._call("rebalance", wide.nimbus.name, options)
        wait_until(lambda: not before & workers(), "the old workers to end", 60)

    assert_answers(wide.settings, meanwhile=rebalance)
    assert len(workers()) == 1


def test_up_again_restarts_only_what_has_died(started, program, user, wide):
    before = cluster_status(program, **user)
    with redis.Redis.from_url(before["redis"]) as client:
        client.set("kept", "yes")
        assert client.config_get("maxmemory-policy") == {"maxmemory-policy": "noeviction"}
    for pid in pids(before, "redis") | pids(before, "kafka"):
        os.kill(pid, signal.SIGKILL)
    wait_until(lambda: wide.stopped() == ["kafka", "redis"], "both to die", 10)
    assert "Not running: kafka, redis" in run(program, "cluster", "status", **user).stdout

    assert "Submitting" not in run(program, "cluster", "up", **user).stderr
    after = cluster_status(program, **user)
    assert after["ready"]
    assert (after["kafka"], after["redis"]) == (before["kafka"], before["redis"])
    assert pids(after, "nimbus") == pids(before, "nimbus")
    with redis.Redis.from_url(after["redis"]) as client:
        assert client.get("kept") == b"yes"


def test_down_leaves_nothing(started, program, user, wide):
    run(program, "move", "--game", "connect4", "--depth", "12", "--cluster", **user)
    table = Path(f"/dev/shm/plystorm-{wide.nimbus.topology_config()[DEPLOYMENT]}.table")
    assert table.exists()
    wide.stop("supervisor", kill=True)  # its workers are now orphans
    assert len(working_in(wide.home)) > 10

    run(program, "cluster", "down", **user)
    assert working_in(wide.home) == []
    assert not table.exists()
    assert "Server started" in run(program, "cluster", "logs", "kafka", "-n", "999", **user).stdout
