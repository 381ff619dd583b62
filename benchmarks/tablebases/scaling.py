"""Simulates a tablebase's build on many slots, from the trace of a real one.

    python -m benchmarks.tablebases.scaling TRACE --slots 64 --storage-gb 2 8 32

Each round is cut into steps as the builder would. A step takes its share of the round's measured
time, and then as long again as the storage needs for its bytes: nothing overlaps, and no host has a
cache. A round lasts until its slowest step is done, which lags as much as in the trace.
"""

import argparse
import json
import math
from pathlib import Path
from statistics import fmean

from plystorm.scoring.tablebase.pieces import SHARDS
from plystorm.scoring.tablebase.rounds import STEP_SECONDS
from plystorm.tablebases.run import MOST_PIECE_BYTES, MOST_STEP_BYTES

ROUND_SECONDS = 0.02
"""A request's way to a slot and back, with the round's plan."""
COMMAND_SECONDS = 0.001
"""What the command and the coordinator take for each step, one after another."""
OPEN_SECONDS = 0.0002
"""Of a file on the shared storage. A step opens every piece that the last round sent."""
SLOT_BYTES = 1e9
"""The most that one slot moves in a second."""


def seconds_on(slots: int, storage_bytes: float, rounds: list[dict]) -> float:
    total, pieces = 0.0, 0
    for each in rounds:
        work, (shortest, longest) = sum(s for _, s in each["steps"]), STEP_SECONDS
        fewest = max(each["read"] / MOST_STEP_BYTES, work / longest)
        steps = math.ceil(max(fewest, min(slots, work / shortest)))
        steps = min(steps if steps <= slots else slots * math.ceil(steps / slots), SHARDS)
        paces = [seconds / shards for shards, seconds in each["steps"]]
        share = math.ceil(steps / slots) * math.ceil(SHARDS / steps) / SHARDS
        moved = each["read"] + each["written"]
        total += share * work * max(paces) / fmean(paces)
        total += max(moved / storage_bytes, share * moved / SLOT_BYTES)
        total += math.ceil(steps / slots) * pieces * OPEN_SECONDS
        total += ROUND_SECONDS + min(steps, slots) * COMMAND_SECONDS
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
        for gigabytes in options.storage_gb:
            seconds = seconds_on(slots, gigabytes * 1e9, rounds)
            print(f"{slots} slots, {gigabytes:g} GB/s: {seconds:.1f} s, {one / seconds:.1f} times")


if __name__ == "__main__":
    main()
