# A user's game, as the kernels call it.

from machine cimport Number, Word

# What a call of the rules is to do besides listing the moves. compiler.py has the same numbers.
cdef enum:
    PLAY = 1
    EVALUATE = 2
    SYMMETRIC = 4           # in place of PLAY, with the image's number as the move
    IDENTIFY = 8            # only rules in Python need these two: see python_rules.pxi
    ROLL_OUT = 16
    UNLISTED = 32           # it is not to list them after all

# A network sees so many integers after the state's own: see `show_network`.
cdef enum:
    MOVE_INTEGERS = 3

cdef struct Found:
    Number again
    Number count
    Number score            # the result if there are no moves, or else the heuristic if asked

# The compiled rules: they change `integers` in place, and return 0 unless they raised.
ctypedef Number (*Advance)(
    Number *integers, Number size, Number move, Number steps, Number *out, Found *found
) noexcept nogil

# A network's score, in which `unit` makes a point. Each thread has its own `scratch`.
ctypedef Number (*Judge)(void *weights, void *scratch, Number *seen) noexcept nogil

cdef struct Game:
    Advance advance
    int size, most_moves
    bint margins
    Word tag                # keeps games, and their evaluators, apart in the table
    Judge judge             # NULL for the game's own heuristic
    void *weights
    double unit
    # Each search has its own of these.
    Number *out
    Number *seen
    void *scratch
