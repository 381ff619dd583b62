# The cutoffs that need no move, which end most nodes: from threats, the table and the heuristic.


cdef inline int horizon_of(State *state, int depth) noexcept nogil:
    """How far `static_ending` and a node's danger may look.

    The exact search must not see beyond its depth. In renju it cannot trust a longer distance,
    since fouls may end a game sooner.
    """
    return 5 if state.selective else min(depth // PLY, 2 if state.board.lookups.renju else 5)


cdef inline bint settle(Node *node, int score) noexcept nogil:
    node.best = score
    return True


cdef inline bint visit(State *state, Node *node) noexcept nogil:
    """True if the node needs no search. Otherwise it is ready for its moves.

    When True, `node.best` is the result, and bounds the value as alphabeta.pxi describes.
    """
    cdef Board *board = &state.board
    state.nodes += 1
    if not board.empty:
        return settle(node, 0)
    if board.lookups.renju and first_allowed(board) == NO_CELL:
        return settle(node, node - state.root - WIN)

    # A root that is to give several lines must look at its worse moves too.
    cdef bint lists_all = node == state.root and state.lines > 1
    cdef int horizon = 0 if lists_all else horizon_of(state, node.depth)
    cdef int ending = static_ending(board)
    if ending and abs(ending) <= horizon:
        if node == state.root:
            node.best_cell = static_ending_move(board, ending)
        return settle(node, to_root((WIN if ending > 0 else -WIN) - ending, node - state.root))
    node.danger = top_threat(board, 1 - board.side)
    if node.danger < MAKES_OPEN_FOUR or horizon < (2 if node.danger == MAKES_FIVE else 4):
        node.danger = NO_THREAT

    node.original_alpha = node.alpha
    node.best = -WIN
    node.best_cell = node.table_move = NO_CELL
    node.move_count = node.tried = node.survivors = node.put_off_count = node.taken_up = 0
    node.pruned = node.evaluated = False
    node.stage = BETWEEN_MOVES
    return visit_selectively(state, node) if state.selective else visit_exactly(state, node)


cdef inline bint visit_exactly(State *state, Node *node) noexcept nogil:
    """Cuts off only by bounds that hold for minimax's value to the node's depth."""
    cdef Board *board = &state.board
    if node.depth == 0:
        return settle(node, evaluate(board, node.hidden))

    # 1. Mate-distance pruning: with no static ending, neither side wins very soon. But in renju
    # any stone may leave Black without a move.
    cdef int ply = node - state.root
    cdef int upper = WIN - ply - 1
    cdef int lower = ply + 2 - WIN
    if ply:
        if not board.lookups.renju:
            upper -= 2 if node.danger == MAKES_FIVE else 4
            lower += 2 if node.danger else 4
        if state.solving:
            upper = 0 if can_be_stopped(board, board.side) else upper
            lower = 0 if can_be_stopped(board, 1 - board.side) else lower
        if upper <= node.alpha or lower == upper:
            return settle(node, upper)
        if lower >= node.beta:
            return settle(node, lower)

    # 2. The table gives a move from any depth, but a value only from this very one.
    cdef ScoreEntry entry = probe_node(state, node)
    return ply > 0 and entry.depth == node.depth and table_cutoff(node, entry)


cdef inline bint visit_selectively(State *state, Node *node) noexcept nogil:
    """May cut off by an estimate, but never with a win or a loss that is not proved."""
    cdef Board *board = &state.board
    cdef Selectivity *limits = &board.lookups.limits
    # 1. A four leaves no choice, and a line ends only where nothing is threatened.
    if node.danger == MAKES_FIVE:
        return False
    if not node.danger:
        if node != state.root and is_drawn(board):
            return settle(node, 0)
        if node.depth <= 0:
            node.static_eval = evaluate(board, node.hidden)
            if node.static_eval < node.beta and has_vcf(state, node):
                return True
            return settle(node, node.static_eval)

    # 2. A proof holds at any depth. Another score holds at its own depth or less.
    cdef ScoreEntry entry = probe_node(state, node)
    if node == state.root:
        return state.lines == 1 and has_vcf(state, node)
    cdef bint deep_enough = entry.depth >= node.depth and not is_pv_node(node)
    if (deep_enough or abs(entry.score) > HEURISTIC_LIMIT) and table_cutoff(node, entry):
        return True

    # 3. A position that has an entry was tried for a VCF before.
    if not entry.bound and has_vcf(state, node):
        return True

    # 4. A side that is well ahead cuts off by reverse futility, or tries a null move.
    node.static_eval, node.evaluated = evaluate(board, node.hidden), True
    cdef int corrects = entry.bound & (LOWER if entry.score > node.static_eval else UPPER)
    if corrects and abs(entry.score) < LIKELY_WIN:
        node.static_eval = entry.score
    if is_reverse_futile(state, node):
        return settle(node, node.static_eval)
    if allows_null_move(state, node):
        board.side ^= 1
        node.cell, node.stage = NO_CELL, NULL_MOVE
        node.cost, node.reduction = limits.pass_cost + node.depth // 4, 0

    # 5. Internal iterative reduction: with no table move to try first, search less deep.
    if node.table_move == NO_CELL and node.depth >= 4 * PLY:
        node.depth -= limits.unhinted_reduction
    return False


cdef inline ScoreEntry probe_node(State *state, Node *node) noexcept nogil:
    cdef ScoreEntry entry = probe(state, key_of(&state.board))
    entry.score = to_root(entry.score, node - state.root)
    node.table_move = entry.cell if entry.bound else NO_CELL
    return entry


cdef inline bint table_cutoff(Node *node, ScoreEntry entry) noexcept nogil:
    """Settles the node if the entry is exact, or is a bound that lies outside the window."""
    cdef int needed = LOWER if entry.score > node.alpha else 0
    needed |= UPPER if entry.score < node.beta else 0
    return entry.bound & needed == needed and settle(node, entry.score)
