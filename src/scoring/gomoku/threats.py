"""What threats settle without a full search. Every result here is a proof."""

import cython
from cython.cimports.goban import (
    CELLS,
    MAKES_FIVE,
    MAKES_FOUR,
    MAKES_FOUR_AND_MORE,
    MAKES_FOUR_THREE,
    MAKES_OPEN_FOUR,
    MAKES_TWO_THREES,
    NO_CELL,
    THREE,
    Board,
    State,
)
from cython.cimports.machine import Word, popcount

from plystorm.scoring.gomoku.board import (
    count_of,
    find_threat,
    put,
    step_of,
    take_back,
    top_threat,
    window_of,
)
from plystorm.scoring.kernel.native import native


@native
def plain_ending(board: cython.pointer[Board]) -> cython.int:
    """The exact plies to a win that the shapes show, the negative for a loss, or else 0."""
    me: cython.int = board.side
    mine: cython.int = top_threat(board, me)
    theirs: cython.int = top_threat(board, 1 - me)
    if mine == MAKES_FIVE:
        return 1
    if theirs == MAKES_FIVE:
        return -2 if count_of(board, 1 - me, MAKES_FIVE) > 1 else 0
    if mine == MAKES_OPEN_FOUR:
        return 3
    # One stone cannot answer two lines, and the opponent has no four with which to gain time.
    double: cython.bint = mine == MAKES_FOUR_THREE or count_of(board, me, MAKES_TWO_THREES) > 0
    return 5 if double and theirs < MAKES_FOUR else 0


@native
def plain_move(board: cython.pointer[Board], ending: cython.int) -> cython.int:
    """The first move of a plain ending."""
    me: cython.int = board.side
    if ending < 0:
        return find_threat(board, 1 - me, MAKES_FIVE, 0)
    threat: cython.int = top_threat(board, me)
    threat = threat if threat >= MAKES_FOUR_THREE else MAKES_TWO_THREES
    cell: cython.int = find_threat(board, me, threat, 0)
    while board.threats[me][cell] != threat:
        cell = find_threat(board, me, threat, cell + 1)
    return cell


@native
def spoils(board: cython.pointer[Board], move: cython.int, target: cython.int) -> cython.bint:
    """Whether after this move the opponent's stone on `target` would make no open four."""
    if move == target:
        return True
    direction: cython.int = board.tables.direction[CELLS + move - target]
    if direction < 0:
        return False
    them: cython.int = 1 - board.side
    place: cython.int = 8 + 2 * ((move - target) // step_of(direction))
    window: cython.int = window_of(board, target, direction) | board.side + 1 << place
    shape: cython.int = board.tables.shapes[window] >> 4 * them & 15
    shapes: cython.int = board.cells[target].shapes[them] & ~(15 << 4 * direction)
    blend: cython.int = board.tables.blend_of[shapes | shape << 4 * direction]
    return board.tables.blends[blend].threat < MAKES_OPEN_FOUR


@native
def parries(board: cython.pointer[Board], move: cython.int, target: cython.int) -> cython.bint:
    """Whether the move stops all the opponent's open fours, of which `target` makes the first."""
    left: cython.int = count_of(board, 1 - board.side, MAKES_OPEN_FOUR)
    while spoils(board, move, target):
        left -= 1
        if not left:
            return True
        target = find_threat(board, 1 - board.side, MAKES_OPEN_FOUR, target + 1)
    return False


@native
def win_by_fours(state: cython.pointer[State], last: cython.int) -> cython.int:
    """The plies to a win in which every move is a four, or 0 if none is found.

    To stay small, it plays only fours that lead to more, and that build on the `last` one.
    """
    board: cython.pointer[Board] = cython.address(state.board)
    me: cython.int = board.side
    plies: cython.int = plain_ending(board)
    if plies:
        return max(plies, 0)
    cell: cython.int
    if top_threat(board, 1 - me) == MAKES_FIVE:
        cell = find_threat(board, 1 - me, MAKES_FIVE, 0)
        return win_after_four(state, cell, NO_CELL) if board.threats[me][cell] >= MAKES_FOUR else 0
    if top_threat(board, me) < MAKES_FOUR_AND_MORE:
        return 0
    cell = find_threat(board, me, MAKES_FOUR_AND_MORE, 0)
    while cell != NO_CELL and state.fours_left > 0:
        if last == NO_CELL or builds_on(board, cell, last):
            plies = win_after_four(state, cell, cell)
            if plies:
                return plies
        cell = find_threat(board, me, MAKES_FOUR_AND_MORE, cell + 1)
    return 0


@native
def builds_on(board: cython.pointer[Board], cell: cython.int, last: cython.int) -> cython.bint:
    direction: cython.int = board.tables.direction[CELLS + cell - last]
    return direction >= 0 and board.cells[cell].shapes[board.side] >> 4 * direction & 15 >= THREE


@native
def win_after_four(state: cython.pointer[State], four: cython.int, last: cython.int) -> cython.int:
    board: cython.pointer[Board] = cython.address(state.board)
    state.fours_left -= 1
    state.nodes += 2
    plies: cython.int = 1
    stands: cython.bint = board.threats[board.side][four] < MAKES_OPEN_FOUR
    if stands:
        put(board, four)
        put(board, find_threat(board, 1 - board.side, MAKES_FIVE, 0))
        plies = win_by_fours(state, last)
        take_back(board)
        take_back(board)
    state.first_four = four
    return plies + 2 if plies else 0


@native
def can_be_stopped(board: cython.pointer[Board], side: cython.int) -> cython.bint:
    """Erdős and Selfridge's test that the opponent can block every five of this side.

    A five that is still open counts 1/2 for each stone that it lacks. The blocker succeeds if he
    moves when the sum is below 1.
    """
    allowance: cython.int = 16 if side == board.side else 32
    at: cython.int
    for at in range(board.tables.span_count):
        span: Word = board.lines[board.tables.spans[at][0]] >> board.tables.spans[at][1] & 0x3FF
        if not span & 0x2AA >> side:
            allowance -= 1 << popcount(span)
            if allowance <= 0:
                return False
    return True


@native
def is_drawn(board: cython.pointer[Board]) -> cython.bint:
    """Not worth asking while the board has much room."""
    return board.empty <= 48 and can_be_stopped(board, 0) and can_be_stopped(board, 1)
