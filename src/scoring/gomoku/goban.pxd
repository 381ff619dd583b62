# The data of gomoku's search. A cell is 32 * row + column, and side 0 moves at the root.

from machine cimport Number, Word

cdef enum:
    WIN = 1000000
    HEURISTIC_LIMIT = 900000
    LIKELY = 20000          # above every heuristic score: a win against all defences but odd ones
    LOPSIDED = 1500         # beyond this the heuristic tells little about what a move can gain
    PLY = 16                # depth is counted in sixteenths
    NAT = 64                # a rank is the logarithm of a move's chance, in these parts

    LARGEST = 20
    ROW = 32
    CELLS = 640
    CELL_BITS = 10
    NO_CELL = 31            # beyond the last column
    LINES = 40              # in one direction
    SPANS = 1152            # the places for five in a row

# What a stone makes along one line. An open shape is one stone short of the next open one, and a
# wide one has more ways to get there.
cdef enum:
    DEAD, ONE, OPEN_ONE, WIDE_ONE, TWO, OPEN_TWO, WIDE_TWO, THREE, OPEN_THREE, WIDE_THREE
    FOUR, OPEN_FOUR, FIVE
    SHAPES

# What a stone makes along all four lines together.
cdef enum:
    NO_THREAT
    MAKES_THREE             # an open one
    MAKES_TWO_THREES
    MAKES_FOUR
    MAKES_FOUR_AND_MORE     # and a three that is not open
    MAKES_FOUR_THREE
    MAKES_OPEN_FOUR         # or two fours
    MAKES_FIVE
    THREATS

cdef enum:
    BLENDS = 1820           # the ways to choose four shapes
    CENSUS_BITS = 9

cdef enum:
    LOWER = 1
    UPPER = 2

cdef enum:
    BETWEEN_MOVES, PASSING, SCOUTING, SEARCHING

# Four shapes, in any order.
cdef struct Blend:
    Word census             # its part in a Tally's
    Number worths           # to the side to move, plus that to the side that waits times 2 ** 32
    short attack, defence   # the rank of playing them, and of taking them from the opponent
    int threat

# How selective to be: see selection.py.
cdef struct Limits:
    int killer, history                 # ranks, for moves that cut off elsewhere
    int lead, lead_per_ply              # points above beta at which no move is tried
    int pass_depth, pass_lead, pass_cost
    int moves, moves_per_4_plies        # how many to try
    int desperate_moves                 # the same while all of them lose
    int gap, gap_per_ply                # the rank below the best at which moves are left out
    int futility, futility_per_ply      # points below alpha at which only threats are tried
    int parry_cost, four_cost, three_cost
    int gap_reduction, late_reduction, principal_credit, unhinted_reduction

cdef struct Tables:
    int size
    Word identity           # tells this game's table entries from all others
    unsigned char shapes[1 << 18]       # both sides', by the nine cells around an empty one
    unsigned short blend_of[1 << 16]    # by four shapes
    Blend blends[BLENDS]
    int presence[2][THREATS]            # the worth of having a threat at all, by role
    int tempo
    short nearness[3][2 * CELLS]        # rank by the step from the last move, the one before, none
    signed char direction[2 * CELLS]    # of a step of at most four cells along a line, or -1
    Word zobrist[2][CELLS]
    int span_count
    short spans[SPANS][2]               # a line, and the shift to the first of five cells
    Limits limits

# An empty cell, for each side. A taken one is all zeros.
cdef struct Cell:
    unsigned short shapes[2]            # four bits for each direction
    unsigned short blend[2]

cdef struct Change:
    Cell before
    short cell
    unsigned char threats[2]

# Sums over the board, by side.
cdef struct Tally:
    Number worths[2]
    Word census[2]          # how many cells make each threat
    Word key[2]             # with that side to move

# One stone, and all that is needed to take it back.
cdef struct Turn:
    Tally before
    int change_count
    Change changes[33]

cdef struct Board:
    Tables *tables
    Turn *turn              # the next free one
    int side, empty
    Tally tally
    Word lines[4 * LINES]   # two bits a cell: empty, side 0, side 1, or beyond the edge
    Cell cells[CELLS]
    unsigned char threats[2][CELLS + 8]

cdef struct Entry:
    int score
    int bound               # LOWER, UPPER, both, or 0 for a miss
    int depth
    int cell

cdef struct Memory:
    Word *words
    Word buckets
    Word kind

cdef struct Node:
    int alpha, beta, depth
    int first_alpha
    int best, best_cell
    int estimate            # the heuristic's, where the opponent threatens nothing
    int danger              # the opponent's threat that the moves must answer
    bint pruned             # whether a move that might matter was left out
    int hint
    int killers[2]
    int stage
    int cell                # the move under search
    int cost, reduction     # the depth that it uses up, and more if it turns out poor
    int tried, survivors    # the moves so far, and those of them that are not seen to lose
    int last_pick, top_rank
    int move_count
    int moves[LARGEST * LARGEST]        # rank << CELL_BITS | cell

cdef struct State:
    Board board
    Memory memory
    Node *root
    Node *top               # NULL between probes
    long long nodes
    bint selective, solving
    int depth, alpha, beta
    int lower, upper, best_cell         # what is proved of the root
    int move_lower[CELLS]
    int move_upper[CELLS]
    int fours_left, first_four          # of a search for a win by fours
    short history[2][CELLS]
    Word history_key                    # the root whose passes the history comes from
