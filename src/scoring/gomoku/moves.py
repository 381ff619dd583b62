"""Lists a node's moves, and hands them out by rank.

A rank estimates the logarithm of the chance that the move is the best, from the shapes that it
makes, those that it takes from the opponent, and its place beside the last two moves.
"""

import cython
from cython.cimports.goban import (
    CELL_BITS,
    CELLS,
    MAKES_FIVE,
    MAKES_FOUR,
    MAKES_OPEN_FOUR,
    NAT,
    NO_CELL,
    ROW,
    Blend,
    Board,
    Node,
    State,
)
from cython.cimports.machine import Word, lowest_index

from plystorm.scoring.gomoku.board import empty_in, find_threat, step_of, top_threat, window_of
from plystorm.scoring.gomoku.threats import parries
from plystorm.scoring.kernel.native import native


@native
def list_moves(state: cython.pointer[State], node: cython.pointer[Node]) -> None:
    """Leaves out only moves that lose at once to the node's danger, unless it sets `pruned`."""
    board: cython.pointer[Board] = cython.address(state.board)
    node.move_count = 0
    if node.danger == MAKES_FIVE:
        add_move(node, find_threat(board, 1 - board.side, MAKES_FIVE, 0))
    elif node.danger == MAKES_OPEN_FOUR:
        list_defences(board, node)
    else:
        list_empty_cells(board, node, state.solving and node != state.root)
    rank_moves(state, node)


@native
def add_move(node: cython.pointer[Node], cell: cython.int) -> None:
    node.moves[node.move_count] = cell
    node.move_count += 1


@native
def list_empty_cells(
    board: cython.pointer[Board], node: cython.pointer[Node], only_live: cython.bint
) -> None:
    """A cell that is in nobody's five is as good as a pass, and a stone never harms its owner."""
    count: cython.int = 0
    row: cython.int
    for row in range(board.tables.size):
        free: Word = empty_in(board.lines[row]) >> 8
        while free:
            cell: cython.int = row * ROW + (lowest_index(free) >> 1)
            free &= free - 1
            node.moves[count] = cell
            count += not only_live or board.cells[cell].blend[0] | board.cells[cell].blend[1] != 0
    node.move_count = count


@native
def list_defences(board: cython.pointer[Board], node: cython.pointer[Node]) -> None:
    """Against an open three: the moves that stop it, and fours, which gain time."""
    me: cython.int = board.side
    target: cython.int = find_threat(board, 1 - me, MAKES_OPEN_FOUR, 0)
    with_fours: cython.bint = node.depth > 0
    cell: cython.int
    if top_threat(board, me) >= MAKES_FOUR:
        node.pruned = not with_fours
        cell = find_threat(board, me, MAKES_FOUR, 0)
        while cell != NO_CELL:
            if with_fours or parries(board, cell, target):
                add_move(node, cell)
            cell = find_threat(board, me, MAKES_FOUR, cell + 1)
    direction: cython.int
    for direction in range(4):
        around: Word = empty_in(window_of(board, target, direction)) & 0x3FCFF
        around |= 0x100 if direction == 0 else 0
        while around:
            cell = target + ((lowest_index(around) >> 1) - 4) * step_of(direction)
            around &= around - 1
            if board.threats[me][cell] < MAKES_FOUR and parries(board, cell, target):
                add_move(node, cell)
    if not node.move_count:
        add_move(node, target)  # All moves lose alike, and this one stands for them.


@native
def rank_moves(state: cython.pointer[State], node: cython.pointer[Node]) -> None:
    board: cython.pointer[Board] = cython.address(state.board)
    blends: cython.pointer[Blend] = board.tables.blends
    me: cython.int = board.side
    from_last: cython.p_short = nearness_to(state, node, 1)
    from_own: cython.p_short = nearness_to(state, node, 2)
    history: cython.p_short = state.history[me]
    count: cython.int = node.move_count
    at: cython.int
    for at in range(count):
        cell: cython.int = node.moves[at]
        rank: cython.int = 1024 * NAT + from_last[cell] + from_own[cell] + (history[cell] >> 6)
        rank += blends[board.cells[cell].blend[me]].attack
        rank += blends[board.cells[cell].blend[1 - me]].defence
        node.moves[at] = rank << CELL_BITS | cell

    # This loop looks nothing up, so the compiler takes several moves at a time.
    bonus: cython.int = board.tables.limits.killer << CELL_BITS
    newer: cython.int = node.killers[0]
    older: cython.int = node.killers[1]
    hint: cython.int = node.hint
    top: cython.int = 0
    for at in range(count):
        cell = node.moves[at] & (1 << CELL_BITS) - 1
        move: cython.int = node.moves[at] + (bonus if (cell == newer) | (cell == older) else 0)
        top = max(top, move)
        node.moves[at] = move + (1024 * NAT << CELL_BITS if cell == hint else 0)
    node.top_rank = top >> CELL_BITS
    node.last_pick = 1 << 30


@native
def nearness_to(
    state: cython.pointer[State], node: cython.pointer[Node], plies_ago: cython.int
) -> cython.p_short:
    """Each cell's rank for its place beside an earlier move. The root knows of none."""
    if node - state.root < plies_ago or (node - plies_ago).cell == NO_CELL:
        return state.board.tables.nearness[2]
    return state.board.tables.nearness[plies_ago - 1] + CELLS - (node - plies_ago).cell


@native
def pick(node: cython.pointer[Node]) -> cython.int:
    """The cell of the next move by rank. Few are ever needed, so the list is not sorted."""
    last: cython.int = node.last_pick
    best: cython.int = 0
    at: cython.int
    for at in range(node.move_count):
        best = max(best, node.moves[at] & -cython.cast(cython.int, node.moves[at] < last))
    node.last_pick = best
    node.tried += 1
    return best & (1 << CELL_BITS) - 1


@native
def note_outcome(
    state: cython.pointer[State], node: cython.pointer[Node], cut_off: cython.bint
) -> None:
    """A move that refutes one line is likely to refute its neighbours, and the reverse."""
    if node.danger:
        return
    if cut_off and node.killers[0] != node.cell:
        node.killers[1] = node.killers[0]
        node.killers[0] = node.cell
    history: cython.p_short = state.history[state.board.side] + node.cell
    goal: cython.int = state.board.tables.limits.history * (64 if cut_off else -32)
    history[0] += (goal - history[0]) * min(node.depth + 16, 160) >> (9 if cut_off else 11)
