# Entries for positions that fit no word, and are known by a hash: two words, four to a cache line.
#
# A word begins as those of table.pxi do, with five bits of priority. Then come the bits 01, which
# none of those has, and 57 bits of its own: the data in the first word, and in the second a check
# XOR the data, so that an entry that two writers mixed reads as a miss.


cdef inline Word *hashed_bucket(Word *words, Word buckets, Word place) noexcept nogil:
    return words + 8 * ((place >> 32) * buckets >> 32)


cdef inline Word marked(Word payload) noexcept nogil:
    return payload << 7 >> 7 | <Word>1 << 57


cdef inline Word data_at(Word *words, Word check) noexcept nogil:
    cdef Word data = load_word(words) << 5 >> 5
    cdef Word second = load_word(words + 1) << 5 >> 5
    return data if data == marked(data) and second == marked(data ^ check) else 0


cdef inline Word find_data(Word *bucket, Word check) noexcept nogil:
    """The position's data, or 0."""
    cdef Word data = 0
    cdef int at
    for at in range(0, 8, 2):
        data = data or data_at(bucket + at, check)
    return data


cdef inline void store_data(
    Word *bucket, Word check, Word data, Word priority, Word clock
) noexcept nogil:
    """Replaces the position's own entry, or else the one of lowest priority.

    `clock` is any count that changes often. By it one write in 16 ages the other entries, or deep
    ones of old requests would stay for good.
    """
    cdef int chosen = 0
    cdef Word least = 32
    cdef int at
    for at in range(0, 8, 2):
        if data_at(bucket + at, check):
            chosen = at
            break
        word = load_word(bucket + at)
        if word >> 59 < least:
            chosen, least = at, word >> 59
        if clock % 16 == 0 and word >> 59:
            store_word(bucket + at, word - (<Word>1 << 59))
    store_word(bucket + chosen, priority << 59 | marked(data))
    store_word(bucket + chosen + 1, priority << 59 | marked(data ^ check))
