"""Bounds from zugzwang: what the opponent achieves by merely answering every move.

Pair the empty cells of each column from the top down. The opponent answers a move on the lower
cell of a pair with the upper one, and so claims the even rows. A column's odd cell out is playable
now, and is paired with another column's. If the cells left to the mover hold no line in time, the
mover cannot win; and if the claimed cells hold one, the mover loses.
"""

import cython
from cython.cimports.lanes import (
    Lanes,
    Numbers,
    count,
    lesser,
    number_when,
    spread,
    spread_number,
    when,
)
from cython.cimports.layout import Boards, Bounds, Grid

from plystorm.scoring.kernel.connect4 import above, playable, stride
from plystorm.scoring.kernel.native import native


@native
def claimed_cells(grid: cython.pointer[Grid], boards: Boards) -> Lanes:
    """The empty cells that the opponent is sure to get, if play reaches them."""
    taken: Lanes = boards.mine | boards.theirs
    waiting: Lanes = grid.full & ~taken & ~playable(grid, taken)
    if boards.empty % 2 == 0:
        return waiting & grid.even_rows
    # The pairs come out even only if a threat on an odd row ends a column early. In that column
    # they are counted from the threat down.
    threats: Lanes = boards.their_threats & waiting & ~grid.even_rows
    threat: Lanes = threats & -threats
    spare_bit: Lanes = (above(grid, threat) | threat) + threat
    column: Lanes = spare_bit - (spare_bit >> (stride(grid) - 1))
    return when(threat, waiting & (grid.even_rows ^ column), spread(0))


@native
def line_starts(stones: Lanes, step: cython.int) -> Lanes:
    pairs: Lanes = stones & stones >> step
    return pairs & pairs >> 2 * step


@native
def tighten(grid: cython.pointer[Grid], boards: Boards, bounds: Bounds) -> Bounds:
    # 1. Share out the board. Play never gets past a claimed threat.
    claimed: Lanes = claimed_cells(grid, boards)
    unreached: Lanes = above(grid, claimed & boards.their_threats)
    theirs: Lanes = boards.theirs | claimed
    mine: Lanes = grid.full & ~theirs & ~unreached

    # 2. A line of the mover's comes too late if a parallel one of the opponent's lies under it.
    chances: Lanes = line_starts(mine, 1)
    their_lines: Lanes = unreached
    slope: cython.int
    for slope in range(-1, 2):
        starts: Lanes = line_starts(theirs, stride(grid) + slope)
        chances |= line_starts(mine, stride(grid) + slope) & ~above(grid, starts)
        their_lines |= starts

    # 3. The opponent's line is complete at the latest when all reachable cells are taken.
    ceiling: Numbers = number_when(their_lines, -1 - (count(unreached) >> 1), spread_number(0))
    bounds.upper = number_when(chances, bounds.upper, lesser(bounds.upper, ceiling))
    return bounds
