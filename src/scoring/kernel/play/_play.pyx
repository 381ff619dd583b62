"""The searches for play in a user's game (see `plystorm.scoring.contract.SelectiveSearch`)."""

from libc.math cimport INFINITY, expf, logf, roundf, sqrtf

from play_types cimport *

from collections import Counter

from plystorm.scoring.contract import LONGEST_LINE
from plystorm.scoring.plugin import stepper as stepper_module

cdef float POINTS = 256  # a score of so many points multiplies the odds of winning by e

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
