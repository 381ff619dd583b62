# What threats settle without a full search. Every result here is a proof.


cdef inline int static_ending(Board *board) noexcept nogil:
    """The plies to a win that the shapes show, the negative for a loss, or else 0."""
    cdef int me = board.side
    cdef int mine = top_threat(board, me)
    cdef int theirs = top_threat(board, 1 - me)
    if mine == MAKES_FIVE:
        return 1
    if theirs == MAKES_FIVE:
        return -2 if count_of(board, 1 - me, MAKES_FIVE) > 1 or cannot_block(board) else 0
    if mine == MAKES_OPEN_FOUR:
        return 3
    if board.lookups.renju:
        return 0  # A stone can make a cell forbidden, or free it.
    # One stone cannot answer two lines, and the opponent has no four with which to gain time.
    cdef bint double = mine == MAKES_FOUR_THREE or count_of(board, me, MAKES_TWO_THREES) > 0
    return 5 if double and theirs < MAKES_FOUR else 0


cdef inline bint cannot_block(Board *board) noexcept nogil:
    if not board.lookups.renju:
        return False
    return is_forbidden(board, board.side, find_threat(board, 1 - board.side, MAKES_FIVE, 0))


cdef inline int static_ending_move(Board *board, int ending) noexcept nogil:
    """The first move of what `static_ending` found."""
    cdef int me = board.side
    if ending < 0:
        return allowed_or_first(board, find_threat(board, 1 - me, MAKES_FIVE, 0))
    cdef int threat = top_threat(board, me)
    threat = threat if threat >= MAKES_FOUR_THREE else MAKES_TWO_THREES
    cdef int cell = find_threat(board, me, threat, 0)
    while board.threats[me][cell] != threat:
        cell = find_threat(board, me, threat, cell + 1)
    return cell


cdef inline bint blocks(Board *board, int move, int target) noexcept nogil:
    """Whether after this move the opponent's stone on `target` would make no open four."""
    if move == target:
        return True
    cdef int direction = board.lookups.direction[CELLS + move - target]
    if direction < 0:
        return False
    cdef int them = 1 - board.side
    cdef int place = MIDDLE + 2 * ((move - target) // step_of(direction))
    cdef int window = window_of(board, target, direction) | board.side + 1 << place
    cdef int shape = shapes_in(board.lookups, window) >> 4 * them & 15
    cdef int shapes = board.cells[target].shapes[them] & ~(15 << 4 * direction)
    cdef int pattern = board.lookups.pattern_of[them][shapes | shape << 4 * direction]
    return board.lookups.threat_of[pattern] < MAKES_OPEN_FOUR


cdef inline bint defends(Board *board, int move, int target) noexcept nogil:
    """Whether the move stops all the opponent's open fours, of which `target` makes the first."""
    cdef int left = count_of(board, 1 - board.side, MAKES_OPEN_FOUR)
    while blocks(board, move, target):
        left -= 1
        if not left:
            return True
        target = find_threat(board, 1 - board.side, MAKES_OPEN_FOUR, target + 1)
    return False


cdef inline int find_vcf(State *state, int last) noexcept nogil:
    """VCF, victory by continuous fours: the plies to such a win, or 0 if none is found.

    To stay small, it plays only fours that lead to more, and that build on the `last` one.
    """
    cdef Board *board = &state.board
    cdef int me = board.side
    cdef int plies = static_ending(board)
    if plies:
        return max(plies, 0)
    if top_threat(board, 1 - me) == MAKES_FIVE:
        cell = find_threat(board, 1 - me, MAKES_FIVE, 0)
        return vcf_after_four(state, cell, NO_CELL) if board.threats[me][cell] >= MAKES_FOUR else 0
    cdef int least = least_useful_four(board)
    if top_threat(board, me) < least:
        return 0
    cell = find_threat(board, me, least, 0)
    while cell != NO_CELL and state.vcf_budget > 0:
        if last == NO_CELL or builds_on(board, cell, last):
            plies = vcf_after_four(state, cell, cell)
            if plies:
                return plies
        cell = find_threat(board, me, least, cell + 1)
    return 0


cdef inline int least_useful_four(Board *board) noexcept nogil:
    """In renju any four of White's may win, if its block is forbidden."""
    return MAKES_FOUR if board.lookups.renju and board.side else MAKES_FOUR_AND_MORE


cdef inline bint builds_on(Board *board, int cell, int last) noexcept nogil:
    cdef int direction = board.lookups.direction[CELLS + cell - last]
    return direction >= 0 and board.cells[cell].shapes[board.side] >> 4 * direction & 15 >= THREE


cdef inline int vcf_after_four(State *state, int four, int last) noexcept nogil:
    cdef Board *board = &state.board
    if is_forbidden(board, board.side, four):
        return 0
    state.vcf_budget -= 1
    state.nodes += 2
    cdef int plies = 1
    cdef bint needs_block = board.threats[board.side][four] < MAKES_OPEN_FOUR
    if needs_block:
        make_move(board, four)
        if not cannot_block(board):
            make_move(board, find_threat(board, 1 - board.side, MAKES_FIVE, 0))
            plies = find_vcf(state, last)
            unmake_move(board)
        unmake_move(board)
    state.vcf_move = four
    return plies + 2 if plies else 0


cdef inline bint can_be_stopped(Board *board, int side) noexcept nogil:
    """Erdős and Selfridge's test that the opponent can block every five of this side.

    A five that is still open counts 1/2 for each stone that it lacks. The blocker succeeds if it
    is to move when the sum is below 1. In renju it may be forbidden to.
    """
    if board.lookups.renju:
        return False
    cdef int allowance = 16 if side == board.side else 32
    for at in range(board.lookups.span_count):
        span = board.lines[board.lookups.spans[at][0]] >> board.lookups.spans[at][1] & 0x3FF
        if not span & 0x2AA >> side:
            allowance -= 1 << popcount(span)
            if allowance <= 0:
                return False
    return True


cdef inline bint is_drawn(Board *board) noexcept nogil:
    """Not worth asking while the board has much room."""
    return board.empty <= 48 and can_be_stopped(board, 0) and can_be_stopped(board, 1)
