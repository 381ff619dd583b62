# Lists a node's moves, and hands them out by rank.
#
# A rank estimates the logarithm of the chance that the move is the best, from the network and from
# the move's place beside the last two.


cdef inline void list_moves(State *state, Node *node) noexcept nogil:
    """Leaves out only moves that lose at once to the node's danger, unless it sets `pruned`."""
    cdef Board *board = &state.board
    node.move_count = 0
    if node.danger == MAKES_FIVE:
        add_move(node, find_threat(board, 1 - board.side, MAKES_FIVE, 0))
    elif node.danger == MAKES_OPEN_FOUR:
        list_defences(board, node)
    elif state.selective and node != state.root and node.alpha >= -LIKELY_WIN:
        list_lively_cells(board, node)
    else:
        list_empty_cells(board, node, state.solving and node != state.root)
    if board.lookups.renju:
        drop_forbidden(board, node)
    if not node.move_count:
        add_move(node, first_allowed(board))  # It stands for all the moves that were left out.
    rank_moves(state, node)


cdef inline void add_move(Node *node, int cell) noexcept nogil:
    node.moves[node.move_count] = cell
    node.move_count += 1


cdef inline bint is_live(Cell *cell) noexcept nogil:
    """Whether it is in a five that somebody can still make."""
    return cell.pattern[0] | cell.pattern[1] != 0


cdef inline void list_empty_cells(Board *board, Node *node, bint solving) noexcept nogil:
    """In freestyle a stone never harms its owner, so a solve needs only the live cells."""
    cdef bint only_live = solving and board.lookups.freestyle
    cdef int count = 0
    cdef int row, cell
    for row in range(board.lookups.size):
        free = empty_in(board.lines[row]) >> MIDDLE
        while free:
            cell = row * ROW + (lowest_index(free) >> 1)
            free &= free - 1
            node.moves[count] = cell
            count += not only_live or is_live(board.cells + cell)
    node.move_count = count


cdef inline void list_lively_cells(Board *board, Node *node) noexcept nogil:
    cdef unsigned int *lively = summary_of(board).lively
    cdef int count = 0
    cdef int row
    for row in range(board.lookups.size):
        cells = lively[row]
        while cells:
            node.moves[count] = row * ROW + lowest_index(cells)
            count += 1
            cells &= cells - 1
    node.move_count, node.pruned = count, True


cdef inline void drop_forbidden(Board *board, Node *node) noexcept nogil:
    cdef int count = node.move_count
    node.move_count = 0
    for at in range(count):
        if not is_forbidden(board, board.side, node.moves[at]):
            add_move(node, node.moves[at])


cdef inline void list_defences(Board *board, Node *node) noexcept nogil:
    """Against an open three: the moves that stop it, and fours, which gain time."""
    cdef int me = board.side
    cdef int target = find_threat(board, 1 - me, MAKES_OPEN_FOUR, 0)
    cdef bint with_fours = node.depth > 0
    cdef int cell
    if top_threat(board, me) >= MAKES_FOUR:
        node.pruned = not with_fours
        cell = find_threat(board, me, MAKES_FOUR, 0)
        while cell != NO_CELL:
            if with_fours or defends(board, cell, target):
                add_move(node, cell)
            cell = find_threat(board, me, MAKES_FOUR, cell + 1)
    cdef int direction
    for direction in range(4):
        around = empty_in(window_of(board, target, direction)) & NEARBY
        around |= 1 << MIDDLE if direction == 0 else 0
        while around:
            cell = cell_in(around, target, direction)
            around &= around - 1
            if board.threats[me][cell] < MAKES_FOUR and defends(board, cell, target):
                add_move(node, cell)
    if not node.move_count and not is_forbidden(board, me, target):
        add_move(node, target)  # All moves lose alike, and this one looks like a defence.


cdef inline void rank_moves(State *state, Node *node) noexcept nogil:
    cdef Board *board = &state.board
    cdef int count = node.move_count
    node.last_pick = 1 << 30
    if count == 1:
        node.top_rank = 0
        return
    if not node.evaluated:
        evaluate(board, node.hidden)
    cdef short[FEATURES] feature_ranks
    cdef int at, cell, rank
    for at in range(FEATURES):
        feature_ranks[at] = output_of(board, node.hidden, at)
    cdef short *from_last = nearness_to(board, node.last, 0)
    cdef short *from_own = nearness_to(board, node.own_last, 1)
    cdef short *history = state.history[board.side]
    for at in range(count):
        cell = node.moves[at]
        rank = max(-FARTHEST_RANK, min(FARTHEST_RANK, network_rank(board, feature_ranks, cell)))
        rank += 2 * FARTHEST_RANK + from_last[cell] + from_own[cell] + (history[cell] >> 6)
        node.moves[at] = rank << CELL_BITS | cell

    # This loop looks nothing up, so the compiler takes several moves at a time.
    cdef int bonus = board.lookups.limits.killer << CELL_BITS
    cdef int newer = node.killers[0]
    cdef int older = node.killers[1]
    cdef int table_move = node.table_move
    cdef int top = 0
    cdef int move
    for at in range(count):
        cell = node.moves[at] & (1 << CELL_BITS) - 1
        move = node.moves[at] + (bonus if (cell == newer) | (cell == older) else 0)
        top = max(top, move)
        node.moves[at] = move + (4 * FARTHEST_RANK << CELL_BITS if cell == table_move else 0)
    node.top_rank = top >> CELL_BITS


cdef inline short *nearness_to(Board *board, int move, int ago) noexcept nogil:
    """Each cell's rank for its place beside an earlier move. The root knows of none."""
    cdef Network *network = &board.lookups.network
    if move == NO_CELL:
        return network.nearness[2]
    return network.nearness[ago] + CELLS - move


cdef inline int pick_move(Node *node) noexcept nogil:
    """The cell of the next move by rank. Few are ever needed, so the list is not sorted."""
    cdef int last = node.last_pick
    cdef int best = 0
    for at in range(node.move_count):
        best = max(best, node.moves[at] & -<int>(node.moves[at] < last))
    node.last_pick = best
    node.tried += 1
    return best & (1 << CELL_BITS) - 1


cdef inline void update_history(State *state, Node *node, bint cut_off) noexcept nogil:
    """Killer moves and the history heuristic: a move that cuts off ranks higher elsewhere."""
    if node.danger:
        return
    if cut_off and node.killers[0] != node.cell:
        node.killers[1] = node.killers[0]
        node.killers[0] = node.cell
    cdef short *history = state.history[state.board.side] + node.cell
    cdef int goal = state.board.lookups.limits.history * (64 if cut_off else -32)
    history[0] += (goal - history[0]) * min(node.depth + 16, 160) >> (9 if cut_off else 11)
