"""A learned network, and its file.

It sees the integers of a state, each as a row of bits. The bits that are set select rows of the
first layer, which are summed. If the game declares a board, each pattern of its cells adds a short
row too. The sums are clipped and multiplied in pairs, the first with the last, and a small second
layer gives the logarithm of the odds that the side to move wins.
"""

import io
import zipfile
from hashlib import blake2b
from typing import Any, NamedTuple

import numpy as np

FORMAT = 1
HIDDEN, SECOND = 256, 16
HALF = HIDDEN // 2
MOST_INPUTS = 4096
MOST_PATTERNS, PATTERN_ROWS, PATTERN_WIDTH = 128, 1 << 16, 32
FIRST_PATTERN_SUM = HALF - PATTERN_WIDTH // 2
"""The patterns add to the sums in the middle, which pair with one another."""
ONE = 512
"""The first layer is played in whole numbers, with this for 1."""
POINTS = 256
"""A score of so many points multiplies the odds of winning by e. The kernel has the same."""

Array = np.ndarray[Any, Any]

INPUT = np.dtype([(name, np.int64) for name in ("is_count", "low", "mask", "first_row", "side")])
"""How one integer becomes bits. A count sets as many as it exceeds `low` by, and any other integer
is taken as it is. Those in `mask` are inputs, numbered from `first_row`.

Each side to move has its own first layer. The side is the parity of all the bits in `side`.
"""


class Network(NamedTuple):
    inputs: Array
    """An INPUT for each integer."""
    unit: float
    """In a game with margins, so many of its points make one of the margin. Otherwise 1."""
    positions: int
    """Of self-play, from which it has learned."""
    keys: Array
    """By side, input and pattern. The sum of a pattern's keys, in 16 bits, is its row's number."""
    patterns: Array
    first: Array
    """By side and input. Here and in `keys`, the last input is always set."""
    second: Array
    second_bias: Array
    output: Array
    """Its last weight is a constant."""

    @classmethod
    def read(cls, content: bytes) -> "Network":
        """Raises ValueError if it is not a whole network of this version."""
        arrays = read_arrays(content, FORMAT)
        arrays["unit"], arrays["positions"] = float(arrays["unit"]), int(arrays["positions"])
        return cls(**arrays)

    def content(self) -> bytes:
        return written_arrays(self._asdict(), FORMAT)


def checksum(content: bytes) -> str:
    return blake2b(content, digest_size=8).hexdigest()


def written_arrays(arrays: dict[str, Any], version: int) -> bytes:
    np.savez(file := io.BytesIO(), format=version, **arrays)
    return file.getvalue()


def read_arrays(content: bytes, version: int) -> dict[str, Any]:
    try:
        arrays = dict(np.load(io.BytesIO(content)))
        found = arrays.pop("format")
    except (ValueError, KeyError, EOFError, TypeError, zipfile.BadZipFile):
        raise ValueError("it is cut short or damaged") from None
    if found != version:
        raise ValueError(f"its format is {found}, and this release reads {version}")
    return arrays
