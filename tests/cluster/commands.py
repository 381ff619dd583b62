"""Running programs as a user would, and checking a cluster's answers."""

import json
import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil

import plystorm
from plystorm.cluster.local.services import HOST, component_path
from plystorm.cluster.local.state import ClusterState
from plystorm.settings import CLUSTER_FILE

CHECKOUT = Path(__file__).resolve().parents[2]
PLYSTORM = Path(sys.executable).with_name("plystorm")

# In each of these the side to move wins at once, in one way only.
WINNING_MOVES = {"XX.OO....": "c1", "XO.XO....": "a3", "XO..XO...": "c3", "OO.X.X...": "b2"}


def run(*command, status=0, **options):
    done = subprocess.run(command, capture_output=True, text=True, timeout=280, **options)
    assert done.returncode == status, done.stdout + done.stderr
    assert "Traceback" not in done.stderr
    return done


def env_of(cluster):
    """An environment in which `plystorm` and `sparse` find this cluster."""
    env = {**os.environ, "PLYSTORM_HOME": str(cluster.home), "PATH": component_path()}
    for name in ("PLYSTORM_KAFKA", "PLYSTORM_REDIS"):
        env.pop(name, None)
    if port := ClusterState.read(cluster.home / CLUSTER_FILE).ports.get("nimbus"):
        env["STREAMPARSE_NIMBUS"] = f"{HOST}:{port}"
    return env


def cluster_status(program=PLYSTORM, **options):
    return json.loads(run(program, "cluster", "status", "--json", **options).stdout)


def pids(status, name):
    return {process["pid"] for process in status["processes"] if process["name"] == name}


def working_in(folder):
    processes = psutil.process_iter(["cwd"])
    return [each for each in processes if (each.info["cwd"] or "").startswith(str(folder))]


def listening(cluster):
    """The addresses on which each kind of its processes listens, by TCP or UDP."""
    names = {member.pid: member.name for member in cluster.members()}
    found = {}
    for process in working_in(cluster.home):
        with suppress(psutil.NoSuchProcess):
            for each in process.net_connections("inet"):
                if each.status in (psutil.CONN_LISTEN, psutil.CONN_NONE):
                    found.setdefault(names.get(process.pid), set()).add(each.laddr.ip)
    return found


def assert_answers(settings, meanwhile=lambda: None):
    """Every board gets its move, whatever is done to the cluster while they are on their way."""
    boards = list(WINNING_MOVES) * 25
    with plystorm.connect(settings=settings) as engine:
        pending = [engine.submit(board=board) for board in boards[:50]]
        meanwhile()
        pending += [engine.submit(board=board) for board in boards[50:]]
        moves = [each.result(timeout=90).move for each in pending]
    assert moves == [WINNING_MOVES[board] for board in boards]
