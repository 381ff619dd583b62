"""What a position shows without search.

The search never plays a move that lets the opponent win at once, unless depth runs out first. So
below the root, a side that has depth left cannot win with its next move.
"""

import cython
from cython.cimports.lanes import Lanes, Numbers, number_when, spread, spread_number, when
from cython.cimports.layout import Board, Boards, Bounds, Grid, State
from cython.cimports.machine import Bits

from plystorm.scoring.kernel.grades import win_in
from plystorm.scoring.kernel.native import native
from plystorm.scoring.kernel.rules import heuristic, playable, supporting, tighten


@native
def spread_board(board: Board) -> Boards:
    boards = cython.declare(Boards)
    boards.mine = spread(board.mine)
    boards.theirs = spread(board.theirs)
    boards.my_threats = spread(board.my_threats)
    boards.their_threats = spread(board.their_threats)
    boards.empty = board.empty
    return boards


@native
def board_after(board: Board, cell: Bits, threats: Bits) -> Board:
    my_threats: Bits = board.their_threats & ~cell
    return Board(board.theirs, board.mine | cell, my_threats, threats, board.empty - 1)


@native
def boards_after(boards: Boards, cell: Lanes, threats: Lanes) -> Boards:
    after = cython.declare(Boards)
    after.mine = boards.theirs
    after.theirs = boards.mine | cell
    after.my_threats = boards.their_threats & ~cell
    after.their_threats = threats
    after.empty = boards.empty - 1
    return after


@native
def list_cells(cells: Bits, places: cython.pointer[Bits]) -> cython.int:
    used: cython.int = 0
    while cells:
        places[used] = cells & -cells
        cells &= cells - 1
        used += 1
    return used


@native
def candidate_cells(grid: cython.pointer[Grid], boards: Boards, depth: cython.int) -> Lanes:
    """The moves after which the opponent cannot win at once, or all if that is out of sight."""
    cells: Lanes = playable(grid, boards.mine | boards.theirs)
    if depth <= 1:
        return cells
    forced: Lanes = cells & boards.their_threats
    cells = when(forced & (forced - 1), spread(0), when(forced, forced, cells))
    return cells & ~supporting(boards.their_threats)


@native
def assess(
    state: cython.pointer[State], boards: Boards, candidates: Lanes, depth: cython.int
) -> Bounds:
    """Bounds on the value to that depth. They meet if there is nothing to search."""
    bounds = cython.declare(Bounds)
    if depth == 0:
        bounds.lower = spread_number(0)
        if not state.solving:
            bounds.lower = heuristic(state.grid, boards)
        bounds.upper = bounds.lower
        return bounds
    bounds.lower = spread_number(-state.base - win_in(4, boards.empty))
    bounds.upper = spread_number(state.base + win_in(3, boards.empty))
    if state.solving:
        bounds = tighten(state.grid, boards, bounds)
    lost: Numbers = spread_number(-state.base - win_in(2, boards.empty))
    bounds.lower = number_when(candidates, bounds.lower, lost)
    bounds.upper = number_when(candidates, bounds.upper, lost)
    return bounds
