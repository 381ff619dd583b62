"""Gomoku's kernel, and its class for Python (see `plystorm.scoring.contract.Search`).

One alpha-beta serves two kinds of request. The exact search leaves out only what cannot change
minimax's value. The selective one, for a time limit, spends its time on the likely moves.
"""

from gomoku_types cimport *

include "base_search.pxi"
include "shapes.pxi"
include "board.pxi"
include "fouls.pxi"
include "network.pxi"
include "lookups.pxi"
include "threats.pxi"
include "table.pxi"
include "moves.pxi"
include "pruning.pxi"
include "cooperation.pxi"
include "visit.pxi"
include "alphabeta.pxi"
include "root.pxi"


def next_probe(empty, lower, upper):
    """`solve_target`, or None if the bounds leave one value."""
    return solve_target(empty, lower, upper) or None


@cython.final
cdef class Search(BaseSearch):
    cdef Undo *undo_stack
    cdef bint selective
    cdef public int lines
    cdef public bint cooperates

    def __init__(self, Rules rules, table, selective):
        super().__init__(rules, table, clock_interval=128)
        cdef State *state = &self.state
        self.selective, self.lines = selective, 1
        state.board.lookups = &rules.lookups
        state.table = hashed_table(table)
        # A null move takes a node and no cell, and never follows another.
        cdef int cells = len(rules.names)
        state.root = <Node *>self.allocate(2 * cells + 2, sizeof(Node))
        self.undo_stack = <Undo *>self.allocate(cells + 1, sizeof(Undo))
        self.start((0, 0, "X"), 0, -WIN, WIN)

    def start(self, position, int depth, int alpha, int beta):
        mine, theirs, to_move = position
        cdef int cells = len(self.rules.names)
        if (mine | theirs) >> cells or mine & theirs or (mine | theirs).bit_count() == cells:
            raise ValueError(f"{position} is not an unfinished position of this game")
        check_question(depth, alpha, beta)
        cdef int side = to_move == "O"
        cdef bytes my_bytes = mine.to_bytes(50, "little")
        cdef bytes their_bytes = theirs.to_bytes(50, "little")
        cdef unsigned char[400] owners
        for at in range(cells):
            owners[at] = (my_bytes[at >> 3] >> (at & 7) & 1) << side
            owners[at] |= (their_bytes[at >> 3] >> (at & 7) & 1) << 1 - side
        cdef State *state = &self.state
        state.selective = self.selective and depth != SOLVE
        state.lines, self.lines = self.lines if state.selective else 1, 1
        state.cooperates = self.cooperates and state.selective
        state.tag = self.rules.lookups.identity
        if state.selective:
            state.tag = Key(3 * state.tag.first, 3 * state.tag.second)
        state.board.undo = self.undo_stack
        set_up(&state.board, owners, side)
        summarize_root(&state.board)
        start_search(state, depth, alpha, beta)

    def bounds(self):
        return self.state.lower, self.state.upper

    def best_lines(self):
        cdef State *state = &self.state
        if state.lines == 1 or not is_finished(state):
            return {}
        names, lines = self.rules.names, {}
        cdef int *lower = state.move_lower
        cdef int *upper = state.move_upper
        cdef int cell
        searched = [cell for cell in names if lower[cell] > -WIN or upper[cell] < WIN]
        ranked = sorted([(-lower[cell], -upper[cell], cell) for cell in searched])
        for _, _, cell in ranked[: state.lines]:
            score = lower[cell] if lower[cell] > -WIN else upper[cell]
            lines[names[cell]] = [names[each] for each in self.line_after(cell, score, [])]
        return lines

    def stack(self, int limit):
        """The root's frame. A settled selective search adds those along its line."""
        frames = BaseSearch.stack(self, limit)
        if not (frames and limit > 1 and self.state.selective and is_finished(&self.state)):
            return frames
        lists = [frames[0].moves]
        line = self.best_line(lists)
        currents = [self.rules.names[cell] for cell in line][: min(limit, len(lists)) - 1]
        return [Frame(*pair) for pair in zip(lists, [*currents, None], strict=False)]

    def lively_cells(self):
        """For training: each one's row and column, patterns, and whether it is a listed move.

        They are five shorts a cell, with the mover's pattern before the other side's.
        """
        cdef Board *board = &self.state.board
        cdef Node *root = self.state.root
        cdef short[CELLS] listed
        cdef short[LARGEST * LARGEST][5] found
        cdef int count = 0
        cdef int at, cell
        memset(listed, 0, sizeof(listed))
        for at in range(root.move_count):
            listed[root.moves[at] & (1 << CELL_BITS) - 1] = True
        for cell in range(board.lookups.size * ROW):
            if board.undo.summary.lively[cell >> 5] >> (cell & ROW - 1) & 1:
                pattern = &board.cells[cell].pattern[0]
                mover, other = pattern[board.side], pattern[1 - board.side]
                found[count][:] = [cell >> 5, cell & ROW - 1, mover, other, listed[cell]]
                count += 1
        return (<char *>found)[: count * sizeof(found[0])]

    def forbidden_moves(self):
        cdef Board *board = &self.state.board
        return [name for at, name in self.rules.names.items() if is_forbidden(board, 0, at)]

    cdef list best_line(self, list lists):
        cdef State *state = &self.state
        cdef int cell = state.best_cell
        if cell == NO_CELL or state.top != NULL or state.lower != state.upper:
            return [] if cell == NO_CELL else [cell]
        return self.line_after(cell, state.lower, lists)

    cdef list line_after(self, int cell, int score, list lists):
        """The line's cells. Unless `lists` is empty, it gets each later position's moves."""
        cdef State *state = &self.state
        cdef Board *board = &state.board
        cdef long long nodes = state.nodes
        line = [cell]
        while board.threats[board.side][cell] != MAKES_FIVE:
            make_move(board, cell)
            score = from_root(-score, 1)
            cell = pv_move(state, score, state.depth - len(line) * PLY)
            if cell not in self.rules.names or not is_empty(board, cell):
                break
            line.append(cell)
            if lists:
                lists.append(self.stored_moves(cell, score))
        while board.undo != self.undo_stack:
            unmake_move(board)
        state.nodes = nodes
        return line

    cdef list stored_moves(self, int best, int score):
        """The best move, and those others for which the table has an upper bound."""
        cdef Board *board = &self.state.board
        moves = [(self.rules.names[best], score, score)]
        cdef int cell
        for cell, name in self.rules.names.items():
            entry = probe(&self.state, key_after(board, cell))
            if cell != best and entry.bound & ~UPPER:
                moves.append((name, -WIN, min(score, to_root(-entry.score, 1))))
        return moves

    cdef Node *shown_top(self) noexcept:
        """Only the root keeps bounds for its moves."""
        cdef Node *root = self.state.root
        return root if self.state.top and root.stage != BETWEEN_MOVES else NULL


cdef str current_move(Search search, Node *root):
    return search.rules.names[root.cell]


cdef list listed_moves(Search search, Node *root):
    """A settled selective search leaves out those that it did not search."""
    cdef State *state = &search.state
    cdef bint lists_all = not (state.selective and is_finished(state))
    moves = []
    for at in range(root.move_count):
        cell = root.moves[at] & (1 << CELL_BITS) - 1
        lower, upper = state.move_lower[cell], state.move_upper[cell]
        if lists_all or lower > -WIN or upper < WIN:
            name = search.rules.names[cell]
            moves.append((-root.moves[at], (name, lower, min(upper, state.upper))))
    return moves


cdef list best_play(Search search):
    return [search.rules.names[cell] for cell in search.best_line([])]
