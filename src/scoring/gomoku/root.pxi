# Settles the root's window: in one search, or when solving by a series of null-window ones.


cdef inline void start_search(State *state, int depth, int alpha, int beta) noexcept nogil:
    """Takes up the position on the board. The selective search always finds the value itself."""
    cdef bint deepens = state.selective and key_of(&state.board).first == state.history_key
    deepens &= depth * PLY == state.depth + PLY
    if not deepens:
        clear_history(state)
    state.solving = not state.selective and depth >= state.board.empty
    state.depth = min(depth, state.board.empty) * PLY
    state.alpha = -HEURISTIC_LIMIT if state.selective else alpha
    state.beta = HEURISTIC_LIMIT if state.selective else beta
    state.lower, state.upper, state.best_cell = -WIN, WIN, NO_CELL
    state.nodes = 0
    for at in range(CELLS):
        state.earlier_lower[at] = state.move_lower[at] if deepens else -WIN
        state.move_lower[at], state.move_upper[at] = -WIN, WIN
    open_root(state)


cdef inline void clear_history(State *state) noexcept nogil:
    for at in range(min(state.board.empty, 64)):
        state.root[at].killers[0] = state.root[at].killers[1] = NO_CELL
    memset(state.history, 0, sizeof(state.history))
    state.history_key = key_of(&state.board).first


cdef inline int solve_target(int empty, int lower, int upper) noexcept nogil:
    """The next null window's target, or 0 if none is left. The nearest ending comes first.

    The board is too wide to search to its end, but a search for a win in n plies goes only n deep.
    """
    cdef int win = WIN - upper | 1
    cdef int loss = max(2, WIN + lower + 1 & ~1)
    cdef bint may_win = win <= empty and WIN - win > lower
    cdef bint may_lose = loss <= empty and loss - WIN < upper
    if may_win and (win < loss or not may_lose):
        return WIN - win
    return loss - WIN + 1 if may_lose else 0


cdef inline void open_root(State *state) noexcept nogil:
    """Starts a search of the root in what is left of the window, unless `visit` settles it."""
    cdef Node *root = state.root
    root.depth = state.depth
    root.last = root.own_last = NO_CELL
    root.alpha, root.beta = max(state.alpha, state.lower), min(state.beta, state.upper)
    cdef int target = solve_target(state.board.empty, root.alpha, root.beta)
    if state.solving and target:
        root.alpha, root.beta = target - 1, target
    if not visit(state, root):
        list_moves(state, root)
        if state.lines > 1:
            favour_likely_lines(state, root)
        state.top = root
        return
    state.top = NULL
    state.lower = state.upper = root.best
    state.best_cell = root.best_cell
    root.move_count = root.best_cell != NO_CELL
    root.moves[0] = root.best_cell
    state.move_lower[root.best_cell] = state.move_upper[root.best_cell] = root.best


cdef inline void favour_likely_lines(State *state, Node *root) noexcept nogil:
    """Quick wins go first, since any proofs fill the lines. Then the last iteration's values."""
    cdef Board *board = &state.board
    cdef int ending = static_ending(board)
    cdef int winner = static_ending_move(board, ending) if ending > 0 else NO_CELL
    cdef int at, cell, score
    state.vcf_budget = 1000
    if not ending and find_vcf(state, NO_CELL):
        winner = state.vcf_move
    for at in range(root.move_count):
        cell = root.moves[at] & (1 << CELL_BITS) - 1
        score = min(state.earlier_lower[cell], LIKELY_WIN)
        if cell == winner or board.threats[board.side][cell] >= MAKES_OPEN_FOUR:
            score = LIKELY_WIN + board.threats[board.side][cell]
        if score > -LIKELY_WIN:
            root.moves[at] = 8 * FARTHEST_RANK + LIKELY_WIN + score << CELL_BITS | cell


cdef inline void update_root_bounds(State *state, Node *root, int score) noexcept nogil:
    """Alpha is the worst score among the lines, once there are enough of them."""
    if score < root.beta:
        state.move_upper[root.cell] = min(state.move_upper[root.cell], score)
    if score <= root.alpha:
        return
    state.move_lower[root.cell] = max(state.move_lower[root.cell], score)
    if score > state.lower:
        state.lower, state.best_cell = score, root.cell
    cdef int at, other, as_good
    for at in range(root.move_count):
        score = state.move_lower[root.moves[at] & (1 << CELL_BITS) - 1]
        if score > root.alpha:
            as_good = 0
            for other in range(CELLS):
                as_good += state.move_lower[other] >= score
            root.alpha = score if as_good >= state.lines else root.alpha


cdef inline bint is_finished(State *state) noexcept nogil:
    cdef bint window_closed = max(state.lower, state.alpha) >= min(state.upper, state.beta)
    return state.top == NULL and window_closed


cdef inline void close_root(State *state) noexcept nogil:
    """In the exact search, `state.lower` and `state.upper` bound minimax's value at every pause."""
    cdef Node *root = state.root
    if state.selective:
        state.lower, state.upper, state.best_cell = root.best, root.best, root.best_cell
    elif root.best < root.beta:
        state.upper = min(state.upper, root.best)


cdef inline int pv_move(State *state, int score, int depth) noexcept nogil:
    """The move that keeps the position's value, which is `score`, or NO_CELL if none is known."""
    cdef Board *board = &state.board
    if first_allowed(board) == NO_CELL or (depth <= 0 and not state.selective):
        return NO_CELL
    cdef int horizon = horizon_of(state, depth)
    cdef int ending = static_ending(board)
    if ending and abs(ending) <= horizon:
        return static_ending_move(board, ending)
    if top_threat(board, 1 - board.side) == MAKES_FIVE and horizon > 1:
        return find_threat(board, 1 - board.side, MAKES_FIVE, 0)
    if score == 4 - WIN and top_threat(board, 1 - board.side) == MAKES_OPEN_FOUR and horizon > 3:
        return allowed_or_first(board, find_threat(board, 1 - board.side, MAKES_OPEN_FOUR, 0))
    cdef ScoreEntry entry = probe(state, key_of(&state.board))
    cdef bint secured
    if entry.bound and state.selective and max(abs(entry.score), abs(score)) <= HEURISTIC_LIMIT:
        return entry.cell  # Another thread, or an earlier search, may have left another estimate.
    if entry.bound and entry.score == score and (state.selective or entry.depth == depth):
        secured = entry.bound & LOWER or (state.selective and score < -HEURISTIC_LIMIT)
        return entry.cell if secured else NO_CELL
    state.vcf_budget = 1000
    if (
        state.selective
        and score > HEURISTIC_LIMIT
        and 0 < find_vcf(state, NO_CELL) <= WIN - score
    ):
        return state.vcf_move
    return NO_CELL
