"""Networks for tests, and their evaluation in plain NumPy."""

import numpy as np

from plystorm.learning import model
from plystorm.learning.experience import PLAYED, Experience
from plystorm.learning.inputs import find_inputs
from plystorm.scoring.learned.network import HALF, ONE, POINTS


def inputs_of(game):
    experience = Experience(game, np.zeros(0, PLAYED))
    played = experience.random_games(5000)
    return find_inputs(experience.positions(played)[0], *experience.positions(played, True))


def random_weights(inputs):
    """Sixteenths, so that their sums are exact in any order."""
    random = np.random.default_rng(0)
    weights = model.untrained(inputs, random)
    for name in ("common", "own"):
        weights[name] = random.integers(-1, 2, weights[name].shape) / 16
    weights["common"][-1] = 0.5
    for name in ("second", "second_bias", "output"):
        weights[name] = random.integers(-4, 5, weights[name].shape) / 16
    return {name: each.astype(np.float32) for name, each in weights.items()}


def random_network(game, unit=1.0):
    inputs = inputs_of(game)
    return model.for_play(random_weights(inputs), inputs, unit)


def seen_in(game, position):
    codes = game.game.named_moves(position.state).values()
    low, high = (sum(1 << each % 64 for each in codes if each // 64 == at) for at in (0, 1))
    return [*position.state, len(codes), low, high]


def rows_and_side(inputs, seen):
    bits, parity = [], 0
    for value, (is_count, low, mask, _, side) in zip(seen, inputs.tolist(), strict=True):
        is_set = [value - low > at if is_count else value >> at & 1 for at in range(64)]
        bits += [is_set[at] for at in range(64) if mask >> at & 1]
        parity += sum(value >> at & side >> at & 1 for at in range(64))
    return np.flatnonzero(bits), parity % 2


def odds_of(sums, second, second_bias, output):
    sums = np.clip(sums, 0, 1)
    hidden = np.maximum(0, second @ (sums[:HALF] * sums[HALF:]) + second_bias)
    return hidden @ output[:-1] + output[-1]


def plain_score(game, network, position):
    rows, side = rows_and_side(network.inputs, seen_in(game, position))
    sums = (network.first[side, rows].sum(axis=0) + network.first_bias[side]) / ONE
    score = int(POINTS * odds_of(sums, *network[-3:]))
    return score + np.sign(score) * 1e-6  # so that a half is rounded away from 0
