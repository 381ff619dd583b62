# The network that scores a position and ranks its moves. It works in whole numbers, so that every
# machine gets the same values.
#
# 1. An empty cell has features, from the patterns that the two sides would make on it. They are
#    zero far from the stones, so the board's size plays no part.
# 2. Their sums over the board follow each stone's changes, once a node needs them.
# 3. The sums feed a hidden layer. That gives the score, and what each feature adds to the rank of
#    a move here: whether this is a time to attack or to defend.

cdef enum:
    HALF = FEATURES // 2
    PAIR_SHIFT = 3          # a pair's weights are this much finer than a pattern's
    LAYER_SHIFT = 12
    RANK_SHIFT = 8


cdef void load_layers(Network *network, weights):
    """The weights have the mover's half of the features first, and a board has side 0's."""
    cdef int side, feature, seen, unit, ago, right, down
    network.hidden_bias = weights.hidden_bias
    for side in range(2):
        for feature in range(FEATURES + 1):
            seen = feature ^ side * HALF if feature < FEATURES else feature
            network.output[side][seen] = weights.output[feature]
            network.output_bias[side][seen] = weights.output_bias[feature]
            for unit in range(HIDDEN if feature < FEATURES else 0):
                network.hidden[side][unit][seen] = weights.hidden[unit][feature]
    for ago, right, down in product(range(2), range(-4, 5), range(-4, 5)):
        near, far = sorted([abs(right), abs(down)])
        network.nearness[ago][CELLS + down * ROW + right] = weights.nearness[ago][far][near]


cdef inline void add_pairs(
    short *features, int *shape, int[FIVE + 1][FIVE + 1][FEATURES] of_pair
) noexcept nogil:
    """A pattern's weights are sums over its six pairs of shapes."""
    cdef int total, at, high, low
    for at in range(FEATURES):
        total = 1 << PAIR_SHIFT - 1
        for high in range(4):
            for low in range(high):
                total += of_pair[shape[high]][shape[low]][at]
        features[at] = total >> PAIR_SHIFT


cdef inline void cell_features(Network *network, unsigned short *both, short *out) noexcept nogil:
    cdef short *first = network.features[both[0]]
    cdef short *second = network.features[both[1]]
    cdef int at
    for at in range(HALF):
        out[at] = rectified(first[at] + second[HALF + at])
        out[HALF + at] = rectified(second[at] + first[HALF + at])


cdef inline short rectified(short number) noexcept nogil:
    return number if number > 0 else 0


cdef inline int dot(short *first, short *second, int length) noexcept nogil:
    cdef int total = 0
    cdef int at
    for at in range(length):
        total += first[at] * second[at]
    return total


cdef inline void apply_changes(
    Network *network, Summary *summary, Change *changes, int count
) noexcept nogil:
    cdef short[FEATURES] sums, old, new
    cdef int index, at, row, column, lively
    memcpy(sums, summary.features, sizeof(sums))
    for index in range(count):
        change = changes + index
        cell_features(network, change.before.pattern, old)
        cell_features(network, change.after, new)
        for at in range(FEATURES):
            sums[at] += new[at] - old[at]
        row, column = change.cell >> 5, change.cell & ROW - 1
        lively = max(change.after[0], change.after[1]) >= QUIET_PATTERNS
        summary.lively[row] = summary.lively[row] & ~(1 << column) | lively << column
    memcpy(summary.features, sums, sizeof(sums))


cdef inline void summarize_root(Board *board) noexcept nogil:
    cdef Change change
    memset(&change, 0, sizeof(Change))
    memset(&board.undo.summary, 0, sizeof(Summary))
    board.undo.summarized = True
    for cell in range(board.lookups.size * ROW):
        change.cell = cell
        change.after = board.cells[cell].pattern
        if is_live(board.cells + cell):
            apply_changes(&board.lookups.network, &board.undo.summary, &change, 1)


cdef inline Summary *summary_of(Board *board) noexcept nogil:
    cdef Undo *undo = board.undo
    while not undo.summarized:
        undo -= 1
    while undo != board.undo:
        undo += 1
        undo.summary, undo.summarized = (undo - 1).summary, True
        apply_changes(&board.lookups.network, &undo.summary, undo.changes, undo.change_count)
    return &undo.summary


cdef inline int evaluate(Board *board, short *hidden) noexcept nogil:
    """The heuristic score for the side to move. It fills in the hidden layer."""
    cdef Network *network = &board.lookups.network
    cdef short *features = summary_of(board).features
    cdef int[HIDDEN] totals
    cdef int unit
    for unit in range(HIDDEN):
        totals[unit] = dot(network.hidden[board.side][unit], features, FEATURES)
    for unit in range(HIDDEN):
        hidden[unit] = max(0, min(32767, totals[unit] + network.hidden_bias[unit] >> LAYER_SHIFT))
    return max(1 - LIKELY_WIN, min(LIKELY_WIN - 1, output_of(board, hidden, FEATURES)))


cdef inline int output_of(Board *board, short *hidden, int row) noexcept nogil:
    cdef Network *network = &board.lookups.network
    cdef int total = dot(network.output[board.side][row], hidden, HIDDEN)
    return total + network.output_bias[board.side][row] >> LAYER_SHIFT


cdef inline int network_rank(Board *board, short *feature_ranks, int cell) noexcept nogil:
    cdef short[FEATURES] features
    cell_features(&board.lookups.network, board.cells[cell].pattern, features)
    return dot(features, feature_ranks, FEATURES) >> RANK_SHIFT
