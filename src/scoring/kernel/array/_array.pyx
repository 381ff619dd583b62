"""The search for any ArrayGame (see `plystorm.scoring.contract.Search`), and its perft."""

from cpython.exc cimport PyErr_CheckSignals
from libc.string cimport memmove

from array_types cimport *

from plystorm.scoring.contract import LONGEST_LINE
from plystorm.scoring.plugin.endless import Endless

cdef int LINE_NODES = 4000  # to find the best play again where the table has lost it

include "base_search.pxi"
include "user_rules.pxi"
include "follower.pxi"
include "table.pxi"
include "nodes.pxi"
include "alphabeta.pxi"
include "root.pxi"


@cython.final
cdef class Search(BaseSearch):
    def __init__(self, Rules rules, table):
        cdef State *state = &self.state
        super().__init__(rules, table, clock_interval=32)
        state.game = rules.game_for(self)
        state.table = hashed_table(table)
        cdef int plies = DEEPEST + 2
        cdef Number *integers = <Number *>self.allocate(plies * state.game.size, sizeof(Number))
        state.root = <Node *>self.allocate(plies, sizeof(Node))
        state.root.moves = <Move *>self.allocate(plies * MOST_MOVES, sizeof(Move))
        for ply in range(plies):
            state.root[ply].ply, state.root[ply].integers = ply, integers + ply * state.game.size

    def start(self, position, int depth, int alpha, int beta):
        cdef State *state = &self.state
        check_question(depth, alpha, beta)
        for at in range(state.game.size):
            state.root.integers[at] = position.state[at]
        memset(state.history, 0, sizeof(state.history))
        for ply in range(DEEPEST + 2):
            state.root[ply].killers[0] = state.root[ply].killers[1] = 0
            state.root[ply].usual_nodes = 1 << 12
        with nogil:
            start_search(state, depth, alpha, beta)
        self.raise_fault()

    def run(self, double seconds, long long nodes=0):
        settled = BaseSearch.run(self, seconds, nodes)
        self.raise_fault()
        return settled

    def bounds(self):
        return self.state.root.lower, self.state.root.upper

    def look(self, integers, move):
        """After any move: the state, whether it is an extra turn, the moves and the score."""
        cdef State *state = &self.state
        cdef Number *after = state.root.integers
        cdef Found found
        for at in range(state.game.size):
            after[at] = integers[at]
        steps = EVALUATE if move is None else EVALUATE | PLAY
        if not call(&state.game, after, move or 0, steps, &found):
            return None
        moves = [state.game.out[at] for at in range(found.count)]
        state_after = tuple([after[at] for at in range(state.game.size)])
        return state_after, found.again != 0, moves, found.score

    def perft(self, position, int depth):
        """The lines of so many plies. A game that ends sooner counts once."""
        self.start(position, 0, -WIN, WIN)
        call_rules(&self.state, self.state.root, 0, 0)
        lines = self.count_lines(self.state.root, depth)
        self.raise_fault()
        return lines

    cdef long long count_lines(self, Node *node, int depth) except -1:
        if depth <= 1 or not node.move_count:
            return node.move_count if depth and node.move_count else 1
        PyErr_CheckSignals()
        cdef long long lines = 0
        for at in range(node.move_count):
            node.moves[at].code = self.state.game.out[at]
        node[1].moves = node.moves + node.move_count
        for at in range(node.move_count):
            make_child(&self.state, node, node.moves + at, 0)
            lines += self.count_lines(node + 1, depth - 1)
            if self.state.fault:
                break
        return lines

    cdef int raise_fault(self) except -1:
        cdef State *state = &self.state
        if state.fault == ENDLESS:
            raise Endless
        if state.fault:
            ply = max(state.faulty.ply - 1, 0)
            integers = tuple([state.root[ply].integers[at] for at in range(state.game.size)])
            move = None if state.faulty == state.root else state.faulty_move
            raise self.rules.plugin.explain_failure(integers, move)
        return 0


cdef str move_name(Search search, Node *node, int index):
    return search.rules.plugin.move_name(node.moves[index].code)


cdef list listed_moves(Search search, Node *node):
    moves = []
    for at in range(node.move_count):
        move = node.moves + at
        order = -LLONG_MAX + at if at <= node.current else -(move.rank >> 1)
        lower = from_root(move.lower, node.ply)
        upper = from_root(min(move.upper, node.upper), node.ply)
        moves.append((order, (move_name(search, node, at), lower, upper)))
    return moves


cdef bint follow_line(Search follower, State *source, int plies, long long spent):
    """A game may have no end, so the whole line has a limit of plies and one of nodes."""
    if plies >= LONGEST_LINE or spent >= LINE_NODES:
        return False
    cdef State *state = &follower.state
    cdef Node *root = state.root
    cdef Move move = source.root.moves[best_move(source.root)]
    memmove(root.integers, source.root.integers, state.game.size * sizeof(Number))
    root.depth, state.solving = source.root.depth, source.solving
    make_child(state, root, &move, 0)
    memcpy(root.integers, root[1].integers, state.game.size * sizeof(Number))
    cdef int value = from_root(move.lower if root[1].again else -move.lower, 1)
    start_search(state, root[1].depth, value - 1, value)
    return root.move_count and search_root(state, LINE_NODES - spent) and root.lower >= value
