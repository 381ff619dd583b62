# What alpha-beta and playouts have in common: the root, the game's past, faults and the clock.


cdef inline bint step(
    Walk *walk, Number *integers, int ply, Number move, int steps, Found *found
) noexcept nogil:
    """Plays a move in place, which leads to this ply. After a fault the game seems to be drawn."""
    if walk.faulty_ply < 0:
        walk.nodes, walk.path[ply] = walk.nodes + 1, move
        if call(&walk.game, integers, move, steps, found):
            return True
        walk.faulty_ply = ply
    found[0] = Found(0, 0, 0)
    return False


cdef inline void copy_state(Walk *walk, Number *to, Number *source) noexcept nogil:
    for at in range(walk.game.size):
        to[at] = source[at]


cdef inline int final_score(Walk *walk, Found *found, int ply) noexcept nogil:
    """For the side to move, in the heuristic's units."""
    if not walk.game.margins:
        return found.score * (WIN - ply)
    return <int>max(-HEURISTIC_LIMIT, min(found.score * walk.game.unit, HEURISTIC_LIMIT))


cdef inline Key key_of(Walk *walk, Number *integers) noexcept nogil:
    return hashed(walk.tag, integers, walk.key_size)


cdef inline Word *place_in_past(Walk *walk, Key key) noexcept nogil:
    """It holds 0 unless the position has stood in the game."""
    cdef Word at = key.first
    while walk.past[at % MOST_PAST] and walk.past[at % MOST_PAST] != key.second:
        at += 1
    return walk.past + at % MOST_PAST


cdef inline unsigned int draw(Walk *walk, unsigned int limit) noexcept nogil:
    """A random number below the limit."""
    walk.random += 0x9E3779B97F4A7C15ULL
    return (mixed(walk.random, 0xD1B54A32D192ED03) >> 32) * limit >> 32


cdef inline int move_hash(Number code) noexcept nogil:
    return <Word>code * 0x9E3779B97F4A7C15ULL >> 64 - HISTORY_BITS


