"""The searches for play in a user's game (see `plystorm.scoring.contract.SelectiveSearch`)."""

from libc.math cimport expf, logf, roundf, sqrtf

from play_types cimport *

from plystorm.scoring.plugin import stepper as stepper_module
from plystorm.scoring.plugin.endless import LONGEST_LINE

cdef float POINTS = 256  # a score of so many points multiplies the odds of winning by e
cdef float[32] T
def tune(values):
    for at in range(len(values)):
        T[at] = values[at]
tune([1, 1, 0.5, 0.45, 1.5, 3, 2, 0, 1, 1, 0, 0, 0, 0, 0, 0, 0.35, 100, 2, 4, 0.01, 0,0,0, 0.06, 0.7, 8])

include "blocks.pxi"
include "user_rules.pxi"
include "hashed_table.pxi"
include "python_rules.pxi"
include "walk.pxi"
include "table.pxi"
include "selection.pxi"
include "alphabeta.pxi"
include "root.pxi"
include "self_play.pxi"
include "tree.pxi"
include "playouts.pxi"
