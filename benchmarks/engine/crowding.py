"""A small request beside random legal ones that ask for as much as the limits allow.

python -m benchmarks.engine.crowding [--cluster] [--requests 50] [--rounds 5]
"""

import argparse
import random
import time
from contextlib import ExitStack, suppress
from statistics import median

import psutil

import plystorm
from benchmarks.cluster.speed import temporary_cluster
from benchmarks.engine.bulk import random_moves
from plystorm.engine.base import BaseEngine
from tests.coordinator.heavy import heavy_request

SMALL = {"time_ms": 200}, {"deadline_ms": 200}, {"depth": 8}


def megabytes(marker: str | None) -> int:
    """Of this process, or of the Python processes that run in a cluster's folder."""
    processes = [psutil.Process()]
    if marker:
        found = psutil.process_iter(["name", "cwd"])
        processes = [each for each in found if marker in (each.info["cwd"] or "")]
        processes = [each for each in processes if each.info["name"] != "java"]
    total = 0
    for each in processes:
        with suppress(psutil.NoSuchProcess):  # Redis forks to rewrite its log
            total += each.memory_full_info().pss
    return total >> 20


def measure(engine: BaseEngine, seed: int, count: int, seconds: float, marker: str | None) -> None:
    rng = random.Random(seed)
    heavy = [engine.submit(heavy_request(rng), progress=True) for _ in range(count)]
    taken: list[list[float]] = [[] for _ in SMALL]
    peak, end = 0, time.monotonic() + seconds
    while time.monotonic() < end:
        for limit, times in zip(SMALL, taken, strict=True):
            began = time.monotonic()
            engine.analyze(limit, game="connect4:8x7", moves=random_moves(rng, 4), timeout=120)
            times.append(1000 * (time.monotonic() - began))
        peak = max(peak, megabytes(marker))
    began = time.monotonic()
    for each in heavy:
        each.cancel()
    stops = {each.result(120).stopped for each in heavy}
    figures = (
        f"{next(iter(limit))} {median(times):.0f} ms (worst {max(times):.0f})"
        for limit, times in zip(SMALL, taken, strict=True)
    )
    print(f"seed {seed}: {', '.join(figures)}; {peak} MB")
    print(f"  cancelled in {time.monotonic() - began:.1f} s; ended by {sorted(stops)}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cluster", action="store_true")
    parser.add_argument("--requests", type=int, default=50)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--seconds", type=float, default=20)
    options = parser.parse_args()
    with ExitStack() as stack:
        cluster = stack.enter_context(temporary_cluster({})) if options.cluster else None
        opened = plystorm.connect(settings=cluster.settings) if cluster else plystorm.Engine(2)
        engine, marker = stack.enter_context(opened), cluster and str(cluster.home)
        for seed in range(options.rounds):
            measure(engine, seed, options.requests, options.seconds, marker)


if __name__ == "__main__":
    main()