@cython.internal
cdef class RootSearch(Blocks):
    """A subclass keeps `moves` in order, with the best first."""

    cdef Walk walk
    cdef Rules rules
    cdef PythonRules python
    cdef object table, asked
    cdef RootMove *moves
    cdef Number *spare
    cdef int move_count, depth
    cdef bint is_finished
    cdef long long nodes_before
    cdef list names
    cdef public int lines
    cdef public bint cooperates

    def __init__(self, Rules rules, table, Word seed, stepper=None):
        cdef Walk *walk = &self.walk
        self.rules, self.table, self.lines = rules, table, 1
        walk.game, walk.table, walk.random = rules.game_for(self), hashed_table(table), seed
        walk.repeats, walk.in_python = bool(rules.plugin.repetitions), stepper is not None
        walk.key_size = 1 if walk.in_python else walk.game.size
        if walk.in_python:
            self.python = PythonRules(stepper)
            walk.game.out[MOST_IN_PYTHON] = <Number><void *>self.python
        walk.past = <Word *>self.allocate(MOST_PAST, sizeof(Word))
        walk.root = <Number *>self.allocate(walk.game.size, sizeof(Number))
        self.spare = <Number *>self.allocate(walk.game.size, sizeof(Number))
        self.moves = <RootMove *>self.allocate(walk.game.most_moves, sizeof(RootMove))

    @property
    def nodes(self):
        return self.walk.nodes - self.nodes_before

    def start(self, position, int depth, int _alpha, int _beta):
        """What it has learned of a position is kept while it is given the same one."""
        self.nodes_before = self.walk.nodes
        if (position, self.lines) != self.asked:
            self.take_up(position)
        self.depth, self.is_finished = depth, False
        self.begin_iteration()

    def run(self, double seconds, long long nodes=0):
        cdef long long limit = self.walk.nodes + nodes if nodes > 0 else LLONG_MAX
        cdef double deadline
        seconds = seconds if nodes <= 0 else INFINITY
        if self.python:
            # One call may outlast a time slice. Letting go of the GIL for each would cost far more.
            deadline = stepper_module.perf_counter() + seconds
            while self.goes_on(limit, 1) and stepper_module.perf_counter() < deadline:
                pass
        else:
            with nogil:
                deadline = seconds_now() + seconds
                while self.goes_on(limit, 32) and seconds_now() < deadline:
                    pass
        self.raise_fault()
        self.after_run()
        return self.is_finished

    def bounds(self):
        cdef int upper = -WIN
        for at in range(self.move_count):
            upper = max(upper, self.moves[at].upper)
        return self.shown(self.moves[0].lower), self.shown(upper)

    def line(self):
        return self.line_of(0) if self.moves[0].lower > -WIN else []

    def best_lines(self):
        cdef int count = min(self.lines, self.move_count) if self.is_finished else 0
        return {self.names[self.moves[at].place]: self.line_of(at) for at in range(1, count)}

    def stack(self, int _limit):
        cdef RootMove move
        moves = []
        for move in self.moves[: self.move_count]:
            moves.append((self.names[move.place], self.shown(move.lower), self.shown(move.upper)))
        return [Frame(moves, None)]

    def take_costly(self):
        return b""

    def learn(self, _entries):
        pass

    cdef bint goes_on(self, long long limit, int nodes) noexcept nogil:
        """Searches about so many nodes. False at the iteration's end, the limit or a fault."""
        self.is_finished = self.is_finished or self.search(min(limit, self.walk.nodes + nodes))
        return not self.is_finished and self.walk.nodes < limit and self.walk.faulty_ply < 0

    cdef int take_up(self, position) except -1:
        cdef Walk *walk = &self.walk
        plugin, self.asked = self.rules.plugin, None
        walk.tag, walk.faulty_ply = walk.game.tag, -1
        memset(walk.past, 0, MOST_PAST * sizeof(Word))
        if self.python:
            self.python.stepper.begin(position)
        if walk.repeats:
            self.note_past([*position.past, position.state], plugin.repetitions)
        self.put(plugin.unwrap(position), walk.root)
        self.list_root_moves()
        self.raise_fault()
        codes = [self.moves[at].code for at in range(self.move_count)]
        if self.python:
            self.names = self.python.stepper.names(codes)
        else:
            self.names = [plugin.move_name(code) for code in codes]
        self.asked = position, self.lines
        return 0

    cdef int note_past(self, list states, int repetitions) except -1:
        """A search counts a return to any of these as a draw, which never makes a false proof.

        A proof in the table may pass through one that must not stand again, so those change tags.
        """
        cdef Walk *walk = &self.walk
        cdef Word tag = walk.tag
        cdef Key key
        counts = Counter(states)
        for state in counts:
            self.put(state, self.spare)
            tag += key_of(walk, self.spare).second if counts[state] >= repetitions - 1 else 0
        walk.tag = tag
        for state in counts:
            self.put(state, self.spare)
            key = key_of(walk, self.spare)
            place_in_past(walk, key)[0] = key.second
        return 0

    cdef int put(self, state, Number *integers) except -1:
        if self.python:
            integers[0], integers[1] = self.python.stepper.pin(state), 0
            self.python.states[0] = self.python.stepper.enter(state)
        else:
            for at in range(self.walk.game.size):
                integers[at] = state[at]
        return 0

    cdef void list_root_moves(self) noexcept nogil:
        cdef Found found
        step(&self.walk, self.walk.root, 0, 0, 0, &found)
        self.move_count = found.count
        for at in range(self.move_count):
            self.moves[at] = RootMove(self.walk.game.out[at], at, -WIN, WIN, 0)
        self.begin_position()

    cdef int shown(self, int score) noexcept:
        return score if abs(score) > HEURISTIC_LIMIT else whole_points(&self.walk.game, score)

    cdef list line_of(self, int index):
        codes = [self.moves[index].code]
        self.follow(index, codes)
        if self.python:
            return self.python.stepper.line(codes)
        return [self.rules.plugin.move_name(code) for code in codes]

    cdef int raise_fault(self) except -1:
        """Compiled rules are taken to where they failed, so that Python can say how."""
        cdef Walk *walk = &self.walk
        cdef Found found
        if walk.faulty_ply < 0:
            return 0
        plugin, self.asked = self.rules.plugin, None
        if self.python:
            error, self.python.error = self.python.error, None
            raise self.python.stepper.fault_of(error)
        copy_state(walk, self.spare, walk.root)
        for ply in range(1, walk.faulty_ply):
            call(&walk.game, self.spare, walk.path[ply], PLAY, &found)
        state = tuple([self.spare[at] for at in range(walk.game.size)])
        raise plugin.explain_failure(state, walk.path[walk.faulty_ply] if walk.faulty_ply else None)

    cdef void sort_moves(self, int last) noexcept nogil:
        """Moves this one up, past those that secure less."""
        while last and self.moves[last].lower > self.moves[last - 1].lower:
            self.moves[last], self.moves[last - 1] = self.moves[last - 1], self.moves[last]
            last -= 1

    # A subclass supplies these.

    cdef void begin_position(self) noexcept nogil:
        pass

    cdef void begin_iteration(self) noexcept nogil:
        pass

    cdef bint search(self, long long node_limit) noexcept nogil:
        """Searches on until the walk has about that many nodes. True once the iteration ends."""
        return True

    cdef void after_run(self) noexcept:
        pass

    cdef int follow(self, int index, list codes) except -1:
        """Adds the best play after one of the root's moves."""
        return 0
