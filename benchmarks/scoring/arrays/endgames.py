"""Othello's endgames FFO 1 to 39 for 10 s each, and Kalah's published margins, on one thread.

python -m benchmarks.scoring.arrays.endgames FFO
"""

import argparse
from pathlib import Path

import plystorm
from benchmarks.scoring.arrays.games import read_problems, register

KALAH_MARGINS = {1: 2, 2: 10, 3: 2}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    problems = read_problems(parser.parse_args().folder)
    register()
    with plystorm.Engine(threads=1, table_mb=256) as engine:
        for seeds, margin in KALAH_MARGINS.items():
            engine.clear_table()
            reply = engine.analyze(game=f"kalah:{seeds}", solve=True)
            assert reply.score == margin, reply
            print(f"kalah:{seeds} {margin:+}: {reply.nodes:,} nodes, {reply.elapsed_ms:.0f} ms")
        for numbers, time_ms in ((range(1, 20), None), (range(20, 40), 10_000)):
            solved = []
            for number in numbers:
                engine.clear_table()
                board = problems[number].board
                reply = engine.analyze(game="othello", board=board, solve=True, time_ms=time_ms)
                if reply.exact:
                    problems[number].check(reply.move, reply.score)
                    solved.append(reply)
                value = f"{reply.score:+}" if reply.exact else f"unsolved ({reply.outcome})"
                effort = f"{reply.nodes:,} nodes, {reply.elapsed_ms:.0f} ms"
                print(f"FFO {number}, {board.count('-')} empty: {value}, {effort}", flush=True)
            nodes, milliseconds = sum(r.nodes for r in solved), sum(r.elapsed_ms for r in solved)
            print(f"{len(solved)} of {len(numbers)}: {nodes:,} nodes, {milliseconds / 1000:.2f} s")


if __name__ == "__main__":
    main()
