# A state's key. It is the state itself, packed into words, so no two states share one.
#
# The first word is scrambled, one to one. Its top bits are the shard, and the rest are its `low`.
# A key's record is that low, in as few bytes as hold it, and then the further words: its tail.

cdef Word ODD = 0x9E3779B97F4A7C15
cdef Word INVERSE = pow(0x9E3779B97F4A7C15, -1, 2**64)


@cython.final
cdef class Keys(Blocks):
    cdef Walker walker
    cdef Digit *digits
    cdef Guard *guards
    cdef int *bits          # of each word
    cdef Digit **ends       # of each word's digits
    cdef int guard_count, words, low_bits, half
    cdef size_t low_bytes, tail_bytes, width
    cdef Word first_mask, low_mask
    cdef Word *key          # the last that was packed
    cdef Number *state      # the last that was unpacked

    def __init__(self, Walker walker, packing):
        self.walker, self.words = walker, len(packing.bits)
        self.guard_count = len(packing.guards)
        self.digits = <Digit *>self.allocate(len(packing.digits) + 1, sizeof(Digit))
        self.guards = <Guard *>self.allocate(self.guard_count + 1, sizeof(Guard))
        self.bits = <int *>self.allocate(self.words, sizeof(int))
        self.key = <Word *>self.allocate(self.words, sizeof(Word))
        self.state = <Number *>self.allocate(walker.size, sizeof(Number))
        self.ends = <Digit **>self.allocate(self.words, sizeof(Digit *))
        self.ends[0] = self.digits
        for at, each in enumerate(packing.digits):
            self.digits[at], self.ends[each.word] = each._asdict(), self.digits + <int>at + 1
        for at, each in enumerate(packing.guards):
            self.guards[at] = each._asdict()
        for at, each in enumerate(packing.bits):
            self.bits[at] = each
        self.bits[0] = max(self.bits[0], SHARD_BITS + 2)
        self.low_bits, self.half = self.bits[0] - SHARD_BITS, (self.bits[0] + 1) // 2
        self.first_mask = ~0ULL >> 64 - self.bits[0]
        self.low_mask = self.first_mask >> SHARD_BITS
        self.low_bytes, self.tail_bytes = (self.low_bits + 7) // 8, 8 * (self.words - 1)
        self.width = self.low_bytes + self.tail_bytes

    cdef inline int pack(self, Number *state, Word *key) except -1 nogil:
        """The key of its canonical image. False if that lies outside the packing."""
        cdef Digit *digit = self.digits
        cdef Guard *guard
        cdef Word value, total, misfits = 0
        state = self.walker.canonical(state)
        for at in range(self.guard_count):
            guard = self.guards + at
            misfits |= state[guard.at] & guard.mask ^ guard.bits
        for word in range(self.words):
            total = 0
            while digit < self.ends[word]:
                value = (<Word>state[digit.at] >> digit.shift & digit.mask) - digit.low
                total, misfits = total + value * digit.weight, misfits | (value >= digit.radix)
                digit += 1
            key[word] = total
        key[0] = self.scrambled(self.scrambled(key[0] ^ self.tail_hash(key)))
        return not misfits

    cdef inline Number *unpack(self, int shard, const char *record) noexcept nogil:
        cdef Word *key = self.key
        cdef Digit *digit = self.digits
        cdef Word total = <Word>shard << self.low_bits | self.low_of(record)
        memcpy(key + 1, record + self.low_bytes, self.tail_bytes)
        key[0] = self.unscrambled(self.unscrambled(total)) ^ self.tail_hash(key)
        memset(self.state, 0, self.walker.size * sizeof(Number))
        for at in range(self.guard_count):
            self.state[self.guards[at].at] = self.guards[at].bits
        for word in range(self.words):
            total = key[word]
            while digit < self.ends[word]:
                self.state[digit.at] |= total % digit.radix + digit.low << digit.shift
                total, digit = total // digit.radix, digit + 1
        return self.state

    cdef inline Word low_of(self, const char *record) noexcept nogil:
        return word_at(record) & self.low_mask

    cdef inline void put(self, const Word *key, char *record) noexcept nogil:
        put_word(record, key[0] & self.low_mask)
        if self.tail_bytes:
            memcpy(record + self.low_bytes, key + 1, self.tail_bytes)

    cdef inline bint have_one_tail(self, const char *one, const char *other) noexcept nogil:
        cdef size_t skipped = self.low_bytes
        return not self.tail_bytes or not memcmp(one + skipped, other + skipped, self.tail_bytes)

    cdef inline Word tail_hash(self, const Word *key) noexcept nogil:
        cdef Word hashed = 0
        for word in range(1, self.words):
            hashed = mixed(hashed ^ key[word], ODD)
        return hashed & self.first_mask

    cdef inline Word scrambled(self, Word word) noexcept nogil:
        word = word * ODD & self.first_mask
        return word ^ word >> self.half

    cdef inline Word unscrambled(self, Word word) noexcept nogil:
        return (word ^ word >> self.half) * INVERSE & self.first_mask
