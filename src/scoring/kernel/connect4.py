"""Connect Four's rules, on the bitboards of `plystorm.games.connect4`."""

import cython
from cython.cimports.layout import Board, Grid, Key
from cython.cimports.machine import STANDARD_BOARD, Bits, high_half, lowest_index

from plystorm.scoring.kernel.native import native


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


@native
def move_index(grid: cython.pointer[Grid], cell: Bits) -> cython.int:
    return lowest_index(cell) // stride(grid)


@native
def playable(grid: cython.pointer[Grid], taken: Bits) -> Bits:
    return (taken + grid.bottom) & grid.full


@native
def supporting(cells: Bits) -> Bits:
    return cells >> 1


@native
def above(grid: cython.pointer[Grid], cells: Bits) -> Bits:
    """Every cell that has one of these somewhere below it."""
    stops: Bits = cells | grid.bottom << (stride(grid) - 1)
    return grid.full & ~(stops ^ (stops - grid.bottom))


@native
def completing(stones: Bits, step: cython.int) -> Bits:
    """The cells that make four with three of the stones, along one direction."""
    before: Bits = stones << step
    behind: Bits = stones >> step
    return (before & stones << 2 * step & (stones << 3 * step | behind)) | (
        behind & stones >> 2 * step & (stones >> 3 * step | before)
    )


@native
def threats_after(grid: cython.pointer[Grid], board: cython.pointer[Board], cell: Bits) -> Bits:
    stones: Bits = board.mine | cell
    cells: Bits = (
        (stones << 1 & stones << 2 & stones << 3)
        | completing(stones, stride(grid) - 1)
        | completing(stones, stride(grid))
        | completing(stones, stride(grid) + 1)
    )
    return cells & grid.full & ~(stones | board.theirs)


@native
def mirrored(grid: cython.pointer[Grid], bits: Bits) -> Bits:
    image: Bits = 0
    column: cython.int
    for column in range(columns(grid)):
        content: Bits = bits >> column * stride(grid) & column_bits(grid, 0)
        image |= content << (columns(grid) - 1 - column) * stride(grid)
    return image


@native
def position_key(grid: cython.pointer[Grid], board: cython.pointer[Board]) -> Key:
    """A column of n stones adds 2**n - 1 to the mover's, so the sum gives height and colours."""
    key: Bits = board.mine + (board.mine | board.theirs)
    # Late in a game, one search hardly ever meets a position and its mirror image.
    if 3 * board.empty > 2 * columns(grid) * (stride(grid) - 1):
        key = min(key, mirrored(grid, key))
    return Key(key, high_half(key))
