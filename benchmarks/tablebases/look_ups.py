"""Look-ups through each way in, on one thread, and the L game's solve.

python -m benchmarks.tablebases.look_ups [connect4:5x5]
"""

import subprocess
import sys
import time
from collections.abc import Callable
from random import Random

import numpy as np

import plystorm
from benchmarks.tablebases import builds
from plystorm.games.catalog import game_named
from plystorm.scoring.catalog import scorer_for

ROWS, REQUESTS = 200_000, 2000


def timed(name: str, count: int, work: Callable[[], object]) -> None:
    began = time.perf_counter()
    work()
    print(f"{name}: {count / (time.perf_counter() - began):,.0f} a second", flush=True)


def look_ups(name: str) -> None:
    table, game, rng = plystorm.build_tablebase(game=name)._table, game_named(name), Random(0)
    blocks = rng.sample(range(table.blocks), min(table.blocks, ROWS // 8))
    entries = [each for block in blocks for each in table.entries_in(block)[::4]]
    rng.shuffle(entries)
    boards = [game.format(position) for position, _ in entries]
    scores = [entry.score(margins=False) for _, entry in entries]
    cells = "".join(boards).encode().translate(bytes.maketrans(b".XO", b"\0\1\2"), b"/")
    rows, half = np.frombuffer(cells, np.int8).reshape(len(boards), -1), len(boards) // 2
    with plystorm.Engine(1, precompile=False) as engine:

        def score(positions, wanted) -> None:
            assert engine.score_many(positions, game=name).tolist() == wanted

        def analyze(replies, first: int) -> None:
            assert [each.score for each in replies] == scores[first : first + REQUESTS]

        score(rows[:half], scores[:half])  # other positions, which bring the files into memory
        timed("score_many of an array", len(rows) - half, lambda: score(rows[half:], scores[half:]))
        timed("score_many of text", half, lambda: score(boards[:half], scores[:half]))
        one_by_one = (engine.analyze(each, game=name) for each in boards[:REQUESTS])
        timed("analyze", REQUESTS, lambda: analyze(one_by_one, 0))
        many = engine.analyze_many(boards[REQUESTS : 2 * REQUESTS], game=name)
        timed("analyze_many", REQUESTS, lambda: analyze(many, REQUESTS))


def main() -> None:
    with builds.empty_home() as home:
        look_ups(sys.argv[1] if sys.argv[1:] else "connect4:5x5")
        scorer_for(game_named("l-game")).prepare()
        began, game = time.perf_counter(), ["--game-file", builds.GAME_FILES[1], "--game", "l-game"]
        command = [sys.executable, "-m", "plystorm", "solve", "--save", "l.proof", "--json", *game]
        assert b'"outcome": "draw"' in subprocess.check_output(command, cwd=home, timeout=100)
        print(f"plystorm solve of the L game: {time.perf_counter() - began:.2f} s")


if __name__ == "__main__":
    main()
