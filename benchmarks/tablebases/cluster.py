"""A tablebase's build on two threads and then on two slots, by the processor time of each.

    python -m benchmarks.tablebases.cluster dobutsu

The cluster's time is that of all its processes and of the command. Beside the build, a live request
with a deadline is sent now and then.
"""

import os
import threading
import time
from collections import Counter
from contextlib import suppress
from random import Random

import psutil

import plystorm
from benchmarks.cluster.speed import temporary_cluster
from benchmarks.tablebases import builds
from plystorm.cluster.local import LocalCluster
from plystorm.engine.client import Client
from plystorm.scoring.tablebase_home import look_again

DEADLINE_MS, PAUSE_SECONDS, WARM_UP_SECONDS = 100, 4, 15


def processor_seconds(cluster: LocalCluster) -> Counter[str]:
    """By the kind of process."""
    seconds = Counter({"command": time.process_time()})
    for each in cluster.members():
        with suppress(psutil.NoSuchProcess):
            seconds[each.name] += sum(each.process.cpu_times()[:2])
    return seconds


def send_live(client: Client, stop: threading.Event, waits: list[float]) -> None:
    rng = Random(0)
    while not stop.wait(PAUSE_SECONDS):
        began, moves = time.monotonic(), rng.sample("12345678", 5)
        client.analyze(game="connect4:8x7", moves=moves, deadline_ms=DEADLINE_MS, timeout=60)
        waits.append(1000 * (time.monotonic() - began))


def main() -> None:
    parser = builds.options_for(__doc__)
    parser.add_argument("game", choices=["dobutsu", *builds.POSITIONS])
    options = parser.parse_args()
    with builds.empty_home() as home:
        builds.report(options.game, threads := builds.build_apart(options.game, home, options))
    with temporary_cluster({"game_files": builds.GAME_FILES}) as cluster:
        os.environ["PLYSTORM_HOME"], stop, waits = str(cluster.home), threading.Event(), []
        look_again()
        with plystorm.connect(settings=cluster.settings) as client:
            client.analyze(game=options.game, depth=2, timeout=120)
            time.sleep(WARM_UP_SECONDS)
            live = threading.Thread(target=send_live, args=(client, stop, waits))
            live.start()
            began, before = time.monotonic(), processor_seconds(cluster)
            try:
                plystorm.build_tablebase(game=options.game, cluster=client, timeout=120)
            finally:
                seconds, spent = time.monotonic() - began, processor_seconds(cluster) - before
                stop.set()
                live.join()
        builds.check(options.game)
    on_time = sum(each <= DEADLINE_MS for each in waits)
    ratio = spent.total() / threads.processor
    print(f"Two slots: {seconds:.0f} s, and {ratio:.2f} of that processor time. Of those seconds:")
    print(*(f"{name} {each:.0f}" for name, each in spent.most_common()), sep=", ")
    print(f"{on_time} of {len(waits)} live replies on time; the slowest took {max(waits):.0f} ms")


if __name__ == "__main__":
    main()
