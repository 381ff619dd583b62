# How a finished shard is stored. docs/tablebases.md describes the format.

cdef enum:
    BLOCK_ENTRIES = 64      # about
    DRAW = 2

cdef struct Block:
    uint32_t end, checksum

cdef struct Coding:
    int block_bits          # the top bits of a low, which name its block
    int rest_bits
    int gap_bits            # those of a gap that are written as they are
    Word salt

cdef struct Cursor:
    const char *start
    size_t at, end          # in bits


cdef Coding coding_of(Keys keys, Word positions, Word salt) noexcept:
    cdef Word per_shard = positions // SHARDS + 1
    cdef int block_bits = min(bit_length(per_shard * 2 // (3 * BLOCK_ENTRIES)), keys.low_bits)
    cdef int rest_bits = keys.low_bits - block_bits
    cdef int gap_bits = bit_length((keys.low_mask + 1) // per_shard) - 1
    return Coding(block_bits, rest_bits, min(gap_bits, rest_bits), salt)


cdef inline uint32_t checksum(
    Coding *coding, int shard, Word block, const char *start, size_t size
) noexcept nogil:
    cdef Word total = mixed(coding.salt + (block << SHARD_BITS | shard), ODD) + size
    for at in range(size // 8):
        total = (total ^ total >> 32 ^ word_at(start + 8 * at)) * ODD
    total ^= word_at(start + size // 8 * 8) & (1ULL << size % 8 * 8) - 1
    return mixed(total, ODD) >> 32


cdef inline int put_bits(Buffer buffer, int *used, Word bits, int count) except -1 nogil:
    """Up to 56. `used` counts those of the last byte, whose others are clear."""
    cdef char *last = buffer.data + buffer.size - 1
    put_word(last, <unsigned char>last[0] | bits << used[0])
    buffer.add((used[0] + count) >> 3)
    used[0] = used[0] + count & 7
    return 0


cdef inline int put_unary(Buffer buffer, int *used, Word number) except -1 nogil:
    while number >= 48:
        put_bits(buffer, used, 0, 48)
        number -= 48
    return put_bits(buffer, used, 1ULL << number, number + 1)


cdef inline int put_gamma(Buffer buffer, int *used, Word number) except -1 nogil:
    """Elias's code for the number plus one, which is below 2 ** 27."""
    cdef int length = bit_length(number + 1) - 1
    return put_bits(buffer, used, (2 * (number + 1 ^ 1ULL << length) + 1) << length, 2 * length + 1)


cdef inline Word peek(Cursor *cursor) noexcept nogil:
    return word_at(cursor.start + (min(cursor.at, cursor.end) >> 3)) >> (cursor.at & 7)


cdef inline Word get_bits(Cursor *cursor, int count) noexcept nogil:
    cdef Word bits = peek(cursor) & (1ULL << count) - 1
    cursor.at += count
    return bits


cdef inline Word get_unary(Cursor *cursor) noexcept nogil:
    cdef size_t start = cursor.at
    cdef Word bits = peek(cursor)
    while not bits and cursor.at < cursor.end:
        cursor.at += 48
        bits = peek(cursor)
    cursor.at += lowest_index(bits | 1ULL << 63) + 1
    return cursor.at - start - 1


cdef inline Word get_gamma(Cursor *cursor) noexcept nogil:
    cdef Word bits = peek(cursor)
    cdef int length = lowest_index(bits | 1 << 27)
    cursor.at += 2 * length + 1
    return (bits >> length + 1 & (1ULL << length) - 1 | 1ULL << length) - 1


cdef inline int put_entry(Buffer buffer, int *used, Entry entry, bint margins) except -1 nogil:
    """Its rounds, among which a draw has a short code; then its sign, and any margin."""
    if not entry.result:
        return put_gamma(buffer, used, DRAW)
    put_gamma(buffer, used, entry.rounds + (entry.rounds >= DRAW))
    put_bits(buffer, used, entry.result > 0, 1)
    return put_gamma(buffer, used, abs(entry.result) - 1) if margins else 0


cdef inline Entry get_entry(Cursor *cursor, bint margins) noexcept nogil:
    cdef int code = get_gamma(cursor)
    cdef int is_decided = code != DRAW
    cdef int result = 2 * get_bits(cursor, is_decided) - is_decided
    if margins and is_decided:
        result *= get_gamma(cursor) + 1
    return Entry(result, (code - (code > DRAW)) * is_decided)


cdef inline int score_of(Entry entry, bint margins) noexcept nogil:
    return entry.result if margins else entry.result * (WIN - entry.rounds)
