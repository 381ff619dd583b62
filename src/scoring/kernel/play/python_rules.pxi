# Lets rules in Python pass for compiled ones, so that each search is written once.
#
# The searches see a state as two integers: a number that identifies it, and its ply. The states
# themselves are in a list, by ply. A move's code is the hash of its name.

cdef enum:
    PYTHON_SIZE = 2

cdef int MOST_IN_PYTHON = stepper_module.MOST_MOVES


@cython.final
@cython.internal
cdef class PythonRules:
    cdef object stepper, error
    cdef list states, moves

    def __init__(self, stepper):
        """`stepper` is a `plystorm.scoring.plugin.stepper.Stepper`."""
        self.stepper = stepper
        self.states, self.moves = [None] * (LONGEST + 2), [None] * (LONGEST + 2)

    cdef void branch_off(self, Number *root, int ply):
        """Moves a copy of the root to a ply that lies beyond a paused search's states."""
        self.states[ply], self.moves[ply], root[1] = self.states[0], self.moves[0], ply

    cdef int advance(
        self, Number *integers, Number code, int steps, Number *out, Found *found
    ) except -1:
        cdef int ply = integers[1]
        state = self.states[ply]
        if steps & ROLL_OUT:
            found.score = self.stepper.roll_out(state)
            return 0
        if steps & PLAY:
            for move in self.moves[ply]:
                if hash(move) == code:
                    break
            else:
                return 1
            state, found.again = self.stepper.step(state, move)
            integers[1] = ply = ply + 1
            self.states[ply] = state
        if steps & IDENTIFY:
            integers[0] = self.stepper.number_of(state)
        moves, found.score = self.stepper.look(state, steps & EVALUATE)
        self.moves[ply], found.count = moves, len(moves)
        for at in range(found.count):
            out[at] = hash(moves[at])
        return 0


cdef Number advance_in_python(
    Number *integers, Number _size, Number move, Number steps, Number *out, Found *found
) noexcept with gil:
    """The search's own `PythonRules` is found past the end of its list of moves."""
    rules = <PythonRules><void *>out[MOST_IN_PYTHON]
    try:
        return rules.advance(integers, move, steps, out, found)
    except BaseException as error:
        rules.error = error
        return 1


def python_rules(plugin, Word tag):
    cdef Rules rules = Rules(plugin, <size_t>advance_in_python, PYTHON_SIZE, tag)
    rules.game.most_moves = MOST_IN_PYTHON
    return rules
