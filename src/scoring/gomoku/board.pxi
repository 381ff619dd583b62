# The board, which keeps every empty cell's shapes up to date as stones come and go.


cdef inline int step_of(int direction) noexcept nogil:
    """Directions are across, down, down to the right, and up to the right."""
    return 1 if direction == 0 else 1 - ROW if direction == 3 else ROW + direction - 1


cdef inline int line_of(int cell, int direction) noexcept nogil:
    cdef int x = cell & (ROW - 1)
    cdef int y = cell >> 5
    if direction < 2:
        return LINES + x if direction else y
    return 2 * LINES + LARGEST + x - y if direction == 2 else 3 * LINES + x + y


cdef inline int shift_of(int cell, int direction) noexcept nogil:
    """Where the cell's window begins in its line. The cell itself is MIDDLE bits further."""
    return 2 * (cell >> 5 if direction == 1 else cell & (ROW - 1))


cdef inline int window_of(Board *board, int cell, int direction) noexcept nogil:
    return board.lines[line_of(cell, direction)] >> shift_of(cell, direction) & 0x3FFFFF


cdef inline int cell_in(Word bits, int middle, int direction) noexcept nogil:
    """The cell that the lowest of these bits stands for, in a window."""
    return middle + (lowest_index(bits) - MIDDLE >> 1) * step_of(direction)


cdef inline bint is_empty(Board *board, int cell) noexcept nogil:
    return not window_of(board, cell, 0) >> MIDDLE & 3


cdef inline void flip(Board *board, int cell, Word bits) noexcept nogil:
    cdef int direction
    for direction in range(4):
        board.lines[line_of(cell, direction)] ^= bits << MIDDLE << shift_of(cell, direction)


cdef inline Key xor(Key key, Key other) noexcept nogil:
    return Key(key.first ^ other.first, key.second ^ other.second)


cdef inline void toggle_stone(Board *board, int cell, int side) noexcept nogil:
    flip(board, cell, side + 1)
    board.totals.key = xor(board.totals.key, board.lookups.zobrist[side][cell])


cdef inline Key key_of(Board *board) noexcept nogil:
    return xor(board.totals.key, board.lookups.turn_key[board.side])


cdef inline Key key_after(Board *board, int cell) noexcept nogil:
    cdef Key stones = xor(board.totals.key, board.lookups.zobrist[board.side][cell])
    return xor(stones, board.lookups.turn_key[1 - board.side])


cdef inline void set_up(Board *board, unsigned char *owners, int side) noexcept nogil:
    """`owners` has a byte for each cell, by rows: 0 if it is empty, else 1 + its side."""
    cdef int size = board.lookups.size
    memset(board.lines, 255, sizeof(board.lines))
    memset(board.cells, 0, sizeof(board.cells))
    memset(board.threats, 0, sizeof(board.threats))
    memset(&board.totals, 0, sizeof(Totals))
    board.side, board.empty = side, 0
    for index in range(size * size):
        cell = index // size * ROW + index % size
        flip(board, cell, 3)
        if owners[index]:
            toggle_stone(board, cell, owners[index] - 1)
    for index in range(size * size):
        if not owners[index]:
            cell = index // size * ROW + index % size
            board.empty += 1
            first = shapes_at(board, cell, 0)
            set_shapes(board, &board.totals, cell, first, shapes_at(board, cell, 1))


cdef inline int shapes_at(Board *board, int cell, int side) noexcept nogil:
    cdef int shapes = 0
    cdef int direction, both
    for direction in range(4):
        both = shapes_in(board.lookups, window_of(board, cell, direction))
        shapes |= (both >> 4 * side & 15) << 4 * direction
    return shapes


