# An ArrayGame's `probe` and `store`. The table counts wins from each entry's own position.
#
# Some 70 bits of hash or more tell positions apart: 57 in the entry, and those of its bucket.

include "hashed_table.pxi"


cdef inline Key key_of(State *state, Node *node) noexcept nogil:
    """An entry has seven bits for its depth, so the key has the rest."""
    return hashed(state.game.tag + (node.depth >> 7), node.integers, state.game.size)


cdef inline Word bounds_data(int lower, int upper) noexcept nogil:
    return <Word>(lower + WIN) << 21 | <Word>(WIN - upper)


cdef inline Entry entry_in(Word data, int depth) noexcept nogil:
    """The bounds for this very depth, and a move from any. A miss has the widest bounds."""
    cdef Word bounds = data >> 15 if <int>(data >> 8 & 127) == depth & 127 else 0
    return Entry(<int>(bounds >> 21 & 0x1FFFFF) - WIN, WIN - <int>(bounds & 0x1FFFFF), data & 255)


cdef inline void probe(State *state, Node *node) noexcept nogil:
    cdef Entry entry = entry_in(find_data(&state.table, node.key), node.depth)
    node.lower = max(node.lower, to_root(entry.lower, node.ply))
    node.upper = min(node.upper, to_root(entry.upper, node.ply))
    node.table_move = entry.move


cdef inline void store(State *state, Node *node, long long nodes) noexcept nogil:
    cdef Word bounds = bounds_data(from_root(node.lower, node.ply), from_root(node.upper, node.ply))
    cdef Word move = node.table_move if node.table_move < 256 else 0
    cdef Word data = bounds << 15 | (node.depth & 127) << 8 | move
    cdef int priority = min(bit_length(nodes), 31)
    store_data(&state.table, node.key, data, priority, node.nodes_before)
    if nodes >= COSTLY_NODES and state.solving:
        note_costly(&state.costly, node.key, bounds, priority)


cdef inline void learn_costly(State *state, const CostlyEntry *entries, long count) noexcept nogil:
    cdef Word depth = (SOLVE & 127) << 8
    for at in range(count):
        known = entry_in(find_data(&state.table, entries[at].key), SOLVE)
        told = entry_in(costly_data(entries + at) << 15 | depth, SOLVE)
        bounds = bounds_data(max(known.lower, told.lower), min(known.upper, told.upper))
        data = bounds << 15 | depth | known.move
        store_data(&state.table, entries[at].key, data, entries[at].priority, 1)
