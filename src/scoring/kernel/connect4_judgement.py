"""Connect Four's guesses: which move to try first, and who stands better."""

import cython
from cython.cimports.lanes import Lanes, Numbers, count, spread, spread_number
from cython.cimports.layout import Boards, Grid, OpenLines
from cython.cimports.machine import Bits

from plystorm.scoring.kernel.connect4 import above, playable, stride
from plystorm.scoring.kernel.connect4_parity import line_starts
from plystorm.scoring.kernel.native import native


@native
def favoured_rows(grid: cython.pointer[Grid], empty: cython.int) -> Bits:
    """The rows that fall to the side to move when the board fills up column by column."""
    return grid.even_rows if empty & 1 else ~grid.even_rows


@native
def open_lines(grid: cython.pointer[Grid], stones: Lanes, others: Lanes) -> OpenLines:
    lines = cython.declare(OpenLines)
    lines.begun = spread_number(0)
    lines.advanced = spread_number(0)
    lines.cells = spread(0)
    slope: cython.int
    for slope in range(-1, 2):
        step: cython.int = stride(grid) + slope
        starts: Lanes = line_starts(grid.full & ~others, step)
        either: Lanes = stones | stones >> step
        both: Lanes = stones & stones >> step
        advanced: Lanes = starts & (both | both >> 2 * step | (either & either >> 2 * step))
        lines.begun += count(starts & (either | either >> 2 * step))
        lines.advanced += count(advanced)
        advanced |= advanced << step
        lines.cells |= advanced | advanced << 2 * step
    return lines


@native
def promise(grid: cython.pointer[Grid], after: Boards, cell: Lanes, replies: Lanes) -> Numbers:
    """Favours the move with the smallest proof. The weights were tuned on counts of nodes."""
    own: OpenLines = open_lines(grid, after.theirs, after.mine)
    rival: OpenLines = open_lines(grid, after.mine, after.theirs)
    next_cells: Lanes = playable(grid, after.mine | after.theirs)
    threats: Lanes = after.their_threats & ~next_cells
    return (
        # Threats that must wait: those that come before the opponent's, the one that bars this
        # column to the opponent, and low ones on the mover's rows.
        28 * count(threats & ~above(grid, after.my_threats))
        + 16 * count(threats & cell << 2)
        + 5 * count(above(grid, threats & ~favoured_rows(grid, after.empty)))
        # Few replies to refute, few that make threats, and no good cell handed over.
        - 8 * count(replies)
        - 3 * count(next_cells)
        - 2 * count(replies & rival.cells)
        - 4 * count(own.cells & cell << 1)
        # Lines made and lines spoiled.
        + 2 * own.begun
        + 4 * own.advanced
        - 3 * rival.begun
        - rival.advanced
        # A steady taste for the middle also makes more lines of play transpose.
        + 12 * count(cell & grid.middle_columns)
        + 3 * count(cell & grid.middle_rows)
    )


@native
def prospects(grid: cython.pointer[Grid], stones: Lanes, others: Lanes, threats: Lanes) -> Numbers:
    """The weights are in the proportions that best predict the results of solved positions."""
    lines: OpenLines = open_lines(grid, stones, others)
    towers: Lanes = line_starts(grid.full & ~others, 1) & stones & stones >> 1
    return 2 * lines.begun + 3 * lines.advanced + 5 * count(towers) + 16 * count(threats)


@native
def heuristic(grid: cython.pointer[Grid], boards: Boards) -> Numbers:
    """Open lines of four, and the threats that zugzwang will make good before the opponent's."""
    waiting: Lanes = ~playable(grid, boards.mine | boards.theirs)
    rows: Bits = favoured_rows(grid, boards.empty)
    mine: Lanes = boards.my_threats & waiting & rows
    theirs: Lanes = boards.their_threats & waiting & ~rows
    ours: Numbers = prospects(grid, boards.mine, boards.theirs, mine & ~above(grid, theirs))
    return ours - prospects(grid, boards.theirs, boards.mine, theirs & ~above(grid, mine))
