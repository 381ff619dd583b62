"""A network's evaluation, compiled by Numba for this processor.

Each thread keeps the first layer's sum for the last position of each side, and changes only the
rows whose bits differ. That sum is of whole numbers, so a score never depends on what came before.
"""

import mmap
from functools import cache
from typing import Any

import numba
import numpy as np
from numba import float32, int16, uint16

from plystorm.bits import popcount
from plystorm.games.array_game import MOST_INTEGERS
from plystorm.games.caches import count_new_game
from plystorm.games.rules import Rules
from plystorm.scoring.jit import FAST, caching, inlined
from plystorm.scoring.learned.home import network_path, unusable
from plystorm.scoring.learned.network import (
    FIRST_PATTERN_SUM,
    HALF,
    HIDDEN,
    INPUT,
    MOST_INPUTS,
    MOST_PATTERNS,
    ONE,
    PATTERN_ROWS,
    PATTERN_WIDTH,
    POINTS,
    SECOND,
    Array,
    Network,
    checksum,
)
from plystorm.scoring.learned.vectors import add_row

MOVE_INTEGERS = 3
"""As in rules_types.pxd."""
MOST_SEEN = MOST_INTEGERS + MOVE_INTEGERS
MOST_POINTS = 100_000
LANES = HIDDEN + MOST_PATTERNS
"""The keys lie beside the first layer's weights, and are summed with them."""

_WEIGHTS = np.dtype(
    [
        ("first", np.int16, (2, MOST_INPUTS, LANES)),
        ("first_bias", np.int16, (2, LANES)),
        ("patterns", np.int16, (PATTERN_ROWS, PATTERN_WIDTH)),
        ("second", np.float32, (SECOND, HALF)),
        ("second_bias", np.float32, SECOND),
        ("output", np.float32, SECOND + 2),
        ("count", np.int64),
        ("pattern_count", np.int64),
        ("inputs", np.int64, (MOST_SEEN, len(INPUT.fields or ()))),
    ]
)
_SCRATCH = np.dtype(
    [
        ("sums", np.int16, (2, LANES)),
        ("whole", np.int16, LANES),
        ("gated", np.float32, HALF),
        ("last", np.int64, (2, MOST_SEEN)),
    ]
)
IS_COUNT, LOW, MASK, FIRST_ROW, SIDE = range(5)


class CompiledNetwork:
    """What the kernels need to call a network. It must outlive them."""

    scratch_bytes = _SCRATCH.itemsize

    def __init__(self, network: Network) -> None:
        # Mapped memory is aligned, and the rows that are not used take none.
        self._weights = np.frombuffer(mmap.mmap(-1, _WEIGHTS.itemsize), _WEIGHTS)
        weights, count = self._weights[0], len(network.inputs)
        first = np.concatenate([network.first, network.keys.view(np.int16)], axis=2)
        _, rows, lanes = first.shape
        weights["first"][:, : rows - 1, :lanes] = first[:, :-1]
        weights["first_bias"][:, :lanes], weights["pattern_count"] = first[:, -1], lanes - HIDDEN
        weights["patterns"][: len(network.patterns)] = network.patterns
        weights["second_bias"] = network.second_bias
        weights["second"], weights["output"][:-1] = network.second / ONE**2, network.output
        weights["count"], weights["inputs"][:count] = count, table_of(network.inputs)
        self.unit, self.positions = network.unit, network.positions
        self.address, self.function = self._weights.ctypes.data, compiled_judge().address


def load_network(game: Rules[Any], wanted: str) -> CompiledNetwork:
    """By its checksum. Raises RequestError."""
    path = network_path(game, wanted)
    try:
        if checksum(content := path.read_bytes()) != wanted:
            raise ValueError("it is cut short or damaged")
        network = Network.read(content)
    except (OSError, ValueError) as error:
        raise unusable(path, error) from None
    count_new_game(weight=4)
    return CompiledNetwork(network)


def table_of(inputs: Array) -> Array:
    return inputs.view(np.int64).reshape(len(inputs), -1)


@inlined
def side_of(inputs: Array, seen: Array) -> int:
    bits = 0
    for at in range(len(seen)):
        bits ^= seen[at] & inputs[at, SIDE]
    return popcount(bits) & 1


@inlined
def bits_of(inputs: Array, at: int, above_low: int) -> int:
    counted = (1 << min(max(above_low, 0), 63)) - 1
    bits: int = (counted if inputs[at, IS_COUNT] else above_low) & inputs[at, MASK]
    return bits


@inlined
def row_of(inputs: Array, at: int, bit: int) -> int:
    row: int = inputs[at, FIRST_ROW] + popcount(inputs[at, MASK] & bit - 1)
    return row


@inlined
def add_patterns(sums: Array, patterns: Array, places: Array) -> None:
    for at in range(len(places)):
        add_row(sums[FIRST_PATTERN_SUM:], patterns[uint16(places[at])], PATTERN_WIDTH)


def _judge(weights_at: Any, scratch_at: Any, seen_at: Any) -> int:
    weights, scratch = numba.carray(weights_at, 1)[0], numba.carray(scratch_at, 1)[0]
    inputs, seen = weights.inputs, numba.carray(seen_at, weights.count)
    side = side_of(inputs, seen)
    sums, last, first = scratch.sums[side], scratch.last[side], weights.first[side]
    for at in range(len(seen)):
        value = seen[at] - inputs[at, LOW]
        if value != last[at]:
            bits, before = bits_of(inputs, at, value), bits_of(inputs, at, last[at])
            last[at], gained, lost = value, bits & ~before, before & ~bits
            while gained:
                row, gained = first[row_of(inputs, at, gained & -gained)], gained & gained - 1
                for k in range(LANES):
                    sums[k] += row[k]
            while lost:
                row, lost = first[row_of(inputs, at, lost & -lost)], lost & lost - 1
                for k in range(LANES):
                    sums[k] -= row[k]

    whole, bias = scratch.whole, weights.first_bias[side]
    for k in range(LANES):
        whole[k] = sums[k] + bias[k]
    add_patterns(whole, weights.patterns, whole[HIDDEN : HIDDEN + weights.pattern_count])

    gated, second = scratch.gated, weights.second
    for k in range(HALF):
        one = min(max(whole[k], int16(0)), int16(ONE))
        other = min(max(whole[HIDDEN - 1 - k], int16(0)), int16(ONE))
        gated[k] = float32(one) * float32(other)
    odds = weights.output[SECOND]
    for j in range(SECOND):
        total = weights.second_bias[j]
        for k in range(HALF):
            total += gated[k] * second[j, k]
        odds += max(total, float32(0)) * weights.output[j]
    return int(max(-MOST_POINTS, min(odds * POINTS, MOST_POINTS)))


@cache
def compiled_judge() -> Any:
    pointers = [numba.from_dtype(_WEIGHTS), numba.from_dtype(_SCRATCH), numba.int64]
    signature = numba.int64(*map(numba.types.CPointer, pointers))
    with caching():
        return numba.cfunc(signature, cache=True, **FAST)(_judge)
