"""Bounds from zugzwang: what the opponent achieves by merely answering every move.

Pair the empty cells of each column from the top down. The opponent answers a move on the lower
cell of a pair with the upper one, and so claims the even rows. A column's odd cell out is playable
now, and is paired with another column's. If the cells left to the mover hold no line in time, the
mover cannot win; and if the claimed cells hold one, the mover loses.
"""

import cython
from cython.cimports.layout import Board, Bounds, Grid
from cython.cimports.machine import Bits, popcount

from plystorm.scoring.kernel.connect4 import above, column_bits, move_index, playable, stride
from plystorm.scoring.kernel.native import native


@native
def tighten(grid: cython.pointer[Grid], board: cython.pointer[Board], bounds: Bounds) -> Bounds:
    taken: Bits = board.mine | board.theirs
    next_cells: Bits = playable(grid, taken)
    rows: Bits = grid.even_rows
    if board.empty & 1:
        # The pairs come out even only if a threat on an odd row ends one column early.
        odd_threats: Bits = board.their_threats & ~rows & ~next_cells
        if not odd_threats:
            return bounds
        rows ^= column_bits(grid, move_index(grid, odd_threats)) & grid.full
    claimed: Bits = rows & ~taken & ~next_cells
    bounds.upper = min(bounds.upper, ceiling(grid, board, claimed))
    return bounds


@native
def line_starts(stones: Bits, step: cython.int) -> Bits:
    pairs: Bits = stones & stones >> step
    return pairs & pairs >> 2 * step


@native
def ceiling(grid: cython.pointer[Grid], board: cython.pointer[Board], claimed: Bits) -> cython.int:
    """The most that the mover gets if the opponent is sure of the claimed cells."""
    # 1. Play never gets past a claimed threat.
    unreached: Bits = above(grid, claimed & board.their_threats)
    theirs: Bits = board.theirs | claimed
    mine: Bits = grid.full & ~theirs & ~unreached

    # 2. A line of the mover's comes too late if a parallel one of the opponent's lies under it.
    chances: Bits = line_starts(mine, 1)
    their_lines: Bits = 0
    step: cython.int
    for step in range(stride(grid) - 1, stride(grid) + 2):
        starts: Bits = line_starts(theirs, step)
        chances |= line_starts(mine, step) & ~above(grid, starts)
        their_lines |= starts
    if chances:
        return board.empty

    # 3. The opponent's line is complete at the latest when all reachable cells are taken.
    return -1 - (popcount(unreached) >> 1) if their_lines | unreached else 0
