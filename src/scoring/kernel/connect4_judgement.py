"""Connect Four's guesses: which move to try first, and who stands better."""

import cython
from cython.cimports.layout import Board, Grid
from cython.cimports.machine import Bits, lowest_index, popcount

from plystorm.scoring.kernel.connect4 import above, playable, stride
from plystorm.scoring.kernel.native import native


@native
def favoured_rows(grid: cython.pointer[Grid], empty: cython.int) -> Bits:
    """The rows that fall to the side to move when the board fills up column by column."""
    return grid.even_rows if empty & 1 else ~grid.even_rows


@native
def promise(grid: cython.pointer[Grid], after: cython.pointer[Board], cell: Bits) -> cython.int:
    threats: Bits = after.their_threats
    return (
        32 * popcount(threats)
        + 16 * popcount(threats & ~favoured_rows(grid, after.empty))
        + grid.crossing_count[lowest_index(cell)]
    )


@native
def open_lines(stones: Bits, room: Bits, step: cython.int) -> cython.int:
    """Along one direction, 1 for each open line with one of the stones and 4 for more."""
    pairs: Bits = room & room >> step
    starts: Bits = pairs & pairs >> 2 * step
    either: Bits = stones | stones >> step
    both: Bits = stones & stones >> step
    one: Bits = either | either >> 2 * step
    two: Bits = both | both >> 2 * step | (either & either >> 2 * step)
    return popcount(starts & one) + 3 * popcount(starts & two)


@native
def prospects(
    grid: cython.pointer[Grid], stones: Bits, others: Bits, threats: Bits, rows: Bits
) -> cython.int:
    room: Bits = grid.full & ~others
    return (
        open_lines(stones, room, stride(grid) - 1)
        + open_lines(stones, room, stride(grid))
        + open_lines(stones, room, stride(grid) + 1)
        + 8 * popcount(threats)
        + 24 * popcount(threats & rows)
    )


@native
def heuristic(grid: cython.pointer[Grid], board: cython.pointer[Board]) -> cython.int:
    """Open lines, and threats that must wait, above all those on the rows of their side."""
    waiting: Bits = ~playable(grid, board.mine | board.theirs)
    rows: Bits = favoured_rows(grid, board.empty)
    mine: Bits = board.my_threats & waiting
    theirs: Bits = board.their_threats & waiting
    return prospects(
        grid, board.mine, board.theirs, mine & ~above(grid, theirs & ~rows), rows
    ) - prospects(grid, board.theirs, board.mine, theirs & ~above(grid, mine & rows), ~rows)
