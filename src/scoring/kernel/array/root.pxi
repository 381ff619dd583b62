# Settles a window at the root: at a depth in one search, and in a solve by null windows.
#
# The root's moves keep their bounds from one to the next. Its lower bound comes from them alone,
# never from the table, so there is always a move that secures it.


cdef inline void start_search(State *state, int depth, int alpha, int beta) noexcept nogil:
    """Takes up the position that is in the root."""
    cdef Node *root = state.root
    state.solving = depth == SOLVE
    state.alpha, state.beta, state.has_extra_turns = alpha, beta, False
    state.top, state.fault, state.nodes = NULL, NO_FAULT, 1
    root.depth, root.side, root.is_large = depth, True, True
    call_rules(state, root, 0, 0 if depth else EVALUATE)
    if root.lower == root.upper:
        root.move_count = 0
        return
    root.key = key_of(state, root)
    probe(state, root)
    root.lower, root.upper = -WIN, WIN - 1
    root.alpha, root.beta = -WIN, WIN
    list_moves(state, root)


cdef inline bint is_finished(State *state) noexcept nogil:
    cdef Node *root = state.root
    return state.fault or max(root.lower, state.alpha) >= min(root.upper, state.beta)


cdef inline void open_root(State *state) noexcept nogil:
    cdef Node *root = state.root
    root.alpha, root.beta = max(root.lower, state.alpha), min(root.upper, state.beta)
    if state.solving:
        root.beta = solve_target(root.alpha, root.beta, state.game.margins)
        root.alpha = root.beta - 1
    root.moves[best_move(root)].rank = LLONG_MAX
    root.current, root.nodes_before, state.top = 0, state.nodes, root
    bring_best_forward(root)


cdef inline void close_root(State *state) noexcept nogil:
    """The moves keep their order for the next search."""
    for at in range(state.root.move_count):
        state.root.moves[at].rank = state.root.move_count - at


cdef inline int best_move(Node *node) noexcept nogil:
    """The first of those that secure most."""
    cdef int best = 0
    for at in range(node.move_count):
        best = at if node.moves[at].lower > node.moves[best].lower else best
    return best


cpdef int solve_target(int lower, int upper, bint margins) noexcept nogil:
    """The target of a solve's next null window, with lower < target <= upper.

    Is it a win; is it a draw; and then how long does it take, or how large is the margin. A margin
    has no known range, so until a search has passed it, the targets step outward.
    """
    if lower <= 0 <= upper:
        return min(upper, 1)
    if margins and lower > 0:
        return min(lower + 1 + lower // 8, lower + (upper - lower + 1) // 2)
    if margins:
        return max(upper + upper // 8, lower + (upper - lower + 1) // 2)
    return lower + (upper - lower + 1) // 2
