# The steps up, in which each newly decided position tells its parents.
#
# A position is decided once all of its children are, or once one of them gives it the bar. An open
# position's parents are links that lie together, and the last of them is marked.

cdef Word LAST_PARENT = 1ULL << LINK_BITS
cdef uint32_t NO_PARENTS = 0xFFFFFFFF


@cython.internal
cdef class Deciding(Step):
    cdef Output still_open, decided, news
    cdef int number, bar

    def __init__(self, Keys keys, int first, int end, int number, int bar):
        super().__init__(keys, first, end)
        self.still_open, self.decided = self.output("open"), self.output("decided")
        self.news, self.number, self.bar = self.output("news", sizeof(News)), number, bar

    cdef inline bint is_open(self, uint32_t facts) noexcept nogil:
        return 0 < facts & FINISHED < FINISHED and result_in(facts) < self.bar

    cdef inline int keep(self, Position position) except -1 nogil:
        (<Position *>self.still_open.add(self.shard, sizeof(Position)))[0] = position
        self.most = max(self.most, result_in(position.facts))
        return 0

    cdef inline int decide(self, Position position, const char *parents) except -1 nogil:
        cdef int result = result_in(position.facts)
        cdef Word link = LAST_PARENT if position.more == NO_PARENTS else 0
        cdef size_t place = position.more
        cdef News *news
        while not link & LAST_PARENT:
            link, place = word_at(parents + place * LINK_BYTES), place + 1
            news = <News *>self.news.send(link >> 1 & SHARDS - 1)
            news.index = (link & LINK_MASK) >> SHARD_BITS + 1
            news.facts = facts_of(result if link & 1 else -result, 0)
        position.more = 0 if position.facts & FINISHED == FINISHED else self.number
        (<Position *>self.decided.add(self.shard, sizeof(Position)))[0] = position
        self.found += 1
        return 0


@cython.final
cdef class Link(Deciding):
    """The first step up. It sorts the edges by child, and keeps those of the open positions."""

    cdef Input facts, edges
    cdef Output parents
    cdef Buffer ends, links

    def __init__(self, Keys keys, int first, int end, read, int number, int bar):
        super().__init__(keys, first, end, number, bar)
        self.facts, self.edges = Input(read("facts"), 4), Input(read("edges"), 8)
        self.parents, self.ends, self.links = self.output("parents"), Buffer(), Buffer()

    cdef long take_shard(self) except -1 nogil:
        cdef uint32_t *ends = self.sort_edges()
        cdef uint32_t index = 0, start = 0, kept = 0, count
        cdef char *links = self.links.data
        cdef Position position
        for piece in range(self.facts.count):
            span = self.facts.span(piece, self.shard)
            for at in range(span.count):
                count = ends[index] - start
                position = Position(index, (<uint32_t *>span.start)[at], NO_PARENTS)
                if count:
                    links[<size_t>ends[index] * LINK_BYTES - 1] |= LAST_PARENT >> 32
                    position.more = kept if self.is_open(position.facts) else start
                if self.is_open(position.facts):
                    size, kept = <size_t>count * LINK_BYTES, kept + count
                    own = links + <size_t>start * LINK_BYTES
                    memcpy(self.parents.add(self.shard, size), own, size)
                    self.keep(position)
                else:
                    self.decide(position, links)
                start, index = ends[index], index + 1
        return 0

    cdef uint32_t *sort_edges(self) except NULL nogil:
        """Into `links`. Returns where those of each position end."""
        cdef size_t count = self.facts.count_in(self.shard)
        cdef uint32_t *ends = <uint32_t *>self.ends.zeros((count + 1) * sizeof(uint32_t))
        cdef char *links = self.links.renew(self.edges.count_in(self.shard) * LINK_BYTES)
        cdef Word edge, link
        for piece in range(self.edges.count):
            span = self.edges.span(piece, self.shard)
            for at in range(span.count):
                ends[((<Word *>span.start)[at] >> LINK_BITS) + 1] += 1
        for at in range(count):
            ends[at + 1] += ends[at]
        for piece in range(self.edges.count):
            span = self.edges.span(piece, self.shard)
            for at in range(span.count):
                edge = (<Word *>span.start)[at]
                link = edge & LINK_MASK
                memcpy(links + <size_t>ends[edge >> LINK_BITS] * LINK_BYTES, &link, LINK_BYTES)
                ends[edge >> LINK_BITS] += 1
        return ends


@cython.final
cdef class Up(Deciding):
    cdef Input was_open, arrived, parents
    cdef Buffer facts

    def __init__(self, Keys keys, int first, int end, read, int number, int bar):
        super().__init__(keys, first, end, number, bar)
        self.was_open = Input(read("open"), sizeof(Position))
        self.arrived, self.parents = Input(read("news"), sizeof(News)), Input(read("parents"), 1)
        self.facts = Buffer()

    cdef long take_shard(self) except -1 nogil:
        """The facts of the positions that are not open are never set, and never looked at."""
        cdef Span span = self.was_open.only_span(self.shard)
        if not span.count:
            return 0
        cdef const Position *positions = <const Position *>span.start
        cdef size_t count = span.count, size = positions[count - 1].index + 1
        cdef uint32_t *facts = <uint32_t *>self.facts.renew(size * sizeof(uint32_t))
        cdef News news
        for at in range(count):
            facts[positions[at].index] = positions[at].facts
        for piece in range(self.arrived.count):
            span = self.arrived.span(piece, self.shard)
            for at in range(span.count):
                news = (<const News *>span.start)[at]
                if news.index < size:
                    old = facts[news.index]
                    facts[news.index] = max(old, news.facts | old & FINISHED) - 1

        cdef const char *parents = self.parents.only_span(self.shard).start
        cdef Position position
        for at in range(count):
            position = positions[at]
            position.facts = facts[position.index]
            if self.is_open(position.facts):
                self.keep(position)
            else:
                self.decide(position, parents)
        return 0
