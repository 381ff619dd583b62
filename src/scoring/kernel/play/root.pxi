# Alpha-beta's root. Within an iteration, the bounds of each move only tighten.
#
# The best `lines` moves get their scores, through aspiration windows around their last ones. Each
# other move need only be shown no better than those.


cdef class AlphaBeta(RootSearch):
    cdef Stack state
    cdef int current        # the root move under search
    cdef int reach          # half the width of its window
    cdef bint is_reduced    # whether it has yet to earn a search to the full depth

    def __init__(self, Rules rules, table, seed, stepper=None):
        super().__init__(rules, table, seed, stepper)
        cdef int plies = DEEPEST + 2
        cdef int size = self.walk.game.size
        cdef Number *integers = <Number *>self.allocate(plies * size, sizeof(Number))
        cdef Node *root = <Node *>self.allocate(plies, sizeof(Node))
        self.state.walk, self.state.root = &self.walk, root
        root.moves = <Move *>self.allocate(LISTED_MOVES + self.walk.game.most_moves, sizeof(Move))
        for ply in range(plies):
            root[ply].ply, root[ply].integers = ply, integers + ply * size

    cdef void begin_position(self) noexcept nogil:
        cdef Stack *stack = &self.state
        copy_state(&self.walk, stack.root.integers, self.walk.root)
        stack.root.side, stack.root.move_count = True, self.move_count
        memset(stack.history, 0, sizeof(stack.history))

    cdef void begin_iteration(self) noexcept nogil:
        cdef RootMove *move
        for at in range(self.move_count):
            move = self.moves + at
            move.guess = move.upper if move.upper < WIN else move.guess
            move.lower, move.upper = -WIN, move.upper if move.upper < -HEURISTIC_LIMIT else WIN
        # The moves that were refuted go by how narrowly. The first iteration has each one's score.
        for at in range(self.lines + 1, self.move_count if self.depth == 2 else 0):
            while at > self.lines and self.moves[at].guess > self.moves[at - 1].guess:
                self.moves[at], self.moves[at - 1] = self.moves[at - 1], self.moves[at]
                at -= 1
        self.state.top, self.state.root.depth = NULL, self.depth
        self.turn_to(0)

    cdef bint search(self, long long node_limit) noexcept nogil:
        while self.current < self.move_count:
            if self.state.top == NULL and not self.open_move():
                self.sort_moves(self.current)
                self.turn_to(self.current + 1)
                continue
            alphabeta(&self.state, node_limit)
            if self.state.top != NULL:
                return False
            self.close_move()
        return True

    cdef void turn_to(self, int index) noexcept nogil:
        self.current, self.is_reduced = index, index >= self.lines
        self.reach = 1 + self.state.swing // 4 if self.depth > 3 else 2 * WIN

    cdef bint open_move(self) noexcept nogil:
        """Sets the window of the current move's next search. False if it needs none."""
        cdef Node *root = self.state.root
        cdef RootMove *move = self.moves + self.current
        cdef int bar = self.moves[self.lines - 1].lower if self.current >= self.lines else -WIN
        cdef int lower = max(move.lower, bar)
        if lower >= move.upper:
            return False
        cdef int centre = max(lower, min(move.guess, move.upper))
        root.alpha = max(lower, centre - self.reach)
        root.beta = min(move.upper, centre + self.reach)
        if move.lower <= bar and bar > -WIN:
            root.alpha, root.beta = bar, bar + 1
        root.attempt = REDUCED if self.is_reduced else FULL_WINDOW
        root.best, root.current, self.state.top = -WIN, self.current, root
        root.moves[self.current].code = move.code
        return True

    cdef void close_move(self) noexcept nogil:
        """Searches of one move may disagree. The earlier bound stands, unless this is a proof."""
        cdef Node *root = self.state.root
        cdef RootMove *move = self.moves + self.current
        cdef int score = root.best
        self.is_reduced = False
        if score > root.alpha and root.attempt == REDUCED:
            return
        if score > root.alpha or root.attempt == LEAF:
            move.lower = score if score > HEURISTIC_LIMIT else min(score, move.upper)
            move.upper = max(move.upper, move.lower)
        if score < root.beta or root.attempt == LEAF:
            move.upper = score if score < -HEURISTIC_LIMIT else max(score, move.lower)
            move.lower = min(move.lower, move.upper)
        move.guess, self.reach = score, min(4 * self.reach, 2 * WIN)

    cdef int follow(self, int index, list codes) except -1:
        """By the table, for as long as its moves are known to be good ones."""
        cdef Walk *walk = &self.walk
        cdef Found found
        copy_state(walk, self.spare, walk.root)
        if self.python:
            self.python.branch_off(self.spare, DEEPEST + 2)
        while len(codes) < LONGEST_LINE:
            call(&walk.game, self.spare, codes[len(codes) - 1], PLAY | IDENTIFY, &found)
            entry = probe(walk, key_of(walk, self.spare), 0)
            is_long = len(codes) >= self.depth and abs(entry.score) <= HEURISTIC_LIMIT
            if is_long or not 0 < entry.place <= found.count:
                break
            codes.append(walk.game.out[entry.place - 1])
        return 0
