# The last step: it sorts a shard's keys, writes them with their entries, and counts them by score.

cdef struct Row:
    Word low
    const char *record
    Entry entry

cdef struct Tally:
    long long stored, images

cdef size_t TALLY_BYTES = (2 * WIN + 1) * sizeof(Tally)


@cython.final
cdef class Write(Step):
    cdef Input seen, decided, symmetric
    cdef Output table
    cdef Coding coding
    cdef Buffer entries, noted, rows, starts, blocks, bits
    cdef Tally *tallies     # by score
    cdef dict examples

    def __init__(self, Keys keys, int first, int end, read, Word positions, Word salt):
        super().__init__(keys, first, end)
        self.seen = Input(read("keys"), keys.width)
        self.decided = Input(read("decided"), sizeof(Position))
        self.symmetric = Input(read("symmetric"), sizeof(uint32_t) + keys.width)
        self.table, self.coding = self.output("table"), coding_of(keys, positions, salt)
        self.entries, self.rows, self.starts = Buffer(), Buffer(), Buffer()
        self.noted, self.blocks, self.bits, self.examples = Buffer(), Buffer(), Buffer(), {}
        # Few scores occur, and `calloc` may touch all of its pages.
        block = mmap(NULL, TALLY_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0)
        if block == MAP_FAILED:
            raise MemoryError
        self.tallies = <Tally *>block + WIN

    def __dealloc__(self):
        if self.tallies:
            munmap(self.tallies - WIN, TALLY_BYTES)

    def counts(self):
        """Each score, its stored positions, those with their images, and one of their states."""
        cdef int score
        return [
            (score, self.tallies[score].stored, self.tallies[score].images, state)
            for score, state in self.examples.items()
        ]

    cdef long take_shard(self) except -1 nogil:
        """A position that was never decided is a draw."""
        cdef size_t count = self.seen.count_in(self.shard)
        cdef Entry *entries = <Entry *>self.entries.zeros(count * sizeof(Entry))
        for piece in range(self.decided.count):
            span = self.decided.span(piece, self.shard)
            for at in range(span.count):
                position = (<const Position *>span.start)[at]
                entries[position.index] = Entry(result_in(position.facts), position.more)
        self.sort_rows(count)
        self.write_blocks(count)
        self.count_rows(count)
        self.noted.size = 0
        for piece in range(self.symmetric.count):
            span = self.symmetric.span(piece, self.shard)
            size = span.count * self.symmetric.width
            memcpy(self.noted.add(size), span.start, size)
        return self.symmetric.count_in(self.shard)

    cdef int sort_rows(self, size_t count) except -1 nogil:
        """The lows are spread evenly, so a sort by their top bits leaves few out of place."""
        cdef int shift = max(0, self.keys.low_bits - bit_length(count))
        cdef size_t bins = (self.keys.low_mask >> shift) + 1, place
        cdef uint32_t *starts = <uint32_t *>self.starts.zeros((bins + 1) * sizeof(uint32_t))
        cdef Row *rows = <Row *>self.rows.renew(count * sizeof(Row))
        cdef Entry *entry = <Entry *>self.entries.data
        cdef Row row
        for piece in range(self.seen.count):
            span = self.seen.span(piece, self.shard)
            for at in range(span.count):
                starts[(self.keys.low_of(span.start + at * self.seen.width) >> shift) + 1] += 1
        for at in range(bins):
            starts[at + 1] += starts[at]
        for piece in range(self.seen.count):
            span = self.seen.span(piece, self.shard)
            for at in range(span.count):
                record = span.start + at * self.seen.width
                row, entry = Row(self.keys.low_of(record), record, entry[0]), entry + 1
                rows[starts[row.low >> shift]] = row
                starts[row.low >> shift] += 1
        for at in range(1, count):
            row, place = rows[at], at
            while place and rows[place - 1].low > row.low:
                rows[place], place = rows[place - 1], place - 1
            rows[place] = row
        return 0

    cdef int write_blocks(self, size_t count) except -1 nogil:
        cdef Row *rows = <Row *>self.rows.data
        cdef size_t blocks = 1ULL << self.coding.block_bits, first = 0, end = 0, start
        cdef Block *block = <Block *>self.blocks.renew(blocks * sizeof(Block))
        self.bits.size = 0
        for number in range(blocks):
            while end < count and rows[end].low >> self.coding.rest_bits == number:
                end += 1
            start = self.bits.size
            self.write_rows(rows + first, end - first, number << self.coding.rest_bits)
            size, first = self.bits.size - start, end
            block[number].end = self.bits.size
            block[number].checksum = checksum(
                &self.coding, self.shard, number, self.bits.data + start, size
            )
        memcpy(self.table.add(self.shard, self.blocks.size), block, self.blocks.size)
        memcpy(self.table.add(self.shard, self.bits.size), self.bits.data, self.bits.size)
        return 0

    cdef int write_rows(self, const Row *row, size_t count, Word low) except -1 nogil:
        cdef int used = 0, gap_bits = self.coding.gap_bits, bits
        cdef Word gap, word
        self.bits.add(1)[0] = 0
        put_gamma(self.bits, &used, count)
        for _ in range(count):
            gap, low = row.low - low, row.low
            put_unary(self.bits, &used, gap >> gap_bits)
            put_bits(self.bits, &used, gap & (1ULL << gap_bits) - 1, gap_bits)
            for at in range(1, self.keys.words):
                word = word_at(row.record + self.keys.low_bytes + 8 * (at - 1))
                bits = self.keys.bits[at]
                put_bits(self.bits, &used, word & 0xFFFFFFFFULL, min(bits, 32))
                put_bits(self.bits, &used, word >> 32, max(bits - 32, 0))
            put_entry(self.bits, &used, row.entry, self.keys.walker.margins)
            row += 1
        return 0

    cdef int count_rows(self, size_t count) except -1 nogil:
        """As if each had all of its images."""
        cdef Row *rows = <Row *>self.rows.data
        cdef int score
        for at in range(count):
            score = score_of(rows[at].entry, self.keys.walker.margins)
            if not self.tallies[score].stored:
                self.note_example(score, self.keys.unpack(self.shard, rows[at].record))
            self.tallies[score].stored += 1
            self.tallies[score].images += self.keys.walker.symmetries
        self.found += count
        return 0

    cdef int visit(self, size_t at) except -1 nogil:
        """Takes off the images that a symmetric position lacks."""
        cdef const char *noted = self.noted.data + at * self.symmetric.width
        cdef Entry entry = (<Entry *>self.entries.data)[<uint32_t>word_at(noted)]
        cdef int images = self.keys.walker.symmetries
        self.keys.walker.canonical(self.keys.unpack(self.shard, noted + sizeof(uint32_t)))
        images -= images // self.keys.walker.alike
        self.tallies[score_of(entry, self.keys.walker.margins)].images -= images
        return 0

    cdef int note_example(self, int score, const Number *state) except -1 with gil:
        self.examples[score] = self.keys.walker.written(state)
        return 0
