# Makes a node from its parent's move, through the compiled rules, and orders its moves.


cdef inline void make_child(State *state, Node *node, Move *move, int steps) noexcept nogil:
    """Plays the move into the next node. Its moves are left in `state.game.out`."""
    cdef Node *child = node + 1
    state.nodes += 1
    for at in range(state.game.size):
        child.integers[at] = node.integers[at]
    child.depth = node.depth - (not state.solving)
    call_rules(state, child, move.code, PLAY | steps)
    child.side = node.side == child.again


cdef inline void call_rules(State *state, Node *node, Number move, int steps) noexcept nogil:
    """Sets the node's bounds, to its score if it is finished or was to be evaluated."""
    cdef Found found
    if not call(&state.game, node.integers, move, steps, &found):
        state.fault, state.faulty, state.faulty_move = RULES_FAILED, node, move
    if state.game.judge and found.count:
        found.score = whole_points(&state.game, found.score)
    node.again, node.move_count = found.again != 0, found.count
    if not found.count and not state.game.margins:
        node.lower = node.upper = found.score * (WIN - node.ply)
    elif not found.count or steps & EVALUATE:
        node.lower = node.upper = found.score
    else:
        node.lower, node.upper = node.ply + 1 - WIN, WIN - node.ply - 1


cdef inline void take_bounds(Node *node, Move *move) noexcept nogil:
    """The next node's bounds are those of the move that led to it, which may cut this one off."""
    cdef Node *child = node + 1
    move.lower = max(move.lower, child.lower if child.again else -child.upper)
    move.upper = min(move.upper, child.upper if child.again else -child.lower)
    if move.lower > node.lower:
        node.lower = move.lower
        if move.lower > node.alpha:
            node.table_move = move.place


cdef inline int *history_of(State *state, Node *node, Number move) noexcept nogil:
    return &state.history[node.side][<Word>move * 0x9E3779B97F4A7C15ULL >> 64 - HISTORY_BITS]


cdef inline void list_moves(State *state, Node *node) noexcept nogil:
    """The table's move, then the killers, then by history. A large subtree earns a closer look."""
    cdef Move *move
    cdef int at, table_move = node.table_move
    node.current = 0
    for at in range(node.move_count):
        code = state.game.out[at]
        move = node.moves + at
        move[0] = Move(code, history_of(state, node, code)[0], -WIN, WIN, at + 1)
        if not state.solving:
            move.rank += (2 * (code == node.killers[0]) + (code == node.killers[1])) << 28
    if node.is_large and node.move_count > 1:
        look_at_children(state, node)
    if 0 < table_move <= node.move_count:
        node.moves[table_move - 1].rank = LLONG_MAX
    bring_best_forward(node)


cdef inline void look_at_children(State *state, Node *node) noexcept nogil:
    """Extra turns come first, in a solve then the fewest replies, and then the best heuristic.

    Where a turn may be many moves, the number of replies says little, and is left out.
    """
    cdef Node *child = node + 1
    cdef Move *move
    for at in range(node.move_count):
        move = node.moves + at
        make_child(state, node, move, EVALUATE)
        state.has_extra_turns |= child.again
        move.rank += <Number>(WIN + (child.lower if child.again else -child.lower)) << 30
        move.rank += <Number>child.again << 62
        if state.solving and not state.has_extra_turns:
            move.rank += <Number>(MOST_MOVES - child.move_count) << 51
        if not child.move_count:
            take_bounds(node, move)


cdef inline void bring_best_forward(Node *node) noexcept nogil:
    """One step of a selection sort, since a cutoff makes the rest needless."""
    cdef Move *moves = node.moves
    cdef int best = node.current
    for at in range(node.current + 1, node.move_count):
        best = at if moves[at].rank > moves[best].rank else best
    moves[node.current], moves[best] = moves[best], moves[node.current]


cdef inline void note_cutoff(State *state, Node *node, long long nodes) noexcept nogil:
    cdef Number code = node.moves[node.current].code
    cdef int *history = history_of(state, node, code)
    history[0] = min(history[0] + bit_length(nodes) ** 2, (1 << 28) - 1)
    if code != node.killers[0]:
        node.killers[1], node.killers[0] = node.killers[0], code
