# Gomoku's `probe` and `store` in the shared table. Its key is two Zobrist hashes of 64 bits.

include "hashed_table.pxi"


cdef inline ScoreEntry probe(State *state, Key key) noexcept nogil:
    cdef Word data = find_data(&state.table, xor(key, state.tag))
    cdef int score = data >> 25 & 0x1FFFFF
    return ScoreEntry(score - WIN, bound=data & 3, depth=data >> 2 & 8191, cell=data >> 15 & 1023)


cdef inline void store(State *state, Key key, ScoreEntry entry) noexcept nogil:
    cdef Word priority = min(31, 1 + entry.depth // PLY)
    cdef Word score = entry.score + WIN
    cdef Word data = score << 25 | entry.cell << 15 | entry.depth << 2 | entry.bound
    store_data(&state.table, xor(key, state.tag), data, priority, state.nodes)


cdef inline void learn_costly(State *state, const CostlyEntry *entries, long count) noexcept nogil:
    """Gomoku notes no costly entries, so it is given none."""
