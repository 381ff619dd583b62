# Gomoku's `probe` and `store` in the shared table. Its key is a hash of 64 bits.

include "hashed_table.pxi"


cdef inline Word *bucket_of(GomokuTable *table, Word key) noexcept nogil:
    return hashed_bucket(table.words, table.buckets, key ^ table.tag)


cdef inline ScoreEntry probe(GomokuTable *table, Word key) noexcept nogil:
    cdef Word data = find_data(bucket_of(table, key), key ^ table.tag)
    cdef int score = data >> 25 & 0x1FFFFF
    return ScoreEntry(score - WIN, bound=data & 3, depth=data >> 2 & 8191, cell=data >> 15 & 1023)


cdef inline void store(GomokuTable *table, Word key, ScoreEntry entry, Word clock) noexcept nogil:
    cdef Word priority = min(31, 1 + entry.depth // PLY)
    cdef Word score = entry.score + WIN
    cdef Word data = score << 25 | entry.cell << 15 | entry.depth << 2 | entry.bound
    store_data(bucket_of(table, key), key ^ table.tag, data, priority, clock)
