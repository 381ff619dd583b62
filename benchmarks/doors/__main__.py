"""Times every way in on one thread, beside the bare kernel's time for the same positions.

    python -m benchmarks.doors [WORK ...] [--seed N]

Each way starts with an empty table, and its scores are checked against the kernel's. A command's
time includes its start. The cluster and its commands have benchmarks of their own.
"""

import argparse
import os
import time
from collections import defaultdict
from pathlib import Path
from random import Random
from statistics import median

import plystorm
from benchmarks.doors import others
from benchmarks.doors.ways import Ask, Ways, served
from benchmarks.doors.work import OTHELLO, TABLE_MB, WORKS, Line, Work
from benchmarks.tablebases.builds import empty_home
from plystorm.games.catalog import registry

ROUTE_ROUNDS = 30


def time_searches(ways: Ways) -> None:
    ways.engine.score_many(ways.boards[:1], **ways.work.fields)  # for the imports
    ways.analyze_file()  # for the bytecode
    for name, way in ways.all().items():
        ways.engine.clear_table()
        began = time.perf_counter()
        lines, scores = way()
        seconds = time.perf_counter() - began
        bare, true_scores = ways.work.bare(lines)
        assert scores in (None, true_scores), name
        each, bare = (1e6 * total / len(lines) for total in (seconds, bare))
        print(f"  {name:28}{each:12,.1f} µs, against {bare:9,.1f}: {each / bare:9,.1f} times")


def time_routes(ask: Ask, work: Work, lines: list[Line]) -> None:
    times = defaultdict(list)
    for line in lines[:ROUTE_ROUNDS]:
        for name, seconds in others.routes(ask, work, line):
            times[name].append(seconds)
    for name, each in times.items():
        print(f"  {name:28}{1e6 * median(each):12,.1f} µs")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("works", nargs="*", help=f"of {', '.join(WORKS)} and commands")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    names = options.works or [*WORKS, "commands"]
    registry.add_file(OTHELLO)
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has bytecode
    with empty_home() as home, plystorm.Engine(1, TABLE_MB) as engine, served(engine, home) as ask:
        for name in filter(WORKS.get, names):
            work = WORKS[name]
            print(f"{name}, for each position:", flush=True)
            lines = work.lines(Random(options.seed))
            time_searches(Ways(work, lines, engine, ask, Path(home)))
            if work.count >= ROUTE_ROUNDS:
                time_routes(ask, work, lines)
        for name, seconds in others.commands(home) if "commands" in names else ():
            print(f"plystorm {name:36}{seconds:8.2f} s", flush=True)


if __name__ == "__main__":
    main()
