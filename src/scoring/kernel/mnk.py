"""The rules of m,n,k games, on the bitboards of `plystorm.games.mnk`.

They look up each cell's lines, so they take one move at a time: a lane is a plain bitboard.
"""

import cython
from cython.cimports.layout import Boards, Bounds, Grid, Key, Keys
from cython.cimports.machine import Bits, bit_length, lowest_index, popcount

from plystorm.scoring.kernel.grades import HEURISTIC_LIMIT, win_in
from plystorm.scoring.kernel.native import native
from plystorm.scoring.kernel.tactics import list_cells


@native
def prepare(grid: cython.pointer[Grid]) -> None:
    grid.shallow_solve = 10
    grid.shallow_depth = 2
    marks: cython.int
    for marks in range(1, grid.run + 1):
        grid.line_worth[marks] = 10 * max(1, grid.line_worth[marks - 1])

    # A symmetry's three bits say whether it flips columns, flips rows and transposes.
    grid.symmetry_count = 8 if grid.width == grid.height else 4
    bit: cython.int
    symmetry: cython.int
    for bit in range(grid.width * grid.height):
        for symmetry in range(grid.symmetry_count):
            x: cython.int = bit % grid.width
            y: cython.int = bit // grid.width
            x = grid.width - 1 - x if symmetry & 1 else x
            y = grid.height - 1 - y if symmetry & 2 else y
            image: cython.int = x * grid.width + y if symmetry & 4 else y * grid.width + x
            grid.images[bit][symmetry] = cython.cast(Bits, 1) << image


@native
def move_index(grid: cython.pointer[Grid], cell: Bits) -> cython.int:
    return lowest_index(cell)


@native
def lay_out(grid: cython.pointer[Grid], cells: Bits, places: cython.pointer[Bits]) -> cython.int:
    return list_cells(cells, places)


@native
def playable(grid: cython.pointer[Grid], taken: Bits) -> Bits:
    return grid.full & ~taken


@native
def supporting(cells: Bits) -> Bits:
    return 0


@native
def threats_after(grid: cython.pointer[Grid], board: Boards, cell: Bits) -> Bits:
    bit: cython.int = lowest_index(cell)
    threats: Bits = board.my_threats
    at: cython.int
    for at in range(grid.crossing_count[bit]):
        lack: Bits = grid.crossing[bit][at] & ~(board.mine | cell)
        threats |= 0 if lack & (lack - 1) else lack
    return threats & ~board.theirs


@native
def image_of(grid: cython.pointer[Grid], marks: Bits, symmetry: cython.int) -> Bits:
    image: Bits = 0
    while marks:
        image |= grid.images[lowest_index(marks)][symmetry]
        marks &= marks - 1
    return image


@native
def position_keys(grid: cython.pointer[Grid], board: Boards) -> Keys:
    least: Key = Key(board.mine, board.theirs)
    # Late in a game, one search hardly ever meets a position and its mirror image.
    if popcount(board.mine | board.theirs) <= 8:
        symmetry: cython.int
        for symmetry in range(1, grid.symmetry_count):
            mine: Bits = image_of(grid, board.mine, symmetry)
            if mine <= least.first:
                theirs: Bits = image_of(grid, board.theirs, symmetry)
                if mine < least.first or theirs < least.second:
                    least = Key(mine, theirs)
    return Keys(least.first, least.second)


@native
def tighten(grid: cython.pointer[Grid], board: Boards, bounds: Bounds) -> Bounds:
    bounds.upper = min(bounds.upper, best_case(grid, board, board.mine, board.theirs, 1))
    bounds.lower = max(bounds.lower, -best_case(grid, board, board.theirs, board.mine, 0))
    return bounds


@native
def best_case(
    grid: cython.pointer[Grid],
    board: Boards,
    marks: Bits,
    others: Bits,
    to_move: cython.int,
) -> cython.int:
    """The highest grade that the side with these marks can hope for.

    Let an open line that lacks n marks weigh 2**-n. By the theorem of Erdős and Selfridge, the
    other side can block them all if it is to move and they weigh less than 1. A move at most
    doubles the weight. Otherwise a win takes at least the moves that the fullest line lacks.
    """
    weight: cython.int = 0
    weights_seen: cython.int = 0
    at: cython.int
    for at in range(grid.line_count):
        line: Bits = grid.lines[at]
        line_weight: cython.int = (line & others == 0) << popcount(line & marks)
        weight += line_weight
        weights_seen |= line_weight
    if weight << to_move < 1 << grid.run:
        return 0
    lack: cython.int = grid.run + 1 - bit_length(weights_seen)
    return win_in(2 * lack - to_move, board.empty)


@native
def promise(grid: cython.pointer[Grid], after: Boards, cell: Bits, replies: Bits) -> cython.int:
    """The weight of the lines that the move extends or blocks."""
    bit: cython.int = lowest_index(cell)
    weight: cython.int = 0
    at: cython.int
    for at in range(grid.crossing_count[bit]):
        line: Bits = grid.crossing[bit][at] & ~cell
        weight += (line & after.mine == 0) << popcount(line & after.theirs)
        weight += (line & after.theirs == 0) << popcount(line & after.mine)
    return weight


@native
def heuristic(grid: cython.pointer[Grid], board: Boards) -> cython.int:
    """10**n for each line with n of the mover's marks and no others, less the opponent's."""
    total: cython.int = 0
    at: cython.int
    for at in range(grid.line_count):
        mine: cython.int = popcount(grid.lines[at] & board.mine)
        theirs: cython.int = popcount(grid.lines[at] & board.theirs)
        total += grid.line_worth[mine] * (theirs == 0) - grid.line_worth[theirs] * (mine == 0)
    return max(-HEURISTIC_LIMIT, min(total, HEURISTIC_LIMIT))
