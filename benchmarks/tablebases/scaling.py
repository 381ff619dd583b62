"""Simulates a tablebase's build on many slots, from the trace of a real one.

    python -m benchmarks.tablebases.scaling TRACE --slots 64 --storage-gb 2 8 32

Each round is cut into steps as the builder would, and each step goes to the first free slot. It has
the pace of a random step of that round in the trace. No host has a cache, so all bytes that a round
may read cross to the storage, as do those that it writes. The first figure has a step wait for its
bytes, and the second has them move while it computes.
"""

import argparse
import heapq
import json
import math
import operator
from collections.abc import Callable
from pathlib import Path
from random import Random

from plystorm.scoring.tablebase.pieces import SHARDS
from plystorm.scoring.tablebase.rounds import step_count
from plystorm.tablebases.run import MOST_PIECE_BYTES, MOST_STEP_BYTES

ROUND_SECONDS = 0.02
"""A request's way to a slot and back, with the round's plan."""
COMMAND_SECONDS = 0.001
"""What the command and the coordinator take for each step, one after another."""
OPEN_SECONDS = 0.0002
"""Of a file on the shared storage. A step opens every piece that the last round sent."""
SLOT_BYTES = 1e9
"""The most that one slot moves in a second."""


def seconds_on(slots: int, storage: float, rounds: list[dict], combine: Callable) -> float:
    total, pieces, rng = 0.0, 0, Random(0)
    for each in rounds:
        work = sum(seconds for _, seconds in each["steps"])
        steps = step_count(work, each["read"] / MOST_STEP_BYTES, slots)
        rate = min(SLOT_BYTES, storage / min(steps, slots))
        free = [COMMAND_SECONDS * slot for slot in range(slots)]
        ends = 0.0
        for step in range(steps):
            shards = SHARDS * (step + 1) // steps - SHARDS * step // steps
            measured, seconds = rng.choice(each["steps"])
            moving = (each["read"] + each["written"]) * shards / SHARDS / rate
            took = combine(seconds * shards / measured, moving) + pieces * OPEN_SECONDS
            ends = max(ends, free[0] + took)
            heapq.heapreplace(free, free[0] + took)
        total += ROUND_SECONDS + ends
        pieces = max(steps, math.ceil(each["sent"] / MOST_PIECE_BYTES))
    return total


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trace", type=Path)
    parser.add_argument("--slots", type=int, nargs="+", default=[64])
    parser.add_argument("--storage-gb", type=float, nargs="+", default=[2, 8, 32], help="a second")
    options = parser.parse_args()
    # After a kill some rounds come again.
    lines = map(json.loads, options.trace.read_text().splitlines())
    rounds = list({tuple(each["round"]): each for each in lines}.values())
    one = sum(seconds for each in rounds for _, seconds in each["steps"])
    moved = sum(each["read"] + each["written"] for each in rounds)
    print(f"{len(rounds)} rounds, {one:.0f} s of steps, {moved / 1e9:.0f} GB read and written")
    for slots in options.slots:
        for size in options.storage_gb:
            gains = [one / seconds_on(slots, size * 1e9, rounds, f) for f in (operator.add, max)]
            print("{} slots at {:g} GB/s: {:.1f} to {:.1f} times one".format(slots, size, *gains))


if __name__ == "__main__":
    main()
