"""A tablebase's build on three hosts, which are namespaces of this machine. It needs root.

    python -m benchmarks.tablebases.hosts dobutsu

A worker is killed, a host is lost, and Redis loses its data, each once a share of the positions is
found. The hosts share a folder of this machine's disk.
"""

import argparse
import threading
import time
from pathlib import Path

import plystorm
from benchmarks.cluster.fault_kinds import empty_redis, kill
from benchmarks.cluster.hosts import network
from benchmarks.cluster.hosts.cluster import HostsCluster
from benchmarks.cluster.hosts.faults import lose_host
from benchmarks.tablebases import builds
from plystorm.cluster.local.processes import WORKER
from plystorm.tablebases.progress import Progress

HOSTS, REDIS_MB = 3, 256


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("game", choices=["dobutsu", *builds.POSITIONS])
    parser.add_argument("--logs", type=Path, default=Path("build/hosts"), help="the services' logs")
    options = parser.parse_args()
    network.isolate()
    stored = builds.POSITIONS.get(options.game, 2 * builds.DOBUTSU["positions"]) / 2
    with builds.empty_home() as home:
        shared = {"game_files": builds.GAME_FILES, "tablebase_folder": str(home / "tablebases")}
        cluster = HostsCluster(options.logs.resolve(), REDIS_MB, HOSTS, **shared)
        cluster.up()
        faults = {
            0.15: ("a worker is killed", lambda: kill(WORKER, cluster)),
            0.45: ("Redis loses its data", lambda: empty_redis(cluster)),
            0.75: ("a host is lost", lambda: lose_host(cluster)),
        }
        began, suffered = time.monotonic(), []

        def inflict(name: str, fault) -> None:
            fault()
            suffered.append(name)
            print(f"{time.monotonic() - began:4.0f} s  {name}", flush=True)

        def on_progress(progress: Progress) -> None:
            if faults and progress.positions >= min(faults) * stored:
                threading.Thread(target=inflict, args=faults.pop(min(faults))).start()

        with plystorm.connect(settings=cluster.settings) as client:
            terms = {"cluster": client, "timeout": 300, "on_progress": on_progress}
            plystorm.build_tablebase(game=options.game, **terms)
        seconds, info = time.monotonic() - began, builds.check(options.game)
        assert len(suffered) == 3, suffered
    print(f"{seconds:.0f} s. The counts are as published: {info['up_to_symmetry']}")


if __name__ == "__main__":
    main()
