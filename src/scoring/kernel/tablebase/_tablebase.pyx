"""Builds and reads tablebases. `plystorm.scoring.tablebase.rounds` tells how the steps fit."""

from cpython.bytes cimport PyBytes_FromStringAndSize
from libc.errno cimport errno
from libc.limits cimport INT_MIN
from libc.stdlib cimport realloc
from libc.string cimport memcmp
from posix.mman cimport *

from rules_types cimport *
from tablebase_types cimport *

import os
from mmap import PAGESIZE

from plystorm.games import array_game

cdef int MOST_MOVES = array_game.MOST_MOVES


class Damaged(Exception):
    """A file is not as it was written."""


class Misfit(Exception):
    """A state lies outside the packing. It is the argument."""


include "blocks.pxi"
include "pieces.pxi"
include "walkers.pxi"
include "grids.pxi"
include "keys.pxi"
include "step.pxi"
include "down.pxi"
include "up.pxi"
include "coding.pxi"
include "write.pxi"
include "reader.pxi"
