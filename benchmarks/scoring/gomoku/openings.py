"""Prints even openings for match.py. Their seeds are none of the tuner's.

python -m benchmarks.scoring.gomoku.openings COUNT [--seed N] > FILE
"""

import argparse
from random import Random

from benchmarks.scoring.gomoku.samples import POINT_OF
from benchmarks.scoring.gomoku.selfplay import GAME, Player, after, even_opening
from plystorm.scoring.gomoku_weights import Weights

EVEN_SCORE = 80


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("count", type=int)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    scout, judge = (Player(Weights.load(), nodes) for nodes in (1000, 50_000))
    random, middle = Random(f"openings {options.seed}"), GAME.width // 2
    while options.count:
        moves = even_opening(scout, random, EVEN_SCORE)
        if abs(judge.think(after(moves))[1]) <= EVEN_SCORE:
            print(", ".join(f"{x - middle},{y - middle}" for y, x in map(POINT_OF.get, moves)))
            options.count -= 1


if __name__ == "__main__":
    main()
