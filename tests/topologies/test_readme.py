"""Runs the examples in the README and in docs/python.md."""

import re
import subprocess
import sys

from tests.cluster.commands import env_of
from tests.conftest import ROOT


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.S)


def output(*command, env=None):
    done = subprocess.run(command, capture_output=True, text=True, timeout=120, env=env)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_readme(cluster):
    settings, env = cluster.settings, env_of(cluster)
    embedded, on_kafka = blocks("README.md", "python")
    install_and_move, in_redis = blocks("README.md", "sh")

    move = install_and_move.splitlines()[1]
    assert move.partition("# ")[2] in output("sh", "-c", move, env=env)
    assert output(sys.executable, "-c", embedded).strip() in list("1234567")
    sent = output(sys.executable, "-c", on_kafka.replace("127.0.0.1:9092", settings.kafka))
    assert on_kafka.rpartition("# ")[2].strip() in sent
    port = settings.redis.rpartition(":")[2]
    record = " ".join(output("sh", "-c", in_redis.replace("6379", port)).split())
    assert "child:c1 999999" in record
    assert "child:c2 0" in record


def test_the_python_page():
    lines = output(sys.executable, "-c", blocks("docs/python.md", "python")[0]).splitlines()
    assert (lines[1], lines[-1]) == ("c1", "cancelled")
