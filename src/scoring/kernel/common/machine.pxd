# What every kernel needs from the machine: the width of a bitboard, and single instructions.

cdef extern from * nogil:
    """
    #include <stdint.h>
    #include <unistd.h>

    #ifdef WIDE_BOARD
    typedef unsigned __int128 Bits;
    #define from_halves(low, high) ((Bits)(high) << 64 | (low))
    #else
    typedef uint64_t Bits;
    #define from_halves(low, high) (low)
    #endif

    #ifndef STANDARD_BOARD
    #define STANDARD_BOARD 0
    #endif

    static inline int popcount(Bits bits) {
        return __builtin_popcountll(bits) + __builtin_popcountll(bits >> 32 >> 32);
    }
    static inline int lowest_index(Bits bits) {
        return sizeof(Bits) == 8 || (uint64_t)bits
            ? __builtin_ctzll(bits) : 64 + __builtin_ctzll(bits >> 32 >> 32);
    }
    static inline unsigned thread_number(void) {
        static unsigned threads;
        static __thread unsigned number;
        if (!number) number = getpid() + __atomic_add_fetch(&threads, 1, __ATOMIC_RELAXED);
        return number;
    }
    static inline int widest_lanes(void) {
    #ifdef __x86_64__
        if (__builtin_cpu_supports("avx512vpopcntdq") && __builtin_cpu_supports("avx512dq")
            && __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("bmi2"))
            return 8;
    #endif
        return 1;
    }
    static inline uint64_t mixed(uint64_t word, uint64_t odd) {
        word *= odd;
        word = (word ^ word >> 32) * odd;
        return word ^ word >> 29;
    }
    #define bit_length(word) (64 - __builtin_clzll((word) | 1))
    #define load_word(at) __atomic_load_n(at, __ATOMIC_RELAXED)
    #define store_word(at, word) __atomic_store_n(at, word, __ATOMIC_RELAXED)
    """
    ctypedef unsigned long long Bits
    ctypedef unsigned long long Word "uint64_t"
    ctypedef long long Number "int64_t"

    # True in the kernels for 7x6 Connect Four, whose sizes are constants.
    const bint STANDARD_BOARD

    Bits from_halves(Word low, Word high)
    int popcount(Bits bits)
    int lowest_index(Bits bits)
    int bit_length(Word word)
    void prefetch "__builtin_prefetch"(const void *address)

    # One to one, and every bit of the result depends on every bit of the word.
    Word mixed(Word word, Word odd)

    # The threads of a process have consecutive numbers.
    unsigned thread_number()

    # The most LANES that this processor can run.
    int widest_lanes()

    # Other threads see all of a word or none of it.
    Word load_word(Word *at)
    void store_word(Word *at, Word word)
