# Calls a user's rules, with the game's own heuristic or with a learned network.

from libc.math cimport lround

from rules_types cimport *

from plystorm.games import array_game, rules as any_rules

cdef int DEEPEST = any_rules.DEEPEST
cdef int MOST_MOVES = array_game.MOST_MOVES


@cython.final
cdef class Rules:
    """A game as the kernel sees it, shared by all its searches."""

    cdef Game game
    cdef readonly object plugin, network

    def __init__(self, plugin, size_t address, int size, Word tag, network=None):
        """`network` is a `plystorm.scoring.learned.compiled.CompiledNetwork`."""
        self.plugin, self.network = plugin, network
        self.game.advance, self.game.size = <Advance>address, size
        self.game.most_moves = MOST_MOVES
        self.game.margins, self.game.tag, self.game.unit = plugin.margins, tag, 1
        if network is not None:
            self.game.judge, self.game.unit = <Judge><size_t>network.function, network.unit
            self.game.weights = <void *><size_t>network.address

    cdef Game game_for(self, Blocks search) except *:
        cdef Game game = self.game
        game.out = <Number *>search.allocate(game.most_moves + 1, sizeof(Number))
        game.seen = <Number *>search.allocate(game.size + MOVE_INTEGERS, sizeof(Number))
        if self.network is not None:
            block = <size_t>search.allocate(self.network.scratch_bytes + 63, 1)
            game.scratch = <void *>(block + 63 & ~<size_t>63)  # on a cache line
        return game


cdef inline bint call(
    Game *game, Number *integers, Number move, int steps, Found *found
) noexcept nogil:
    """False if the rules failed, or gave what they must not. The moves are left in `game.out`."""
    cdef int left_to_network = steps & EVALUATE if game.judge else 0
    found[0] = Found(0, 0, 0)
    failed = game.advance(integers, game.size, move, steps - left_to_network, game.out, found)
    cdef Number most = HEURISTIC_LIMIT if found.count or game.margins else 1
    if failed or not 0 <= found.count <= game.most_moves or not -most <= found.score <= most:
        found[0] = Found(0, 0, 0)
        return False
    if left_to_network and found.count:
        show_network(game, integers, found.count, game.seen)
        found.score = game.judge(game.weights, game.scratch, game.seen)
    return True


cdef inline void show_network(Game *game, Number *integers, int count, Number *seen) noexcept nogil:
    """The state, the number of its moves, and a bit for each move that is numbered below 128."""
    cdef Word low = 0
    cdef Word high = 0
    cdef Word code
    for at in range(game.size):
        seen[at] = integers[at]
    for at in range(count):
        code = game.out[at]
        low |= <Word>(code >> 6 == 0) << (code & 63)
        high |= <Word>(code >> 6 == 1) << (code & 63)
    seen[game.size], seen[game.size + 1], seen[game.size + 2] = count, low, high


cdef inline int whole_points(Game *game, int score) noexcept nogil:
    """A network's score to the nearest point."""
    return <int>max(-HEURISTIC_LIMIT, min(lround(score / game.unit), HEURISTIC_LIMIT))


cdef inline Key hashed(Word tag, Number *integers, int size) noexcept nogil:
    cdef Word place = tag
    cdef Word check = mixed(~place, 0xD1B54A32D192ED03)  # or the first integer could undo the tag
    for at in range(size):
        place = mixed(place ^ <Word>integers[at], 0x9E3779B97F4A7C15)
        check = mixed(check + <Word>integers[at], 0xD1B54A32D192ED03)
    return Key(place, check)
