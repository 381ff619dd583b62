"""The depth that `lines` costs gomoku's timed search, beside `all_scores`.

    python -m benchmarks.scoring.gomoku.lines OPENINGS ... [--time-ms 500]

Each search has an empty table and one thread. A position that any of them solves is left out.
"""

import argparse
import statistics
from pathlib import Path

import plystorm
from benchmarks.scoring.gomoku.match import read_openings
from benchmarks.scoring.gomoku.selfplay import GAME

WAYS = {"one line": {}, "three lines": {"lines": 3}, "all scores": {"all_scores": True}}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("openings", type=Path, nargs="+")
    parser.add_argument("--time-ms", type=int, default=500)
    options = parser.parse_args()
    depths = []
    with plystorm.Engine(threads=1, table_mb=16) as engine:
        for moves in read_openings(options.openings, GAME):
            replies = []
            for way in WAYS.values():
                engine.clear_table()
                replies.append(
                    engine.analyze(way, game="gomoku", moves=moves, time_ms=options.time_ms)
                )
            assert sum(each.line is not None for each in replies[1].scores) == 3
            if all(each.stopped == "time" for each in replies):
                depths.append([each.depth for each in replies])
    for at, name in enumerate(WAYS):
        lost = sorted(each[0] - each[at] for each in depths)
        mean = statistics.mean(each[at] for each in depths)
        print(f"{name}: mean depth {mean:.1f}, losing {statistics.mean(lost):.1f}: {lost}")


if __name__ == "__main__":
    main()
