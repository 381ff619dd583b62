# Games of alpha-beta against itself, and their positions again for the trainer.
#
# A game is a list of `Played`. Its positions follow from its moves, so they need not be kept.

cdef enum:
    LONGEST_GAME = 300
    LAST = 1 << 15
    CERTAIN = 65535
    OPENING_PLIES = 8       # at most, of random moves
    SLIP_ODDS = 16          # one later move in so many is random, since a search meets bad ones too

cdef float LAMBDA = 0.7     # the weight of all later searches in a target

cdef struct Played:
    unsigned short place    # of the move in the game's list, with LAST added if it is the last
    unsigned short target   # the mover's chance of winning as later searches saw it, of CERTAIN


@cython.final
cdef class SelfPlay(AlphaBeta):
    cdef Number *start_state
    cdef Played played[LONGEST_GAME]
    cdef float chances[LONGEST_GAME]
    cdef char agains[LONGEST_GAME]
    cdef char slips[LONGEST_GAME]
    cdef int ply, opening

    def __init__(self, Rules rules, table, seed):
        super().__init__(rules, table, seed)
        self.walk.tag, self.walk.faulty_ply = self.walk.game.tag, -1
        self.start_state = <Number *>self.allocate(self.walk.game.size, sizeof(Number))
        self.put(rules.plugin.start().state, self.start_state)

    def play(self, int nodes, double seconds):
        """Plays on for that long, and gives the game if it has ended. With no nodes, at random."""
        cdef double deadline = seconds_now() + seconds
        cdef int length = 0
        with nogil:
            while True:
                length = self.move_once(nodes)
                if length or self.walk.faulty_ply >= 0 or seconds_now() >= deadline:
                    break
        self.raise_fault()
        return (<char *>self.played)[: length * sizeof(Played)]

    def replay(self, bytes games, size_t rows, size_t sides, int symmetries):
        """Writes what a network sees of a random image of each position, and whose turn it is."""
        cdef Walk *walk = &self.walk
        cdef const Played *played = <Played *><char *>games
        cdef long count = len(games) // sizeof(Played)
        cdef Number *row = <Number *>rows
        cdef Found found
        cdef Number code = 0
        cdef int image, moves
        cdef char side = 0
        cdef bint begins = True
        with nogil:
            for at in range(count):
                if begins:
                    copy_state(walk, walk.root, self.start_state)
                step(walk, walk.root, 0, code, 0 if begins else PLAY, &found)
                side = 0 if begins else side ^ (not found.again)
                (<char *>sides)[at], begins, moves = side, played[at].place & LAST, found.count
                code = walk.game.out[played[at].place % LAST % MOST_MOVES]
                copy_state(walk, self.spare, walk.root)
                if image := draw(walk, symmetries):
                    step(walk, self.spare, 0, image, SYMMETRIC, &found)
                show_network(&walk.game, self.spare, found.count, row)
                row += walk.game.size + MOVE_INTEGERS
        self.raise_fault()

    cdef int move_once(self, int nodes) noexcept nogil:
        """Returns the length of the game if this has ended it, or else 0."""
        cdef Walk *walk = &self.walk
        cdef Found found
        cdef Key key
        if not self.ply:
            copy_state(walk, walk.root, self.start_state)
            memset(walk.past, 0, MOST_PAST * sizeof(Word))
            self.opening = 1 + draw(walk, OPENING_PLIES)
        key = key_of(walk, walk.root)
        place_in_past(walk, key)[0] = key.second
        self.list_root_moves()
        cdef float chance = chance_of(self.think(nodes))
        cdef bint slips = not nodes or self.ply < self.opening or not draw(walk, SLIP_ODDS)
        cdef RootMove move = self.moves[draw(walk, self.move_count) if slips else 0]
        copy_state(walk, self.spare, walk.root)
        step(walk, self.spare, 1, move.code, PLAY, &found)
        if walk.faulty_ply >= 0:
            return 0
        copy_state(walk, walk.root, self.spare)
        cdef int ply = self.ply
        self.played[ply].place, self.chances[ply] = move.place, chance
        self.agains[ply], self.slips[ply] = found.again, move.code != self.moves[0].code
        self.ply += 1
        if found.count and self.ply < LONGEST_GAME:
            if not (walk.repeats and place_in_past(walk, key_of(walk, walk.root))[0]):
                return 0
        self.set_targets(0.5 if found.count else chance_of(final_score(walk, &found, 0)))
        self.ply = 0
        return ply + 1

    cdef int think(self, int nodes) noexcept nogil:
        """Begins no iteration after half of the nodes, and gives one up at twice. Gives the score.

        The table makes the first ones nearly free, so without that limit each move would go deeper.
        """
        cdef long long before = self.walk.nodes
        cdef int score = 0
        self.depth = 0
        while self.walk.nodes < before + nodes // 2 and self.depth < 64:
            self.depth += 1
            self.begin_iteration()
            if not self.search(before + 2 * nodes if self.depth > 1 else LLONG_MAX):
                return self.moves[0].lower if self.current else score
            score = self.moves[0].lower
            if abs(score) > HEURISTIC_LIMIT:
                break
        return score

    cdef void set_targets(self, float chance) noexcept nogil:
        """Each is a blend of its own search and the next target, unless the move was a slip."""
        cdef float own
        cdef bint is_own
        for ply in range(self.ply - 1, -1, -1):
            own, chance = self.chances[ply], chance if self.agains[ply] else 1 - chance
            is_own = self.slips[ply] or own == 0 or own == 1
            chance = own if is_own else own + LAMBDA * (chance - own)
            self.played[ply].target = <int>(chance * CERTAIN + 0.5)
        self.played[self.ply - 1].place += LAST


cdef inline float chance_of(int score) noexcept nogil:
    if abs(score) > HEURISTIC_LIMIT:
        return score > 0
    return 1 / (1 + expf(-max(-12, min(score / POINTS, 12))))
