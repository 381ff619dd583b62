"""The search for any ArrayGame (see `plystorm.scoring.contract.Search`), and its perft."""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.stdlib cimport calloc, free
from libc.string cimport memcpy, memset

from array_types cimport *
from common_types cimport *
from machine cimport *

from plystorm.games import array_game, rules as any_rules
from plystorm.scoring import score as scale
from plystorm.scoring.contract import Frame
from plystorm.scoring.plugin.endless import LONGEST_LINE, Endless

cdef int WIN = scale.WIN
cdef int HEURISTIC_LIMIT = scale.HEURISTIC_LIMIT
cdef int SOLVE = scale.SOLVE
cdef int DEEPEST = any_rules.DEEPEST
cdef int MOST_MOVES = array_game.MOST_MOVES
cdef int LINE_NODES = 4000  # to find the best play again where the table has lost it

include "table.pxi"
include "nodes.pxi"
include "alphabeta.pxi"
include "root.pxi"
include "pausable.pxi"


@cython.final
cdef class Rules:
    """A game as the kernel sees it, shared by all its searches."""

    cdef Advance advance
    cdef Word tag
    cdef object game

    def __init__(self, game, size_t address, Word tag):
        self.game, self.advance, self.tag = game, <Advance>address, tag


@cython.final
cdef class Search(PausableSearch):
    cdef Search follower

    def __init__(self, Rules rules, table):
        cdef State *state = &self.state
        self.rules, self.table, self.clock_interval = rules, table, 32
        state.advance, state.tag = rules.advance, rules.tag
        state.size, state.margins = rules.game.game.size, rules.game.margins
        state.table = hashed_table(table)

        # Only the pages that a search reaches are ever touched.
        cdef size_t plies = DEEPEST + 2
        cdef size_t per_ply = sizeof(Node) + MOST_MOVES * sizeof(Move) + state.size * sizeof(Number)
        cdef size_t rest = MOST_MOVES * sizeof(Number) + MOST_COSTLY * sizeof(CostlyEntry)
        state.root = <Node *>calloc(1, plies * per_ply + rest)
        if state.root == NULL:
            raise MemoryError
        state.costly = <CostlyEntry *>(state.root + plies)
        state.out = <Number *>(state.costly + MOST_COSTLY)
        for ply in range(plies):
            state.root[ply].ply = ply
            state.root[ply].integers = state.out + MOST_MOVES + ply * state.size
        state.root.moves = <Move *>(state.out + MOST_MOVES + plies * state.size)

    def __dealloc__(self):
        free(self.state.root)

    def start(self, position, int depth, int alpha, int beta):
        cdef State *state = &self.state
        self.before_start(depth, alpha, beta)
        for at in range(state.size):
            state.root.integers[at] = position.state[at]
        memset(state.history, 0, sizeof(state.history))
        for ply in range(DEEPEST + 2):
            state.root[ply].killers[0] = state.root[ply].killers[1] = 0
            state.root[ply].usual_nodes = 1 << 12
        with nogil:
            start_search(state, depth, alpha, beta)
        self.raise_fault()

    def run(self, double seconds, long long nodes=0):
        settled = PausableSearch.run(self, seconds, nodes)
        self.raise_fault()
        return settled

    def bounds(self):
        return self.state.root.lower, self.state.root.upper

    def line(self):
        cdef Node *root = self.state.root
        if not root.count:
            return []
        line = [root.moves[best_move(root)].code]
        if root.lower == root.upper:
            if self.follower is None:
                self.follower = Search(self.rules, self.table)
            line += self.follower.follow(root)
        return [self.name(code) for code in line]

    def stack(self, int limit):
        cdef Node *root = self.state.root
        if not root.count or limit <= 0:
            return []
        if self.state.top == NULL:
            return [Frame(self.moves(root), None)]
        return [
            Frame(self.moves(root + ply), self.name(root[ply].moves[root[ply].current].code))
            for ply in range(min(limit, self.state.top.ply + 1))
        ]

    def take_costly(self):
        cdef size_t size = self.state.costly_count * sizeof(CostlyEntry)
        self.state.costly_count = 0
        return (<char *>self.state.costly)[:size]

    def learn(self, bytes entries):
        cdef const CostlyEntry *first = <CostlyEntry *><char *>entries
        cdef long count = len(entries) // sizeof(CostlyEntry)
        with nogil:
            for at in range(count):
                learn_costly(&self.state, first + at)

    def look(self, integers, move):
        """After any move: the state, whether it is an extra turn, the moves and the score."""
        cdef State *state = &self.state
        cdef Number *after = state.root.integers
        cdef Found found = Found(0, 0, 0)
        for at in range(state.size):
            after[at] = integers[at]
        steps = EVALUATE if move is None else EVALUATE | PLAY
        failed = state.advance(after, state.size, move or 0, steps, state.out, &found)
        if failed or not 0 <= found.count <= MOST_MOVES:
            return None
        moves = [state.out[at] for at in range(found.count)]
        return tuple([after[at] for at in range(state.size)]), found.again != 0, moves, found.score

    def perft(self, position, int depth):
        """The lines of so many plies. A game that ends sooner counts once."""
        self.start(position, 0, -WIN, WIN)
        call_rules(&self.state, self.state.root, 0, 0)
        lines = self.count_lines(self.state.root, depth)
        self.raise_fault()
        return lines

    cdef long long count_lines(self, Node *node, int depth) except -1:
        if depth <= 1 or not node.count:
            return node.count if depth and node.count else 1
        PyErr_CheckSignals()
        cdef long long lines = 0
        for at in range(node.count):
            node.moves[at].code = self.state.out[at]
        node[1].moves = node.moves + node.count
        for at in range(node.count):
            make_child(&self.state, node, node.moves + at, 0)
            lines += self.count_lines(node + 1, depth - 1)
            if self.state.fault:
                break
        return lines

    cdef list follow(self, Node *source):
        """The best play after a settled root's best move. The table usually has each move."""
        cdef State *state = &self.state
        cdef Node *root = state.root
        cdef Move move = source.moves[best_move(source)]
        cdef int value = source.lower
        cdef long long nodes_left = LINE_NODES
        memcpy(root.integers, source.integers, state.size * sizeof(Number))
        root.depth, state.solving, line = source.depth, source.depth == SOLVE, []
        while len(line) + 1 < LONGEST_LINE and nodes_left > 0:
            make_child(state, root, &move, 0)
            memcpy(root.integers, root[1].integers, state.size * sizeof(Number))
            value = to_root(value if root[1].again else -value, -1)
            start_search(state, root[1].depth, value - 1, value)
            if not root.count or not search_root(state, nodes_left) or root.lower < value:
                break
            move, nodes_left = root.moves[best_move(root)], nodes_left - state.nodes
            line.append(move.code)
        return line

    cdef str name(self, Number code):
        return self.rules.game.move_name(code)

    cdef list moves(self, Node *node):
        cdef Move *move
        ranked = []
        for at in range(node.count):
            move = node.moves + at
            upper = to_root(min(move.upper, node.upper), -node.ply)
            order = -LLONG_MAX + at if at <= node.current else -(move.rank >> 1)
            ranked.append((order, (self.name(move.code), to_root(move.lower, -node.ply), upper)))
        return [each for _, each in sorted(ranked)]

    cdef int raise_fault(self) except -1:
        cdef State *state = &self.state
        if state.fault == ENDLESS:
            raise Endless
        if state.fault:
            ply = max(state.faulty.ply - 1, 0)
            integers = tuple([state.root[ply].integers[at] for at in range(state.size)])
            move = None if state.faulty == state.root else state.faulty_move
            raise self.rules.game.explain_failure(integers, move)
        return 0
