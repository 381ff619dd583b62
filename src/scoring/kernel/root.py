"""Settles a window at the root by a series of null-window probes.

The root's moves keep their bounds from probe to probe. Its lower bound comes from them alone,
never from the table, so there is always a move that secures it.
"""

import cython
from cython.cimports.lanes import first_bits, highest, spread
from cython.cimports.layout import UNREACHABLE, Board, Entry, Key, Keys, Moves, Node, State
from cython.cimports.machine import STANDARD_BOARD, Bits

from plystorm.scoring.kernel.alphabeta import advance
from plystorm.scoring.kernel.entries import recall
from plystorm.scoring.kernel.grades import (
    HEURISTIC_LIMIT,
    grade_from,
    grade_up_to,
    solve_target,
    win_in,
)
from plystorm.scoring.kernel.moves import key_after, list_moves, promote, rank_moves
from plystorm.scoring.kernel.native import native
from plystorm.scoring.kernel.rules import heuristic, playable, position_keys
from plystorm.scoring.kernel.tactics import candidate_cells, spread_board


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
    state.memory.shallow = state.grid.shallow_solve if state.solving else state.grid.shallow_depth
    state.nodes = 1

    root: cython.pointer[Node] = state.root
    root.board = board
    keys: Keys = position_keys(state.grid, spread_board(board))
    root.key = Key(highest(keys.first), highest(keys.second))
    root.hint = 0
    depth = state.goal
    if not state.solving:
        state.guess = highest(heuristic(state.grid, spread_board(board)))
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
    known = known or recall(memory, state.root.key, memory.shallow).depth
    entry: Entry = recall(memory, state.root.key, known)
    if known:
        state.guess = entry.lower if abs(entry.lower) < abs(entry.upper) else entry.upper
        state.root.hint = entry.hint
    return min(state.goal, max(known + 1, 2) + (state.goal + max(known + 1, 2)) % 2)


@native
def open_root(state: cython.pointer[State], depth: cython.int) -> None:
    root: cython.pointer[Node] = state.root
    board: Board = root.board
    root.depth = depth
    root.target = UNREACHABLE
    root.nodes_before = 0
    state.top = cython.NULL
    state.step = 1
    state.promotions = 2
    if depth == 0:
        root.lower = root.upper = state.guess
        return

    legal: Bits = first_bits(playable(state.grid, spread(board.mine | board.theirs)))
    cells: Bits = first_bits(candidate_cells(state.grid, spread_board(board), depth))
    if legal & board.my_threats:
        list_last_move(root, legal & board.my_threats, state.base + win_in(1, board.empty))
    elif not cells:
        blocks: Bits = legal & board.their_threats
        list_last_move(root, blocks or legal, -state.base - win_in(2, board.empty))
    else:
        list_moves(state, root, cells)
        rank_moves(state, root, cells)
        if depth > 2:
            drop_mirror_images(root)
    sum_up(root)


@native
def list_last_move(root: cython.pointer[Node], cells: Bits, grade: cython.int) -> None:
    """One of these equal moves stands for all."""
    root.places = 1
    root.moves.cell[0] = cells & -cells
    root.moves.lower[0] = root.moves.upper[0] = grade
    root.moves.rank[0] = 0


@native
def drop_mirror_images(root: cython.pointer[Node]) -> None:
    moves: cython.pointer[Moves] = root.moves
    place: cython.int
    earlier: cython.int
    for place in range(root.places):
        for earlier in range(place):
            key: Key = key_after(moves, place)
            other: Key = key_after(moves, earlier)
            if key.first == other.first and key.second == other.second:
                moves.cell[place] = 0
                moves.lower[place] = moves.upper[place] = -UNREACHABLE


@native
def best_place(node: cython.pointer[Node]) -> cython.int:
    """The move that secures most, and of several the most promising."""
    moves: cython.pointer[Moves] = node.moves
    best: cython.int = 0
    place: cython.int
    for place in range(node.places):
        if moves.lower[place] > moves.lower[best] or (
            moves.lower[place] == moves.lower[best] and moves.rank[place] > moves.rank[best]
        ):
            best = place
    return best


@native
def sum_up(root: cython.pointer[Node]) -> None:
    root.lower = root.upper = -UNREACHABLE
    place: cython.int
    for place in range(root.places):
        root.lower = max(root.lower, root.moves.lower[place])
        root.upper = max(root.upper, root.moves.upper[place])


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
            begin_probe(state, next_target(state))
        advance(state, node_limit)
        if state.top != cython.NULL:
            return False
        learn(state)
    return True


@native
def begin_probe(state: cython.pointer[State], target: cython.int) -> None:
    state.root.target = target
    state.top = state.root
    if state.solving:
        # Each grade that the target lies from a draw takes two plies off every subtree.
        state.memory.shallow = state.grid.shallow_solve + 2 * max(target - 1, -target)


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
        state.promotions += 1
        promote(root.moves, root.current, state.promotions)
