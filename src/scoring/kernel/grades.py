"""The scale of scores inside the search.

A grade numbers the possible results without gaps: a win is `base` plus the moves that the winner
had left, the winning one included. Unlike a score it does not depend on where it is counted from,
so it passes up the tree and through the table by negation alone. `base` is 0 in a solve, and
HEURISTIC_LIMIT in a depth search, whose heuristic scores are their own grades.
"""

import cython

from plystorm.scoring import score as scale
from plystorm.scoring.kernel.native import native

WIN = cython.declare(cython.int, scale.WIN)
HEURISTIC_LIMIT = cython.declare(cython.int, scale.HEURISTIC_LIMIT)


@native
def win_in(plies: cython.int, empty: cython.int) -> cython.int:
    """The grade, less `base`, of whoever wins on that ply. 0 if the board is full before."""
    return max(0, (empty + 2 - plies) >> 1)


@native
def score_of(grade: cython.int, empty: cython.int, base: cython.int) -> cython.int:
    if grade > base:
        return WIN - ((empty + 1) | 1) + 2 * (grade - base)
    if grade < -base:
        return (empty & ~1) + 2 + 2 * (grade + base) - WIN
    return grade


@native
def grade_from(score: cython.int, empty: cython.int, base: cython.int) -> cython.int:
    """The lowest grade that is worth at least `score`."""
    if score > HEURISTIC_LIMIT:
        return base + max(1, win_in((WIN - score - 1) | 1, empty))
    if score < -HEURISTIC_LIMIT:
        return -base - win_in(max(2, (WIN + score + 1) & ~1), empty)
    return max(-base, min(score, base + 1))


@native
def grade_up_to(score: cython.int, empty: cython.int, base: cython.int) -> cython.int:
    """The highest grade that is worth at most `score`."""
    return grade_from(score + 1, empty, base) - 1


@native
def solve_target(lower: cython.int, upper: cython.int) -> cython.int:
    """The grade to probe next, with lower < target <= upper.

    A probe far from a draw asks about a quick win, which takes a shallow tree to settle. So this
    bisects, but stays at least halfway out to the farther bound.
    """
    middle: cython.int = lower + (upper - lower) // 2
    if middle <= 0:
        return min(middle, -(-lower // 2)) + 1
    return max(middle, upper // 2) + 1


def next_probe(empty: int, lower: int, upper: int) -> int | None:
    """`Scorer.probe` for a position with that many empty cells."""
    least: cython.int = grade_from(lower, empty, 0)
    most: cython.int = grade_up_to(upper, empty, 0)
    return score_of(solve_target(least, most), empty, 0) if least < most else None
