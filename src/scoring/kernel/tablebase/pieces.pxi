# A piece is a file of records that are grouped by shard: where each shard begins, then the records.


@cython.final
cdef class Buffer:
    cdef char *data
    cdef size_t size, room

    def __dealloc__(self):
        free(self.data)

    cdef inline char *add(self, size_t size) except NULL nogil:
        """Where so many more bytes are to go. What it holds may have moved."""
        if self.size + size + SLACK > self.room:
            self.grow(self.size + size + SLACK)
        self.size += size
        return self.data + self.size - size

    cdef inline char *renew(self, size_t size) except NULL nogil:
        self.size = 0
        return self.add(size)

    cdef inline char *zeros(self, size_t size) except NULL nogil:
        return <char *>memset(self.renew(size), 0, size)

    cdef int grow(self, size_t size) except -1 nogil:
        cdef char *data = <char *>realloc(self.data, 2 * size)
        if data == NULL:
            raise MemoryError
        self.data, self.room = data, 2 * size
        return 0


@cython.final
cdef class Mapping:
    """A file in memory. Python's `mmap` would keep it open, and a step may read thousands."""

    cdef char *data
    cdef size_t size

    def __init__(self, path, int first, int end):
        """Only those shards can be read. Linux would map their neighbours too, by the megabyte."""
        cdef void *data
        with open(path, "rb", buffering=0) as file:
            self.size = os.fstat(file.fileno()).st_size
            data = mmap(NULL, self.size or 1, PROT_READ, MAP_SHARED, file.fileno(), 0)
            if data == MAP_FAILED:
                raise OSError(errno, os.strerror(errno), str(path))
        self.data = <char *>data
        if self.size >= HEADER:
            posix_madvise(data, HEADER, POSIX_MADV_RANDOM)  # which also sets the offsets apart
            self.hide(HEADER + SLACK, word_at(self.data + 8 * first))
            self.hide(word_at(self.data + 8 * end) + SLACK, self.size)

    cdef void hide(self, size_t start, size_t end):
        cdef size_t page = PAGESIZE
        start, end = (start + page - 1) // page * page, min(end, self.size) // page * page
        if HEADER <= start < end:
            mprotect(self.data + start, end - start, PROT_NONE)

    def __dealloc__(self):
        if self.data:
            munmap(self.data, self.size or 1)


@cython.final
cdef class Input(Blocks):
    """Pieces whose records have one width. A shard's are those of each piece in turn."""

    cdef list contents
    cdef const char **starts
    cdef int count
    cdef size_t width

    def __init__(self, contents, size_t width):
        """Each of the `contents` is a Mapping or bytes."""
        cdef const Word *offsets
        self.contents, self.count, self.width = list(contents), len(contents), width
        self.starts = <const char **>self.allocate(self.count + 1, sizeof(char *))
        for at, each in enumerate(self.contents):
            is_mapped = isinstance(each, Mapping)
            self.starts[at] = (<Mapping>each).data if is_mapped else <char *><bytes>each
            size = (<Mapping>each).size if is_mapped else len(each)
            offsets = <const Word *>self.starts[at]
            if size < HEADER + SLACK or offsets[SHARDS] + SLACK != size:
                raise Damaged
            for shard in range(SHARDS):
                if offsets[shard] > offsets[shard + 1]:
                    raise Damaged

    cdef inline Span span(self, int piece, int shard) noexcept nogil:
        cdef const Word *offsets = <const Word *>self.starts[piece] + shard
        return Span(self.starts[piece] + offsets[0], (offsets[1] - offsets[0]) // self.width)

    cdef size_t count_in(self, int shard) noexcept nogil:
        cdef size_t count = 0
        for piece in range(self.count):
            count += self.span(piece, shard).count
        return count

    cdef Span only_span(self, int shard) noexcept nogil:
        """For records that were written at one go."""
        cdef Span span = Span(NULL, 0)
        for piece in range(self.count):
            span = span if span.count else self.span(piece, shard)
        return span


@cython.final
cdef class Output:
    """Makes pieces. Records with a `width` come for any shard, and others shard after shard."""

    cdef Buffer records, shards
    cdef size_t width
    cdef Word sizes[SHARDS]

    def __init__(self, size_t width=0):
        self.records, self.shards, self.width = Buffer(), Buffer(), width

    @property
    def size(self):
        return self.records.size

    def take(self):
        """What it has gathered, with its first shard and the one after its last."""
        cdef int first = 0, end = SHARDS
        cdef size_t size = self.records.size
        content = PyBytes_FromStringAndSize(NULL, HEADER + size + SLACK)
        cdef char *start = content
        cdef Word *offsets = <Word *>start
        with nogil:
            offsets[0] = HEADER
            for shard in range(SHARDS):
                offsets[shard + 1], self.sizes[shard] = offsets[shard] + self.sizes[shard], 0
            while first < end and offsets[first + 1] == HEADER:
                first += 1
            while first < end and offsets[end - 1] == HEADER + size:
                end -= 1
            if self.width:
                self.sort_into(start)
            elif size:
                memcpy(start + HEADER, self.records.data, size)
            put_word(start + HEADER + size, 0)
        self.records.size = self.shards.size = 0
        return content, first, end

    def put_first(self, earlier):
        """Before `take`: puts the records of a piece before those of each shard."""
        cdef Input piece = Input([earlier], 1)
        cdef Buffer later = self.records
        cdef size_t done = 0, own
        self.records = Buffer()
        for shard in range(SHARDS):
            span, own, self.sizes[shard] = piece.span(0, shard), self.sizes[shard], 0
            memcpy(self.add(shard, span.count), span.start, span.count)
            if own:
                memcpy(self.add(shard, own), later.data + done, own)
            done += own

    cdef inline char *add(self, int shard, size_t size) except NULL nogil:
        self.sizes[shard] += size
        return self.records.add(size)

    cdef inline char *send(self, int shard) except NULL nogil:
        (<short *>self.shards.add(sizeof(short)))[0] = shard
        return self.add(shard, self.width)

    cdef void sort_into(self, char *start) noexcept nogil:
        cdef Word places[SHARDS]
        cdef const short *shards = <short *>self.shards.data
        cdef const char *record = self.records.data
        cdef size_t width = self.width, at
        cdef char *to
        memcpy(places, start, sizeof(places))
        for at in range(self.shards.size // sizeof(short)):
            to = start + places[shards[at]]
            places[shards[at]] += width
            if 8 <= width <= 16:    # as most are, and a call of memcpy takes longer than this
                put_word(to, word_at(record))
                put_word(to + width - 8, word_at(record + width - 8))
            else:
                memcpy(to, record, width)
            record += width
