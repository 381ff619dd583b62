# What Python cannot say: the width of a bitboard, and single instructions.

from libc.stdint cimport uint64_t

cdef extern from * nogil:
    """
    #ifdef WIDE_BOARD
    typedef unsigned __int128 Bits;
    #define high_half(bits) ((uint64_t)((bits) >> 64))
    #define from_halves(low, high) ((Bits)(high) << 64 | (low))
    #else
    typedef uint64_t Bits;
    #define high_half(bits) ((uint64_t)0)
    #define from_halves(low, high) (low)
    #endif

    #ifndef STANDARD_BOARD
    #define STANDARD_BOARD 0
    #endif

    static inline int popcount(Bits bits) {
        return __builtin_popcountll(bits) + __builtin_popcountll(high_half(bits));
    }
    static inline int lowest_index(Bits bits) {
        return sizeof(Bits) == 8 || (uint64_t)bits
            ? __builtin_ctzll(bits) : 64 + __builtin_ctzll(high_half(bits));
    }
    #define bit_length(word) (64 - __builtin_clzll((word) | 1))
    #define load_word(at) __atomic_load_n(at, __ATOMIC_RELAXED)
    #define store_word(at, word) __atomic_store_n(at, word, __ATOMIC_RELAXED)
    """
    ctypedef unsigned long long Bits
    ctypedef unsigned long long Word "uint64_t"

    # True in the kernel for 7x6 Connect Four, whose sizes are constants.
    const bint STANDARD_BOARD

    Word high_half(Bits bits)
    Bits from_halves(Word low, Word high)
    int popcount(Bits bits)
    int lowest_index(Bits bits)
    int bit_length(Word word)
    void prefetch "__builtin_prefetch"(const void *address)

    # Other threads see all of a word or none of it.
    Word load_word(Word *at)
    void store_word(Word *at, Word word)
