"""What the cluster commands say when there is no cluster, or none can be had."""

import json
import os
import socket
import sys
from pathlib import Path

import pytest

from tests.cluster.commands import PLYSTORM, cluster_status, run

pytestmark = pytest.mark.usefixtures("home")


def said(done):
    return " ".join(done.stderr.split())


def test_a_cluster_that_is_down_says_so():
    status = cluster_status()
    assert (status["ready"], status["processes"]) == (False, [])
    assert "cluster up" in run(PLYSTORM, "cluster", "status", "--check", status=1).stdout
    assert "cluster up" in said(run(PLYSTORM, "cluster", "logs", status=1))
    assert "down" in run(PLYSTORM, "cluster", "down").stdout


def test_every_missing_program_is_named_with_its_package(tmp_path):
    bare = {**os.environ, "PATH": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path), "JAVA_HOME": ""}
    message = said(run(PLYSTORM, "cluster", "up", env=bare, status=1))
    assert "Java 17 or later" in message
    assert "sudo apt install default-jre-headless procps redis-server maven" in message


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--slots", "0"], "slots must be a whole number >= 1"),
        (["--set", "spout=2"], "did you mean 'spouts'?"),
        (["--set", "spouts"], "needs a whole number"),
        (["--set", "storm_version=latest"], "must be a version"),
    ],
)
def test_a_bad_flag_starts_nothing(flags, message, home):
    assert message in said(run(PLYSTORM, "cluster", "up", *flags, status=2))
    assert not home.exists()


@pytest.mark.cluster
def test_maven_is_asked_for_the_storm_that_is_set(tmp_path, monkeypatch):
    (tmp_path / "mvn").write_text("#!/bin/sh\ngrep -A1 storm-server pom.xml | tail -1\nexit 1\n")
    (tmp_path / "mvn").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    done = run(PLYSTORM, "cluster", "up", "--set", "storm_version=2.99.0", status=1)
    assert "could not fetch Storm's jars: <version>2.99.0</version>" in said(done)


def test_deploy_needs_no_ssh_library():
    script = "import sys, plystorm.cluster.deploy, plystorm.cluster.target; print(*sys.modules)"
    assert not {"fabric", "paramiko"} & set(run(sys.executable, "-c", script).stdout.split())


def test_logs_are_shown_as_text(home):
    (home / "cluster/logs").mkdir(parents=True)
    (home / "cluster/logs/kafka.log").write_text("other\n")
    (home / "cluster/logs/worker-1.log").write_text("old\nid \x1b[2J[bold]\n")
    shown = run(PLYSTORM, "cluster", "logs", "worker", "-n", "1").stdout
    assert shown == "worker-1 | id \\x1b[2J[bold]\n"
    assert "kafka, worker" in said(run(PLYSTORM, "cluster", "logs", "storm", status=2))


def test_deploy_names_the_nimbus_that_does_not_answer():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        environments = {"near": {"nimbus": address}, "also": {"nimbus": address}}
        Path("config.json").write_text(json.dumps({"envs": environments}))
        assert "--environment: near, also" in said(run(PLYSTORM, "deploy", status=1))
        message = said(run(PLYSTORM, "deploy", "-e", "near", status=1))
    assert f"Nimbus at {address} does not answer" in message
