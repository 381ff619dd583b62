"""One Othello endgame on one thread, on two, and on the cluster through a killed worker.

python -m benchmarks.scoring.arrays.parallel FFO
"""

import argparse
import os
import signal
import time
from pathlib import Path
from statistics import median

import plystorm
from benchmarks.cluster.speed import temporary_cluster
from benchmarks.scoring.arrays.games import FILES, read_problems, register
from plystorm.cluster.local.processes import WORKER

TABLE_MB = 256


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--problem", type=int, default=37)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    problem = read_problems(options.folder)[options.problem]
    asked = {"game": "othello", "board": problem.board, "solve": True}
    register()

    def checked(how: str, reply: plystorm.Reply) -> float:
        problem.check(reply.move, reply.score)
        seconds = reply.elapsed_ms / 1000
        print(f"{how}: {reply.score:+}, {reply.nodes:,} nodes, {seconds:.1f} s", flush=True)
        return seconds

    def on_threads(threads: int) -> float:
        with plystorm.Engine(threads, TABLE_MB) as engine:
            return checked(f"threads {threads}", engine.analyze(asked))

    rounds = [(on_threads(1), on_threads(2)) for _ in range(options.rounds)]
    print(f"median speed-up {median(one / two for one, two in rounds):.2f}")

    settings = {"slots": 2, "table_mb": TABLE_MB, "game_files": list(map(str, FILES))}
    with (
        temporary_cluster(settings) as cluster,
        plystorm.connect(settings=cluster.settings) as client,
    ):
        pending = client.submit(asked)
        time.sleep(rounds[0][1] / 3)
        assert not pending.done(), "it ended before a worker could be killed"
        os.kill(next(each.pid for each in cluster.members() if each.name == WORKER), signal.SIGKILL)
        checked("cluster, with a worker killed", pending.result(1200))


if __name__ == "__main__":
    main()
