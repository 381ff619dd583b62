# A game's rules, over states of integers. Each thread needs a Walker of its own.

cdef enum:
    SURVEYED_PLIES = 200
    MOST_STARTS = 4096


@cython.internal
cdef class Walker(Blocks):
    cdef readonly int size, symmetries
    cdef bint margins, in_python
    cdef Number *out        # the moves that were last listed
    cdef Number *images
    cdef int alike          # how many images of the last `canonical` state equal it

    def __init__(self, int size, int symmetries, bint margins):
        self.size, self.symmetries, self.margins = size, symmetries, margins
        self.out = <Number *>self.allocate(MOST_MOVES, sizeof(Number))
        self.images = <Number *>self.allocate(2 * size, sizeof(Number))

    def survey(self, list starts, long steps):
        """Each integer's Extent in random games. Those begin at states that have widened one."""
        cdef Blocks blocks = Blocks()
        cdef Extent *extents = <Extent *>blocks.allocate(self.size, sizeof(Extent))
        cdef Number *pool = <Number *>blocks.allocate((MOST_STARTS + 2) * self.size, sizeof(Number))
        cdef Number *state = pool + MOST_STARTS * self.size
        cdef Number *child = state + self.size
        cdef Found found = Found(0, 0, 0)
        cdef Word count = 0, random, plies = 0
        for at in range(self.size):
            extents[at] = Extent(LLONG_MAX, -LLONG_MAX - 1, 0, -1)
        for start in starts:
            self.read(start, child)
            self.copy(pool + count * self.size, self.canonical(child))
            self.widen(extents, pool + count * self.size)
            count += 1
        for step in range(steps):
            random = mixed(step + 1, 0x9E3779B97F4A7C15)
            if not found.count or plies > SURVEYED_PLIES:
                self.copy(state, pool + (random >> 32) % min(count, <Word>MOST_STARTS) * self.size)
                plies = 0
            self.list_moves(state, &found)
            if found.count:
                self.play(state, self.out[random % found.count], child, &found)
                self.copy(state, self.canonical(child))
                plies += 1
                if self.widen(extents, state):
                    self.copy(pool + count % MOST_STARTS * self.size, state)
                    count += 1
        return [(each.low, each.high, each.some, each.every) for each in extents[: self.size]]

    def state_in(self, const char *cells):
        """For a game on a grid. It holds the GIL, so threads may share it."""
        return self.written(self.images) if self.read_row(cells, self.images) else (-1,)

    cdef bint widen(self, Extent *extents, const Number *state) noexcept:
        cdef bint is_new = False
        cdef Extent old
        for at in range(self.size):
            old, value = extents[at], state[at]
            is_new |= not old.low <= value <= old.high or value & ~old.some or old.every & ~value
            extents[at].low, extents[at].high = min(old.low, value), max(old.high, value)
            extents[at].some, extents[at].every = old.some | value, old.every & value
        return is_new

    cdef Number *canonical(self, Number *state) except NULL nogil:
        """The least of its images, which stands for all of them. It lasts until the next call."""
        cdef Number *least = state
        cdef Number *image
        cdef int at
        self.alike = 1
        for number in range(1, self.symmetries):
            image = self.images + self.size * (least == self.images)
            self.turn(state, number, image)
            at = 0
            while at < self.size and image[at] == least[at]:
                at += 1
            if at == self.size:
                self.alike += 1
            elif image[at] < least[at]:
                least, self.alike = image, 1
        return least

    cdef inline void copy(self, Number *to, const Number *source) noexcept nogil:
        memcpy(to, source, self.size * sizeof(Number))

    cdef int read(self, integers, Number *state) except -1:
        """Zeros at the end may be left out."""
        cdef int at = 0
        memset(state, 0, self.size * sizeof(Number))
        for each in integers[: self.size]:
            state[at], at = each, at + 1
        return 0

    cdef tuple written(self, const Number *state):
        return tuple([state[at] for at in range(self.size)])

    # A subclass supplies these.

    cdef int list_moves(self, Number *state, Found *found) except -1 nogil:
        return 0

    cdef int play(self, Number *state, Number move, Number *child, Found *found) except -1 nogil:
        """Its `count` only tells whether the game goes on."""
        return 0

    cdef int turn(self, Number *state, int number, Number *image) except -1 nogil:
        return 0

    cdef bint read_row(self, const char *cells, Number *state) noexcept nogil:
        """For a game on a grid: see kernel/batch.pxi. False if the cells are no position."""
        return False


@cython.final
cdef class Compiled(Walker):
    cdef Advance advance
    cdef object plugin

    def __init__(self, plugin, size_t address, int size, int symmetries):
        super().__init__(size, symmetries, plugin.margins)
        self.plugin, self.advance = plugin, <Advance>address

    cdef int list_moves(self, Number *state, Found *found) except -1 nogil:
        return 0 if self.call(state, 0, 0, found) else self.fail(state, 0, 0)

    cdef int play(self, Number *state, Number move, Number *child, Found *found) except -1 nogil:
        self.copy(child, state)
        return 0 if self.call(child, move, PLAY, found) else self.fail(state, move, PLAY)

    cdef int turn(self, Number *state, int number, Number *image) except -1 nogil:
        cdef Found found
        cdef int steps = SYMMETRIC | UNLISTED
        self.copy(image, state)
        return 0 if self.call(image, number, steps, &found) else self.fail(state, number, steps)

    cdef int fail(self, Number *state, Number move, int steps) except -1 with gil:
        """A function with a `with gil` block would take the GIL at each of its returns."""
        if steps & SYMMETRIC:
            raise self.plugin.fault(f"symmetric fails once compiled, for the image {move}")
        raise self.plugin.explain_failure(self.written(state), move if steps else None)

    cdef inline bint call(self, Number *state, Number move, int steps, Found *found) noexcept nogil:
        cdef Number most = HEURISTIC_LIMIT if self.margins else 1
        found[0] = Found(0, 0, 0)
        if self.advance(state, self.size, move, steps, self.out, found):
            return False
        return 0 <= found.count <= MOST_MOVES and -most <= found.score <= most


@cython.final
cdef class InPython(Walker):
    """Its moves are their places in the game's list. See `plystorm.scoring.tablebase.in_python`."""

    cdef object rules

    def __init__(self, rules, int size, int symmetries, bint margins):
        super().__init__(size, symmetries, margins)
        self.rules, self.in_python = rules, True

    cdef int list_moves(self, Number *state, Found *found) except -1 nogil:
        with gil:
            found.count, found.score = self.rules.count_moves(self.trimmed(state))
        for at in range(found.count):
            self.out[at] = at
        return 0

    cdef int play(self, Number *state, Number move, Number *child, Found *found) except -1 nogil:
        with gil:
            after, again, result = self.rules.play(self.trimmed(state), move)
            found[0] = Found(again, result is None, result or 0)
            return self.read(after, child)

    cdef int turn(self, Number *state, int number, Number *image) except -1 nogil:
        with gil:
            return self.read(self.rules.turn(self.trimmed(state), number), image)

    cdef tuple trimmed(self, const Number *state):
        cdef int size = self.size
        while size and not state[size - 1]:
            size -= 1
        return tuple([state[at] for at in range(size)])
