"""Othello's nodes a second as an ArrayGame, against a plain `Game` and a plain alpha-beta in C.

python -m benchmarks.scoring.arrays.rate
"""

import random
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

import plystorm
from benchmarks.scoring.arrays.games import register
from plystorm.games.catalog import game_named

POSITIONS, PLIES = 8, 16
DEPTH, PYTHON_DEPTH = 9, 5
C_FLAGS = "-mpopcnt", "-march=native"
"""As the kernels are built, and free to take the eight directions in one vector."""


def main() -> None:
    register()
    game, rng = game_named("othello"), random.Random(0)
    nodes, seconds = Counter(), Counter()
    with plystorm.Engine(threads=1) as engine, tempfile.TemporaryDirectory() as folder:
        source = Path(__file__).with_name("othello.c")
        for flag in C_FLAGS:
            subprocess.run(["cc", "-O3", flag, source, "-o", Path(folder, flag)], check=True)

        def search(name: str, board: str, depth: int) -> plystorm.Reply:
            engine.clear_table()
            return engine.analyze(game=name, board=board, depth=depth)

        for _ in range(POSITIONS):
            position = game.start()
            for _ in range(PLIES):
                position = game.play(position, rng.choice(game.moves(position)))
            board = game.format(position)
            ours = search("othello", board, DEPTH)
            plain = search("plain-othello", board, PYTHON_DEPTH)
            assert plain.score == search("othello", board, PYTHON_DEPTH).score
            nodes.update(ArrayGame=ours.nodes, Game=plain.nodes)
            seconds.update(ArrayGame=ours.elapsed_ms / 1000, Game=plain.elapsed_ms / 1000)
            for flag in C_FLAGS:
                command = [Path(folder, flag), *map(str, (DEPTH, *position.state[:2]))]
                score, searched, took = map(float, subprocess.check_output(command).split())
                assert score == ours.score
                nodes[f"C with {flag}"] += searched
                seconds[f"C with {flag}"] += took
    rates = {name: nodes[name] / seconds[name] for name in nodes}
    for name, rate in rates.items():
        times = rates["ArrayGame"] / rate
        print(f"{name}: {rate:,.0f} nodes a second ({times:.2f} times), {seconds[name]:.2f} s")


if __name__ == "__main__":
    main()
