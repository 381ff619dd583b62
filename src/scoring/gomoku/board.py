"""The board, which keeps every empty cell's shapes up to date as stones come and go."""

import cython
from cython.cimports.goban import (
    CENSUS_BITS,
    LARGEST,
    LIKELY,
    LINES,
    NO_CELL,
    ROW,
    THREATS,
    Blend,
    Board,
    Cell,
    Change,
    Tables,
    Tally,
    Turn,
)
from cython.cimports.libc.string import memcpy, memset
from cython.cimports.machine import Word, bit_length, lowest_index

from plystorm.scoring.kernel.native import native


@native
def step_of(direction: cython.int) -> cython.int:
    """Directions are across, down, down to the right, and up to the right."""
    return 1 if direction == 0 else 1 - ROW if direction == 3 else ROW + direction - 1


@native
def line_of(cell: cython.int, direction: cython.int) -> cython.int:
    x: cython.int = cell & (ROW - 1)
    y: cython.int = cell >> 5
    if direction < 2:
        return LINES + x if direction else y
    return 2 * LINES + LARGEST + x - y if direction == 2 else 3 * LINES + x + y


@native
def shift_of(cell: cython.int, direction: cython.int) -> cython.int:
    """Where the cell's window begins in its line. The cell itself is eight bits further."""
    return 2 * (cell >> 5 if direction == 1 else cell & (ROW - 1))


@native
def window_of(board: cython.pointer[Board], cell: cython.int, direction: cython.int) -> cython.int:
    return board.lines[line_of(cell, direction)] >> shift_of(cell, direction) & 0x3FFFF


@native
def empty_in(line: Word) -> Word:
    """The low bit of each empty cell."""
    low_bits: Word = 0x5555555555555555
    return ~(line | line >> 1) & low_bits


@native
def flip(board: cython.pointer[Board], cell: cython.int, bits: Word) -> None:
    direction: cython.int
    for direction in range(4):
        board.lines[line_of(cell, direction)] ^= bits << 8 << shift_of(cell, direction)


@native
def toggle_stone(board: cython.pointer[Board], cell: cython.int, side: cython.int) -> None:
    flip(board, cell, side + 1)
    board.tally.key[side] ^= board.tables.zobrist[0][cell]
    board.tally.key[1 - side] ^= board.tables.zobrist[1][cell]


@native
def set_up(board: cython.pointer[Board], owners: cython.p_uchar) -> None:
    """`owners` has a byte for each cell, by rows: 0 if it is empty, else 1 + its side."""
    size: cython.int = board.tables.size
    memset(board.lines, 255, cython.sizeof(board.lines))
    memset(board.cells, 0, cython.sizeof(board.cells))
    memset(board.threats, 0, cython.sizeof(board.threats))
    memset(cython.address(board.tally), 0, cython.sizeof(Tally))
    board.side = board.empty = 0
    index: cython.int
    for index in range(size * size):
        cell: cython.int = index // size * ROW + index % size
        flip(board, cell, 3)
        if owners[index]:
            toggle_stone(board, cell, owners[index] - 1)
    for index in range(size * size):
        if not owners[index]:
            cell = index // size * ROW + index % size
            board.empty += 1
            ours: cython.int = shapes_at(board, cell, 0)
            reshape(board, cython.address(board.tally), cell, ours, shapes_at(board, cell, 1))


@native
def shapes_at(board: cython.pointer[Board], cell: cython.int, side: cython.int) -> cython.int:
    shapes: cython.int = 0
    direction: cython.int
    for direction in range(4):
        both: cython.int = board.tables.shapes[window_of(board, cell, direction)]
        shapes |= (both >> 4 * side & 15) << 4 * direction
    return shapes


@native
def reshape(
    board: cython.pointer[Board],
    tally: cython.pointer[Tally],
    cell: cython.int,
    first: cython.int,
    second: cython.int,
) -> None:
    """Gives a cell new shapes for each side."""
    tables: cython.pointer[Tables] = board.tables
    before: Cell = board.cells[cell]
    side: cython.int
    for side in range(2):
        shapes: cython.int = second if side else first
        blend: cython.int = tables.blend_of[shapes]
        old: cython.pointer[Blend] = tables.blends + before.blend[side]
        new: cython.pointer[Blend] = tables.blends + blend
        tally.worths[side] += new.worths - old.worths
        tally.census[side] += new.census - old.census
        board.cells[cell].shapes[side] = shapes
        board.cells[cell].blend[side] = blend
        board.threats[side][cell] = new.threat


