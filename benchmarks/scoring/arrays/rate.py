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


def main() -> None:
    register()
    game, rng = game_named("othello"), random.Random(0)
    nodes, seconds = Counter(), Counter()
    with plystorm.Engine(threads=1) as engine, tempfile.TemporaryDirectory() as folder:
        program, source = Path(folder, "othello"), Path(__file__).with_name("othello.c")
        subprocess.run(["cc", "-O3", "-march=native", source, "-o", program], check=True)

        def search(name: str, board: str, depth: int) -> plystorm.Reply:
            engine.clear_table()
            return engine.analyze(game=name, board=board, depth=depth)

        for _ in range(POSITIONS):
            position = game.start()
            for _ in range(PLIES):
                position = game.play(position, rng.choice(game.moves(position)))
            board, arguments = game.format(position), map(str, (DEPTH, *position.state[:2]))
            score, *in_c = subprocess.check_output([program, *arguments]).split()
            ours, plain = (
                search("othello", board, DEPTH),
                search("plain-othello", board, PYTHON_DEPTH),
            )
            assert ours.score == int(score)
            assert plain.score == search("othello", board, PYTHON_DEPTH).score
            nodes.update(ArrayGame=ours.nodes, C=int(in_c[0]), Game=plain.nodes)
            seconds.update(
                ArrayGame=ours.elapsed_ms / 1000, C=float(in_c[1]), Game=plain.elapsed_ms / 1000
            )
    rates = {name: nodes[name] / seconds[name] for name in nodes}
    for name, rate in rates.items():
        times = rates["ArrayGame"] / rate
        print(f"{name}: {rate:,.0f} nodes a second ({times:.2f} times), {seconds[name]:.2f} s")


if __name__ == "__main__":
    main()
