# Which moves come first, and which lines are searched more or less deeply.
#
# A user's heuristic has no known scale. So every margin is a multiple of the swing, which is how
# much the heuristic has lately changed in two plies.

cdef enum:
    KILLER = 1 << 28
    TABLE_MOVE = 1 << 30
    MOST_HISTORY = 1 << 14
    EXTENDED_PLIES = 4      # past its depth, for a line that is unsettled
    NARROW = 8              # moves
    FUTILE_DEPTH = 5

cdef float FUTILE_SWINGS = 0.4  # times the root of the depth
cdef float BAD_SWINGS = 0.3

cdef int[64][64] REDUCTIONS  # by depth, and by the number of earlier moves
for _depth in range(1, 64):
    for _moves in range(1, 64):
        REDUCTIONS[_depth][_moves] = <int>(0.7 + 0.55 * logf(_depth) * logf(_moves))


cdef inline void note_swing(Stack *stack, Node *node) noexcept nogil:
    cdef Node *earlier = node - 2
    cdef float change
    if node.ply > 2 and earlier.side == node.side:
        change = node.standing - earlier.standing
        stack.spread += (change * change - stack.spread) * <float>(1.0 / 512)
        stack.swing = 1 + <int>sqrtf(stack.spread)


cdef inline bint is_unsettled(Stack *stack, Node *node) noexcept nogil:
    """Whether a line goes on past its depth: the move is forced, or a narrow turn is not over."""
    cdef bint may_go_on = node.again and node.move_count <= NARROW and stack.root.depth > 2
    return node.depth > -EXTENDED_PLIES and (node.move_count == 1 or may_go_on)


cdef inline bint is_far_ahead(Stack *stack, Node *node) noexcept nogil:
    """Whether the heuristic is so far above the window that a shallow search would be too."""
    if node.depth > FUTILE_DEPTH or node.beta - node.alpha > 1 or node.move_count == 1:
        return False
    cdef int margin = <int>(FUTILE_SWINGS * stack.swing * sqrtf(max(node.depth, 1)))
    return abs(node.beta) < HEURISTIC_LIMIT and node.standing - margin >= node.beta


cdef inline int depth_after(Stack *stack, Node *node) noexcept nogil:
    """A forced move costs no depth, unless the line is very long already."""
    return node.depth - (node.move_count > 1 or node.ply > 2 * stack.root.depth)


cdef inline int reduction(Stack *stack, Node *node) noexcept nogil:
    """A late move is first searched less deeply, the more so if it looks bad."""
    cdef Node *parent = node - 1
    if parent.depth < 2 or not parent.current:
        return 0
    cdef int plies = REDUCTIONS[min(parent.depth, 63)][min(parent.current, 63)]
    cdef int standing = node.standing if node.again else -node.standing
    cdef int behind = max(parent.alpha, parent.best) - standing
    plies += (behind > BAD_SWINGS * stack.swing) - (behind < 0) - (parent.beta - parent.alpha > 1)
    return max(0, min(plies, parent.depth - 1))


cdef inline int *history_of(Stack *stack, Node *node, Number move) noexcept nogil:
    return &stack.history[node.side][move_hash(move)]


cdef inline void list_moves(Stack *stack, Node *node) noexcept nogil:
    """The table's move, then the killers, then by history. A large subtree earns a closer look."""
    cdef Number *out = stack.walk.game.out
    cdef int at, rank
    for at in range(node.move_count):
        rank = history_of(stack, node, out[at])[0]
        rank += KILLER * (2 * (out[at] == node.killers[0]) + (out[at] == node.killers[1]))
        node.moves[at] = Move(out[at], rank, at + 1)
    if 0 < node.best_place <= node.move_count:
        node.moves[node.best_place - 1].rank = TABLE_MOVE
    elif wants_look(stack, node):
        look_at_children(stack, node, 0)
    node.current = 0
    bring_best_forward(node)


cdef inline bint wants_look(Stack *stack, Node *node) noexcept nogil:
    return node.depth > 2 and node.move_count > 1 and not stack.walk.in_python


cdef inline void look_at_children(Stack *stack, Node *node, int first) noexcept nogil:
    """Ranks the moves from this one on by the heuristic, with history to break near ties."""
    cdef Number *integers = node[1].integers
    cdef Move *move
    cdef Found found
    cdef int score
    for at in range(first, node.move_count):
        move = node.moves + at
        copy_state(stack.walk, integers, node.integers)
        step(stack.walk, integers, node.ply + 1, move.code, PLAY | EVALUATE, &found)
        score = found.score if found.count else final_score(stack.walk, &found, 0)
        score = score + stack.swing if found.again else -score
        history = history_of(stack, node, move.code)[0]
        move.rank = 64 * score + <int>(64.0 * stack.swing * history / MOST_HISTORY)


cdef inline void bring_best_forward(Node *node) noexcept nogil:
    """One step of a selection sort, since a cutoff makes the rest needless."""
    cdef Move *moves = node.moves
    cdef int best = node.current
    for at in range(node.current + 1, node.move_count):
        best = at if moves[at].rank > moves[best].rank else best
    moves[node.current], moves[best] = moves[best], moves[node.current]


cdef inline void note_cutoff(Stack *stack, Node *node) noexcept nogil:
    """The move that cut off gains, and those before it lose. History stays within its limit."""
    cdef Number code = node.moves[node.current].code
    cdef int gain = min(64 * max(node.depth, 1) ** 2, 4096)
    cdef int *history
    for at in range(node.current + 1):
        history = history_of(stack, node, node.moves[at].code)
        history[0] += (gain if at == node.current else -gain) - history[0] * gain // MOST_HISTORY
    if code != node.killers[0]:
        node.killers[1], node.killers[0] = node.killers[0], code
