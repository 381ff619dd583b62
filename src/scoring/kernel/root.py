"""Settles a window at the root by a series of null-window probes.

The root's moves keep their bounds from probe to probe. Its lower bound comes from them alone,
never from the table, so there is always a move that secures it.
"""

import cython
from cython.cimports.layout import Board, Entry, Move, Node, State
from cython.cimports.machine import STANDARD_BOARD, Bits

from plystorm.scoring.kernel.alphabeta import add_move, advance
from plystorm.scoring.kernel.entries import recall
from plystorm.scoring.kernel.grades import (
    HEURISTIC_LIMIT,
    grade_from,
    grade_up_to,
    solve_target,
    win_in,
)
from plystorm.scoring.kernel.native import native
from plystorm.scoring.kernel.rules import heuristic, playable, position_key
from plystorm.scoring.kernel.tactics import candidate_cells


@native
def begin(
    state: cython.pointer[State],
    board: Board,
    depth: cython.int,
    alpha: cython.int,
    beta: cython.int,
    deepen: cython.bint,
) -> None:
    """Take up a position and a window of scores."""
    state.solving = depth >= board.empty
    state.goal = min(depth, board.empty)
    state.base = 0 if state.solving else HEURISTIC_LIMIT
    state.alpha = grade_up_to(alpha, board.empty, state.base)
    state.beta = grade_from(beta, board.empty, state.base)
    state.memory.kind = state.grid.identity << 1 | state.solving
    state.memory.compact = STANDARD_BOARD and state.solving
    state.nodes = 1

    root: cython.pointer[Node] = state.root
    root.board = board
    root.key = position_key(state.grid, cython.address(board))
    root.hint = 0
    depth = state.goal
    if not state.solving:
        state.guess = heuristic(state.grid, cython.address(board))
        if deepen and depth > 3:
            depth = first_depth(state)
    open_root(state, depth)


@native
def first_depth(state: cython.pointer[State]) -> cython.int:
    """Where iterative deepening starts: past the depth that has left its hints in the table.

    It goes two plies at a time, since the heuristic favours whoever moved last.
    """
    memory = cython.address(state.memory)
    known: cython.int = recall(memory, state.root.key, state.goal).depth
    entry: Entry = recall(memory, state.root.key, known)
    if known:
        state.guess = entry.lower if abs(entry.lower) < abs(entry.upper) else entry.upper
        state.root.hint = entry.hint
    return min(state.goal, max(known + 1, 2) + (state.goal + max(known + 1, 2)) % 2)


@native
def open_root(state: cython.pointer[State], depth: cython.int) -> None:
    root: cython.pointer[Node] = state.root
    board: cython.pointer[Board] = cython.address(root.board)
    root.depth = depth
    root.end = root.moves
    root.nodes_before = 0
    root.worth_storing = depth > 1
    state.top = cython.NULL
    state.step = 1
    if depth == 0:
        root.lower = root.upper = state.guess
        return

    legal: Bits = playable(state.grid, board.mine | board.theirs)
    cells: Bits = candidate_cells(state.grid, board, depth)
    if legal & board.my_threats:
        add_last_move(root, legal & board.my_threats, state.base + win_in(1, board.empty))
    elif not cells:
        blocks: Bits = legal & board.their_threats
        add_last_move(root, blocks or legal, -state.base - win_in(2, board.empty))
    else:
        while cells:
            add_move(state, root, cells & -cells)
            if depth > 2 and repeats_a_move(root):
                root.end -= 1
            cells &= cells - 1
    sum_up(root)


@native
def add_last_move(root: cython.pointer[Node], cells: Bits, grade: cython.int) -> None:
    """One of these equal moves stands for all."""
    root.end.cell = cells & -cells
    root.end.lower = root.end.upper = grade
    root.end.rank = 0
    root.end += 1


@native
def repeats_a_move(root: cython.pointer[Node]) -> cython.bint:
    """Whether the newest move is the mirror image of an earlier one."""
    newest: cython.pointer[Move] = root.end - 1
    move: cython.pointer[Move] = root.moves
    while move.key.first != newest.key.first or move.key.second != newest.key.second:
        move += 1
    return move != newest


@native
def best_move(node: cython.pointer[Node]) -> cython.pointer[Move]:
    """The move that secures most, and of several the most promising."""
    best: cython.pointer[Move] = node.moves
    move: cython.pointer[Move] = node.moves
    while move < node.end:
        if move.lower > best.lower or (move.lower == best.lower and move.rank > best.rank):
            best = move
        move += 1
    return best


@native
def sum_up(root: cython.pointer[Node]) -> None:
    root.lower = root.upper = best_move(root).lower
    move: cython.pointer[Move] = root.moves
    while move < root.end:
        root.upper = max(root.upper, move.upper)
        move += 1


@native
def is_settled(state: cython.pointer[State]) -> cython.bint:
    """Whether the window is settled at the root's present depth."""
    return max(state.root.lower, state.alpha) >= min(state.root.upper, state.beta)


@native
def is_finished(state: cython.pointer[State]) -> cython.bint:
    return state.root.depth == state.goal and is_settled(state)


@native
def proceed(state: cython.pointer[State], nodes: cython.longlong) -> cython.bint:
    """Search up to that many more nodes. True once the search is finished."""
    node_limit: cython.longlong = state.nodes + nodes
    while not is_finished(state):
        if is_settled(state):
            open_root(state, state.root.depth + 2)
            continue
        if state.top == cython.NULL:
            state.root.target = next_target(state)
            state.top = state.root
        advance(state, node_limit)
        if state.top != cython.NULL:
            return False
        learn(state)
    return True


@native
def next_target(state: cython.pointer[State]) -> cython.int:
    """A depth search strides away from its guess, and bisects once it has passed the value."""
    lower: cython.int = max(state.root.lower, state.alpha)
    upper: cython.int = min(state.root.upper, state.beta)
    if state.solving:
        return solve_target(lower, upper)
    middle: cython.int = lower + (upper - lower + 1) // 2
    if state.guess <= lower:
        return min(lower + state.step, middle)
    if state.guess >= upper:
        return max(upper + 1 - state.step, middle)
    return state.guess


@native
def learn(state: cython.pointer[State]) -> None:
    """Carry a probe's outcome into the next one."""
    root: cython.pointer[Node] = state.root
    sum_up(root)
    reached: cython.bint = root.lower >= root.target
    state.guess = root.lower if reached else root.upper
    state.step = min(2 * state.step, HEURISTIC_LIMIT)
    if reached:
        best: cython.pointer[Move] = best_move(root)
        move: cython.pointer[Move] = root.moves
        while move < root.end:
            best.rank = max(best.rank, move.rank + (move != best))
            move += 1
