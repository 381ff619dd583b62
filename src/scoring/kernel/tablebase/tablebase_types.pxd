# The records of a tablebase's files. All of them are little-endian.

from libc.stdint cimport uint32_t

from machine cimport Number, Word

cdef extern from * nogil:
    """
    #include <string.h>
    static inline uint64_t word_at(const char *at) {
        uint64_t word;
        memcpy(&word, at, 8);
        return word;
    }
    static inline void put_word(char *at, uint64_t word) { memcpy(at, &word, 8); }
    """
    # At any address. Every buffer and file has room for a word after its last record.
    Word word_at(const char *at)
    void put_word(char *at, Word word)

cdef enum:
    SHARD_BITS = 10
    SHARDS = 1 << SHARD_BITS
    HEADER = 8 * (SHARDS + 1)
    SLACK = 8

    # A position's index is its place among the keys of its shard.
    INDEX_BITS = 26
    # A link names a parent: by its index, its shard, and whether it moves again, in the lowest bit.
    LINK_BITS = INDEX_BITS + SHARD_BITS + 1
    LINK_BYTES = 5

    # A position's facts are its best result so far, above its number of undecided children.
    LEFT_BITS = 11
    FINISHED = (1 << LEFT_BITS) - 1     # in place of that number
    NO_RESULT = -(1 << 20)

cdef struct Span:
    const char *start
    size_t count

# A position that is open, or decided.
cdef struct Position:
    uint32_t index, facts
    uint32_t more           # while it is open, the place of its first parent; then its round

# A decided child's result, as its parent sees it.
cdef struct News:
    uint32_t index, facts

cdef struct Entry:
    int result              # for the side to move: 1, 0 or -1, or the margin
    int rounds              # in which it was decided: without margins, the plies to the end

cdef struct Digit:
    int at, shift, word
    Word mask, low, radix, weight

cdef struct Guard:
    int at
    Word mask, bits

cdef struct Extent:
    Number low, high, some, every
