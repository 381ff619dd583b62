"""Nothing of the local cluster can be reached from another machine."""

import os
import sys

import pytest

from plystorm.cluster.local import LocalCluster, loopback
from plystorm.errors import SetupError
from tests.cluster.commands import listening, run, working_in

pytestmark = pytest.mark.cluster


def test_every_process_listens_on_loopback_only(cluster):
    sockets = listening(cluster)
    assert set(sockets) == {"zookeeper", "nimbus", "supervisor", "worker", "kafka", "redis"}
    assert set().union(*sockets.values()) == {"127.0.0.1"}


def test_only_the_address_of_every_interface_is_changed():
    script = """
import socket
for host in ("", "127.0.0.2"):
    with socket.socket() as each:
        each.bind((host, 0))
        print(each.getsockname()[0])
"""
    done = run(sys.executable, "-c", script, env=os.environ | loopback.environment())
    assert done.stdout.split() == ["127.0.0.1", "127.0.0.2"]


@pytest.mark.parametrize("content", [None, b"no library"])
def test_nothing_starts_without_the_library(home, tmp_path, monkeypatch, content):
    monkeypatch.setattr(loopback, "FOLDER", tmp_path)
    if content:
        (tmp_path / "_loopback.abi3.so").write_bytes(content)
    with pytest.raises(SetupError, match=r"cannot be kept on loopback.*--insecure"):
        LocalCluster(standard_ports=False).up()
    assert not (home / "cluster/logs").exists()


def test_insecure_starts_without_it(home, tmp_path, monkeypatch):
    def stop_at_the_start(step):
        if step.startswith("Starting zookeeper"):
            raise InterruptedError

    monkeypatch.setattr(loopback, "FOLDER", tmp_path)
    with pytest.raises(InterruptedError):
        LocalCluster(standard_ports=False, progress=stop_at_the_start).up(insecure=True)


def test_a_service_that_listens_widely_all_the_same_is_ended(home, tmp_path, monkeypatch):
    # It accepts no connection, so nothing is open meanwhile.
    wide = tmp_path / "redis-server"
    wide.write_text(f"""#!{sys.executable}
import re, socket, time
port = re.search(r"port (\\d+)", open("redis.conf").read())[1]
server = socket.create_server(("", int(port)))
time.sleep(200)
""")
    wide.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    with pytest.raises(SetupError, match=r"redis listens on 0\.0\.0\.0:\d+.*--insecure"):
        LocalCluster(standard_ports=False).up()
    assert working_in(home) == []
