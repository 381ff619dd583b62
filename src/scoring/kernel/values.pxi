# The search's own scale of values, and its conversion to and from the scores of score.py.
#
# Values number the possible results without gaps: a win is `base` plus the moves that the winner
# had left, the winning one included. Unlike a score, a value does not depend on where it is counted
# from, so it needs no mate-distance adjustment, and passes up the tree and through the table by
# negation alone. `base` is 0 in a solve. In a depth search it is HEURISTIC_LIMIT, and a heuristic
# score is its own value.


cdef inline int win_in(int plies, int empty) noexcept nogil:
    """The value, less `base`, of whoever wins on that ply. 0 if the board is full before."""
    return max(0, (empty + 2 - plies) >> 1)


cdef inline int score_of(int value, int empty, int base) noexcept nogil:
    if value > base:
        return WIN - ((empty + 1) | 1) + 2 * (value - base)
    if value < -base:
        return (empty & ~1) + 2 + 2 * (value + base) - WIN
    return value


cdef inline int value_at_least(int score, int empty, int base) noexcept nogil:
    """The lowest value that is worth at least `score`."""
    if score > HEURISTIC_LIMIT:
        return base + max(1, win_in((WIN - score - 1) | 1, empty))
    if score < -HEURISTIC_LIMIT:
        return -base - win_in(max(2, (WIN + score + 1) & ~1), empty)
    return max(-base, min(score, base + 1))


cdef inline int value_at_most(int score, int empty, int base) noexcept nogil:
    """The highest value that is worth at most `score`."""
    return value_at_least(score + 1, empty, base) - 1


cdef inline int solve_target(int lower, int upper) noexcept nogil:
    """The target of a solve's next null-window search, with lower < target <= upper.

    A target far from a draw asks about a quick win, which takes a shallow tree to settle. So this
    bisects, but stays at least halfway out to the farther bound. On a large board even that tree is
    vast, so the target comes in by a few moves at a time. On the largest, where each further move
    makes the tree some five times as large, it comes in by one.
    """
    cdef int most_moves = 21 if STANDARD_BOARD else 4 if sizeof(Bits) == sizeof(Word) else 1
    cdef int middle = lower + (upper - lower) // 2
    if middle <= 0:
        return min(middle, -(-lower // 2), lower + most_moves) + 1
    return max(middle, upper // 2, upper - most_moves) + 1


def next_probe(empty, lower, upper):
    """`solve_target` in scores, for that many empty cells. None if the bounds leave one value."""
    cdef int least = value_at_least(lower, empty, 0)
    cdef int most = value_at_most(upper, empty, 0)
    return score_of(solve_target(least, most), empty, 0) if least < most else None
