# Costly entries: the few results of a solve that are worth more than carrying them elsewhere.
#
# Other hosts put them into their own tables, and `plystorm solve` saves them. Losing one costs only
# time. Their form does not depend on a table's size, but it belongs to `table.TABLE_FORMAT`.


cdef inline void note_costly(CostlyList *costly, Key key, Word data, int priority) noexcept nogil:
    """Once the list is full, each takes the place of the last."""
    costly.count = min(costly.count + 1, <int>MOST_COSTLY)
    cdef CostlyEntry *entry = costly.entries + costly.count - 1
    entry.key, entry.low_data, entry.high_data, entry.priority = key, data, data >> 32, priority


cdef inline Word costly_data(const CostlyEntry *entry) noexcept nogil:
    return <Word>entry.high_data << 32 | entry.low_data
