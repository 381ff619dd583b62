"""Fail-soft principal-variation search, on a stack of its own so that it can pause anywhere.

Wins are counted from the root here, and from the node in the table.
"""

import cython
from cython.cimports.goban import (
    BETWEEN_MOVES,
    HEURISTIC_LIMIT,
    LIKELY,
    LOWER,
    MAKES_FIVE,
    NO_CELL,
    PASSING,
    PLY,
    SCOUTING,
    SEARCHING,
    UPPER,
    Board,
    Entry,
    Node,
    State,
)
from cython.cimports.machine import Word, prefetch

from plystorm.scoring.gomoku.board import put, take_back
from plystorm.scoring.gomoku.entries import bucket_of, recall, remember
from plystorm.scoring.gomoku.moves import list_moves, note_outcome, pick
from plystorm.scoring.gomoku.selection import has_seen_enough, is_futile, set_cost
from plystorm.scoring.gomoku.visit import farther, key_of, visit
from plystorm.scoring.kernel.native import native


@native
def advance(state: cython.pointer[State], node_limit: cython.longlong) -> None:
    """Searches on from `state.top`, which becomes NULL once the root is done."""
    node: cython.pointer[Node] = state.top
    while state.nodes < node_limit:
        if node.stage != BETWEEN_MOVES or play_next(state, node):
            child: cython.pointer[Node] = node + 1
            child.depth = node.depth - node.cost - node.reduction
            child.alpha = -node.alpha - 1 if node.stage == SCOUTING else -node.beta
            child.beta = -node.alpha
            if not visit(state, child):
                node = child
                continue
        else:
            conclude(state, node)
            if node == state.root:
                node = cython.NULL
                break
            node -= 1
        absorb(state, node, -node[1].best)
    state.top = node


@native
def play_next(state: cython.pointer[State], node: cython.pointer[Node]) -> cython.bint:
    """Plays the next move that is worth a search. False if there is none."""
    board: cython.pointer[Board] = cython.address(state.board)
    if node.best >= node.beta:
        return False
    if not node.move_count:
        list_moves(state, node)
    while node.tried < node.move_count:
        node.cell = pick(node)
        node.cost, node.reduction = PLY, 0
        if state.selective:
            if has_seen_enough(state, node):
                node.pruned = True
                return False
            if is_futile(state, node):
                node.best = max(node.best, node.estimate)
                node.survivors += 1
                continue
            set_cost(state, node)
        key: Word = board.tally.key[1 - board.side] ^ board.tables.zobrist[1][node.cell]
        prefetch(bucket_of(cython.address(state.memory), key))
        put(board, node.cell)
        node.stage = SEARCHING if node.tried == 1 else SCOUTING
        return True
    return False


@native
def absorb(state: cython.pointer[State], node: cython.pointer[Node], score: cython.int) -> None:
    """Takes a move's score, or asks for a closer look at it."""
    if node.stage == PASSING:
        state.board.side ^= 1
        node.stage = BETWEEN_MOVES
        if score >= node.beta:
            node.best = min(score, LIKELY - 1)
        return
    if node.stage == SCOUTING and score > node.alpha:
        if node.reduction and score < HEURISTIC_LIMIT:
            node.reduction = node.reduction // 2 if node.reduction > 3 * PLY else 0
            return
        if score < node.beta:
            node.stage = SEARCHING
            return
    take_back(cython.address(state.board))
    node.stage = BETWEEN_MOVES
    node.survivors += score > -HEURISTIC_LIMIT
    note_outcome(state, node, score >= node.beta)
    if node == state.root:
        note_root_move(state, node, score)
    if score > node.best:
        node.best, node.best_cell = score, node.cell
        node.alpha = max(node.alpha, score)


@native
def note_root_move(
    state: cython.pointer[State], root: cython.pointer[Node], score: cython.int
) -> None:
    if score < root.beta:
        state.move_upper[root.cell] = min(state.move_upper[root.cell], score)
    if score > root.alpha:
        state.move_lower[root.cell] = max(state.move_lower[root.cell], score)
        if score > state.lower:
            state.lower, state.best_cell = score, root.cell


@native
def conclude(state: cython.pointer[State], node: cython.pointer[Node]) -> None:
    if node.pruned:
        node.best = max(node.best, -LIKELY)
    if node.danger == MAKES_FIVE:
        return  # The one child has the entry.
    memory = cython.address(state.memory)
    key: Word = key_of(state)
    depth: cython.int = max(node.depth, 0)
    if state.selective and node != state.root and abs(node.best) < HEURISTIC_LIMIT:
        old: Entry = recall(memory, key)
        if old.bound and old.depth > depth + 3 * PLY:
            return
    raised: cython.bint = node.best > node.first_alpha
    bound: cython.int = (LOWER if raised else 0) | (UPPER if node.best < node.beta else 0)
    informed: cython.bint = (raised or node.best < -HEURISTIC_LIMIT) and node.best_cell != NO_CELL
    score: cython.int = farther(node.best, state.root - node)
    cell: cython.int = node.best_cell if informed else node.hint
    remember(memory, key, Entry(score=score, bound=bound, depth=depth, cell=cell), state.nodes)