@native
def note_change(
    board: cython.pointer[Board], change: cython.pointer[Change], cell: cython.int
) -> None:
    change.before, change.cell = board.cells[cell], cell
    change.threats[0], change.threats[1] = board.threats[0][cell], board.threats[1][cell]


@native
def put(board: cython.pointer[Board], move: cython.int) -> None:
    """Plays a stone for the side to move. Only cells within four along a line can change."""
    turn: cython.pointer[Turn] = board.turn
    turn.before = board.tally
    toggle_stone(board, move, board.side)
    tally: Tally = board.tally  # A copy can stay in registers.
    change: cython.pointer[Change] = turn.changes
    note_change(board, change, move)
    reshape(board, cython.address(tally), move, 0, 0)
    direction: cython.int
    for direction in range(4):
        line: Word = board.lines[line_of(move, direction)]
        shift: cython.int = shift_of(move, direction)
        others: cython.int = ~(15 << 4 * direction)
        around: Word = empty_in(line >> shift) & 0x3FFFF
        while around:
            offset: cython.int = lowest_index(around) - 8
            around &= around - 1
            cell: cython.int = move + (offset >> 1) * step_of(direction)
            both: cython.int = board.tables.shapes[line >> shift + offset & 0x3FFFF]
            first: cython.int = board.cells[cell].shapes[0] & others | (both & 15) << 4 * direction
            second: cython.int = board.cells[cell].shapes[1] & others | both >> 4 << 4 * direction
            change += 1
            note_change(board, change, cell)
            reshape(board, cython.address(tally), cell, first, second)
    board.tally = tally
    turn.change_count = change - turn.changes + 1
    board.turn += 1
    board.side ^= 1
    board.empty -= 1


@native
def take_back(board: cython.pointer[Board]) -> None:
    board.turn -= 1
    board.side ^= 1
    board.empty += 1
    turn: cython.pointer[Turn] = board.turn
    board.tally = turn.before
    flip(board, turn.changes[0].cell, board.side + 1)
    at: cython.int
    for at in range(turn.change_count):
        change: Change = turn.changes[at]
        board.cells[change.cell] = change.before
        board.threats[0][change.cell] = change.threats[0]
        board.threats[1][change.cell] = change.threats[1]


@native
def count_of(board: cython.pointer[Board], side: cython.int, threat: cython.int) -> cython.int:
    return board.tally.census[side] >> CENSUS_BITS * (threat - 1) & (1 << CENSUS_BITS) - 1


@native
def top_threat(board: cython.pointer[Board], side: cython.int) -> cython.int:
    """The strongest that the side could make with one stone."""
    census: Word = board.tally.census[side]
    return (bit_length(census) + CENSUS_BITS - 1) // CENSUS_BITS if census else 0


@native
def find_threat(
    board: cython.pointer[Board], side: cython.int, least: cython.int, cell: cython.int
) -> cython.int:
    """The first cell from this one on that makes such a threat or a stronger one, or NO_CELL."""
    ones: Word = 0x0101010101010101
    eight: Word = 0
    while cell < board.tables.size * ROW:
        memcpy(cython.address(eight), board.threats[side] + cell, 8)
        hits: Word = eight + (128 - least) * ones & 128 * ones
        if hits:
            return cell + (lowest_index(hits) >> 3)
        cell += 8
    return NO_CELL


@native
def heuristic(board: cython.pointer[Board]) -> cython.int:
    """What the empty cells are worth to the side to move, less what they are to the other."""
    me: cython.int = board.side
    moving: cython.int = cython.cast(cython.int, board.tally.worths[me])
    waiting: cython.int = board.tally.worths[1 - me] + 0x7FFFFFFF >> 32
    total: cython.int = board.tables.tempo + moving - waiting
    threat: cython.int
    for threat in range(1, THREATS):
        total += board.tables.presence[0][threat] if count_of(board, me, threat) else 0
        total -= board.tables.presence[1][threat] if count_of(board, 1 - me, threat) else 0
    return max(1 - LIKELY, min(LIKELY - 1, total // 16))
