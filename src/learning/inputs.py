"""Finds a network's inputs in the positions of random games, however their states are laid out."""

import numpy as np

from plystorm.scoring.learned.network import INPUT, Array

LARGEST_COUNT = 63
"""An integer with a wider range is taken for a set of bits."""
NOISE_BITS = 26
"""An integer of which so many bits change with most moves is a hash, and tells nothing."""
MOST_EQUATIONS = 3000


def find_inputs(seen: Array, in_order: Array, sides: Array) -> Array:
    """Each row of `seen` is a position. `in_order` has some of whole games, with their `sides`."""
    inputs = np.zeros(seen.shape[1], INPUT)
    for column, ordered, each in zip(seen.T, in_order.T, inputs, strict=True):
        low, high = int(column.min()), int(column.max())
        if high - low <= LARGEST_COUNT and not _is_set(column - low):
            each["is_count"], each["low"], each["mask"] = 1, low, (1 << high - low) - 1
        elif np.median(_popcounts(ordered[2:] ^ ordered[:-2])) < NOISE_BITS:
            each["mask"] = np.bitwise_or.reduce(column) & ~np.bitwise_and.reduce(column)
    # The last three integers are the number of moves, and a bit for each of the first 128.
    fewest, most = seen[:, -3].min(), seen[:, -3].max()
    inputs[-3] = 1, fewest, (1 << min(int(most - fewest), LARGEST_COUNT)) - 1, 0, 0
    # Where most moves are legal, which ones they are says nothing that the state does not.
    if seen[:, -3].mean() > input_count(inputs[-2:]) / 4:
        inputs["mask"][-2:] = 0
    counts = _popcounts(inputs["mask"])
    inputs["first_row"] = np.cumsum(counts) - counts
    inputs["side"] = _side_bits(in_order, sides)
    return inputs


def input_count(inputs: Array) -> int:
    return int(_popcounts(inputs["mask"]).sum())


def _is_set(values: Array) -> bool:
    """A count's frequencies rise and fall once. Those of a few bits go up and down all along."""
    frequencies = np.bincount(values)
    is_wide = len(frequencies) > 8
    return is_wide and np.abs(np.diff(frequencies[1:])).sum() > 3 * frequencies[1:].max()


def _side_bits(positions: Array, sides: Array) -> Array:
    """Bits whose parity gives the side to move, such as a flag or all the stones. Perhaps none."""
    some = np.random.default_rng(0).permutation(len(sides))[:MOST_EQUATIONS]
    positions, changed = positions[some] ^ positions[0], sides[some] ^ sides[0]
    bits = np.unpackbits(positions.view(np.uint8), axis=1, bitorder="little")
    flags = np.flatnonzero((bits == changed[:, None]).all(axis=0))
    rows = [int.from_bytes(each.tobytes(), "little") for each in positions]
    solution = 1 << int(flags[0]) if len(flags) else _solve(rows, changed.tolist())
    return np.frombuffer(solution.to_bytes(positions[0].nbytes, "little"), np.int64)


def _solve(rows: list[int], parities: list[int]) -> int:
    """A mask under which each row has its parity, by Gaussian elimination. 0 if there is none."""
    pivots: dict[int, tuple[int, int]] = {}
    for row, parity in zip(rows, parities, strict=True):
        while pivot := pivots.get(row.bit_length()):
            row, parity = row ^ pivot[0], parity ^ pivot[1]
        if row:
            pivots[row.bit_length()] = row, parity
        elif parity:
            return 0
    mask = 0
    for length, (row, parity) in sorted(pivots.items()):
        mask |= ((row & mask).bit_count() + parity) % 2 << length - 1
    return mask


def _popcounts(numbers: Array) -> Array:
    bits = np.unpackbits(np.ascontiguousarray(numbers).view(np.uint8))
    counts: Array = bits.reshape(-1, 64).sum(axis=1, dtype=np.int64)
    return counts
