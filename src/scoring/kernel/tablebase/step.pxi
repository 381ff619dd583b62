# What every step of a build does: it takes a range of shards in turn, and can pause often.


cdef inline uint32_t facts_of(int result, int left) noexcept nogil:
    return <uint32_t>(result - NO_RESULT) << LEFT_BITS | left


cdef inline int result_in(uint32_t facts) noexcept nogil:
    return <int>(facts >> LEFT_BITS) + NO_RESULT


@cython.internal
cdef class Step(Blocks):
    cdef Keys keys
    cdef int shard, end
    cdef size_t visited, count
    cdef readonly dict outputs
    cdef readonly long long found
    """The positions that it has added, decided or written."""
    cdef readonly int most
    """On the way up, the best result that an open position has secured, if that is above 0."""

    def __init__(self, Keys keys, int first, int end):
        self.keys, self.shard, self.end, self.outputs = keys, first - 1, end, {}

    def run(self, double seconds):
        """Returns whether there is more to do."""
        cdef double deadline = seconds_now() + seconds
        if self.keys.walker.in_python:  # to let go of the GIL for each call would cost far more
            self.work(deadline, 0)
        else:
            with nogil:
                self.work(deadline, 31)
        return self.shard < self.end

    def counts(self):
        return []

    cdef Output output(self, str column, size_t width=0):
        return self.outputs.setdefault(column, Output(width))

    cdef int work(self, double deadline, size_t unclocked) except -1 nogil:
        while self.shard < self.end:
            if self.visited < self.count:
                self.visit(self.visited)
                self.visited += 1
            else:
                self.shard, self.visited, self.count = self.shard + 1, 0, 0
                if self.shard < self.end:
                    self.count = self.take_shard()
            if not self.visited & unclocked and seconds_now() >= deadline:
                break
        return 0

    cdef long take_shard(self) except -1 nogil:
        """Does all that needs no rules. Returns the number of positions that do."""
        return 0

    cdef int visit(self, size_t at) except -1 nogil:
        return 0
