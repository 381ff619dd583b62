# A step down: a shard takes its batch of children, adds the new ones, and sends their children on.
#
# A record of a batch is a key and a link, with marks above that. An edge is a child's index above
# a link. The column `symmetric` has the index and the key of each position that is marked so.

cdef Word LINK_MASK = (1ULL << LINK_BITS) - 1
cdef Word NO_PARENT = 1ULL << LINK_BITS
cdef Word IS_FINISHED = NO_PARENT << 1  # then its facts stand in place of the link
cdef Word IS_SYMMETRIC = NO_PARENT << 2  # some of its images are the same

cdef struct Arrival:
    Word low
    const char *record
    long index              # -1 until it is known


@cython.final
cdef class Down(Step):
    cdef Input batch, seen
    cdef Output new_keys, facts, symmetric, edges, children
    cdef Buffer slots, arrivals, fresh
    cdef Word slot_mask
    cdef size_t first_index
    cdef Number *moves
    cdef Number *child
    cdef Word *child_keys   # each with its link after it

    def __init__(self, Keys keys, int first, int end, read):
        super().__init__(keys, first, end)
        self.batch = Input(read("batch"), keys.width + LINK_BYTES)
        self.seen = Input(read("keys"), keys.width)
        self.new_keys, self.facts = self.output("keys"), self.output("facts")
        self.edges, self.children = self.output("edges"), self.output("batch", self.batch.width)
        self.symmetric = self.output("symmetric")
        self.slots, self.arrivals, self.fresh = Buffer(), Buffer(), Buffer()
        self.moves = <Number *>self.allocate(MOST_MOVES, sizeof(Number))
        self.child = <Number *>self.allocate(keys.walker.size, sizeof(Number))
        self.child_keys = <Word *>self.allocate(MOST_MOVES * (keys.words + 1), sizeof(Word))

    def send_root(self, state):
        self.keys.walker.read(state, self.child)
        self.pack_child(self.child_keys, NO_PARENT)
        self.send(self.child_keys, 0)

    cdef long take_shard(self) except -1 nogil:
        cdef size_t count = self.batch.count_in(self.shard), first_edge = self.edges.records.size
        if not count:
            return 0
        self.first_index = self.seen.count_in(self.shard)
        if self.first_index + count >= 1 << INDEX_BITS:
            raise OverflowError
        # Most earlier keys are not in the batch, and an empty slot shows that soonest.
        self.slot_mask = (1ULL << bit_length(max(2 * count, self.first_index // 4))) - 1
        self.slots.zeros((self.slot_mask + 1) * sizeof(uint32_t))
        self.arrivals.renew(count * sizeof(Arrival))
        count = self.take_batch()
        self.find_known()
        cdef long added = self.add_unknown(count)

        cdef Arrival *arrivals = <Arrival *>self.arrivals.data
        cdef Word *edges = <Word *>(self.edges.records.data + first_edge)
        for at in range((self.edges.records.size - first_edge) // sizeof(Word)):
            edges[at] = arrivals[edges[at] >> LINK_BITS].index << LINK_BITS | edges[at] & LINK_MASK
        return added

    cdef long take_batch(self) except -1 nogil:
        """Returns the number of distinct children. For now, an edge has its arrival's number."""
        cdef Arrival *arrivals = <Arrival *>self.arrivals.data
        cdef uint32_t *slot
        cdef uint32_t count = 0
        cdef Word link
        for piece in range(self.batch.count):
            span = self.batch.span(piece, self.shard)
            for at in range(span.count):
                record = span.start + at * self.batch.width
                slot, link = self.slot_of(record), word_at(record + self.keys.width)
                if not slot[0]:
                    arrivals[count] = Arrival(self.keys.low_of(record), record, -1)
                    slot[0] = count = count + 1
                if not link & NO_PARENT:
                    edge = <Word>(slot[0] - 1) << LINK_BITS | link & LINK_MASK
                    put_word(self.edges.add(self.shard, 8), edge)
        return count

    cdef void find_known(self) noexcept nogil:
        cdef Arrival *arrivals = <Arrival *>self.arrivals.data
        cdef long index = 0
        for piece in range(self.seen.count):
            span = self.seen.span(piece, self.shard)
            for at in range(span.count):
                if number := self.slot_of(span.start + at * self.seen.width)[0]:
                    arrivals[number - 1].index = index + at
            index += span.count

    cdef long add_unknown(self, size_t count) except -1 nogil:
        cdef Arrival *arrival = <Arrival *>self.arrivals.data
        cdef const char **fresh = <const char **>self.fresh.renew(count * sizeof(char *))
        cdef size_t added = 0, width = self.keys.width
        for _ in range(count):
            if arrival.index < 0:
                arrival.index, fresh[added] = self.first_index + added, arrival.record
                memcpy(self.new_keys.add(self.shard, width), arrival.record, width)
                added += 1
            arrival += 1
        self.found += added
        return added

    cdef inline uint32_t *slot_of(self, const char *record) noexcept nogil:
        """It holds the number of that key's arrival, from 1, or else 0."""
        cdef uint32_t *slots = <uint32_t *>self.slots.data
        cdef Arrival *arrivals = <Arrival *>self.arrivals.data
        cdef Word low = self.keys.low_of(record)
        cdef Word at = low & self.slot_mask
        while slots[at]:
            arrival = arrivals + (slots[at] - 1)
            if arrival.low == low and self.keys.have_one_tail(record, arrival.record):
                break
            at = at + 1 & self.slot_mask
        return slots + at

    cdef int visit(self, size_t at) except -1 nogil:
        cdef const char *record = (<const char **>self.fresh.data)[at]
        cdef Word marks = word_at(record + self.keys.width), index = self.first_index + at
        cdef uint32_t facts = marks
        cdef char *noted
        if marks & IS_SYMMETRIC:
            noted = self.symmetric.add(self.shard, sizeof(uint32_t) + self.keys.width)
            put_word(noted, index)
            memcpy(noted + sizeof(uint32_t), record, self.keys.width)
        if not marks & IS_FINISHED:
            link = (index << SHARD_BITS | self.shard) << 1
            facts = self.expand(self.keys.unpack(self.shard, record), link)
        (<uint32_t *>self.facts.add(self.shard, sizeof(uint32_t)))[0] = facts
        return 0

    cdef inline long expand(self, Number *state, Word link) except -1 nogil:
        """Gives its facts. A finished child counts at once, and a won parent needs no others."""
        cdef int words = self.keys.words + 1, best = NO_RESULT, left = 0
        cdef Found found
        cdef Word marks
        self.keys.walker.list_moves(state, &found)
        cdef int count = found.count
        if not count:
            best, left = found.score, FINISHED
        memcpy(self.moves, self.keys.walker.out, count * sizeof(Number))
        for move in range(count):
            self.keys.walker.play(state, self.moves[move], self.child, &found)
            if found.count:
                marks, left = link | (found.again != 0), left + 1
            else:
                marks = NO_PARENT | IS_FINISHED | facts_of(found.score, FINISHED)
                best = max(best, found.score if found.again else -found.score)
            self.pack_child(self.child_keys + move * words, marks)
        marks = NO_PARENT * (best > 0 and not self.keys.walker.margins)
        for move in range(count):
            self.send(self.child_keys + move * words, marks)
        return facts_of(best, left)

    cdef inline int pack_child(self, Word *key, Word marks) except -1 nogil:
        if not self.keys.pack(self.child, key):
            self.give_up()
        key[self.keys.words] = marks | IS_SYMMETRIC * (self.keys.walker.alike > 1)
        return 0

    cdef int give_up(self) except -1 with gil:
        raise Misfit(self.keys.walker.written(self.keys.walker.canonical(self.child)))

    cdef inline int send(self, const Word *key, Word further_marks) except -1 nogil:
        cdef char *record = self.children.send(key[0] >> self.keys.low_bits)
        self.keys.put(key, record)
        put_word(record + self.keys.width, key[self.keys.words] | further_marks)
        return 0
