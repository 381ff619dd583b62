"""Trains gomoku's network, which src/scoring/gomoku/network.pxi describes,
with the trainer of `plystorm learn`.

The score learns the chance of winning that later searches saw, and the ranks learn which move the
search chose. Training is in floating point, and `rounded` gives the whole numbers that are played.
"""

from itertools import combinations, combinations_with_replacement

import numba
import numpy as np

from benchmarks.scoring.gomoku.samples import (
    FAR_AWAY,
    LISTED,
    MOVER,
    NEAR_LAST,
    NEAR_OWN,
    OTHER,
    POINTS,
    Samples,
)
from plystorm.learning.adam import Adam
from plystorm.scoring.gomoku_weights import Weights

SHAPES, TWO, FEATURES, HIDDEN = 13, 4, 32, 32
HALF = FEATURES // 2
BATCH = 512
POOLING = 1 / 8
"""Brings the sums of the features to the size of the other layers' inputs."""
RANK_SHARE = 0.06
"""The weight of the ranks' loss beside the score's."""

Network = dict[str, np.ndarray]

PAIRS = [(high, low) for high in range(SHAPES) for low in range(high + 1)]
PATTERNS = sorted(combinations_with_replacement(range(SHAPES), 4), key=lambda each: each[::-1])
PAIRS_IN = np.zeros((len(PATTERNS), len(PAIRS)), np.float32)
for _index, _shapes in enumerate(PATTERNS):
    for _low, _high in combinations(_shapes, 2):
        PAIRS_IN[_index, PAIRS.index((_high, _low))] += 1
# A pair has weights of its own, and shares others with the pairs whose shapes are at least as good.
# So a rare pair resembles its neighbours. A pair with no two in it has none.
_STEPS = [[sum(each >= step for each in pair) for step in range(TWO, SHAPES)] for pair in PAIRS]
_OWN = np.diag([high >= TWO for high, _ in PAIRS])
SHARES = np.hstack([np.array(_STEPS) / 6, _OWN / 4]).astype(np.float32)
BASIS = PAIRS_IN @ SHARES


def untrained(seed: int = 0) -> Network:
    random = np.random.default_rng(seed)
    network = {
        "pairs": random.normal(0, 0.2, (BASIS.shape[1], FEATURES)),
        "hidden": random.normal(0, 0.1, (FEATURES, HIDDEN)),
        "hidden_bias": np.full(HIDDEN, 0.5),
        "output": random.normal(0, 0.02, (HIDDEN, FEATURES + 1)),
        "output_bias": np.zeros(FEATURES + 1),
        "nearness": np.zeros((2, FAR_AWAY + 1)),
    }
    return {name: each.astype(np.float32) for name, each in network.items()}


compiled = numba.njit(fastmath=True, cache=True)


@compiled
def add(total, factor, terms):
    for k in range(len(total)):
        total[k] += factor * terms[k]


@compiled
def cell_features(mover, other, cells, firsts, counts, features, sums):
    """Fills in a row of `features` for each cell of a batch, and of `sums` for each position."""
    row = 0
    for at in range(len(firsts)):
        for cell in range(firsts[at], firsts[at] + counts[at]):
            ours, theirs, out = mover[cells[cell, MOVER]], other[cells[cell, OTHER]], features[row]
            for k in range(len(out)):
                out[k] = max(np.float32(0), ours[k] + theirs[k])
            add(sums[at], np.float32(1), out)
            row += 1


@compiled
def rank_errors(cells, firsts, counts, chosen, features, outputs, nearness, errors, slopes, near):
    """Softmax over the listed moves. Returns the loss, and fills in the last three arrays."""
    rows, loss = np.cumsum(counts) - counts, 0.0
    for at in np.flatnonzero(chosen >= 0):
        own, row = cells[firsts[at] :][: counts[at]], rows[at]
        odds = errors[row : row + len(own)]
        for cell in range(len(own)):
            rank = nearness[0, own[cell, NEAR_LAST]] + nearness[1, own[cell, NEAR_OWN]]
            for k in range(features.shape[1]):
                rank += features[row + cell, k] * outputs[at, k]
            odds[cell] = rank if own[cell, LISTED] else -1e4
        top = odds.max()
        for cell in range(len(own)):
            odds[cell] = np.exp(odds[cell] - top) if odds[cell] > top - 9 else 0
        odds /= odds.sum()
        loss -= np.log(odds[chosen[at]] + 1e-5)
        odds[chosen[at]] -= 1
        odds *= RANK_SHARE
        for cell in np.flatnonzero(odds):
            near[0, own[cell, NEAR_LAST]] += odds[cell]
            near[1, own[cell, NEAR_OWN]] += odds[cell]
            add(slopes[at, :FEATURES], odds[cell], features[row + cell])
    return loss


