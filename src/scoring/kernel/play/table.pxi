# Alpha-beta's entries: a score with its bound and depth, and the best move.

cdef enum:
    ANY_DEPTH = 511  # of a score that rests on finished games alone


cdef inline Entry probe(Walk *walk, Key key, int ply) noexcept nogil:
    cdef Word data = find_data(&walk.table, key)
    cdef int score = to_root(<int>(data >> 27 & 0x1FFFFF) - WIN, ply)
    return Entry(score, data >> 18 & 511, data >> 2 & 65535, <Bound>(data & 3))


cdef inline bint decides(Entry entry, Node *node) noexcept nogil:
    """A proved win or loss holds at every depth."""
    if entry.bound & LOWER and entry.score >= node.beta:
        return entry.depth >= node.depth or entry.score > HEURISTIC_LIMIT
    if entry.bound & UPPER and entry.score <= node.alpha:
        return entry.depth >= node.depth or entry.score < -HEURISTIC_LIMIT
    return entry.bound == EXACT and entry.depth >= node.depth


cdef inline void store(Stack *stack, Node *node) noexcept nogil:
    cdef Word bound = LOWER * (node.best > node.alpha) | UPPER * (node.best < node.beta)
    cdef Word depth = max(node.depth, 0) if stack.guesses > node.guesses_before else ANY_DEPTH
    cdef Word score = from_root(node.best, node.ply) + WIN
    cdef Word data = score << 27 | depth << 18 | <Word>node.best_place << 2 | bound
    cdef int priority = min(bit_length(stack.walk.nodes - node.nodes_before), 31)
    store_data(&stack.walk.table, node.key, data, priority, node.nodes_before)
