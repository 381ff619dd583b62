# The search for grid games, and its classes for Python (see `plystorm.scoring.contract.Search`).
#
# A kernel is a .pyx file that includes this file and defines what rules.pxi declares. Being one
# translation unit, it lets the C compiler inline the game's rules into the search.

cimport cython
from libc.stdlib cimport free
from posix.stdlib cimport posix_memalign

from common_types cimport *
from grid_types cimport *
from lanes cimport *
from machine cimport *

from plystorm.scoring.contract import Frame

include "rules.pxi"
include "values.pxi"
include "tactics.pxi"
include "table.pxi"
include "costly.pxi"
include "moves.pxi"
include "alphabeta.pxi"
include "root.pxi"
include "batch.pxi"
include "pausable.pxi"


def lanes_supported():
    return widest_lanes()


cdef Bits bits_of(number):
    if sizeof(Bits) == sizeof(Word):
        return number
    high, low = divmod(number, 2**64)
    return from_halves(low, high)


cdef inline Board board_of(Grid *grid, Bits mine, Bits theirs) noexcept nogil:
    cdef Board board = Board(mine, theirs, 0, 0, popcount(grid.full & ~(mine | theirs)))
    for at in range(grid.line_count):
        lack = grid.lines[at] & ~mine
        board.my_threats |= 0 if lack & (lack - 1) else lack & ~theirs
        lack = grid.lines[at] & ~theirs
        board.their_threats |= 0 if lack & (lack - 1) else lack & ~mine
    return board


@cython.final
cdef class Rules:
    """A game as the kernel sees it, shared by all its searches."""

    cdef Grid grid
    cdef list move_names
    cdef object positions

    def __init__(self, game, family, first_key=0):
        cdef Grid *grid = &self.grid
        self.move_names = list(game.move_names)
        self.positions = (<object>3) ** len(game.cells)
        grid.width, grid.height, grid.run = game.width, game.height, game.run
        grid.identity = family << 12 | game.width << 8 | game.height % 16 << 4 | game.run
        grid.identity |= game.height // 16 << 13
        grid.first_key = first_key
        grid.full = bits_of(game.full)
        for at, cell in enumerate(game.cells):
            grid.cells[at] = bits_of(cell)
        grid.line_count = len(game.lines)
        for at, line in enumerate(game.lines):
            grid.lines[at] = bits_of(line)
        for bit in range(game.full.bit_length()):
            crossing = [line for line in game.lines if line >> bit & 1]
            grid.crossing_count[bit] = len(crossing)
            for at, line in enumerate(crossing):
                grid.crossing[bit][at] = bits_of(line)
        prepare(grid)

    def rows_after(self, bytes lines, long count, char first_digit):
        """For `score_rows`, from so many lines of columns, each of which ends in a line feed."""
        cdef int size = self.grid.width * self.grid.height
        cdef bytearray rows = bytearray(count * size)
        cdef char *row = rows
        cdef const char *line = lines
        with nogil:
            for at in range(count):
                write_row(&self.grid, line, first_digit, row + at * size)
                while line[0] != c"\n":
                    line += 1
                line += 1
        return rows


