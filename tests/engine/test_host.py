"""A container's limits, from files that are laid out as Linux shows them."""

import os

import pytest

import plystorm
from plystorm import host
from plystorm.settings import Settings

V1 = (
    "4:memory:/docker/a\n2:cpu,cpuacct:/docker/a\n0::/",
    "1 0 0:1 /docker/a {0}/cpu rw - cgroup cgroup rw,cpu,cpuacct\n"
    "2 0 0:2 /docker/a {0}/memory rw shared:1 - cgroup cgroup rw,memory",
)
V2 = "0::/pod/a", "3 0 0:3 / /tmp rw - tmpfs  rw\n1 0 0:1 / {0} rw - cgroup2 cgroup2 rw"
PERIOD = {"cpu/cpu.cfs_period_us": 100_000}


@pytest.fixture
def contain(tmp_path, monkeypatch):
    def lay_out(version, files):
        files = files | {"cgroup": version[0], "mountinfo": version[1].format(tmp_path)}
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(f"{text}\n")

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(host, "PROC", tmp_path)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    return lay_out


@pytest.mark.parametrize(
    ("version", "files", "threads", "slots", "table_mb"),
    [
        (V1, PERIOD | {"cpu/cpu.cfs_quota_us": 250_000}, 3, 2, 64),
        (
            V1,
            PERIOD | {"cpu/cpu.cfs_quota_us": -1, "memory/memory.limit_in_bytes": 2**27},
            64,
            2,
            32,
        ),
        (V2, {"pod/a/cpu.max": "50000 100000", "pod/a/memory.max": "max"}, 1, 1, 64),
        (V2, {"pod/a/cpu.max": "max 100000", "pod/cpu.max": "4 1", "memory.max": 2**26}, 4, 2, 16),
    ],
)
def test_defaults_follow_the_limits(contain, version, files, threads, slots, table_mb):
    contain(version, files)
    with plystorm.Engine() as engine:
        assert (engine._settings.slots, engine._settings.table_mb) == (threads, table_mb)
    local = Settings.for_this_host()
    assert (local.slots, local.table_mb) == (slots, table_mb)


def test_chosen_settings_and_those_for_other_hosts_stand(contain):
    config = '{"plystorm": {"table_mb": 50}}'
    contain(V2, {"cpu.max": "1 1", "memory.max": 2**26, "config.json": config})
    assert (Settings.for_this_host().table_mb, Settings.load().slots) == (50, 2)
