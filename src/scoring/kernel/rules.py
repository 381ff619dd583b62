"""What the search asks of a game. Each kernel is linked with one game's version of this file."""

import cython
from cython.cimports.layout import Board, Bounds, Grid, Key
from cython.cimports.machine import Bits


def prepare(grid: cython.pointer[Grid]) -> None:
    """Fill in the game's own fields, given the sizes and the lines."""
    raise NotImplementedError


def move_index(grid: cython.pointer[Grid], cell: Bits) -> cython.int:
    """The place in `GridGame.move_names` of the move that takes this cell."""
    raise NotImplementedError


def playable(grid: cython.pointer[Grid], taken: Bits) -> Bits:
    """The cells that a move can take."""
    raise NotImplementedError


def supporting(cells: Bits) -> Bits:
    """The cells whose taking makes one of these playable."""
    raise NotImplementedError


def threats_after(grid: cython.pointer[Grid], board: cython.pointer[Board], cell: Bits) -> Bits:
    """The mover's threats once it has taken `cell`."""
    raise NotImplementedError


def position_key(grid: cython.pointer[Grid], board: cython.pointer[Board]) -> Key:
    """Equal only for positions that are the same or symmetric."""
    raise NotImplementedError


def tighten(grid: cython.pointer[Grid], board: cython.pointer[Board], bounds: Bounds) -> Bounds:
    """Add what the game's theory proves about the true value. The mover cannot win at once."""
    raise NotImplementedError


def promise(grid: cython.pointer[Grid], after: cython.pointer[Board], cell: Bits) -> cython.int:
    """How good the move to `cell`, which led to `after`, looks: from 0 to 2**20."""
    raise NotImplementedError


def heuristic(grid: cython.pointer[Grid], board: cython.pointer[Board]) -> cython.int:
    """The value of an unfinished position where depth runs out."""
    raise NotImplementedError