cdef inline void set_shapes(
    Board *board, Totals *totals, int cell, int first, int second
) noexcept nogil:
    """Gives a cell new shapes for each side."""
    cdef Lookups *lookups = board.lookups
    cdef int side, shapes, pattern, threat
    for side in range(2):
        shapes = second if side else first
        pattern = lookups.pattern_of[side][shapes]
        threat = lookups.threat_of[pattern]
        totals.threat_counts[side] -= lookups.count_of[board.threats[side][cell]]
        totals.threat_counts[side] += lookups.count_of[threat]
        board.cells[cell].shapes[side] = shapes
        board.cells[cell].pattern[side] = pattern
        board.threats[side][cell] = threat


cdef inline Change *change_cell(
    Board *board, Totals *totals, Change *change, int cell, int first, int second
) noexcept nogil:
    """`set_shapes` with a record of it. Returns the place for the next record."""
    cdef Cell *changed = board.cells + cell
    cdef bint differs = (changed.shapes[0] != first) | (changed.shapes[1] != second)
    change.before, change.cell = changed[0], cell
    change.threats[0], change.threats[1] = board.threats[0][cell], board.threats[1][cell]
    set_shapes(board, totals, cell, first, second)
    change.after[0], change.after[1] = changed.pattern[0], changed.pattern[1]
    return change + differs


cdef inline void make_move(Board *board, int move) noexcept nogil:
    """Plays a stone for the side to move. Only the cells in its four windows can change."""
    board.undo += 1
    cdef Undo *undo = board.undo
    undo.before, undo.summarized = board.totals, False
    toggle_stone(board, move, board.side)
    cdef Totals totals = board.totals  # A copy can stay in registers.
    change_cell(board, &totals, undo.changes, move, 0, 0)
    cdef Change *change = undo.changes + 1
    cdef Word reach = NEARBY if board.lookups.freestyle else 0x3FFFFF
    cdef int direction, shift, others, cell, both, first, second
    for direction in range(4):
        line = board.lines[line_of(move, direction)]
        shift = shift_of(move, direction)
        others = ~(15 << 4 * direction)
        around = empty_in(line >> shift) & reach
        while around:
            cell = cell_in(around, move, direction)
            both = shapes_in(board.lookups, line >> shift + lowest_index(around) - MIDDLE)
            first = board.cells[cell].shapes[0] & others | (both & 15) << 4 * direction
            second = board.cells[cell].shapes[1] & others | both >> 4 << 4 * direction
            change = change_cell(board, &totals, change, cell, first, second)
            around &= around - 1
    board.totals = totals
    undo.change_count = change - undo.changes
    board.side ^= 1
    board.empty -= 1


cdef inline void unmake_move(Board *board) noexcept nogil:
    cdef Undo *undo = board.undo
    board.undo -= 1
    board.side ^= 1
    board.empty += 1
    board.totals = undo.before
    flip(board, undo.changes[0].cell, board.side + 1)
    for at in range(undo.change_count):
        change = undo.changes + at
        board.cells[change.cell] = change.before
        board.threats[0][change.cell] = change.threats[0]
        board.threats[1][change.cell] = change.threats[1]


cdef inline int count_of(Board *board, int side, int threat) noexcept nogil:
    return board.totals.threat_counts[side] >> COUNT_BITS * (threat - 1) & (1 << COUNT_BITS) - 1


cdef inline int top_threat(Board *board, int side) noexcept nogil:
    """The strongest that the side could make with one stone."""
    cdef Word threat_counts = board.totals.threat_counts[side]
    return (bit_length(threat_counts) + COUNT_BITS - 1) // COUNT_BITS if threat_counts else 0


cdef inline int find_threat(Board *board, int side, int least, int cell) noexcept nogil:
    """The first cell from this one on that makes such a threat or a stronger one, or NO_CELL."""
    cdef Word ones = 0x0101010101010101
    cdef Word eight = 0
    while cell < board.lookups.size * ROW:
        memcpy(&eight, board.threats[side] + cell, 8)
        hits = eight + (128 - least) * ones & 128 * ones
        if hits:
            return cell + (lowest_index(hits) >> 3)
        cell += 8
    return NO_CELL
