"""Where the selective search saves its effort.

It keeps one promise: a decisive score is a proof. Its windows lie within the heuristic range, so a
win always cuts off and a loss always fails low. A node that has left out a move is worth at least
-LIKELY, and when even that would be above alpha it leaves out none.
"""

import cython
from cython.cimports.goban import (
    CELL_BITS,
    HEURISTIC_LIMIT,
    LIKELY,
    LOPSIDED,
    MAKES_FIVE,
    MAKES_FOUR,
    MAKES_FOUR_AND_MORE,
    MAKES_FOUR_THREE,
    MAKES_TWO_THREES,
    NAT,
    NO_CELL,
    PLY,
    WIN,
    Board,
    Node,
    State,
)
from cython.cimports.machine import bit_length

from plystorm.scoring.gomoku.board import count_of, top_threat
from plystorm.scoring.gomoku.threats import win_by_fours
from plystorm.scoring.kernel.native import native


@native
def is_principal(node: cython.pointer[Node]) -> cython.bint:
    return node.beta - node.first_alpha > 1


@native
def wins_by_fours(state: cython.pointer[State], node: cython.pointer[Node]) -> cython.bint:
    board: cython.pointer[Board] = cython.address(state.board)
    if top_threat(board, board.side) < MAKES_FOUR_AND_MORE:
        return False
    state.fours_left = 1000 if node == state.root else 40
    plies: cython.int = win_by_fours(state, NO_CELL)
    if plies:
        node.best = WIN - (node - state.root) - plies
        node.best_cell = state.first_four
    return plies > 0


@native
def is_far_ahead(state: cython.pointer[State], node: cython.pointer[Node]) -> cython.bint:
    """Whether so little depth will hardly bring the estimate down to beta."""
    limits = cython.address(state.board.tables.limits)
    margin: cython.int = limits.lead + limits.lead_per_ply * node.depth // PLY
    # The quick games that set the limits have few deep nodes, where more care pays.
    margin += 2 * node.depth * node.depth // (PLY * PLY)
    return (
        not node.danger
        and not is_principal(node)
        and node.estimate - margin >= max(node.beta, -LOPSIDED)
    )


@native
def may_pass(state: cython.pointer[State], node: cython.pointer[Node]) -> cython.bint:
    """A stone never harms its owner, so a node that reaches beta after a pass would without."""
    board: cython.pointer[Board] = cython.address(state.board)
    limits = cython.address(state.board.tables.limits)
    if node.danger or is_principal(node) or node.depth < limits.pass_depth or node.beta <= -LIKELY:
        return False
    them: cython.int = 1 - board.side
    if top_threat(board, them) >= MAKES_FOUR_THREE or count_of(board, them, MAKES_TWO_THREES):
        return False
    return node.estimate >= node.beta + limits.pass_lead and (node - 1).cell != NO_CELL


@native
def rank_gap(node: cython.pointer[Node]) -> cython.int:
    """How much less likely the move in hand is than the best one."""
    return max(0, node.top_rank - (node.last_pick >> CELL_BITS))


@native
def has_seen_enough(state: cython.pointer[State], node: cython.pointer[Node]) -> cython.bint:
    """Whether to leave out the move in hand and all later ones."""
    limits = cython.address(state.board.tables.limits)
    if node.alpha < -LIKELY or node.danger:
        return False
    depth: cython.int = node.depth + (3 * PLY if node == state.root else 0)
    if node.best < -HEURISTIC_LIMIT:
        return node.tried > limits.desperate_moves + 2 * depth // PLY
    if node.survivors >= limits.moves + limits.moves_per_4_plies * depth // (4 * PLY):
        return True
    return rank_gap(node) > limits.gap + limits.gap_per_ply * depth // PLY


@native
def is_futile(state: cython.pointer[State], node: cython.pointer[Node]) -> cython.bint:
    """Whether the node is so far below alpha that a move must threaten to be worth a look."""
    limits = cython.address(state.board.tables.limits)
    if node.danger or node.tried == 1 or node == state.root:
        return False
    if state.board.threats[state.board.side][node.cell]:
        return False
    return node.estimate + limits.futility + limits.futility_per_ply * node.depth // PLY < min(
        node.alpha, LOPSIDED
    )


@native
def set_cost(state: cython.pointer[State], node: cython.pointer[Node]) -> None:
    """A forced move is cheap, so lines of threats go deep. An unlikely one gets a shallow look."""
    limits = cython.address(state.board.tables.limits)
    threat: cython.int = state.board.threats[state.board.side][node.cell]
    if node.danger == MAKES_FIVE:
        node.cost = 0
    elif node.danger and threat < MAKES_FOUR:
        node.cost = limits.parry_cost
    else:
        node.cost = (
            limits.four_cost if threat >= MAKES_FOUR else limits.three_cost if threat else PLY
        )
    if node.best < -HEURISTIC_LIMIT and node.tried > 1:
        node.top_rank = min(node.top_rank, node.last_pick >> CELL_BITS)
    if node.tried > 1 and node.depth > node.cost:
        lateness: cython.int = log2_quarters(node.tried) * log2_quarters(node.depth // PLY + 1)
        reduction: cython.int = (
            limits.gap_reduction * rank_gap(node) // NAT + limits.late_reduction * lateness // 64
        )
        reduction -= limits.principal_credit if is_principal(node) else 0
        reduction = min(reduction, node.depth - node.cost)
        node.reduction = reduction if reduction >= PLY // 2 else 0


@native
def log2_quarters(number: cython.int) -> cython.int:
    whole: cython.int = bit_length(number) - 1
    return 4 * whole + (number << 2 >> whole & 3)
