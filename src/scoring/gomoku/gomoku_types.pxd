# The data of gomoku's search. A cell is 32 * row + column, and side 0 is X, or Black.

from common_types cimport CostlyList, HashedTable, Key
from machine cimport Number, Word

cdef enum:
    LIKELY_WIN = 20000      # above every heuristic score: a win against all defences but odd ones
    LOPSIDED = 1500         # beyond this the heuristic tells little about what a move can gain
    PLY = 16                # depth is counted in sixteenths
    RANK_UNIT = 64          # a rank is the logarithm of a move's chance, times this
    FARTHEST_RANK = 16384

    LARGEST = 20
    ROW = 32
    CELLS = 640
    CELL_BITS = 10
    NO_CELL = 31            # beyond the last column
    LINES = 40              # in one direction
    SPANS = 1152            # the places for five in a row

# A window is the eleven cells of a line around one of them, with two bits for each.
cdef enum:
    MIDDLE = 10             # the first bit of that one
    NEARBY = 0xFF3FC        # the eight that can be in a five with it

# What a stone makes along one line. An open shape is one stone short of the next open one, and a
# wide one has more ways to get there.
cdef enum:
    DEAD, ONE, OPEN_ONE, WIDE_ONE, TWO, OPEN_TWO, WIDE_TWO, THREE, OPEN_THREE, WIDE_THREE
    FOUR, OPEN_FOUR, FIVE
    DOUBLE_FOUR, OVERLINE   # only Black's, in renju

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

# A pattern is the four shapes that meet on a cell, in any order.
cdef enum:
    QUIET_PATTERNS = 35     # the first ones, in which no shape is a two or more
    FOUL = 1820             # after those of all other shapes: an overline or two fours in renju
    DOUBTFUL                # two open threes in renju, which are a foul only if both are real
    DOUBTFUL_FOUR           # the same with a four
    PATTERNS

cdef enum:
    COUNT_BITS = 9
    FEATURES = 32           # of a cell, half of them for each side
    HIDDEN = 32
    MOST_PUT_OFF = 4

# What a table entry's score is: a lower bound, an upper bound, or both.
cdef enum:
    LOWER = 1
    UPPER = 2

# A node's stage: what kind of search its child is in, if any.
cdef enum:
    BETWEEN_MOVES, NULL_MOVE, NULL_WINDOW, FULL_WINDOW

# The weights that network.pxi uses. The layers have a form for each side to move.
cdef struct Network:
    short features[PATTERNS][FEATURES]
    short hidden[2][HIDDEN][FEATURES]
    int hidden_bias[HIDDEN]
    short output[2][FEATURES + 1][HIDDEN]       # each feature's rank, then the score
    int output_bias[2][FEATURES + 1]
    short nearness[3][2 * CELLS]        # rank by the step from the last move, the one before, none

# The tuned settings of the selective search. These are the keys of "limits" in the weights file.
cdef struct Selectivity:
    int killer, history                 # ranks, for moves that cut off elsewhere
    int lead, lead_per_ply              # reverse futility: points above beta that cut off
    int danger_lead                     # the further points that it takes against an open three
    int pass_depth, pass_lead, pass_cost    # the null move: least depth, margin, depth used
    int moves, moves_per_4_plies        # how many to try
    int desperate_moves                 # the same while all of them lose
    int gap, gap_per_ply                # the rank below the best at which moves are left out
    int parry_gap                       # the same among defences
    int futility, futility_per_ply      # points below alpha at which only threats are tried
    int parry_cost, four_cost, three_cost   # the depth used by a defence, a four and a three
    int gap_reduction, late_reduction   # late move reductions, by rank and by the moves tried
    int principal_credit                # how much less a PV node is reduced
    int unhinted_reduction              # the depth taken from a node that has no table move
    int cut_reduction                   # and from later moves, where the first should have cut off

cdef struct Lookups:
    int size
    bint freestyle, renju
    Key identity
    int window_mask         # which cells of a window matter under these rules
    unsigned char shapes[1 << 20]           # both sides', by the window of an empty cell
    unsigned short pattern_of[2][1 << 16]   # by side, and four shapes
    unsigned char threat_of[PATTERNS]
    Word count_of[THREATS]                  # what a threat adds to `Totals.threat_counts`
    Network network
    signed char direction[2 * CELLS]    # of a step of at most four cells along a line, or -1
    Key zobrist[2][CELLS]
    Key turn_key[2]
    int span_count
    short spans[SPANS][2]               # a line, and the shift to the first of five cells
    Selectivity limits

# An empty cell, for each side. A taken one is all zeros.
cdef struct Cell:
    unsigned short shapes[2]            # four bits for each direction
    unsigned short pattern[2]

cdef struct Change:
    Cell before
    unsigned short after[2]             # the new patterns
    short cell
    unsigned char threats[2]

cdef struct Totals:
    Word threat_counts[2]   # by side, how many cells make each threat
    Key key                 # of the stones

# What the network sees of a board.
cdef struct Summary:
    short features[FEATURES]            # summed over the empty cells
    unsigned int lively[LARGEST]        # by row, a bit for each cell whose pattern is not quiet

# One stone, and all that is needed to take it back.
cdef struct Undo:
    Totals before
    int change_count
    bint summarized
    Change changes[42]
    Summary summary         # of the board with the stone, once it has been needed

cdef struct Board:
    Lookups *lookups
    Undo *undo              # the last stone's; the first one stands for the root
    int side, empty
    Totals totals
    Word lines[4 * LINES]   # two bits a cell: empty, side 0, side 1, or beyond the edge
    Cell cells[CELLS]
    unsigned char threats[2][CELLS + 8]

cdef struct ScoreEntry:
    int score
    int bound               # LOWER, UPPER, both, or 0 for a miss
    int depth
    int cell

# A move as `pick_move` handed it out.
cdef struct Pick:
    int move, tried

cdef struct Node:
    int alpha, beta, depth
    int original_alpha
    int best, best_cell
    int last, own_last      # the two moves that led here
    bint expects_cutoff
    int static_eval
    short hidden[HIDDEN]    # the network's layer, from which that came
    bint evaluated
    int danger              # the opponent's threat that the moves must answer
    bint pruned             # whether a move that might matter was left out
    int table_move
    int killers[2]
    int stage
    int cell                # the move under search
    int cost, reduction     # the depth that it uses up, and more if it turns out poor
    int tried, survivors    # the moves so far, and those of them that are not seen to lose
    int last_pick, top_rank
    Pick put_off[MOST_PUT_OFF]          # see cooperation.pxi
    int put_off_count, taken_up
    int move_count
    int moves[LARGEST * LARGEST]        # rank << CELL_BITS | cell

cdef struct State:
    Board board
    HashedTable table
    Key tag                 # tells this game and kind of search from all others in the table
    Node *root
    Node *top               # NULL between searches of the root
    long long nodes
    CostlyList costly
    bint selective, solving
    bint cooperates                     # whether other threads may search the same position
    int depth, alpha, beta
    int lines                           # how many of the root's moves get their values
    int lower, upper, best_cell         # what is proved of the root
    int move_lower[CELLS]
    int move_upper[CELLS]
    int earlier_lower[CELLS]            # `move_lower` of the iteration before
    int vcf_budget, vcf_move            # of the VCF search: fours left to try, and its first move
    short history[2][CELLS]
    Word history_key                    # the root whose iterations the history comes from
