"""A network as it is trained: in floating point, with its gradient.

Each side's first layer is the sum of its own and a common one, so what holds for both is learned
from the positions of both. A batch meets few of the patterns' rows, so those learn by plain
gradient descent, as they are met.
"""

from typing import Any, NamedTuple, Self

import numpy as np
from numba import float32

from plystorm.learning.inputs import input_count
from plystorm.scoring.jit import compiled
from plystorm.scoring.learned.compiled import LOW, add_patterns, bits_of, row_of, side_of, table_of
from plystorm.scoring.learned.network import (
    FIRST_PATTERN_SUM,
    HALF,
    HIDDEN,
    MOST_PATTERNS,
    ONE,
    PATTERN_ROWS,
    PATTERN_WIDTH,
    SECOND,
    Array,
    Network,
)
from plystorm.scoring.learned.vectors import add_row

_LATER = "second", "second_bias", "output"


class Model(NamedTuple):
    """What it shares with `Network` is described there."""

    inputs: Array
    unit: float
    keys: Array
    patterns: Array
    common: Array
    own: Array
    second: Array
    second_bias: Array
    output: Array

    @classmethod
    def untrained(
        cls, inputs: Array, in_patterns: Array, unit: float, random: np.random.Generator
    ) -> Self:
        """`in_patterns` says of each input and each pattern whether the one is in the other."""
        rows, count = input_count(inputs) + 1, in_patterns.shape[1]
        keys = random.integers(PATTERN_ROWS, size=(2, rows, count), dtype=np.uint16)
        keys[:, :-1] *= in_patterns
        weights = {
            "patterns": np.zeros((PATTERN_ROWS if count else 0, PATTERN_WIDTH)),
            "common": random.normal(0, 0.02, (rows, HIDDEN)),
            "own": np.zeros((2, rows, HIDDEN)),
            "second": random.normal(0, 0.15, (SECOND, HALF)),
            "second_bias": np.full(SECOND, 0.3),
            "output": random.normal(0, 0.1, SECOND + 1),
        }
        weights["common"][-1] = 0.4
        return cls(inputs, unit, keys, *(each.astype(np.float32) for each in weights.values()))

    @property
    def weights(self) -> dict[str, Array]:
        """Those that `slopes` leaves to an optimiser."""
        return {name: getattr(self, name) for name in ("common", "own", *_LATER)}

    def for_play(self, positions: int = 0) -> Network:
        patterns, first = (
            np.rint(ONE * each).clip(-32767, 32767).astype(np.int16)
            for each in (self.patterns, self.common + self.own)
        )
        later = [getattr(self, name).copy() for name in _LATER]
        return Network(self.inputs, float(self.unit), positions, self.keys, patterns, first, *later)

    def slopes(self, seen: Array, targets: Array, pattern_rate: float) -> dict[str, Array]:
        """The gradient of the cross-entropy with these chances of winning."""
        layers = self.common + self.own, self.second, self.second_bias, self.output
        slopes, count = tuple(map(np.zeros_like, layers)), self.keys.shape[2]
        keys = np.zeros((*self.keys.shape[:2], MOST_PATTERNS), np.uint16)
        keys[..., :count] = self.keys
        patterns = keys, count, self.patterns, np.float32(pattern_rate)
        _add_slopes(layers, slopes, patterns, table_of(self.inputs), seen, targets)
        return dict(zip(self.weights, (slopes[0][0] + slopes[0][1], *slopes), strict=True))


def inputs_set_in(inputs: Array, seen: Array) -> Array:
    """For each position and each input."""
    is_set = np.zeros((len(seen), input_count(inputs) + 1), bool)
    rows = np.empty(is_set.shape[1], np.int64)
    for position, selected in zip(seen, is_set, strict=True):
        selected[rows[: _list_rows(table_of(inputs), position, rows)]] = True
    return is_set[:, :-1]


@compiled
def _add_slopes(
    layers: Any, slopes: Any, patterns: Any, inputs: Array, seen: Array, targets: Array
) -> None:
    first, second, second_bias, output = layers
    of_first, of_second, of_second_bias, of_output = slopes
    keys, pattern_count, pattern_rows, pattern_rate = patterns
    rows, zero, one = np.empty(first.shape[1], np.int64), float32(0), float32(1)
    sums, of_sums = np.empty(HIDDEN, float32), np.empty(HIDDEN, float32)
    gated, of_gated, hidden = np.empty(HALF, float32), np.empty(HALF, float32), second_bias.copy()
    places, step = np.empty(MOST_PATTERNS, np.uint16), np.empty(PATTERN_WIDTH, float32)
    for sample in range(len(seen)):
        side, count = side_of(inputs, seen[sample]), _list_rows(inputs, seen[sample], rows)
        sums[:], places[:] = 0, 0
        for at in range(count):
            add_row(sums, first[side, rows[at]], HIDDEN)
            add_row(places, keys[side, rows[at]], MOST_PATTERNS)
        add_patterns(sums, pattern_rows, places[:pattern_count])
        for k in range(HIDDEN):
            sums[k] = min(max(sums[k], zero), one)
        for k in range(HALF):
            gated[k], of_gated[k] = sums[k] * sums[HIDDEN - 1 - k], zero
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
            left, right = sums[k], sums[HIDDEN - 1 - k]
            of_sums[k] = of_gated[k] * right * ((left > zero) & (left < one))
            of_sums[HIDDEN - 1 - k] = of_gated[k] * left * ((right > zero) & (right < one))
        for at in range(count):
            add_row(of_first[side, rows[at]], of_sums, HIDDEN)
        for k in range(PATTERN_WIDTH):
            step[k] = -pattern_rate * of_sums[FIRST_PATTERN_SUM + k]
        for at in range(pattern_count):
            add_row(pattern_rows[places[at]], step, PATTERN_WIDTH)


@compiled
def _list_rows(inputs: Array, seen: Array, rows: Array) -> int:
    """Writes the rows of the first layer that a position selects, and returns their number."""
    rows[0], count = len(rows) - 1, 1
    for at in range(len(seen)):
        bits = bits_of(inputs, at, seen[at] - inputs[at, LOW])
        while bits:
            rows[count], bits, count = row_of(inputs, at, bits & -bits), bits & bits - 1, count + 1
    return count