@compiled
def pattern_slopes(cells, firsts, counts, features, errors, outputs, of_sums, mover, other):
    row, slope = 0, np.zeros(FEATURES, np.float32)
    for at in range(len(firsts)):
        of_sum, output = of_sums[at], outputs[at]
        for cell in range(firsts[at], firsts[at] + counts[at]):
            feature, error = features[row], errors[row]
            for k in range(len(slope)):
                slope[k] = of_sum[k] + error * output[k] if feature[k] > 0 else np.float32(0)
            add(mover[cells[cell, MOVER]], np.float32(1), slope)
            add(other[cells[cell, OTHER]], np.float32(1), slope)
            row += 1


def summed_features(network: Network, batch: tuple) -> tuple[np.ndarray, np.ndarray]:
    """`batch` has all cells, and its positions' first ones and counts."""
    table, counts = BASIS @ network["pairs"], batch[2]
    features = np.empty((counts.sum(), FEATURES), np.float32)
    sums = np.zeros((len(counts), FEATURES), np.float32)
    cell_features(table, np.roll(table, HALF, 1), *batch, features, sums)
    return features, sums


def layers(network: Network, sums: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    hidden = np.maximum(0, POOLING * sums @ network["hidden"] + network["hidden_bias"])
    return hidden, hidden @ network["output"] + network["output_bias"]


def slopes_of(network: Network, batch: tuple, chosen, targets) -> tuple[Network, np.ndarray]:
    """The loss's gradient, then the scores' mean squared error and the ranks' mean surprise."""
    features, sums = summed_features(network, batch)
    hidden, outputs = layers(network, sums)

    of_outputs, near = np.zeros_like(outputs), np.zeros_like(network["nearness"])
    errors = np.zeros(len(features), np.float32)
    ranking = features, outputs, network["nearness"], errors, of_outputs, near
    surprise = rank_errors(*batch, chosen, *ranking) / (chosen >= 0).sum()
    of_outputs[:, -1] = 0.5 + np.tanh(outputs[:, -1] / 2) / 2 - targets
    of_hidden = of_outputs @ network["output"].T * (hidden > 0)
    of_sums = POOLING * of_hidden @ network["hidden"].T
    mover, other = np.zeros((2, len(PATTERNS), FEATURES), np.float32)
    pattern_slopes(*batch, features, errors, outputs, of_sums, mover, other)
    slopes = {
        "pairs": BASIS.T @ (mover + np.roll(other, HALF, 1)),
        "hidden": POOLING * sums.T @ of_hidden,
        "hidden_bias": of_hidden.sum(0),
        "output": hidden.T @ of_outputs,
        "output_bias": of_outputs.sum(0),
        "nearness": near,
    }
    return slopes, np.array([np.mean(of_outputs[:, -1] ** 2), surprise])


def fit(network: Network, samples: Samples, steps: int, rate: float = 0.008) -> Network:
    network = {name: each.copy() for name, each in network.items()}
    adam = Adam(network, decay=0.01)
    firsts, random = np.cumsum(samples.counts) - samples.counts, np.random.default_rng(steps)
    losses = []
    for step in range(1, steps + 1):
        some = random.integers(len(firsts), size=BATCH)
        batch = samples.cells, firsts[some], samples.counts[some]
        slopes, loss = slopes_of(network, batch, samples.chosen[some], samples.targets[some])
        losses.append(loss)
        adam.step(slopes, rate * (1 - step / steps))
    error, surprise = np.mean(losses[-steps // 20 :], 0)
    print(f"{len(firsts)} positions: error {error**0.5:.4f}, surprise {surprise:.3f}", flush=True)
    return network


def rounded(network: Network, samples: Samples | None, limits: dict[str, int]) -> Weights:
    """Each feature gets a unit that leaves its sums room to be three times the largest seen."""
    sums = np.full(FEATURES, 200.0)
    if samples:
        firsts = np.cumsum(samples.counts) - samples.counts
        some = slice(None, None, 1 + len(firsts) // 20_000)
        batch = samples.cells, firsts[some].copy(), samples.counts[some].copy()
        sums = summed_features(network, batch)[1].max(0)
    units = np.minimum(10_000 / np.maximum(1, np.maximum(sums, np.roll(sums, HALF))), 200)
    hidden_unit, layer, fine = 256, 1 << 12, 8
    output_units = layer * np.append(64 * 256 / units, POINTS)
    nearness = 64 * (network["nearness"][:, :-1] - network["nearness"][:, -1:])
    return Weights(
        pairs=triangle(whole(fine * units * (SHARES @ network["pairs"]))),
        hidden=whole(layer * hidden_unit * POOLING * network["hidden"].T / units),
        hidden_bias=whole(layer * (hidden_unit * network["hidden_bias"] + 0.5)),
        output=whole((output_units * network["output"] / hidden_unit).T),
        output_bias=whole(output_units * network["output_bias"] + layer / 2),
        nearness=[triangle(whole(each)) for each in nearness],
        limits=limits,
    )


def whole(numbers: np.ndarray) -> list:
    return np.rint(numbers).astype(int).tolist()


def triangle(flat: list) -> list[list]:
    return [flat[row * (row + 1) // 2 :][: row + 1] for row in range(int((2 * len(flat)) ** 0.5))]
