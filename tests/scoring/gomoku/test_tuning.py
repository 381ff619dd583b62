"""The scripts that make the weights."""

import numpy as np
import pytest

from benchmarks.scoring.gomoku import fit, trial, tune
from benchmarks.scoring.gomoku.samples import POINTS, samples_of
from benchmarks.scoring.gomoku.selfplay import GAME, Choice, Game, Player, after
from plystorm.scoring.grid_scorer import GomokuScorer
from plystorm.scoring.table import TranspositionTable
from tests.scoring.gomoku.plain import WEIGHTS
from tests.scoring.reference import settle


def test_a_seed_gives_the_same_games():
    (gains, samples), (same_gains, same), (_, other) = (
        tune.play_set(seed, WEIGHTS, 200) for seed in "aab"
    )
    assert gains == same_gains
    assert list(gains) == list(WEIGHTS.limits)
    assert np.array_equal(samples.targets, same.targets)
    assert not np.array_equal(samples.targets, other.targets)


@pytest.mark.slow
def test_the_kernel_plays_the_network_that_was_trained():
    samples = tune.play_set("a", WEIGHTS, 200)[1]
    network = fit.fit(fit.untrained(), samples, 150)
    weights = fit.rounded(network, samples, WEIGHTS.limits)
    search = GomokuScorer(GAME, False, weights).new_search(TranspositionTable(1))
    moves, scores = ["h8", "h7", "k5", "j6", "i7", "g9", "i8", "j8", "i6"], set()
    for plies in range(3, len(moves)):
        one = samples_of([Game(moves[:plies], [Choice("a1", 0, "a1")])], Player(WEIGHTS, 1))
        _, sums = fit.summed_features(network, (one.cells, 0 * one.counts, one.counts))
        score, _ = settle(search, after(moves[:plies]), 0)
        assert score == pytest.approx(POINTS * fit.layers(network, sums)[1][0, -1], abs=12)
        scores.add(score)
    assert max(scores) - min(scores) > 100


def test_a_trial_tells_a_stronger_player():
    strong, weak = (trial.Weighted(WEIGHTS, nodes) for nodes in (2000, 1))
    assert trial.trial(strong, weak, 10, seed=0).share > 0.7
