# The selective search's pruning, reductions and extensions.
#
# Whatever it prunes, a decisive score is a proof. Its windows lie within the heuristic range, so a
# win always cuts off and a loss always fails low. A node that has left out a move is worth at least
# -LIKELY_WIN, and when even that would be above alpha it leaves out none.


cdef inline bint is_pv_node(Node *node) noexcept nogil:
    return node.beta - node.original_alpha > 1


cdef inline bint has_vcf(State *state, Node *node) noexcept nogil:
    """If it finds a VCF, `node.best` is that win: a lower bound, since a quicker one may exist."""
    cdef Board *board = &state.board
    if top_threat(board, board.side) < least_useful_four(board):
        return False
    state.vcf_budget = 1000 if node == state.root else 40
    cdef int plies = find_vcf(state, NO_CELL)
    if plies:
        node.best = WIN - (node - state.root) - plies
        node.best_cell = state.vcf_move
    return plies > 0


cdef inline bint is_reverse_futile(State *state, Node *node) noexcept nogil:
    """Reverse futility pruning: so little depth will hardly bring the evaluation down to beta."""
    cdef Selectivity *limits = &state.board.lookups.limits
    cdef int margin = limits.lead + limits.lead_per_ply * max(0, node.depth) // PLY
    margin += limits.danger_lead if node.danger else 0
    # The quick games that set the limits have few deep nodes, where more care pays.
    margin += 2 * node.depth * node.depth // (PLY * PLY)
    return not is_pv_node(node) and node.static_eval - margin >= max(node.beta, -LOPSIDED)


cdef inline bint allows_null_move(State *state, Node *node) noexcept nogil:
    """A stone seldom harms its owner, so a node that cuts off after a null move would anyway."""
    cdef Board *board = &state.board
    cdef Selectivity *limits = &state.board.lookups.limits
    if node.danger or is_pv_node(node):
        return False
    if node.depth < limits.pass_depth or node.beta <= -LIKELY_WIN:
        return False
    cdef int them = 1 - board.side
    if top_threat(board, them) >= MAKES_FOUR_THREE or count_of(board, them, MAKES_TWO_THREES):
        return False
    return node.static_eval >= node.beta + limits.pass_lead and node.last != NO_CELL


cdef inline int rank_gap(Node *node) noexcept nogil:
    """How much less likely the current move is than the best one."""
    return max(0, node.top_rank - (node.last_pick >> CELL_BITS))


cdef inline bint prunes_late_moves(State *state, Node *node) noexcept nogil:
    """Late move pruning: whether to leave out the current move and all later ones."""
    cdef Selectivity *limits = &state.board.lookups.limits
    if node.alpha < -LIKELY_WIN:
        return False
    cdef int depth = max(0, node.depth) + (3 * PLY if node == state.root else 0)
    cdef int gap = rank_gap(node) - limits.gap_per_ply * depth // PLY
    if node.danger:
        return node.survivors and gap > limits.parry_gap
    if node.best < -HEURISTIC_LIMIT:
        return node.tried > limits.desperate_moves + 2 * depth // PLY
    if node.survivors >= limits.moves + limits.moves_per_4_plies * depth // (4 * PLY):
        return True
    return gap > limits.gap


cdef inline bint is_futile(State *state, Node *node) noexcept nogil:
    """Futility pruning: the node is far below alpha, and the current move threatens nothing."""
    cdef Selectivity *limits = &state.board.lookups.limits
    if node.danger or node == state.root:
        return False
    if state.board.threats[state.board.side][node.cell]:
        return False
    cdef int margin = limits.futility + limits.futility_per_ply * node.depth // PLY
    return node.static_eval + margin < min(node.alpha, LOPSIDED)


cdef inline void set_cost(State *state, Node *node) noexcept nogil:
    """Sets the depth that the current move uses up, and its late move reduction.

    A forced move is cheap, which extends lines of threats. An unlikely move is reduced.
    """
    cdef Selectivity *limits = &state.board.lookups.limits
    cdef int threat = state.board.threats[state.board.side][node.cell]
    if node.danger == MAKES_FIVE:
        node.cost = 0
    elif node.danger and threat < MAKES_FOUR:
        node.cost = limits.parry_cost
    else:
        node.cost = (
            limits.four_cost if threat >= MAKES_FOUR else limits.three_cost if threat else PLY
        )
    if node.best < -HEURISTIC_LIMIT and node.tried > 1:
        node.top_rank = min(node.top_rank, node.last_pick >> CELL_BITS)
    cdef int lateness, reduction
    if node.stage == NULL_WINDOW and node.depth > node.cost:
        lateness = log2_quarters(node.tried) * log2_quarters(node.depth // PLY + 1)
        reduction = limits.gap_reduction * rank_gap(node) // RANK_UNIT
        reduction += limits.late_reduction * lateness // 64
        reduction -= limits.principal_credit if is_pv_node(node) else 0
        reduction += limits.cut_reduction if node.expects_cutoff else 0
        reduction = min(reduction, node.depth - node.cost)
        node.reduction = reduction if reduction >= PLY // 2 else 0


cdef inline int log2_quarters(int number) noexcept nogil:
    cdef int whole = bit_length(number) - 1
    return 4 * whole + (number << 2 >> whole & 3)
