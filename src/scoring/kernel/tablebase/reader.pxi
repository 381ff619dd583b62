# Looks positions up in a finished tablebase. It checks a block each time that it reads one.

cdef int ILLEGAL = INT_MIN
cdef int UNSCORED = INT_MIN + 1
"""These two are as in kernel/batch.pxi."""

cdef struct Move:
    Number code
    Entry entry             # of its child, with the result as the mover sees it


@cython.final
cdef class Table(Blocks):
    """All threads share it."""

    cdef Input pieces
    cdef Span shards[SHARDS]
    cdef Word positions, salt

    def __init__(self, contents, Word positions, Word salt):
        self.pieces, self.positions, self.salt = Input(contents, 1), positions, salt
        for shard in range(SHARDS):
            self.shards[shard] = self.pieces.only_span(shard)


@cython.final
cdef class Reader(Blocks):
    cdef Table table
    cdef Keys keys
    cdef Walker walker
    cdef Coding coding
    cdef Number *state
    cdef Number *child
    cdef Word *read         # the key that was last read from a block
    cdef Move *moves
    cdef int move_count

    def __init__(self, Table table, Keys keys):
        self.table, self.keys, self.walker = table, keys, keys.walker
        self.coding = coding_of(keys, table.positions, table.salt)
        self.state = <Number *>self.allocate(self.walker.size, sizeof(Number))
        self.child = <Number *>self.allocate(self.walker.size, sizeof(Number))
        self.read = <Word *>self.allocate(keys.words, sizeof(Word))
        self.moves = <Move *>self.allocate(MOST_MOVES, sizeof(Move))

    @property
    def blocks(self):
        return SHARDS << self.coding.block_bits

    def check_shard(self, int shard):
        cdef Cursor cursor
        for block in range(1ULL << self.coding.block_bits):
            self.open_block(shard, block, &cursor)

    def entry(self, state):
        """Its result and its rounds, or None."""
        cdef Entry entry
        self.walker.read(state, self.state)
        return (entry.result, entry.rounds) if self.find(self.state, &entry) else None

    def entries_in(self, Word block):
        """Each state of one of the `blocks`, with its result and its rounds."""
        cdef int shard = block >> self.coding.block_bits
        cdef Buffer record = Buffer()
        cdef Cursor cursor
        entries = []
        for _ in range(self.open_block(shard, block - (shard << self.coding.block_bits), &cursor)):
            entry = self.next_entry(&cursor)
            self.keys.put(self.read, record.renew(self.keys.width))
            state = self.walker.written(self.keys.unpack(shard, record.data))
            entries.append((state, entry.result, entry.rounds))
        return entries

    def move_scores(self, state):
        """Each move's code and score. None unless all of its children are known."""
        self.walker.read(state, self.state)
        if not self.rate_moves():
            return None
        return [(each.code, self.score_after(each)) for each in self.moves[: self.move_count]]

    def line(self, state, int longest):
        """The codes of the best play, up to its end or its first repeated state."""
        cdef Found found
        cdef Move best
        self.walker.read(state, self.state)
        codes, met = [], set()
        while len(codes) < longest and self.rate_moves() and self.move_count:
            if (key := (<char *>self.state)[: self.walker.size * sizeof(Number)]) in met:
                break
            best = self.moves[0]
            for at in range(1, self.move_count):
                best = self.moves[at] if is_better(self.moves[at].entry, best.entry) else best
            self.walker.play(self.state, best.code, self.child, &found)
            self.walker.copy(self.state, self.child)
            codes.append(best.code)
            met.add(key)
        return codes

    def score_rows(self, const char *rows, size_t count, size_t cells, int moves, size_t out):
        """As in kernel/batch.pxi, but it writes only where a row is UNSCORED so far."""
        cdef int *scores = <int *>out
        with nogil:
            for at in range(count):
                if scores[0] == UNSCORED and self.walker.read_row(rows + at * cells, self.state):
                    self.score_state(scores, moves)
                scores += max(moves, 1)

    cdef int score_state(self, int *scores, int moves) except -1 nogil:
        cdef Entry entry
        if not self.find(self.state, &entry):
            return 0
        if not moves:
            scores[0] = score_of(entry, self.walker.margins)
        elif self.rate_moves():
            for at in range(moves):
                scores[at] = ILLEGAL
            for at in range(self.move_count):
                scores[self.moves[at].code] = self.score_after(self.moves[at])
        return 0

    cdef inline int score_after(self, Move move) noexcept nogil:
        return score_of(Entry(move.entry.result, move.entry.rounds + 1), self.walker.margins)

    cdef int rate_moves(self) except -1 nogil:
        cdef Found found
        cdef Move *move
        self.walker.list_moves(self.state, &found)
        self.move_count = found.count
        for at in range(self.move_count):
            self.moves[at].code = self.walker.out[at]
        for at in range(self.move_count):
            move = self.moves + at
            self.walker.play(self.state, move.code, self.child, &found)
            if not self.find(self.child, &move.entry):
                return False
            move.entry.result *= 1 if found.again else -1
        return True

    cdef int find(self, Number *state, Entry *entry) except -1 nogil:
        cdef Word *key = self.keys.key
        cdef Cursor opened
        if not self.keys.pack(state, key):
            return False
        cdef Word low = key[0] & self.keys.low_mask
        cdef int shard = key[0] >> self.keys.low_bits
        cdef long count = self.open_block(shard, low >> self.coding.rest_bits, &opened)
        cdef Cursor cursor = opened  # a copy can stay in registers
        for _ in range(count):
            entry[0] = self.next_entry(&cursor)
            if self.read[0] > low:
                break
            if self.read[0] == low and not memcmp(self.read + 1, key + 1, self.keys.tail_bytes):
                return True
        return False

    cdef long open_block(self, int shard, Word number, Cursor *cursor) except -1 nogil:
        """Returns the number of its entries."""
        cdef Span span = self.table.shards[shard]
        cdef size_t listed = sizeof(Block) << self.coding.block_bits
        if span.count < listed:
            raise Damaged
        cdef Word block = word_at(span.start + number * sizeof(Block))
        cdef size_t start = 0, end = <uint32_t>block
        if number:
            start = <uint32_t>word_at(span.start + (number - 1) * sizeof(Block))
        if not start <= end <= span.count - listed:
            raise Damaged
        cursor[0] = Cursor(span.start + listed + start, 0, 8 * (end - start))
        if checksum(&self.coding, shard, number, cursor.start, end - start) != block >> 32:
            raise Damaged
        self.read[0] = number << self.coding.rest_bits
        return get_gamma(cursor)

    cdef inline Entry next_entry(self, Cursor *cursor) noexcept nogil:
        cdef Word gap = get_unary(cursor) << self.coding.gap_bits
        self.read[0] += gap | get_bits(cursor, self.coding.gap_bits)
        for at in range(1, self.keys.words):
            self.read[at] = get_bits(cursor, min(self.keys.bits[at], 32))
            self.read[at] |= get_bits(cursor, max(self.keys.bits[at] - 32, 0)) << 32
        return get_entry(cursor, self.walker.margins)


cdef inline bint is_better(Entry one, Entry other) noexcept nogil:
    """Among equal results, a winner takes what was decided first, and so never goes in circles."""
    if one.result != other.result:
        return one.result > other.result
    return one.rounds < other.rounds if one.result > 0 else one.rounds > other.rounds
