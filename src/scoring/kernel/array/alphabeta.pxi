# Fail-soft principal-variation search.
#
# The stack is explicit, and a node's progress is nothing but the bounds of its moves. So the search
# can stop before any node at no cost, and what it has proved can be read off the stack.


cdef inline void alphabeta(State *state, long long node_limit) noexcept nogil:
    """Searches on from `state.top`, which becomes NULL once the root's window is settled.

    Whenever it returns with no fault, lower <= value <= upper holds for every node on the stack
    and for each of its moves, where the value is minimax's to the node's depth.
    """
    cdef Node *node = state.top
    while not state.fault:
        # 1. While the node is open, go down the next move that may still improve on it.
        if is_open(node) and choose_move(node):
            if state.nodes >= node_limit:
                state.top = node
                return
            node += 1
            if enter(state, node):
                list_moves(state, node)
                continue

        # 2. Once it is settled, keep what it has taught.
        else:
            leave(state, node)
            if node == state.root:
                state.top = NULL
                return

        # 3. Go up.
        node -= 1
        take_bounds(node, node.moves + node.current)


cdef inline bint is_open(Node *node) noexcept nogil:
    """False at a cutoff (lower >= beta), at a fail low, and once the value is known."""
    return max(node.lower, node.alpha) < min(node.upper, node.beta)


cdef inline bint choose_move(Node *node) noexcept nogil:
    """Passes over the moves that are refuted. Once all are, the node's upper bound is theirs."""
    cdef int floor = max(node.lower, node.alpha)
    while node.moves[node.current].upper <= floor:
        if node.current + 1 == node.move_count:
            node.upper = max(node.lower, min(node.upper, highest_upper(node)))
            return False
        node.current += 1
        bring_best_forward(node)
    return True


cdef inline int highest_upper(Node *node) noexcept nogil:
    cdef int upper = -WIN
    for at in range(node.move_count):
        upper = max(upper, node.moves[at].upper)
    return upper


cdef inline bint enter(State *state, Node *node) noexcept nogil:
    """Sets up the node after the parent's current move. False if it needs no search."""
    cdef Node *parent = node - 1
    cdef Move *move = parent.moves + parent.current
    node.nodes_before = state.nodes
    make_child(state, parent, move, EVALUATE if parent.depth == 1 else 0)
    if node.lower == node.upper:
        return False

    # A later move need only be shown no better. It gets the whole window once that has failed.
    cdef int alpha = max(parent.lower, parent.alpha)
    cdef int beta = min(parent.upper, parent.beta)
    if parent.current and move.lower < alpha:
        beta = alpha + 1
    node.alpha, node.beta = (alpha, beta) if node.again else (-beta, -alpha)

    # Near the leaves, the table and a look at the children cost more than they save. A solve does
    # not know how near it is, and goes by the subtrees that it has lately had at this ply.
    node.table_move = 0
    node.is_large = node.usual_nodes >= 16 * LARGE_NODES if state.solving else node.depth > 2
    if node.is_large:
        node.key = key_of(state, node)
        probe(state, node)
    if state.solving and node.ply >= DEEPEST:
        state.fault = ENDLESS
    node.moves = parent.moves + parent.move_count
    return is_open(node)


cdef inline void leave(State *state, Node *node) noexcept nogil:
    cdef long long nodes = state.nodes - node.nodes_before
    node.usual_nodes += nodes - (node.usual_nodes >> 4)
    if node.lower >= node.beta:
        note_cutoff(state, node, nodes)
    if node.is_large:
        store(state, node, nodes)
