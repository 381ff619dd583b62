"""Builds tablebases from nothing, and checks their counts and a sample of their values.

    python -m benchmarks.tablebases.builds counts              all of up to 100 million positions
    python -m benchmarks.tablebases.builds connect4:5x5 array-four:5x5 --threads 1
    python -m benchmarks.tablebases.builds connect4:6x5 --kill-at 200 --trace FILE

Each build is a process of its own, whose time includes its start. Its rules are compiled before.
"""

import argparse
import json
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

import plystorm
from benchmarks.cluster.speed import share_compiled_code
from plystorm.games.catalog import game_named, registry
from plystorm.scoring.catalog import scorer_for
from plystorm.scoring.score import WIN
from plystorm.scoring.tablebase.rounds import Build
from plystorm.scoring.tablebase_home import look_again

ROOT = Path(__file__).parents[2]
GAME_FILES = [str(ROOT / "examples/dobutsu.py"), str(Path(__file__).with_name("games.py"))]

# Connect Four's are John Tromp's, and Dobutsu's are Tetsuro Tanaka's, which fold the images.
POSITIONS = {
    "tictactoe": 5478,
    "l-game": 18_368,
    "connect4:4x4": 161_029,
    "connect4:5x4": 3_945_711,
    "mnk:4,4,3": 6_036_001,
    "mnk:4,4,4": 9_722_011,
    "connect4:5x5": 69_763_700,
    "array-four:5x5": 69_763_700,
    "connect4:6x4": 94_910_577,
    "connect4:7x4": 2_265_792_710,
    "connect4:6x5": 2_818_972_642,
}
DOBUTSU = {"positions": 246_803_167, "wins": 196_773_087, "losses": 47_347_380}
SEARCHED, SEARCHED_PLIES = 300, 6


class Cost(NamedTuple):
    seconds: float = 0.0
    processor: float = 0.0
    memory: int = 0
    disk: int = 0


@contextmanager
def empty_home() -> Iterator[Path]:
    for path in GAME_FILES:
        registry.add_file(path)
    with tempfile.TemporaryDirectory(prefix="plystorm-") as home:
        before = os.environ.copy()
        os.environ["PLYSTORM_HOME"] = str(share_compiled_code(Path(home)))
        look_again()
        try:
            yield Path(home)
        finally:
            os.environ.clear()
            os.environ.update(before)


def check(game: str) -> dict[str, Any]:
    """Against the published counts, the plain rules, and the search. Gives its `info`."""
    table, rules = plystorm.open_tablebase(game=game), game_named(game)
    info = table.info()
    if game == "dobutsu":
        assert DOBUTSU.items() <= info["up_to_symmetry"].items(), info["up_to_symmetry"]
        assert (info["outcome"], info["plies"]) == ("loss", 77)
    else:
        assert info["positions"] == POSITIONS[game], info["positions"]
    table.verify(2000, threads=1)
    blocks = random.Random(0).sample(range(table._table.blocks), SEARCHED)
    sample = [each for block in blocks for each in table._table.entries_in(block)[-1:]]
    depth = None if rules.is_bounded else 2 if game == "l-game" else SEARCHED_PLIES
    with plystorm.Engine(1, precompile=False) as engine:
        for position, entry in sample:
            fields = {"game": game, "board": rules.format(position), "to_move": position.to_move}
            reply = engine.analyze(fields, book=False, depth=depth, solve=not depth)
            is_seen = not depth or (entry.result and entry.rounds <= depth)
            assert reply.score == (entry.result * (WIN - entry.rounds) if is_seen else 0), reply
    return info


def build_apart(game: str, home: Path, options: argparse.Namespace) -> Cost:
    scorer_for(game_named(game)).prepare()
    asked = json.dumps([game, options.threads, options.memory_mb, options.trace])
    command = [sys.executable, "-m", __spec__.name, "--inside", asked]
    costs = [_run(command, home, options.kill_at)] if options.kill_at else []
    costs.append(_run(command, home, None))
    seconds, processor, memory, disk = zip(*costs, strict=True)
    return Cost(sum(seconds), sum(processor), max(memory), max(disk))


def _run(command: list[str], home: Path, kill_at: float | None) -> Cost:
    began, memory, disk, process = time.monotonic(), 0, 0, subprocess.Popen(command)
    while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
        time.sleep(min(0.01 + (time.monotonic() - began) / 200, 1))
        # `ru_maxrss` would begin at this process's size.
        for kilobytes in re.findall(
            r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text()
        ):
            memory = 1024 * int(kilobytes)
        with suppress(FileNotFoundError):
            disk = max(disk, sum(each.stat().st_size for each in home.glob("tablebases/*/*/*")))
        if kill_at and time.monotonic() - began > kill_at:
            os.kill(process.pid, 9)
    process.returncode, usage = os.waitstatus_to_exitcode(ended[1]), ended[2]
    assert process.returncode == (-9 if kill_at else 0)
    processor = usage.ru_utime + usage.ru_stime
    return Cost(time.monotonic() - began, processor, memory, disk)


def _build_here(game: str, threads: int | None, memory_mb: int | None, trace: str | None) -> None:
    """The trace has a line for each round, for `scaling`."""
    in_next_round = Build._in_next_round

    def traced(build: Build, walk: Any) -> Build:
        written = [each for done in build.done for each in done.pieces]
        line = {
            "round": [build.round.kind, build.round.number],
            "found": sum(each.found for each in build.done),
            "steps": [[each.end - each.first, each.seconds] for each in build.done],
            "read": build.bytes_to_read,
            "written": sum(each.size for each in written),
            "sent": sum(each.size for each in written if each.column in ("batch", "news")),
        }
        with Path(trace or os.devnull).open("a") as file:
            print(json.dumps(line), file=file)
        return in_next_round(build, walk)

    Build._in_next_round = traced
    registry.add_when_needed(GAME_FILES, optional=True)
    plystorm.build_tablebase(game=game, threads=threads, memory_mb=memory_mb)


def report(game: str, cost: Cost) -> None:
    info = check(game)
    stored = info["up_to_symmetry"]["positions"]
    print(
        f"{game}: {info['positions']:,} positions and {stored:,} stored, as published. "
        f"{cost.seconds:.1f} s ({info['positions'] / cost.seconds / 1e6:.1f} million a second), "
        f"{cost.processor:.0f} s of processor, {cost.memory / 1e6:,.0f} MB of memory, "
        f"{cost.disk / 1e9:.2f} GB of disk at most, {info['bytes'] / stored:.2f} bytes a position",
        flush=True,
    )


def options_for(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--threads", type=int)
    parser.add_argument("--memory-mb", type=int)
    parser.add_argument("--kill-at", type=float, help="seconds, after which it is run again")
    parser.add_argument("--trace", help="a file for each round's costs")
    return parser


def main() -> None:
    if sys.argv[1:2] == ["--inside"]:
        _build_here(*json.loads(sys.argv[2]))
        return
    parser = options_for(__doc__)
    parser.add_argument("games", nargs="+", choices=["counts", "dobutsu", *POSITIONS])
    options = parser.parse_args()
    small = [name for name, count in POSITIONS.items() if count < 10**8]
    for game in small if options.games == ["counts"] else options.games:
        with empty_home() as home:
            report(game, build_apart(game, home, options))


if __name__ == "__main__":
    main()
