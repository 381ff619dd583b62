# Scores many positions in one call. Each is a row of cells: 0 for empty, 1 for X and 2 for O.
#
# It takes only what is plain: a possible, unfinished position that needs few nodes. For any other
# it writes UNSCORED, and its caller asks in the usual way, which has the errors and the threads.

from libc.limits cimport INT_MIN

cdef enum:
    NO_CELL = 3

cdef int ILLEGAL = INT_MIN
cdef int UNSCORED = INT_MIN + 1

cdef struct Question:
    int depth, alpha, beta
    int moves               # how many scores a row gets, one for each move; 0 for the position's
    int fewest_stones       # earlier positions are in the book
    long long most_nodes


cdef inline void write_row(Grid *grid, const char *digit, char first, char *row) noexcept nogil:
    """Plays a line of columns, of one digit each, from the start."""
    cdef Bits mine = 0, theirs = 0, cell
    cdef Bits column = (<Bits>1 << grid.height) - 1
    cdef int ply = 0
    while digit[ply] != c"\n":
        cell = 0
        legal = first_bits(playable(grid, spread(mine | theirs)))
        if 0 <= digit[ply] - first < grid.width:
            cell = legal & column << (digit[ply] - first) * (grid.height + 1)
        if not cell:
            row[0] = NO_CELL
            return
        mine, theirs, ply = theirs, mine | cell, ply + 1
    if ply % 2:
        mine, theirs = theirs, mine
    for at in range(grid.width * grid.height):
        row[at] = (mine & grid.cells[at] != 0) + 2 * (theirs & grid.cells[at] != 0)


cdef inline bint has_line(Grid *grid, Bits stones) noexcept nogil:
    cdef bint found = False
    for at in range(grid.line_count):
        found |= not grid.lines[at] & ~stones
    return found


cdef inline bint read_row(Grid *grid, const char *row, Board *board) noexcept nogil:
    """False unless it is a possible, unfinished position."""
    cdef Bits xs = 0, os = 0
    for at in range(grid.width * grid.height):
        if not 0 <= row[at] < NO_CELL:
            return False
        xs |= grid.cells[at] & -<Bits>(row[at] & 1)
        os |= grid.cells[at] & -<Bits>(row[at] >> 1)
    cdef int lead = popcount(xs) - popcount(os)
    cdef Bits floating = first_bits(supporting(spread(xs | os))) & grid.full & ~(xs | os)
    cdef bint is_over = xs | os == grid.full or has_line(grid, xs) or has_line(grid, os)
    if abs(lead) > 1 or floating or is_over:
        return False
    board[0] = board_of(grid, os, xs) if lead > 0 else board_of(grid, xs, os)
    return True


cdef inline int quick_score(
    State *state, Board board, int depth, int alpha, int beta, long long nodes
) noexcept nogil:
    """The value, or a bound that lies beyond the window."""
    start_search(state, board, depth, alpha, beta, True)
    if not search_root(state, nodes):
        return UNSCORED
    cdef int lower = score_of(state.root.lower, board.empty, state.base)
    return lower if lower > alpha else score_of(state.root.upper, board.empty, state.base)


cdef inline void score_row(State *state, Question ask, const char *row, int *out) noexcept nogil:
    cdef Grid *grid = state.grid
    cdef Board board
    out[0] = UNSCORED
    if not read_row(grid, row, &board) or popcount(board.mine | board.theirs) < ask.fewest_stones:
        return
    if not ask.moves:
        out[0] = quick_score(state, board, ask.depth, ask.alpha, ask.beta, ask.most_nodes)
        return

    for at in range(ask.moves):
        out[at] = ILLEGAL
    cdef Bits cells = first_bits(playable(grid, spread(board.mine | board.theirs)))
    cdef int score
    while cells:
        cell, cells = cells & -cells, cells & cells - 1
        score = -WIN if cell & board.my_threats else 0
        if not score and board.empty > 1:
            after = board_of(grid, board.theirs, board.mine | cell)
            score = quick_score(state, after, ask.depth - 1, -ask.beta, -ask.alpha, ask.most_nodes)
        if score == UNSCORED:
            out[0] = UNSCORED
            return
        score += (score < -HEURISTIC_LIMIT) - (score > HEURISTIC_LIMIT)  # a ply further away
        out[move_index(grid, cell)] = -score
