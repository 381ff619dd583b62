# What every kernel's `Search` has in common (see `plystorm.scoring.contract.Search`).
#
# A kernel includes this file first, and adds `start` and `bounds` to the class. It also defines:
#
#     Rules, Node, State        a State has `root`, `top`, `nodes` and `costly`
#     open_root, close_root     before and after each search of the root; the first sets `top`
#     alphabeta                 searches on from `top`, which is NULL once the root has its result
#     is_finished               whether the window that was asked for is settled
#     listed_moves              a node's moves with their bounds, each after a number to sort by
#     current_move, best_play   for `stack` and `line`; follower.pxi has them for most kernels
#     learn_costly              stores the entries that another search gave to `note_costly`

include "blocks.pxi"
include "costly.pxi"


cdef inline bint search_root(State *state, long long nodes) noexcept nogil:
    """Searches about that many more nodes. True once the window is settled.

    Then lower >= beta, or upper <= alpha, or lower == upper.
    """
    cdef long long node_limit = state.nodes + nodes
    while not is_finished(state):
        if state.top == NULL:
            open_root(state)
        if state.top != NULL:
            alphabeta(state, node_limit)
            if state.top != NULL:
                return is_finished(state)
            close_root(state)
    return True


@cython.internal
cdef class BaseSearch(Blocks):
    cdef State state
    cdef Rules rules
    cdef object table
    cdef Search follower     # made when follower.pxi first needs it
    cdef int clock_interval  # nodes between looks at the clock

    def __init__(self, Rules rules, table, int clock_interval):
        self.rules, self.table, self.clock_interval = rules, table, clock_interval
        self.state.costly.entries = <CostlyEntry *>self.allocate(MOST_COSTLY, sizeof(CostlyEntry))

    @property
    def nodes(self):
        return self.state.nodes

    def run(self, double seconds, long long nodes=0):
        cdef State *state = &self.state
        cdef long long node_limit = state.nodes + nodes if nodes > 0 else LLONG_MAX
        with nogil:
            self.before_run()
            deadline = seconds_now() + seconds
            while not search_root(state, min(self.clock_interval, node_limit - state.nodes)):
                if state.nodes >= node_limit if nodes > 0 else seconds_now() >= deadline:
                    break
        return is_finished(state)

    def line(self):
        return best_play(<Search>self)

    def stack(self, int limit):
        cdef Node *root = self.state.root
        cdef Node *top = self.shown_top()
        frames = []
        for ply in range(min(limit, top - root + 1 if top else 1)):
            if moves := sorted(listed_moves(<Search>self, root + ply)):
                current = current_move(<Search>self, root + ply) if top else None
                frames.append(Frame([move for _, move in moves], current))
        return frames

    def take_costly(self):
        cdef size_t size = self.state.costly.count * sizeof(CostlyEntry)
        self.state.costly.count = 0
        return (<char *>self.state.costly.entries)[:size]

    def learn(self, bytes entries):
        cdef const CostlyEntry *first = <CostlyEntry *><char *>entries
        cdef long count = len(entries) // sizeof(CostlyEntry)
        with nogil:
            learn_costly(&self.state, first, count)

    cdef Node *shown_top(self) noexcept:
        """The last node that `stack` shows, or NULL if it shows no move under search."""
        return self.state.top

    cdef void before_run(self) noexcept nogil:
        """Called on the thread that is about to search, which may differ from run to run."""


cdef check_question(int depth, int alpha, int beta):
    if depth < 0 or not -WIN <= alpha < beta <= WIN:
        raise ValueError(f"cannot search to depth {depth} in the window ({alpha}, {beta})")
