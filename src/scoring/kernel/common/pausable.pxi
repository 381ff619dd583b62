# What the `Search` class of every kernel shares: running for a time, and pausing.
#
# The kernel that includes this file defines `State`, `Rules`, `search_root` and `is_finished`.

from libc.limits cimport LLONG_MAX
from posix.time cimport CLOCK_MONOTONIC, clock_gettime, timespec


cdef inline double seconds_now() noexcept nogil:
    cdef timespec now
    clock_gettime(CLOCK_MONOTONIC, &now)
    return now.tv_sec + now.tv_nsec * 1e-9


@cython.internal
cdef class PausableSearch:
    cdef State state
    cdef Rules rules
    cdef object table
    cdef int clock_interval  # nodes between looks at the clock
    cdef Word paused

    @property
    def nodes(self):
        return self.state.nodes

    def run(self, double seconds, long long nodes=0):
        cdef State *state = &self.state
        cdef long long node_limit = state.nodes + nodes if nodes > 0 else LLONG_MAX
        cdef bint spent
        with nogil:
            self.before_run()
            deadline = seconds_now() + seconds
            while not search_root(state, min(self.clock_interval, node_limit - state.nodes)):
                spent = state.nodes >= node_limit if nodes > 0 else seconds_now() >= deadline
                if spent or load_word(&self.paused):
                    break
        self.paused = False
        return is_finished(state)

    def pause(self):
        store_word(&self.paused, True)

    def take_costly(self):
        return b""

    def learn(self, bytes entries):
        """A kernel that gives no costly entries has none to learn."""

    cdef void before_run(self) noexcept nogil:
        """Called on the thread that is about to search, which may differ from run to run."""

    cdef void before_start(self, int depth, int alpha, int beta):
        """Refuses an impossible depth or window, and forgets a pause meant for the last search."""
        if depth < 0 or not -WIN <= alpha < beta <= WIN:
            raise ValueError(f"cannot search to depth {depth} in the window ({alpha}, {beta})")
        self.paused = False
