# The lookup tables for one game and one set of weights, which the search only reads.

from itertools import product
from random import Random


@cython.final
cdef class Rules:
    cdef Lookups lookups
    cdef dict names

    def __init__(self, game, weights):
        cdef Lookups *lookups = &self.lookups
        cells = [row * ROW + column for row in range(game.width) for column in range(game.width)]
        self.names = dict(zip(cells, game.move_names, strict=True))
        lookups.size = game.width
        lookups.freestyle, lookups.renju = not game.needs_exactly_five, game.has_fouls
        lookups.limits = weights.limits
        # The weights' text, names included, picks the table's buckets and so affects node counts.
        identity = Random(f"{game.name} {weights}")
        lookups.identity = random_key(identity, identity)
        firsts, seconds = Random(0), Random(1)
        lookups.turn_key[1] = random_key(firsts, seconds)
        for side, cell in product(range(2), cells):
            lookups.zobrist[side][cell] = random_key(firsts, seconds)
        lookups.window_mask = 0xFFFF if lookups.freestyle else 0xFFFFF
        fill_shapes(lookups, 0, "X" in game.needs_exactly_five)
        fill_shapes(lookups, 1, "O" in game.needs_exactly_five)
        load_layers(&lookups.network, weights)
        self.fill_lines(cells)
        self.fill_patterns(weights)

    cdef void fill_lines(self, list cells):
        cdef Lookups *lookups = &self.lookups
        for at in range(2 * CELLS):
            lookups.direction[at] = -1
        for direction in range(4):
            for at in range(-4, 5):
                lookups.direction[CELLS + at * step_of(direction)] = direction
            for cell in cells:
                if cell + 4 * step_of(direction) in self.names:
                    lookups.spans[lookups.span_count][0] = line_of(cell, direction)
                    lookups.spans[lookups.span_count][1] = shift_of(cell, direction) + MIDDLE
                    lookups.span_count += 1

    cdef void fill_patterns(self, weights):
        cdef Lookups *lookups = &self.lookups
        cdef int[FIVE + 1][FIVE + 1][FEATURES] of_pair
        for high in range(FIVE + 1):
            for low in range(high + 1):
                of_pair[high][low] = weights.pairs[high][low]
        cdef int[4] shape
        cdef int shapes, pattern, threat
        for shapes in range(1 << 16):
            sort_shapes(shapes, shape)
            if shape[3] <= FIVE:
                pattern = pattern_number(shape)
                lookups.pattern_of[0][shapes] = lookups.pattern_of[1][shapes] = pattern
                if shapes == shape[0] | shape[1] << 4 | shape[2] << 8 | shape[3] << 12:
                    lookups.threat_of[pattern] = threat_from(shape[3], shape[2])
                    add_pairs(lookups.network.features[pattern], shape, of_pair)
            if lookups.renju:
                lookups.pattern_of[0][shapes] = pattern_with_fouls(shape)
        lookups.threat_of[<int>DOUBTFUL] = MAKES_THREE
        lookups.threat_of[<int>DOUBTFUL_FOUR] = MAKES_FOUR
        for threat in range(1, THREATS):
            lookups.count_of[threat] = <Word>1 << COUNT_BITS * (threat - 1)


cdef Key random_key(firsts, seconds):
    return Key(firsts.getrandbits(64), seconds.getrandbits(64))


cdef inline void sort_shapes(int shapes, int *shape) noexcept nogil:
    for at in range(4):
        shape[at] = shapes >> 4 * at & 15
        for place in range(at, 0, -1):
            if shape[place] < shape[place - 1]:
                shape[place], shape[place - 1] = shape[place - 1], shape[place]


cdef inline int pattern_number(int *shape) noexcept nogil:
    """Patterns are in the order of their best shapes, then of their second best, and so on."""
    cdef int number = shape[0] + shape[1] * (shape[1] + 1) // 2
    number += shape[2] * (shape[2] + 1) * (shape[2] + 2) // 6
    return number + shape[3] * (shape[3] + 1) * (shape[3] + 2) * (shape[3] + 3) // 24
