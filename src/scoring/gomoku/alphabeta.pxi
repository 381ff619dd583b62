# Fail-soft principal-variation search, on a stack of its own so that it can pause anywhere.
#
# A finished node's result is `best`. At or below its original alpha that is an upper bound on the
# value, at or above beta a lower bound, and in between the value itself. In the exact search the
# value is minimax's to the node's depth. In the selective one only a win or a loss is proved.
#
# `play_next` decides the beta cutoff. Cutoffs that need no move are in visit.pxi.
# Wins are counted from the root here, and from the node in the table.


cdef inline void alphabeta(State *state, long long node_limit) noexcept nogil:
    """Searches on from `state.top`, which becomes NULL once the root has its result."""
    cdef Node *node = state.top
    while state.nodes < node_limit:
        if node.stage != BETWEEN_MOVES or play_next(state, node):
            child = node + 1
            set_up_child(node, child)
            if not visit(state, child):
                node = child
                continue
        else:
            store_result(state, node)
            if node == state.root:
                node = NULL
                break
            node -= 1
        take_score(state, node, -node[1].best)
    state.top = node


cdef inline void set_up_child(Node *node, Node *child) noexcept nogil:
    child.depth = node.depth - node.cost - node.reduction
    child.alpha = -node.alpha - 1 if node.stage == NULL_WINDOW else -node.beta
    child.beta = -node.alpha
    child.last, child.own_last = node.cell, node.last
    child.expects_cutoff = not node.expects_cutoff and not is_pv_node(node)
    child.expects_cutoff |= node.stage == NULL_WINDOW


cdef inline bint play_next(State *state, Node *node) noexcept nogil:
    """Plays the next move that is worth a search. False if there is none."""
    cdef Board *board = &state.board
    if node.alpha >= node.beta:
        return False  # The beta cutoff.
    if not node.move_count:
        list_moves(state, node)
    if (node.taken_up or not choose_move(state, node)) and not takes_up_again(node):
        return False
    if board.threats[board.side][node.cell] == MAKES_FIVE:
        note_score(state, node, WIN - 1)  # Only a root of several lines comes here.
        return play_next(state, node)
    node.stage = FULL_WINDOW if is_first(state, node) else NULL_WINDOW
    node.cost, node.reduction = PLY, 0
    if state.selective:
        set_cost(state, node)
    prefetch(bucket_of(&state.table, xor(key_after(board, node.cell), state.tag)))
    make_move(board, node.cell)
    mark_move(state, node, True)
    return True


cdef inline bint is_first(State *state, Node *node) noexcept nogil:
    return node.tried <= (state.lines if node == state.root else 1)


cdef inline bint choose_move(State *state, Node *node) noexcept nogil:
    """Goes on through the list, past the moves that the selective search leaves out."""
    while node.tried < node.move_count:
        node.cell = pick_move(node)
        if not state.selective or is_first(state, node):
            return True
        if prunes_late_moves(state, node):
            node.pruned = True
            return False
        if is_futile(state, node):
            node.best = max(node.best, node.static_eval)
            node.survivors += 1
        elif not puts_off(state, node):
            return True
    return False


cdef inline void take_score(State *state, Node *node, int score) noexcept nogil:
    """Takes a child's score, or leaves the move on the board for a deeper or wider re-search."""
    if node.stage == NULL_MOVE:
        state.board.side ^= 1
        node.stage = BETWEEN_MOVES
        if score >= node.beta:
            node.best, node.alpha = min(score, LIKELY_WIN - 1), node.beta
        return
    if node.stage == NULL_WINDOW and score > node.alpha:
        if node.reduction and score < HEURISTIC_LIMIT:
            node.reduction = node.reduction // 2 if node.reduction > 3 * PLY else 0
            return
        if score < node.beta:
            node.stage = FULL_WINDOW
            return
    mark_move(state, node, False)
    unmake_move(&state.board)
    node.stage = BETWEEN_MOVES
    update_history(state, node, score >= node.beta)
    note_score(state, node, score)


cdef inline void note_score(State *state, Node *node, int score) noexcept nogil:
    node.survivors += score > -HEURISTIC_LIMIT
    if score > node.best:
        node.best, node.best_cell = score, node.cell
    if node == state.root:
        update_root_bounds(state, node, score)
    else:
        node.alpha = max(node.alpha, score)


cdef inline void store_result(State *state, Node *node) noexcept nogil:
    """Stores a finished node's `best`, as the kind of bound that its window makes it."""
    if node.pruned:
        node.best = max(node.best, -LIKELY_WIN)
    if node.danger == MAKES_FIVE:
        return  # The one child has the entry.
    cdef Key key = key_of(&state.board)
    cdef int depth = max(node.depth, 0)
    if state.selective and node != state.root and abs(node.best) < HEURISTIC_LIMIT:
        old = probe(state, key)
        if old.bound and old.depth > depth + 3 * PLY:
            return
    cdef bint raised = node.best > node.original_alpha
    cdef int bound = (LOWER if raised else 0) | (UPPER if node.best < node.beta else 0)
    cdef bint informed = (raised or node.best < -HEURISTIC_LIMIT) and node.best_cell != NO_CELL
    cdef int score = from_root(node.best, node - state.root)
    cdef int cell = node.best_cell if informed else node.table_move
    store(state, key, ScoreEntry(score=score, bound=bound, depth=depth, cell=cell))
