# Entries for positions that fit no word, and are known by hashes: two words, four to a cache line.
#
# A key's first hash picks the bucket. Its second is the check, which so owes nothing to the bucket.
# A word begins as those of table.pxi do, with five bits of priority. Then come the bits 01, which
# none of those has, and 57 bits of its own: the data in the first word, and in the second a check
# XOR the data, so that an entry that two writers mixed reads as a miss.


cdef HashedTable hashed_table(table):
    return HashedTable(<Word *><size_t>table.address, len(table.words) // 8)


cdef inline Word *bucket_of(HashedTable *table, Key key) noexcept nogil:
    return table.words + 8 * ((key.first >> 32) * table.buckets >> 32)


cdef inline Word marked(Word payload) noexcept nogil:
    return payload << 7 >> 7 | <Word>1 << 57


cdef inline Word data_at(Word *words, Word check) noexcept nogil:
    cdef Word data = load_word(words) << 5 >> 5
    cdef Word second = load_word(words + 1) << 5 >> 5
    return data if data == marked(data) and second == marked(data ^ check) else 0


cdef inline Word find_data(HashedTable *table, Key key) noexcept nogil:
    """The position's data, or 0."""
    cdef Word *bucket = bucket_of(table, key)
    cdef Word data = 0
    cdef int at
    for at in range(0, 8, 2):
        data = data or data_at(bucket + at, key.second)
    return data


cdef inline void store_data(
    HashedTable *table, Key key, Word data, Word priority, Word clock
) noexcept nogil:
    """Replaces the position's own entry, or else the one of lowest priority.

    `clock` is any count that changes often. By it one write in 16 ages the other entries, or deep
    ones of old requests would stay for good.
    """
    cdef Word *bucket = bucket_of(table, key)
    cdef int chosen = 0
    cdef Word least = 32
    cdef int at
    for at in range(0, 8, 2):
        if data_at(bucket + at, key.second):
            chosen = at
            break
        word = load_word(bucket + at)
        if word >> 59 < least:
            chosen, least = at, word >> 59
        if clock % 16 == 0 and word >> 59:
            store_word(bucket + at, word - (<Word>1 << 59))
    store_word(bucket + chosen, priority << 59 | marked(data))
    store_word(bucket + chosen + 1, priority << 59 | marked(data ^ key.second))
