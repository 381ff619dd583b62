# What a stone would make on a cell: a shape along each line, and a threat from all four.
#
# Shapes follow from the rules alone, and only fives through the stone count. A window's two outer
# cells matter only where six in a row do not win.


cdef inline int index_of(Word window) noexcept nogil:
    """Leaves out the middle cell, and puts the outer ones last."""
    return window >> 2 & 0xFF | window >> 4 & 0x3FF00 | (window & 3) << 18


cdef inline int shapes_in(Lookups *lookups, Word window) noexcept nogil:
    """Side 0's shape, plus 16 times side 1's."""
    return lookups.shapes[index_of(window) & lookups.window_mask]


cdef inline void fill_shapes(Lookups *lookups, int side, bint exact) noexcept nogil:
    """Fuller windows come before emptier ones."""
    cdef int index
    for index in range(lookups.window_mask, -1, -1):
        window = (index & 0xFF) << 2 | (index & 0x3FF00) << 4 | index >> 18
        lookups.shapes[index] |= shape_in(lookups, window, side, exact) << 4 * side


cdef inline int shape_in(Lookups *lookups, int window, int side, bint exact) noexcept nogil:
    """One step below the best shape that another stone gives, graded by the ways to that."""
    cdef bint fouls = lookups.renju and side == 0
    cdef int run = run_through(window, side)
    if run >= 5:
        return FIVE if run == 5 or not exact else OVERLINE if fouls else DEAD
    cdef int best = DEAD
    cdef int ways = 0
    cdef int after
    cdef Word free = empty_in(window) & NEARBY
    while free:
        after = shapes_in(lookups, window | (free & -free) << side) >> 4 * side & 15
        after = DEAD if after > FIVE else after - (after in (WIDE_TWO, WIDE_THREE))
        ways = 1 if after > best else ways + (after == best)
        best = max(best, after)
        free &= free - 1
    if best == FIVE:
        return FOUR if ways == 1 else DOUBLE_FOUR if fouls and run < 4 else OPEN_FOUR
    if best == OPEN_FOUR:
        return WIDE_THREE if ways > 1 else OPEN_THREE
    if best == OPEN_THREE:
        return WIDE_TWO if ways > 3 else OPEN_TWO
    if best == OPEN_TWO:
        return WIDE_ONE if ways > 4 else OPEN_ONE
    return THREE if best == FOUR else TWO if best == THREE else ONE if best == TWO else DEAD


cdef inline int run_through(int window, int side) noexcept nogil:
    """How many of the side's stones stand in a row, with one on the middle cell."""
    cdef int left = MIDDLE
    cdef int right = MIDDLE
    while left > 0 and window >> left - 2 & 3 == side + 1:
        left -= 2
    while window >> right + 2 & 3 == side + 1:
        right += 2
    return (right - left) // 2 + 1


cdef inline Word empty_in(Word line) noexcept nogil:
    """The low bit of each empty cell."""
    cdef Word low_bits = 0x5555555555555555
    return ~(line | line >> 1) & low_bits


cdef inline int threat_from(int best, int second) noexcept nogil:
    """From a cell's two best shapes."""
    if best == FIVE:
        return MAKES_FIVE
    if best == OPEN_FOUR or second == FOUR:
        return MAKES_OPEN_FOUR
    if best == FOUR:
        if second >= OPEN_THREE:
            return MAKES_FOUR_THREE
        return MAKES_FOUR_AND_MORE if second == THREE else MAKES_FOUR
    if second >= OPEN_THREE:
        return MAKES_TWO_THREES
    return MAKES_THREE if best >= OPEN_THREE else NO_THREAT
