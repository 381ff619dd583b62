"""Helpers for bitboards, which give the same answers in Python as in an ArrayGame's compiled rules.

Compiled integers have 64 bits and a sign, so a board with its top bit set is negative.
"""

__all__ = ["lowest_bit", "popcount", "shift", "signed"]

_ALL = (1 << 64) - 1
_TOP = 1 << 63


def signed(number: int) -> int:
    """Its low 64 bits, as a signed integer."""
    return (number + _TOP & _ALL) - _TOP


def shift(bits: int, places: int) -> int:
    """To the left, or for negative `places` to the right. Zeros come in at either end."""
    return signed(bits << places if places >= 0 else (bits & _ALL) >> -places)


def popcount(bits: int) -> int:
    """How many of the 64 bits are set."""
    return (bits & _ALL).bit_count()


def lowest_bit(bits: int) -> int:
    """The index of the lowest bit that is set, or 64 if none is."""
    return popcount((bits & -bits) - 1)
