"""Makes gomoku's weights from self-play, with no outside games, openings or engines.

    python -m benchmarks.gomoku_tune FOLDER            # plays the rounds that FOLDER lacks
    cp FOLDER/weights.json src/scoring/gomoku_weights.json

In each pair of games the two players' limits are nudged in opposite ways, and then moved towards
the winner's (SPSA). After each round, the heuristic and the ranks are fitted to the latest games.
"""

import argparse
from pathlib import Path
from random import Random

import numpy as np

from benchmarks.gomoku_fit import fit_heuristic, fit_ranks, guessed_weights, samples_of
from benchmarks.gomoku_selfplay import Player, even_opening, play
from plystorm.scoring.gomoku_weights import Weights
from plystorm.scoring.table import Table

# Each limit's first guess and its nudge.
LIMITS = {
    "killer": (96, 48),
    "history": (96, 48),
    "lead": (60, 40),
    "lead_per_ply": (70, 30),
    "pass_depth": (48, 20),
    "pass_lead": (60, 50),
    "pass_cost": (48, 14),
    "moves": (5, 2),
    "moves_per_4_plies": (8, 3),
    "desperate_moves": (20, 7),
    "gap": (170, 60),
    "gap_per_ply": (32, 14),
    "futility": (60, 50),
    "futility_per_ply": (70, 30),
    "parry_cost": (8, 4),
    "four_cost": (16, 5),
    "three_cost": (14, 4),
    "gap_reduction": (10, 5),
    "late_reduction": (12, 7),
    "principal_credit": (12, 8),
    "unhinted_reduction": (10, 8),
}
# Each round's pairs of games, nodes a move, and the share of a nudge that a pair can gain.
ROUNDS = [(120, 3000, 0.0), (200, 4000, 0.0), (300, 6000, 0.08), (300, 6000, 0.08)]
ROUNDS += [(300, 12_000, 0.04)]
SLIPS = 0.03


def play_round(number: int, weights: Weights) -> tuple[Weights, np.ndarray]:
    pairs, nodes, rate = ROUNDS[number]
    random, table = Random(number), Table(8)
    judge = Player(weights, Table(1), 1500)
    limits = {name: float(value) for name, value in weights.limits.items()}
    samples = []
    for _ in range(pairs):
        nudges = {name: random.choice((-nudge, nudge)) for name, (_, nudge) in LIMITS.items()}
        plus, minus = (
            Player(with_limits(weights, limits, nudges, sign), table, nodes) for sign in (1, -1)
        )
        opening = even_opening(judge, random)
        for sign, players in ((1, (plus, minus)), (-1, (minus, plus))):
            result, choices = play(opening, players, random, SLIPS)
            samples.append(samples_of(choices, judge))
            for name, nudge in nudges.items():
                limits[name] += rate / 2 * sign * result * nudge
    return with_limits(weights, limits, limits, 0), np.concatenate(samples)


def with_limits(weights: Weights, limits: dict, nudges: dict, sign: int) -> Weights:
    """No limit goes below 1, so every move but a forced one uses up some depth."""
    nudged = {name: max(1, round(limits[name] + sign * nudges[name])) for name in limits}
    return weights._replace(limits=nudged)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--rounds", type=int, default=len(ROUNDS), help="stop after so many")
    arguments = parser.parse_args()
    folder = arguments.folder
    folder.mkdir(parents=True, exist_ok=True)
    weights = guessed_weights({name: guess for name, (guess, _) in LIMITS.items()})
    for number in range(arguments.rounds):
        done = folder / f"weights-{number}.json"
        if not done.exists():
            weights, samples = play_round(number, weights)
            np.save(folder / f"samples-{number}.npy", samples)
            latest = range((number + 1) // 3, number + 1)
            samples = np.concatenate([np.load(folder / f"samples-{each}.npy") for each in latest])
            fit_ranks(samples, fit_heuristic(samples, weights)).save(done)
        weights = Weights.load(done)
        print(f"round {number}: {weights.limits}", flush=True)
    weights.save(folder / "weights.json")


if __name__ == "__main__":
    main()
