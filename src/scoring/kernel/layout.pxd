# The search's data. Scores are grades (see grades.py), seen by the side to move.

from machine cimport Bits, Word

cdef enum:
    MAX_BITS = 72
    MAX_LINES = 256
    MAX_LINES_PER_CELL = 32

# The table's words: see entries.py.
cdef enum:
    WORTH_SHIFT = 59
    KEY_BITS = 49           # of a 7x6 position
    CHECK_BITS = 36         # of those, the ones in a compact entry
    CHECK_SHIFT = 22
    PAYLOAD_BITS = 56       # of each word of a full entry
    GRADE_BITS = 21

cdef struct Grid:
    int width, height, run
    Word identity           # tells this game's table entries from all others
    Bits full
    int line_count
    Bits lines[MAX_LINES]
    int crossing_count[MAX_BITS]
    Bits crossing[MAX_BITS][MAX_LINES_PER_CELL]     # the lines through each cell
    # Connect Four
    Bits bottom
    Bits even_rows          # the top row and every second one below it
    # m,n,k
    int symmetry_count
    Bits images[64][8]      # where each symmetry takes each cell
    int line_worth[9]       # the heuristic's value of a line, by its marks

cdef struct Board:
    Bits mine, theirs
    Bits my_threats, their_threats      # the empty cells that would complete a line
    int empty

cdef struct Bounds:
    int lower, upper

cdef struct Key:
    Word first, second

cdef struct Entry:
    int lower, upper
    int depth
    int hint                # 1 + the bit of the move that last cut off, or 0

cdef struct Memory:
    Word *words
    Word buckets
    Word kind               # the game, and whether it is being solved
    bint compact

cdef struct Move:
    Bits cell
    Bits threats            # the mover's, once it is played
    Key key                 # of the position that it leads to
    int lower, upper        # seen by the mover
    int rank                # the highest is searched first

cdef struct Node:
    Board board
    Key key
    int depth
    int target              # the question: is the value at least this?
    int lower, upper
    int hint
    bint worth_storing
    Move *moves             # up to `end`, where the next node's moves begin
    Move *end
    Move *current
    long long nodes_before

cdef struct State:
    Grid *grid
    Memory memory
    Node *root
    Node *top               # NULL between probes
    long long nodes
    bint solving
    int base                # the grade above which wins begin
    int goal                # the depth asked for; the root's own may still be lower
    int alpha, beta
    int guess, step         # where a depth search probes next, and how far it then moves
