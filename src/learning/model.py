"""A network as it is trained: in floating point, with its gradient.

Each side's first layer is the sum of its own and a common one, so what holds for both is learned
from the positions of both.
"""

from typing import Any

import numpy as np
from numba import float32

from plystorm.learning.inputs import input_count
from plystorm.scoring.jit import compiled
from plystorm.scoring.learned.compiled import LOW, bits_of, row_of, side_of, table_of
from plystorm.scoring.learned.network import HALF, HIDDEN, ONE, SECOND, Array, Network

Weights = dict[str, Array]


def untrained(inputs: Array, random: np.random.Generator) -> Weights:
    """The last row of a first layer is its bias."""
    rows = input_count(inputs) + 1
    weights = {
        "common": random.normal(0, 0.02, (rows, HIDDEN)),
        "own": np.zeros((2, rows, HIDDEN)),
        "second": random.normal(0, 0.15, (SECOND, HALF)),
        "second_bias": np.full(SECOND, 0.3),
        "output": random.normal(0, 0.1, SECOND + 1),
    }
    weights["common"][-1] = 0.4
    return {name: each.astype(np.float32) for name, each in weights.items()}


def for_play(weights: Weights, inputs: Array, unit: float, positions: int = 0) -> Network:
    first = np.rint(ONE * (weights["common"] + weights["own"])).clip(-32767, 32767).astype(np.int16)
    later = [weights[name].copy() for name in ("second", "second_bias", "output")]
    return Network(inputs, unit, positions, first[:, :-1], first[:, -1], *later)


def slopes_of(weights: Weights, inputs: Array, seen: Array, targets: Array) -> Weights:
    """The gradient of the cross-entropy with these chances of winning."""
    slopes = {name: np.zeros_like(each) for name, each in weights.items() if name != "common"}
    layers = weights["common"] + weights["own"], *(weights[name] for name in list(slopes)[1:])
    _add_slopes(layers, tuple(slopes.values()), table_of(inputs), seen, targets)
    return slopes | {"common": slopes["own"][0] + slopes["own"][1]}


@compiled
def _add_slopes(layers: Any, slopes: Any, inputs: Array, seen: Array, targets: Array) -> None:
    first, second, second_bias, output = layers
    of_first, of_second, of_second_bias, of_output = slopes
    rows, zero, one = np.empty(first.shape[1], np.int64), float32(0), float32(1)
    sums, of_sums = np.empty(HIDDEN, float32), np.empty(HIDDEN, float32)
    gated, of_gated, hidden = np.empty(HALF, float32), np.empty(HALF, float32), second_bias.copy()
    for sample in range(len(seen)):
        side, count = side_of(inputs, seen[sample]), _list_rows(inputs, seen[sample], rows)
        sums[:] = 0
        for at in range(count):
            row = first[side, rows[at]]
            for k in range(HIDDEN):
                sums[k] += row[k]
        for k in range(HIDDEN):
            sums[k] = min(max(sums[k], zero), one)
        for k in range(HALF):
            gated[k], of_gated[k] = sums[k] * sums[k + HALF], zero
        odds = output[SECOND]
        for j in range(SECOND):
            total = second_bias[j]
            for k in range(HALF):
                total += gated[k] * second[j, k]
            hidden[j] = max(total, zero)
            odds += hidden[j] * output[j]

        error = float32(1 / (1 + np.exp(-min(max(odds, -20), 20))) - targets[sample])
        of_output[SECOND] += error
        for j in range(SECOND):
            if hidden[j] > 0:
                slope = error * output[j]
                of_output[j] += error * hidden[j]
                of_second_bias[j] += slope
                for k in range(HALF):
                    of_second[j, k] += slope * gated[k]
                    of_gated[k] += slope * second[j, k]
        for k in range(HALF):
            left, right = sums[k], sums[k + HALF]
            of_sums[k] = of_gated[k] * right * ((left > zero) & (left < one))
            of_sums[k + HALF] = of_gated[k] * left * ((right > zero) & (right < one))
        for at in range(count):
            row = of_first[side, rows[at]]
            for k in range(HIDDEN):
                row[k] += of_sums[k]


@compiled
def _list_rows(inputs: Array, seen: Array, rows: Array) -> int:
    """Writes the rows of the first layer that a position selects, and returns their number."""
    rows[0], count = len(rows) - 1, 1
    for at in range(len(seen)):
        bits = bits_of(inputs, at, seen[at] - inputs[at, LOW])
        while bits:
            rows[count], bits, count = row_of(inputs, at, bits & -bits), bits & bits - 1, count + 1
    return count
