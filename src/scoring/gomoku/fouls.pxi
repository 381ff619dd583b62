# Renju's forbidden moves. Black may make no overline, two fours or two open threes, except by a
# five. A three counts only if a stone that is itself allowed makes a straight four of it.


cdef inline int pattern_with_fouls(int *shape) noexcept nogil:
    """Of Black's four shapes, sorted."""
    cdef int[4] five = [DEAD, DEAD, DEAD, FIVE]
    cdef int threes = 0
    for at in range(4):
        if shape[at] == FIVE:
            return pattern_number(five)
        threes += shape[at] in (OPEN_THREE, WIDE_THREE)
    if shape[3] > FIVE or shape[2] >= FOUR:
        return FOUL
    if threes > 1:
        return DOUBTFUL_FOUR if shape[3] >= FOUR else DOUBTFUL
    return pattern_number(shape)


cdef inline bint is_forbidden(Board *board, int side, int cell) noexcept nogil:
    return board.cells[cell].pattern[side] >= FOUL and is_foul(board, cell)


cdef bint is_foul(Board *board, int cell) noexcept nogil:
    """It reads only the board's lines, on which it tries stones."""
    cdef int shapes = shapes_at(board, cell, 0)
    cdef int pattern = board.lookups.pattern_of[0][shapes]
    if pattern <= FOUL:
        return pattern == FOUL
    cdef int threes = 0
    cdef int direction
    flip(board, cell, 1)
    for direction in range(4):
        if shapes >> 4 * direction & 15 in (OPEN_THREE, WIDE_THREE):
            threes += is_real_three(board, cell, direction)
    flip(board, cell, 1)
    return threes > 1


cdef inline bint is_real_three(Board *board, int cell, int direction) noexcept nogil:
    cdef Lookups *lookups = board.lookups
    cdef Word window = window_of(board, cell, direction)
    cdef Word free = empty_in(window) & NEARBY
    while free:
        if shapes_in(lookups, window | free & -free) & 15 == OPEN_FOUR:
            fourth = cell_in(free, cell, direction)
            pattern = lookups.pattern_of[0][shapes_at(board, fourth, 0)]
            if lookups.threat_of[pattern] != MAKES_FIVE and not is_foul(board, fourth):
                return True
        free &= free - 1
    return False


cdef inline int first_allowed(Board *board) noexcept nogil:
    """The first cell that the side to move may play, or NO_CELL."""
    cdef int row
    for row in range(board.lookups.size):
        free = empty_in(board.lines[row]) >> MIDDLE
        while free:
            cell = row * ROW + (lowest_index(free) >> 1)
            if not is_forbidden(board, board.side, cell):
                return cell
            free &= free - 1
    return NO_CELL


cdef inline int allowed_or_first(Board *board, int cell) noexcept nogil:
    """For a lost position, in which one move is as good as another."""
    return first_allowed(board) if is_forbidden(board, board.side, cell) else cell