@cython.final
cdef class Search(PausableSearch):
    cdef void *block
    cdef Search follower

    def __init__(self, Rules rules, table):
        self.rules = rules
        self.table = table
        self.state.grid = &rules.grid
        cdef int cells = popcount(rules.grid.full)
        cdef int moves = len(rules.move_names)
        # The clock is read every few tens of microseconds, and a node's cost grows with its moves.
        self.clock_interval = max(4, 16_384 // moves**2)

        # A small game keeps to the start of the table, and leaves the other pages untouched.
        cdef size_t address = table.address
        cdef Word buckets = min(len(table.words) // 8, max(rules.positions, 64)) * 2
        self.state.table.whole = Region(<Word *>address, buckets)
        assign_regions(&self.state.table)

        cdef size_t size = (cells + 1) * (sizeof(Moves) + sizeof(Node))
        if posix_memalign(&self.block, 64, size + MOST_COSTLY * sizeof(CostlyEntry)):
            raise MemoryError
        self.state.costly = <CostlyEntry *>(<char *>self.block + size)
        cdef Moves *lists = <Moves *>self.block
        self.state.root = <Node *>(lists + cells + 1)
        for ply in range(cells + 1):
            self.state.root[ply].moves = lists + ply
        start_search(&self.state, board_of(self.state.grid, 0, 0), 0, -WIN, WIN, False)

    def __dealloc__(self):
        free(self.block)

    def start(self, position, int depth, int alpha, int beta):
        cdef Grid *grid = self.state.grid
        cdef Board board = board_of(grid, bits_of(position[0]), bits_of(position[1]))
        if (board.mine | board.theirs) & ~grid.full or board.mine & board.theirs or not board.empty:
            raise ValueError(f"{position} is not an unfinished position of this game")
        self.before_start(depth, alpha, beta)
        start_search(&self.state, board, depth, alpha, beta, True)

    def bounds(self):
        cdef Node *root = self.state.root
        return self.scores(root, root.lower, root.upper)

    def line(self):
        cdef Node *root = self.state.root
        if root.depth == 0:
            return []
        line = [self.name(root, best_move(root))]
        if root.lower == root.upper and root.depth == self.state.final_depth:
            if self.follower is None:
                self.follower = Search(self.rules, self.table)
            follower = self.follower
            follower.state.table = self.state.table
            source = &self.state
            value = root.lower
            while follow_line(&follower.state, source, value, 8 * self.clock_interval):
                source = &follower.state
                line.append(self.name(source.root, best_move(source.root)))
                value = -value
        return line

    def stack(self, int limit):
        cdef Node *root = self.state.root
        if root.depth == 0 or limit <= 0:
            return []
        if self.state.top == NULL or root.depth < self.state.final_depth:
            return [Frame(self.moves(root), None)]
        return [
            Frame(self.moves(root + ply), self.name(root + ply, root[ply].current))
            for ply in range(min(limit, self.state.top - root + 1))
        ]

    def score_rows(self, bytes rows, tuple question, size_t out, bytearray stop):
        """Writes 32-bit scores from the address `out` on, until done or until `stop[0]` is set."""
        cdef Question ask
        ask.depth, ask.alpha, ask.beta, ask.moves, ask.fewest_stones, ask.most_nodes = question
        cdef int size = self.state.grid.width * self.state.grid.height
        cdef long count = len(rows) // size
        cdef const char *row = rows
        cdef volatile char *stopped = <char *>stop
        with nogil:
            self.before_run()
            for at in range(count):
                if not stopped[0]:
                    score_row(&self.state, ask, row + at * size, <int *>out + at * (ask.moves or 1))
        self.state.costly_count = 0

    def take_costly(self):
        cdef size_t size = self.state.costly_count * sizeof(CostlyEntry)
        self.state.costly_count = 0
        return (<char *>self.state.costly)[:size]

    def learn(self, bytes entries):
        cdef const CostlyEntry *first = <CostlyEntry *><char *>entries
        cdef long count = len(entries) // sizeof(CostlyEntry)
        with nogil:
            learn_costly(self.state.table, self.state.grid, first, count)

    cdef void before_run(self) noexcept nogil:
        assign_regions(&self.state.table)

    cdef str name(self, Node *node, int index):
        return self.rules.move_names[move_index(self.state.grid, node.moves.cell[index])]

    cdef tuple scores(self, Node *node, int lower, int upper):
        if self.state.root.depth < self.state.final_depth:
            return -WIN, WIN  # An earlier iteration proves nothing about the depth asked for.
        cdef int empty = node.board.empty
        return score_of(lower, empty, self.state.base), score_of(upper, empty, self.state.base)

    cdef list moves(self, Node *node):
        ranked = []
        for index in range(node.move_count):
            if node.moves.cell[index]:
                upper = min(node.moves.upper[index], node.upper)
                lower, upper = self.scores(node, node.moves.lower[index], upper)
                ranked.append((node.moves.rank[index], (self.name(node, index), lower, upper)))
        return [move for _, move in sorted(ranked, reverse=True)]


cdef inline bint follow_line(State *state, State *source, int value, int nodes) noexcept nogil:
    """Plays the best move of `source`, which is worth `value`, and finds the best answer.

    The table usually has it at once. False if the game is over or that many nodes were too few.
    """
    cdef Node *root = source.root
    cdef Bits cell = root.moves.cell[best_move(root)]
    if root.depth == 1 or cell & root.board.my_threats:
        return False
    cdef Board board = board_of(state.grid, root.board.theirs, root.board.mine | cell)
    cdef int score = score_of(-value, board.empty, source.base)
    start_search(state, board, root.depth - 1, score - 1, score, False)
    return search_root(state, nodes)
