"""A match between two sets of gomoku weights, at a fixed number of nodes a move.

python -m benchmarks.scoring.gomoku.trial NEW.json OLD.json [--nodes N] [--games N]
"""

import argparse
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from random import Random
from typing import NamedTuple

from benchmarks.scoring.gomoku.selfplay import GAME, LONGEST_GAME, Player, even_opening
from plystorm.engine.match.players import Choice, Chooser, Turn
from plystorm.engine.match.result import MatchResult
from plystorm.engine.match.runner import play_match
from plystorm.host import cores
from plystorm.scoring.gomoku_weights import Weights
from plystorm.scoring.score import HEURISTIC_LIMIT


class Weighted(NamedTuple):
    weights: Weights
    nodes: int
    identity: str = ""
    time_control: None = None

    @contextmanager
    def join(self, seed: int) -> Iterator[Chooser]:
        def choose(turn: Turn) -> Choice:
            move, score = player.think(turn.position)
            return Choice(move, score > HEURISTIC_LIMIT)

        player = Player(self.weights, self.nodes)
        yield choose


def trial(new: Weighted, old: Weighted, games: int, seed: int) -> MatchResult:
    judge, random = Player(old.weights, 1000), Random(seed)
    openings = [even_opening(judge, random) for _ in range(games // 2)]
    terms = {"openings": openings, "max_plies": LONGEST_GAME, "at_once": cores()}
    return play_match(GAME, [new, old], games=games, **terms)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("weights", type=Path, nargs=2)
    parser.add_argument("--nodes", type=int, default=10_000, help="for each move")
    parser.add_argument("--games", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    new, old = (Weighted(Weights.load(path), options.nodes) for path in options.weights)
    print(trial(new, old, options.games, options.seed))


if __name__ == "__main__":
    main()
