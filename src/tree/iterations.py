"""The time that a search has, and the depth that it searches for a part of that time."""

import math
from typing import NamedTuple


class Clock(NamedTuple):
    """The time that a search has, and the reply's `stopped` if it runs out."""

    start: float
    end: float
    reason: str


NO_CLOCK = Clock(0.0, math.inf, "time")


class Iteration(NamedTuple):
    depth: int
    """SOLVE for the solver's iteration, which goes to the end of the game."""
    until: float
    """The time at which to choose again, if it has not finished."""
