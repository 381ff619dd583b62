"""How long to think on a game clock.

A move has a target and a longest time. The longest is a deadline like any other. Short of that, a
search ends after whichever iteration comes nearest to the target, so that none is wasted.
"""

import math
from typing import NamedTuple

from plystorm.protocol.request import Request
from plystorm.tree.iterations import Clock
from plystorm.tree.root_moves import RootMoves

MOVES_TO_PLAN_FOR = 16
INCREMENT_SHARE = 0.5
"""The rest is saved, so that the clock settles at several increments and not near zero."""
MOST_TARGETS, MOST_OF_CLOCK = 4, 1 / 3
MOVE_COST_MS, RESERVED_MOVES = 50, 100
"""What a reply through a busy cluster takes with no search, and how many of those to save for."""

# What the target is multiplied by, when the best move or its score has done this.
CHANGED, FELL, STOOD = 1.6, 1.3, 0.7
STEADY_ITERATIONS = 4
GROWTH = 1.3, 4.0
"""The least and the most by which one more iteration is expected to multiply the time."""


def allowed_ms(request: Request) -> int | None:
    """How long after its receipt the reply is due, by the deadline or by the clock."""
    if request.clock_ms is None:
        return request.deadline_ms
    longest = int(min(MOST_TARGETS * _target_ms(request), MOST_OF_CLOCK * request.clock_ms))
    return longest if request.deadline_ms is None else min(longest, request.deadline_ms)


def _target_ms(request: Request) -> float:
    """As the clock comes down to its reserve, an ever smaller share of it is spent."""
    clock, increment = request.clock_ms or 0, request.increment_ms or 0
    reserve = RESERVED_MOVES * max(0, MOVE_COST_MS - increment)
    usable = clock * clock / max(1, clock + reserve)
    moves = min(MOVES_TO_PLAN_FOR, request.game.plies_left(request.position) // 2 + 1)
    return usable / moves + INCREMENT_SHARE * increment


class _Finished(NamedTuple):
    seconds: float
    """Spent on all the iterations up to this one."""
    best: str | None
    score: int


class TimePolicy:
    def __init__(self, request: Request) -> None:
        is_own_choice = request.clock_ms is not None and not request.solve
        self._target = _target_ms(request) / 1000 if is_own_choice else math.inf
        self._finished: list[_Finished] = []
        self._deepest = 0
        self._solving_since: float | None = None
        self._solver_seconds = 0.0

    def span(self, clock: Clock) -> float:
        """The seconds that a search should plan for."""
        return min(self._target, clock.end - clock.start)

    def observe(self, deepest: int, is_solving: bool, now: float) -> bool:
        """Returns whether an iteration has finished since the last call."""
        if self._solving_since is not None:
            self._solver_seconds += now - self._solving_since
        self._solving_since = now if is_solving else None
        before, self._deepest = self._deepest, deepest
        return deepest > before

    def is_enough(self, found: RootMoves, clock: Clock, now: float) -> bool:
        """Whether to stop, now that an iteration has finished."""
        if found.value.outcome:
            return True
        elapsed, score = now - clock.start, found.moves[found.best or ""].score or 0
        seconds = max(elapsed - self._solver_seconds, 1e-6)
        self._finished.append(_Finished(seconds, found.best, score))
        next_end = elapsed + seconds * (self._growth() - 1)
        wanted = self.span(clock) * self._doubt()
        return clock.start + next_end > clock.end or elapsed * next_end > wanted * wanted

    def _growth(self) -> float:
        """Over two iterations, since odd and even depths differ."""
        recent = self._finished[-3:]
        growth = math.pow(recent[-1].seconds / recent[0].seconds, 1 / max(1, len(recent) - 1))
        return min(max(growth, GROWTH[0]), GROWTH[1])

    def _doubt(self) -> float:
        *earlier, last = self._finished[-STEADY_ITERATIONS:]
        same = [each.best == last.best for each in earlier]
        # Games have their own scales, so a fall is one that exceeds the last swing.
        scores = sorted(each.score for each in earlier[-2:])
        fell = len(scores) == 2 and scores[0] - last.score > scores[1] - scores[0]
        if not all(same[-1:]):
            return CHANGED * FELL if fell else CHANGED
        return FELL if fell else STOOD if sum(same) == STEADY_ITERATIONS - 1 else 1.0
