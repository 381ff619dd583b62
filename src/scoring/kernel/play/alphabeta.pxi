# A selective principal-variation search of one root move. Its stack is explicit, so it can pause.
#
# It never leaves a move out: it only searches some less deeply, or takes the heuristic in place of
# a search. So a win above alpha, or a loss below beta, is a proof, though a quicker end may exist.


cdef inline void alphabeta(Stack *stack, long long node_limit) noexcept nogil:
    """Searches on from `stack.top`, which becomes NULL once the root's move has its score."""
    cdef Node *node = stack.top
    cdef int score
    while stack.walk.nodes < node_limit and stack.walk.faulty_ply < 0:
        # 1. Go down the current move.
        node += 1
        if enter(stack, node):
            continue
        # 2. Go up, for as long as that settles each node.
        while True:
            score = node.best if node.again else -node.best
            node -= 1
            if node == stack.root:
                node.best, stack.top = score, NULL
                return
            if take_score(stack, node, score):
                break
            leave(stack, node)
    stack.top = node


cdef inline bint enter(Stack *stack, Node *node) noexcept nogil:
    """Sets up the node after its parent's current move. False if `best` is its score already."""
    cdef Walk *walk = stack.walk
    cdef Node *parent = node - 1
    cdef Found found
    cdef Number code = parent.moves[parent.current].code
    copy_state(walk, node.integers, parent.integers)
    step(walk, node.integers, node.ply, code, PLAY | EVALUATE | IDENTIFY, &found)
    node.again, node.move_count, node.standing = found.again != 0, found.count, found.score
    node.side, node.depth = parent.side == node.again, depth_after(stack, parent)
    if not found.count:
        node.best = final_score(walk, &found, node.ply)
        parent.attempt = LEAF
        return False
    if walk.repeats:
        node.key = key_of(walk, node.integers)
        if has_stood(stack, node):
            return guess(stack, node, 0)
    note_swing(stack, node)

    if parent.attempt == REDUCED:
        plies = reduction(stack, node)
        node.depth -= plies
        parent.attempt = REDUCED if plies else NULL_WINDOW
    node.moves = parent.moves + parent.move_count
    cdef bint is_full = node.ply >= DEEPEST or node.moves - stack.root.moves > LISTED_MOVES
    if is_full or node.depth <= 0 and not is_unsettled(stack, node):
        parent.attempt = REDUCED if parent.attempt == REDUCED else LEAF
        return guess(stack, node, node.standing)
    cdef int alpha = max(parent.alpha, parent.best)
    cdef int beta = parent.beta if parent.attempt == FULL_WINDOW else alpha + 1
    node.alpha, node.beta = (alpha, beta) if node.again else (-beta, -alpha)
    if is_far_ahead(stack, node):
        return guess(stack, node, node.standing)
    if node.alpha >= WIN - node.ply - 1:  # no win from here could be quick enough
        node.best = node.alpha
        return False

    node.best_place = 0
    if uses_table(node):
        node.key = key_of(walk, node.integers)
        entry = probe(walk, node.key, node.ply)
        if decides(entry, node):
            stack.guesses += entry.depth != ANY_DEPTH
            node.best = entry.score
            return False
        node.best_place = entry.place
    node.best, node.attempt = -WIN, FULL_WINDOW
    node.nodes_before, node.guesses_before = walk.nodes, stack.guesses
    list_moves(stack, node)
    return True


cdef inline bint uses_table(Node *node) noexcept nogil:
    return node.depth > 0 or node.beta - node.alpha > 1


cdef inline bint guess(Stack *stack, Node *node, int score) noexcept nogil:
    stack.guesses += 1
    node.best = score
    return False


cdef inline bint has_stood(Stack *stack, Node *node) noexcept nogil:
    for ply in range(1, node.ply):
        if stack.root[ply].key.second == node.key.second:
            return True
    return place_in_past(stack.walk, node.key)[0] != 0


cdef inline bint take_score(Stack *stack, Node *node, int score) noexcept nogil:
    """True if the node goes on, with the same move searched more fully or with the next."""
    cdef bint improves = score > max(node.alpha, node.best)
    if improves and node.attempt == REDUCED:
        node.attempt = NULL_WINDOW
        return True
    if improves and node.attempt == NULL_WINDOW and score < node.beta:
        node.attempt = FULL_WINDOW
        return True
    node.best = max(node.best, score)
    if improves:
        node.best_place = node.moves[node.current].place
    if score >= node.beta or node.current + 1 == node.move_count:
        return False
    node.current, node.attempt = node.current + 1, REDUCED
    # The table's move has failed to cut off, so the look at the others is needed after all.
    if node.moves[0].rank == TABLE_MOVE and node.current == 1 and wants_look(stack, node):
        look_at_children(stack, node, 1)
    bring_best_forward(node)
    return True


cdef inline void leave(Stack *stack, Node *node) noexcept nogil:
    if node.best >= node.beta:
        note_cutoff(stack, node)
    if uses_table(node):
        store(stack, node)
