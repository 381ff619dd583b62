"""Settles the root's window: in one search, or when solving by a series of null-window probes."""

import cython
from cython.cimports.goban import (
    CELLS,
    HEURISTIC_LIMIT,
    LOWER,
    MAKES_FIVE,
    MAKES_OPEN_FOUR,
    NO_CELL,
    PLY,
    WIN,
    Board,
    Entry,
    Node,
    State,
)
from cython.cimports.libc.string import memset

from plystorm.scoring.gomoku.alphabeta import advance
from plystorm.scoring.gomoku.board import find_threat, top_threat
from plystorm.scoring.gomoku.entries import recall
from plystorm.scoring.gomoku.moves import list_moves
from plystorm.scoring.gomoku.threats import plain_ending, plain_move, win_by_fours
from plystorm.scoring.gomoku.visit import key_of, visit
from plystorm.scoring.kernel.native import native


@native
def begin(
    state: cython.pointer[State], depth: cython.int, alpha: cython.int, beta: cython.int
) -> None:
    """Takes up the position on the board. The selective search always finds the value itself."""
    deepens: cython.bint = key_of(state) == state.history_key and depth * PLY == state.depth + PLY
    if not (state.selective and deepens):
        forget_cutoffs(state)
    state.solving = not state.selective and depth >= state.board.empty
    state.depth = min(depth, state.board.empty) * PLY
    state.alpha = -HEURISTIC_LIMIT if state.selective else alpha
    state.beta = HEURISTIC_LIMIT if state.selective else beta
    state.lower, state.upper, state.best_cell = -WIN, WIN, NO_CELL
    state.nodes = 0
    at: cython.int
    for at in range(CELLS):
        state.move_lower[at], state.move_upper[at] = -WIN, WIN
    open_root(state)


@native
def forget_cutoffs(state: cython.pointer[State]) -> None:
    at: cython.int
    for at in range(min(state.board.empty, 64)):
        state.root[at].killers[0] = state.root[at].killers[1] = NO_CELL
    memset(state.history, 0, cython.sizeof(state.history))
    state.history_key = key_of(state)


@native
def solve_target(empty: cython.int, lower: cython.int, upper: cython.int) -> cython.int:
    """The next probe, or 0 if no question is left. It asks about the nearest ending first.

    The board is too wide to search to its end, but a probe for a win in n plies goes only n deep.
    """
    win: cython.int = WIN - upper | 1
    loss: cython.int = max(2, WIN + lower + 1 & ~1)
    may_win: cython.bint = win <= empty and WIN - win > lower
    may_lose: cython.bint = loss <= empty and loss - WIN < upper
    if may_win and (win < loss or not may_lose):
        return WIN - win
    return loss - WIN + 1 if may_lose else 0


@native
def open_root(state: cython.pointer[State]) -> None:
    root: cython.pointer[Node] = state.root
    root.depth = state.depth
    root.alpha, root.beta = max(state.alpha, state.lower), min(state.beta, state.upper)
    target: cython.int = solve_target(state.board.empty, root.alpha, root.beta)
    if state.solving and target:
        root.alpha, root.beta = target - 1, target
    if not visit(state, root):
        list_moves(state, root)
        state.top = root
        return
    state.top = cython.NULL
    state.lower = state.upper = root.best
    state.best_cell = root.best_cell
    root.move_count = root.best_cell != NO_CELL
    root.moves[0] = root.best_cell
    state.move_lower[root.best_cell] = state.move_upper[root.best_cell] = root.best


@native
def is_settled(state: cython.pointer[State]) -> cython.bint:
    window_closed: cython.bint = max(state.lower, state.alpha) >= min(state.upper, state.beta)
    return state.top == cython.NULL and window_closed


@native
def proceed(state: cython.pointer[State], nodes: cython.longlong) -> cython.bint:
    """Searches about that many more nodes. True once the window is settled."""
    root: cython.pointer[Node] = state.root
    node_limit: cython.longlong = state.nodes + nodes
    while not is_settled(state):
        if state.top == cython.NULL:
            open_root(state)
        advance(state, node_limit)
        if state.top != cython.NULL:
            return False
        if state.selective:
            state.lower, state.upper, state.best_cell = root.best, root.best, root.best_cell
        elif root.best < root.beta:
            state.upper = min(state.upper, root.best)
    return True


@native
def known_move(state: cython.pointer[State], score: cython.int, depth: cython.int) -> cython.int:
    """The move that keeps the position's value, which is `score`, or NO_CELL if none is known."""
    board: cython.pointer[Board] = cython.address(state.board)
    if not board.empty or (depth <= 0 and not state.selective):
        return NO_CELL
    sight: cython.int = 5 if state.selective else depth // PLY
    ending: cython.int = plain_ending(board)
    if ending and abs(ending) <= sight:
        return plain_move(board, ending)
    if top_threat(board, 1 - board.side) == MAKES_FIVE and sight > 1:
        return find_threat(board, 1 - board.side, MAKES_FIVE, 0)
    if score == 4 - WIN and top_threat(board, 1 - board.side) == MAKES_OPEN_FOUR:
        return find_threat(board, 1 - board.side, MAKES_OPEN_FOUR, 0)
    entry: Entry = recall(cython.address(state.memory), key_of(state))
    if entry.bound and entry.score == score and (state.selective or entry.depth == depth):
        secured: cython.bint = entry.bound & LOWER or (state.selective and score < -HEURISTIC_LIMIT)
        return entry.cell if secured else NO_CELL
    state.fours_left = 1000
    if (
        state.selective
        and score > HEURISTIC_LIMIT
        and 0 < win_by_fours(state, NO_CELL) <= WIN - score
    ):
        return state.first_four
    return NO_CELL
