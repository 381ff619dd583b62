"""What the search asks of a game. Each kernel is linked with one game's version of this file."""

import cython
from cython.cimports.lanes import Lanes, Numbers
from cython.cimports.layout import Boards, Bounds, Grid, Keys
from cython.cimports.machine import Bits


def prepare(grid: cython.pointer[Grid]) -> None:
    """Fill in the game's own fields, given the sizes and the lines."""
    raise NotImplementedError


def move_index(grid: cython.pointer[Grid], cell: Bits) -> cython.int:
    """The index in `GridGame.move_names` of the move that takes this cell."""
    raise NotImplementedError


def lay_out(grid: cython.pointer[Grid], cells: Bits, places: cython.pointer[Bits]) -> cython.int:
    """Put one cell or none in each place. Returns how many: all, if there are several lanes."""
    raise NotImplementedError


def playable(grid: cython.pointer[Grid], taken: Lanes) -> Lanes:
    """The cells that a move can take."""
    raise NotImplementedError


def supporting(cells: Lanes) -> Lanes:
    """The cells whose taking makes one of these playable."""
    raise NotImplementedError


def threats_after(grid: cython.pointer[Grid], boards: Boards, cell: Lanes) -> Lanes:
    """The mover's threats once it has taken `cell`."""
    raise NotImplementedError


def position_keys(grid: cython.pointer[Grid], boards: Boards) -> Keys:
    """Equal only for positions that are the same or symmetric."""
    raise NotImplementedError


def tighten(grid: cython.pointer[Grid], boards: Boards, bounds: Bounds) -> Bounds:
    """Add what the game's theory proves about the true value. The mover cannot win at once."""
    raise NotImplementedError


def promise(grid: cython.pointer[Grid], after: Boards, cell: Lanes, replies: Lanes) -> Numbers:
    """How good the move to `cell`, which led to `after`, looks: within 2**20 of 0."""
    raise NotImplementedError


def heuristic(grid: cython.pointer[Grid], boards: Boards) -> Numbers:
    """The value of an unfinished position where depth runs out."""
    raise NotImplementedError
