"""What a position shows without search.

The search never plays a move that lets the opponent win at once, unless depth runs out first. So
below the root, a side that has depth left cannot win with its next move.
"""

import cython
from cython.cimports.layout import Board, Bounds, Grid, State
from cython.cimports.machine import Bits

from plystorm.scoring.kernel.grades import win_in
from plystorm.scoring.kernel.native import native
from plystorm.scoring.kernel.rules import heuristic, playable, supporting, tighten


@native
def board_after(board: cython.pointer[Board], cell: Bits, threats: Bits) -> Board:
    return Board(
        mine=board.theirs,
        theirs=board.mine | cell,
        my_threats=board.their_threats & ~cell,
        their_threats=threats,
        empty=board.empty - 1,
    )


@native
def safe_cells(grid: cython.pointer[Grid], board: cython.pointer[Board]) -> Bits:
    """The moves after which the opponent cannot win at once."""
    cells: Bits = playable(grid, board.mine | board.theirs)
    forced: Bits = cells & board.their_threats
    cells = forced if forced else cells
    cells = 0 if forced & (forced - 1) else cells
    return cells & ~supporting(board.their_threats)


@native
def candidate_cells(
    grid: cython.pointer[Grid], board: cython.pointer[Board], depth: cython.int
) -> Bits:
    """The moves worth searching. With one ply left, the opponent's win is out of sight."""
    return safe_cells(grid, board) if depth > 1 else playable(grid, board.mine | board.theirs)


@native
def assess(state: cython.pointer[State], board: cython.pointer[Board], depth: cython.int) -> Bounds:
    """Bounds on the value to that depth. They meet if there is nothing to search."""
    grade: cython.int
    if depth == 0:
        grade = 0 if state.solving else heuristic(state.grid, board)
        return Bounds(grade, grade)
    if not candidate_cells(state.grid, board, depth):
        grade = -state.base - win_in(2, board.empty)
        return Bounds(grade, grade)
    bounds: Bounds = Bounds(
        -state.base - win_in(4, board.empty), state.base + win_in(3, board.empty)
    )
    return tighten(state.grid, board, bounds) if state.solving else bounds
