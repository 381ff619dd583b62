"""A sequential test of whether one set of gomoku weights plays better than another.

    python -m benchmarks.scoring.gomoku.trial NEW.json OLD.json [--nodes N] [--elo 20]

Pairs of games are played until "no better" or "better by that Elo" is 19 times as likely as the
other (Wald's SPRT). The Elo that it prints is biased by that stop, so use match.py for a figure.
"""

import argparse
import math
import statistics
from collections.abc import Iterable, Iterator
from pathlib import Path
from random import Random

from benchmarks.scoring.gomoku.match import elo
from benchmarks.scoring.gomoku.selfplay import Game, Player, even_opening, play
from plystorm.scoring.gomoku_weights import Weights

DECISIVE_EVIDENCE = math.log(19)
FEWEST_PAIRS = 30


def pairs_of_games(new: Player, old: Player, judge: Player, seed: int) -> Iterator[list[Game]]:
    """The new player begins the first game of each pair."""
    random = Random(seed)
    while True:
        opening = even_opening(judge, random)
        yield [play(opening, players, random) for players in ((new, old), (old, new))]


def verdict(pairs: Iterable[list[Game]], gain: float, most_pairs: int) -> str:
    hoped, shares = 1 / (1 + 10 ** (-gain / 400)), []
    for first, second in pairs:
        shares.append(0.5 + (first.result - second.result) / 4)
        share = statistics.fmean(shares)
        variance = statistics.fmean([(each - share) ** 2 for each in shares]) + 1e-3
        evidence = len(shares) * (hoped - 0.5) * (share - (hoped + 0.5) / 2) / variance
        decided = abs(evidence) >= DECISIVE_EVIDENCE and len(shares) >= FEWEST_PAIRS
        if decided or len(shares) == most_pairs:
            break
    word = "undecided" if not decided else "better" if evidence > 0 else "no better"
    return f"{word} after {2 * len(shares)} games: {share:.1%}, Elo {elo(share):+.0f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("weights", type=Path, nargs=2)
    parser.add_argument("--nodes", type=int, default=10_000, help="for each move")
    parser.add_argument("--elo", type=float, default=20)
    parser.add_argument("--pairs", type=int, default=2000, help="give up after so many")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    new, old = map(Weights.load, options.weights)
    players = Player(new, options.nodes), Player(old, options.nodes), Player(old, 1000)
    print(verdict(pairs_of_games(*players, options.seed), options.elo, options.pairs))


if __name__ == "__main__":
    main()
