"""Compares renju's forbidden moves, in the rules and in the kernel, with another program's.

    python -m benchmarks.scoring.gomoku.fouls PROGRAM [--positions 10000]

The program must know YXBOARD and YXSHOWFORBID, as Rapfi and Yixin do.
"""

import argparse
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from functools import cache
from pathlib import Path
from random import Random

from benchmarks.scoring.gomoku.match import START_SECONDS, Program
from plystorm.games.catalog import game_named
from plystorm.games.gomoku import Gomoku
from plystorm.games.grid import Position
from plystorm.scoring.catalog import new_search
from plystorm.scoring.score import WIN
from plystorm.scoring.table import TranspositionTable

RENJU = game_named("renju")


def crowded_positions(random: Random, count: int) -> Iterator[Position]:
    """Black is to move, with its stones close together. Only some of White's are among them."""
    for _ in range(count):
        reach = random.randint(6, 12)
        left, top = (random.randrange(16 - reach) for _ in range(2))
        square = [1 << (top + y) * 15 + left + x for x in range(reach) for y in range(reach)]
        among, black, white = random.random(), 0, 0
        for _ in range(int(len(square) * random.uniform(0.15, 0.35))):
            own = random.choice(square)
            other = random.choice(square if random.random() < among else RENJU.cells)
            is_free = own != other and not (own | other) & (black | white)
            if is_free and not RENJU.has_line(black | own) and not RENJU.has_line(white | other):
                black, white = black | own, white | other
        yield Position(black, white, "X")


def forbidden_by_rules(position: Position) -> set[str]:
    return set(Gomoku.moves(RENJU, position)) - set(RENJU.moves(position))


def forbidden_by_kernel(position: Position) -> set[str]:
    _search().start(position, 0, -WIN, WIN)
    return set(_search().forbidden_moves())


@cache
def _search():
    return new_search(RENJU, TranspositionTable(1))


def forbidden_by(program: Program, position: Position) -> set[str]:
    sides = ([at for at in range(225) if marks >> at & 1] for marks in position[:2])
    stones = [
        f"{at % 15},{at // 15},{owner}"
        for pair in zip(*sides, strict=True)
        for owner, at in enumerate(pair, 1)
    ]
    question = ["YXBOARD", *stones, "DONE", "YXSHOWFORBID"]
    points = re.findall(r"(\d\d)(\d\d)", program.ask(question, r"FORBID ?(\d*)\.", 10)[0][1])
    return {RENJU.move_names[15 * int(y) + int(x)] for x, y in points}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("program", type=Path)
    parser.add_argument("--positions", type=int, default=10_000)
    options = parser.parse_args()
    fouls, differing = Counter(), 0
    with closing(Program(options.program, rest_seconds=0)) as program:
        program.ask(["INFO rule 4", "START 15"], "OK", START_SECONDS)
        for position in crowded_positions(Random(0), options.positions):
            ours = forbidden_by_rules(position)
            fouls.update(RENJU.foul(position, move) for move in ours)
            if not ours == forbidden_by_kernel(position) == forbidden_by(program, position):
                differing += 1
                print(RENJU.format(position), ours ^ forbidden_by(program, position))
    print(f"{differing} of {options.positions} positions differ. Their fouls: {dict(fouls)}")
    raise SystemExit(differing > 0)


if __name__ == "__main__":
    main()
