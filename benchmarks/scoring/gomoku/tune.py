"""Makes gomoku's weights from self-play, with no outside games, openings or engines.

    python -m benchmarks.scoring.gomoku.tune FOLDER            # plays the rounds that FOLDER lacks
    cp FOLDER/weights.json src/scoring/gomoku_weights.json

In each few pairs of games the two players' limits are nudged in opposite ways, and then moved
towards the winner's (SPSA). After each round, the network is trained on the latest games.
"""

import argparse
import pickle
from functools import partial
from multiprocessing.pool import Pool
from pathlib import Path
from random import Random
from typing import NamedTuple

from benchmarks.scoring.gomoku.fit import fit, rounded, untrained
from benchmarks.scoring.gomoku.samples import Samples, samples_of
from benchmarks.scoring.gomoku.selfplay import Player, even_opening, play
from plystorm.scoring.gomoku_weights import Weights

# Each limit's first guess and its nudge.
LIMITS = {
    "killer": (95, 40),
    "history": (170, 60),
    "lead": (10, 40),
    "lead_per_ply": (25, 12),
    "danger_lead": (120, 60),
    "pass_depth": (55, 20),
    "pass_lead": (5, 50),
    "pass_cost": (44, 14),
    "moves": (5, 2),
    "moves_per_4_plies": (12, 3),
    "desperate_moves": (11, 6),
    "gap": (200, 60),
    "gap_per_ply": (51, 16),
    "parry_gap": (120, 70),
    "futility": (10, 40),
    "futility_per_ply": (38, 18),
    "parry_cost": (8, 4),
    "four_cost": (11, 5),
    "three_cost": (12, 3),
    "gap_reduction": (9, 4),
    "late_reduction": (12, 6),
    "principal_credit": (13, 9),
    "unhinted_reduction": (7, 6),
    "cut_reduction": (5, 6),
}


class Round(NamedTuple):
    batches: int
    nodes: int
    """For each move."""
    rate: float
    """The share of a nudge that a pair of games can gain. With much more, the limits wander."""
    steps: int
    """Of training."""


ROUNDS = [
    Round(4, 1000, 0.0, 600),
    Round(12, 1000, 0.0, 1000),
    Round(24, 1500, 0.0, 2000),
    Round(60, 1500, 0.004, 3000),
    Round(110, 2000, 0.004, 7000),
]
SETS, PAIRS = 8, 8
"""A batch has so many sets of nudges, and each of those so many pairs of games."""
SLIPS = 0.05
EVEN_SCORE = 200


def play_set(seed: str, weights: Weights, nodes: int) -> tuple[dict[str, float], Samples]:
    """Each limit's nudge, times the pairs of games that it was worth."""
    random, games, lead = Random(seed), [], 0.0
    nudges = {name: random.choice((-nudge, nudge)) for name, (_, nudge) in LIMITS.items()}
    plus, minus = (Player(nudged(weights, nudges, sign), nodes) for sign in (1, -1))
    judge = Player(weights, 300)
    for _ in range(PAIRS):
        opening = even_opening(judge, random, EVEN_SCORE)
        games += [play(opening, each, random, SLIPS) for each in ((plus, minus), (minus, plus))]
        lead += (games[-2].result - games[-1].result) / 2
    return {name: lead * nudge for name, nudge in nudges.items()}, samples_of(games, judge)


def nudged(weights: Weights, nudges: dict[str, float], factor: float) -> Weights:
    """No limit goes below 1, so every move but a forced one uses up some depth."""
    limits = {name: each + factor * nudges[name] for name, each in weights.limits.items()}
    return weights._replace(limits={name: max(1, round(each)) for name, each in limits.items()})


def play_round(number: int, weights: Weights, pool: Pool) -> tuple[dict[str, int], Samples]:
    batches, nodes, rate, _ = ROUNDS[number]
    gains, samples = dict.fromkeys(LIMITS, 0.0), []
    for batch in range(batches):
        current = nudged(weights, gains, rate)
        sets = [(f"{number} {batch} {each}", current, nodes) for each in range(SETS)]
        for gained, found in pool.starmap(play_set, sets, 1):
            gains = {name: gains[name] + gained[name] for name in gains}
            samples.append(found)
    return nudged(weights, gains, rate).limits, Samples.joined(samples)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--rounds", type=int, default=len(ROUNDS), help="stop after so many")
    parser.add_argument("--processes", type=int, help="it does not change the result")
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)

    def kept(name: str, make):
        path = options.folder / f"{name}.pickle"
        if not path.exists():
            path.with_suffix(".part").write_bytes(pickle.dumps(make()))
            path.with_suffix(".part").rename(path)
        return pickle.loads(path.read_bytes())

    network, rounds = untrained(), []
    weights = rounded(network, None, {name: guess for name, (guess, _) in LIMITS.items()})
    with Pool(options.processes) as pool:
        for number in range(options.rounds):
            limits, played = kept(f"games-{number}", partial(play_round, number, weights, pool))
            rounds.append(played)
            samples = Samples.joined(rounds[(number + 1) // 3 :])
            network = kept(
                f"network-{number}", partial(fit, network, samples, ROUNDS[number].steps)
            )
            weights = rounded(network, samples, limits)
            weights.save(options.folder / f"weights-{number}.json")
            print(f"round {number}: {limits}", flush=True)
    weights.save(options.folder / "weights.json")


if __name__ == "__main__":
    main()
