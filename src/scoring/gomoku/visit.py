"""The first look at a node, which settles most of them before any move is tried."""

import cython
from cython.cimports.goban import (
    BETWEEN_MOVES,
    HEURISTIC_LIMIT,
    LIKELY,
    LOWER,
    MAKES_FIVE,
    MAKES_OPEN_FOUR,
    NO_CELL,
    NO_THREAT,
    PASSING,
    PLY,
    UPPER,
    WIN,
    Board,
    Entry,
    Node,
    State,
)
from cython.cimports.machine import Word

from plystorm.scoring.gomoku.board import heuristic, top_threat
from plystorm.scoring.gomoku.entries import recall
from plystorm.scoring.gomoku.selection import is_far_ahead, is_principal, may_pass, wins_by_fours
from plystorm.scoring.gomoku.threats import can_be_stopped, is_drawn, plain_ending, plain_move
from plystorm.scoring.kernel.native import native


@native
def farther(score: cython.int, plies: cython.int) -> cython.int:
    if abs(score) <= HEURISTIC_LIMIT:
        return score
    return score - plies if score > 0 else score + plies


@native
def key_of(state: cython.pointer[State]) -> Word:
    return state.board.tally.key[state.board.side]


@native
def settle(node: cython.pointer[Node], score: cython.int) -> cython.bint:
    node.best = score
    return True


@native
def visit(state: cython.pointer[State], node: cython.pointer[Node]) -> cython.bint:
    """True if `node.best` is the result. Otherwise the node is ready for its moves."""
    board: cython.pointer[Board] = cython.address(state.board)
    state.nodes += 1
    if not board.empty:
        return settle(node, 0)

    # The exact search must not see what lies beyond its depth.
    sight: cython.int = 5 if state.selective else node.depth // PLY
    ending: cython.int = plain_ending(board)
    if ending and abs(ending) <= sight:
        if node == state.root:
            node.best_cell = plain_move(board, ending)
        return settle(node, farther((WIN if ending > 0 else -WIN) - ending, node - state.root))
    node.danger = top_threat(board, 1 - board.side)
    if node.danger < MAKES_OPEN_FOUR or sight < (2 if node.danger == MAKES_FIVE else 4):
        node.danger = NO_THREAT

    node.first_alpha = node.alpha
    node.best = -WIN
    node.best_cell = node.hint = NO_CELL
    node.move_count = node.tried = node.survivors = 0
    node.pruned = False
    node.stage = BETWEEN_MOVES
    return visit_selectively(state, node) if state.selective else visit_exactly(state, node)


@native
def visit_exactly(state: cython.pointer[State], node: cython.pointer[Node]) -> cython.bint:
    board: cython.pointer[Board] = cython.address(state.board)
    if node.depth == 0:
        return settle(node, heuristic(board))

    # 1. No plain ending is in sight, so neither side wins very soon.
    ply: cython.int = node - state.root
    if ply:
        upper: cython.int = WIN - ply - (3 if node.danger == MAKES_FIVE else 5)
        lower: cython.int = ply + (4 if node.danger else 6) - WIN
        if state.solving:
            upper = 0 if can_be_stopped(board, board.side) else upper
            lower = 0 if can_be_stopped(board, 1 - board.side) else lower
        if upper <= node.alpha or lower == upper:
            return settle(node, upper)
        if lower >= node.beta:
            return settle(node, lower)

    # 2. The table has a hint from any depth, but a value only from this very one.
    entry: Entry = look_up(state, node)
    return ply > 0 and entry.depth == node.depth and cuts_off(node, entry)


@native
def visit_selectively(state: cython.pointer[State], node: cython.pointer[Node]) -> cython.bint:
    # 1. A four leaves no choice, and a line ends only where nothing is threatened.
    if node.danger == MAKES_FIVE:
        return False
    if not node.danger:
        if node != state.root and is_drawn(cython.address(state.board)):
            return settle(node, 0)
        node.estimate = heuristic(cython.address(state.board))
        if node.depth <= 0:
            if node.estimate < node.beta and wins_by_fours(state, node):
                return True
            return settle(node, node.estimate)

    # 2. A proof holds at any depth. Another score holds at its own depth or less.
    entry: Entry = look_up(state, node)
    if node == state.root:
        return wins_by_fours(state, node)
    deep_enough: cython.bint = entry.depth >= node.depth and not is_principal(node)
    if (deep_enough or abs(entry.score) > HEURISTIC_LIMIT) and cuts_off(node, entry):
        return True

    # 3. A position that has an entry was tried for a win by fours before.
    if not entry.bound and wins_by_fours(state, node):
        return True

    # 4. A side that is well ahead need not show how it stays so.
    corrects: cython.int = entry.bound & (LOWER if entry.score > node.estimate else UPPER)
    if corrects and abs(entry.score) < LIKELY:
        node.estimate = entry.score
    if is_far_ahead(state, node):
        return settle(node, node.estimate)
    if may_pass(state, node):
        state.board.side ^= 1
        node.cell, node.stage = NO_CELL, PASSING
        node.cost, node.reduction = state.board.tables.limits.pass_cost + node.depth // 4, 0
    if node.hint == NO_CELL and node.depth >= 4 * PLY:
        node.depth -= state.board.tables.limits.unhinted_reduction
    return False


@native
def look_up(state: cython.pointer[State], node: cython.pointer[Node]) -> Entry:
    entry: Entry = recall(cython.address(state.memory), key_of(state))
    entry.score = farther(entry.score, node - state.root)
    node.hint = entry.cell if entry.bound else NO_CELL
    return entry


@native
def cuts_off(node: cython.pointer[Node], entry: Entry) -> cython.bint:
    needed: cython.int = (LOWER if entry.score > node.alpha else 0) | (
        UPPER if entry.score < node.beta else 0
    )
    return entry.bound & needed == needed and settle(node, entry.score)
