"""How a game's states are packed into words, whatever their layout.

Each integer is a count or a set of bits, whichever is shorter. Those are the digits of numbers of
mixed radix. The ranges come from random games, so a build may meet a state that does not fit.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

WORD = 2**64
LONGEST_DIGIT = 32
SURE_SPAN = 16
"""Random games find all of so small a range. A larger one gets half as much again at each end."""


class Extent(NamedTuple):
    """The values that an integer has had."""

    low: int
    high: int
    some: int
    every: int
    """The bits that were set in some of them, and in every one."""

    def joined(self, other: "Extent") -> "Extent":
        low, high = min(self.low, other.low), max(self.high, other.high)
        return Extent(low, high, self.some | other.some, self.every & other.every)

    def holds(self, value: int) -> bool:
        return self.joined(Extent(value, value, value, value)) == self

    def doubled(self) -> "Extent":
        span, varying = self.high - self.low, (self.some ^ self.every) % WORD
        below = (1 << varying.bit_length()) - 1
        below -= WORD * (below >= WORD // 2)
        low, high = _reaching(self.low, self.high, span)
        return Extent(low, high, self.some | below, self.every & ~below)


class Digit(NamedTuple):
    """It is `(state[at] >> shift & mask) - low`, and adds itself times `weight` to its word."""

    at: int
    shift: int
    mask: int
    low: int
    radix: int
    word: int = 0
    weight: int = 1


class Guard(NamedTuple):
    """The bits of an integer that are the same in all states."""

    at: int
    mask: int
    bits: int


class Packing(NamedTuple):
    digits: list[Digit]
    guards: list[Guard]
    bits: list[int]
    """Of each word."""


def packing_of(extents: Sequence[Extent]) -> Packing:
    digits, guards, sizes = [], [], [1]
    for at, (low, high, some, every) in enumerate(extents):
        varying = (some ^ every) % WORD
        low, high = _reaching(low, high, (high - low) // 2 if high - low >= SURE_SPAN else 0)
        if high - low + 1 < 1 << min(varying.bit_count(), LONGEST_DIGIT):
            parts = [Digit(at, 0, WORD - 1, low % WORD, high - low + 1)]
        else:
            parts = list(_runs_of_bits(at, varying))
            guards.append(Guard(at, WORD - 1 - varying, every % WORD))
        for each in parts:
            sizes += [1] if sizes[-1] * each.radix > WORD else []
            digits.append(each._replace(word=len(sizes) - 1, weight=sizes[-1]))
            sizes[-1] *= each.radix
    return Packing(digits, guards, [(each - 1).bit_length() for each in sizes])


def _runs_of_bits(at: int, mask: int) -> Iterator[Digit]:
    for run in re.finditer(f"1{{1,{LONGEST_DIGIT}}}", f"{mask:b}"[::-1]):
        yield Digit(at, run.start(), (1 << len(run[0])) - 1, 0, 1 << len(run[0]))


def _reaching(low: int, high: int, further: int) -> tuple[int, int]:
    """What has never been negative is taken for a count."""
    return max(low - further, 0 if low >= 0 else -WORD // 2), min(high + further, WORD // 2 - 1)
