"""Connect Four's rules, on the bitboards of `plystorm.games.connect4`."""

import cython
from cython.cimports.lanes import (
    LANES,
    Lanes,
    high_half,
    lanes_at,
    low_half,
    places_in,
    smaller,
    spread,
)
from cython.cimports.layout import MAX_MOVES, Boards, Grid, Keys
from cython.cimports.machine import STANDARD_BOARD, Bits, lowest_index

from plystorm.scoring.kernel.native import native
from plystorm.scoring.kernel.tactics import list_cells


@native
def columns(grid: cython.pointer[Grid]) -> cython.int:
    return 7 if STANDARD_BOARD else grid.width


@native
def stride(grid: cython.pointer[Grid]) -> cython.int:
    """The shift from a cell to its right-hand neighbour."""
    return 7 if STANDARD_BOARD else grid.height + 1


@native
def column_bits(grid: cython.pointer[Grid], column: cython.int) -> Bits:
    """The column's cells and the spare bit above them."""
    return cython.cast(Bits, (1 << stride(grid)) - 1) << column * stride(grid)


@native
def prepare(grid: cython.pointer[Grid]) -> None:
    grid.bottom = grid.full & ~(grid.full << 1)
    row: cython.int
    for row in range(grid.height - 1, -1, -2):
        grid.even_rows |= grid.bottom << row
    grid.middle_rows = grid.bottom << (grid.height - 1) // 2 | grid.bottom << grid.height // 2
    grid.middle_columns = column_bits(grid, (grid.width - 1) // 2) | column_bits(
        grid, grid.width // 2
    )
    grid.shallow_solve = 18 if STANDARD_BOARD else 14
    grid.shallow_depth = 4


@native
def move_index(grid: cython.pointer[Grid], cell: Bits) -> cython.int:
    return lowest_index(cell) // stride(grid)


@native
def lay_out(grid: cython.pointer[Grid], cells: Bits, places: cython.pointer[Bits]) -> cython.int:
    if LANES == 1:
        return list_cells(cells, places)
    batch: cython.int
    for batch in range(MAX_MOVES // LANES):
        column: Lanes = spread(column_bits(grid, 0)) << places_in(batch) * stride(grid)
        lanes_at(places, batch)[0] = column & cells
    return MAX_MOVES


@native
def playable(grid: cython.pointer[Grid], taken: Lanes) -> Lanes:
    return (taken + grid.bottom) & grid.full


@native
def supporting(cells: Lanes) -> Lanes:
    return cells >> 1


@native
def above(grid: cython.pointer[Grid], cells: Lanes) -> Lanes:
    """Every cell that has one of these somewhere below it."""
    stops: Lanes = cells | grid.bottom << (stride(grid) - 1)
    return grid.full & ~(stops ^ (stops - grid.bottom))


@native
def completing(stones: Lanes, step: cython.int) -> Lanes:
    """The cells that make four with three of the stones, along one direction."""
    before: Lanes = stones << step
    behind: Lanes = stones >> step
    return (before & stones << 2 * step & (stones << 3 * step | behind)) | (
        behind & stones >> 2 * step & (stones >> 3 * step | before)
    )


@native
def threats_after(grid: cython.pointer[Grid], boards: Boards, cell: Lanes) -> Lanes:
    stones: Lanes = boards.mine | cell
    cells: Lanes = (
        (stones << 1 & stones << 2 & stones << 3)
        | completing(stones, stride(grid) - 1)
        | completing(stones, stride(grid))
        | completing(stones, stride(grid) + 1)
    )
    return cells & grid.full & ~(stones | boards.theirs)


@native
def mirrored(grid: cython.pointer[Grid], bits: Lanes) -> Lanes:
    image: Lanes = spread(0)
    column: cython.int
    for column in range(columns(grid)):
        content: Lanes = bits >> column * stride(grid) & column_bits(grid, 0)
        image |= content << (columns(grid) - 1 - column) * stride(grid)
    return image


@native
def position_keys(grid: cython.pointer[Grid], boards: Boards) -> Keys:
    """A column of n stones adds 2**n - 1 to the mover's, so the sum gives height and colours."""
    key: Lanes = boards.mine + (boards.mine | boards.theirs)
    # Late in a game, one search hardly ever meets a position and its mirror image.
    if 3 * boards.empty > 2 * columns(grid) * (stride(grid) - 1):
        key = smaller(key, mirrored(grid, key))
    keys = cython.declare(Keys)
    keys.first = low_half(key)
    keys.second = high_half(key)
    return keys
