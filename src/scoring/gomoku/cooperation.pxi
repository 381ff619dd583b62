# Keeps the threads that search one position from repeating each other's work (as in ABDADA).
#
# A thread marks the moves that it is searching, in the table's first words. Another puts such a
# move off until it has tried the rest, and by then the table may have its result. A mark is no
# entry of any game, and one that is lost or left behind only changes the order of some moves.

cdef enum:
    MARKS = 512
    SHALLOWEST_MARK = 3 * PLY


cdef inline bint is_marked_at(State *state, Node *node) noexcept nogil:
    return state.cooperates and node.depth >= SHALLOWEST_MARK


cdef inline void mark_move(State *state, Node *node, bint searching) noexcept nogil:
    """With the node's current move on the board."""
    cdef Word key = key_of(&state.board).first
    if is_marked_at(state, node):
        store_word(state.table.words + key % MARKS, marked(key) if searching else 0)


cdef inline bint puts_off(State *state, Node *node) noexcept nogil:
    """Notes the current move for later, if another thread is searching it."""
    if not is_marked_at(state, node) or node.put_off_count == MOST_PUT_OFF:
        return False
    cdef Word key = key_after(&state.board, node.cell).first
    if load_word(state.table.words + key % MARKS) != marked(key):
        return False
    node.put_off[node.put_off_count] = Pick(node.last_pick, node.tried)
    node.put_off_count += 1
    node.survivors += 1
    return True


cdef inline bint takes_up_again(Node *node) noexcept nogil:
    """Makes a move that was put off the current one. The node's other moves must be done with."""
    if node.taken_up == node.put_off_count:
        return False
    node.last_pick, node.tried = node.put_off[node.taken_up].move, node.put_off[node.taken_up].tried
    node.cell = node.last_pick & (1 << CELL_BITS) - 1
    node.taken_up += 1
    return True
