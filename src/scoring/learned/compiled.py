"""A network's evaluation, compiled by Numba for this processor.

Each thread keeps the first layer's sum for the last position of each side, and changes only the
rows whose bits differ. That sum is of whole numbers, so a score never depends on what came before.
"""

import mmap
from functools import cache
from typing import Any

import numba
import numpy as np
from numba import float32, int16

from plystorm.bits import popcount
from plystorm.games.array_game import MOST_INTEGERS
from plystorm.games.caches import count_new_game
from plystorm.games.rules import Rules
from plystorm.scoring.jit import FAST, caching, inlined
from plystorm.scoring.learned.home import network_path, unusable
from plystorm.scoring.learned.network import (
    HALF,
    HIDDEN,
    INPUT,
    MOST_INPUTS,
    ONE,
    POINTS,
    SECOND,
    Array,
    Network,
    checksum,
)

MOVE_INTEGERS = 3
"""As in rules_types.pxd."""
MOST_SEEN = MOST_INTEGERS + MOVE_INTEGERS
MOST_POINTS = 100_000

_WEIGHTS = np.dtype(
    [
        ("first", np.int16, (2, MOST_INPUTS, HIDDEN)),
        ("first_bias", np.int16, (2, HIDDEN)),
        ("second", np.float32, (SECOND, HALF)),
        ("second_bias", np.float32, SECOND),
        ("output", np.float32, SECOND + 2),
        ("count", np.int64),
        ("inputs", np.int64, (MOST_SEEN, len(INPUT.fields or ()))),
    ]
)
_SCRATCH = np.dtype(
    [
        ("sums", np.int16, (2, HIDDEN)),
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
        weights["first"][:, : network.first.shape[1]] = network.first
        weights["first_bias"], weights["second_bias"] = network.first_bias, network.second_bias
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
                for k in range(HIDDEN):
                    sums[k] += row[k]
            while lost:
                row, lost = first[row_of(inputs, at, lost & -lost)], lost & lost - 1
                for k in range(HIDDEN):
                    sums[k] -= row[k]

    gated, bias, second = scratch.gated, weights.first_bias[side], weights.second
    for k in range(HALF):
        one = min(max(int16(sums[k] + bias[k]), int16(0)), int16(ONE))
        other = min(max(int16(sums[k + HALF] + bias[k + HALF]), int16(0)), int16(ONE))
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
