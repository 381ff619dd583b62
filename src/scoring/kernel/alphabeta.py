"""Null-window alpha-beta: is the root's value at least its target?

The stack is explicit, and a node's progress is nothing but the bounds of its moves. So the search
can stop before any node at no cost, and what it has proved can be read off the stack.
"""

import cython
from cython.cimports.layout import Board, Bounds, Entry, Move, Node, State
from cython.cimports.machine import Bits, lowest_index, prefetch

from plystorm.scoring.kernel.entries import bucket_of, recall, remember
from plystorm.scoring.kernel.native import native
from plystorm.scoring.kernel.rules import position_key, promise, threats_after
from plystorm.scoring.kernel.tactics import assess, board_after, candidate_cells


@native
def advance(state: cython.pointer[State], node_limit: cython.longlong) -> None:
    """Search until the root's question is answered, which clears `top`, or up to the limit."""
    node: cython.pointer[Node] = state.top
    while True:
        # 1. While the question is open, go down the best move that may still reach the target.
        if is_open(node) and choose_move(node):
            if state.nodes >= node_limit:
                state.top = node
                return
            node += 1
            visit(state, node)
            continue

        # 2. It is answered: keep the bounds.
        if node.worth_storing:
            entry: Entry = Entry(node.lower, node.upper, node.depth, node.hint)
            nodes: cython.longlong = state.nodes - node.nodes_before
            remember(cython.address(state.memory), node.key, entry, nodes)
        if node == state.root:
            state.top = cython.NULL
            return

        # 3. Go up. They are now the bounds of the parent's move.
        child: cython.pointer[Node] = node
        node -= 1
        node.current.lower = -child.upper
        node.current.upper = -child.lower
        credit(node, node.current)


@native
def is_open(node: cython.pointer[Node]) -> cython.bint:
    return node.lower < node.target <= node.upper


@native
def credit(node: cython.pointer[Node], move: cython.pointer[Move]) -> None:
    """A node is worth at least what any of its moves secures."""
    node.lower = max(node.lower, move.lower)
    if move.lower >= node.target:
        node.hint = lowest_index(move.cell) + 1


@native
def choose_move(node: cython.pointer[Node]) -> cython.bint:
    """Set the current move. If none can reach the target, lower the upper bound instead.

    Most nodes need one move or all, so picking the best each time is cheaper than sorting.
    """
    best: cython.int = -1
    upper: cython.int = node.lower
    place: cython.int
    for place in range(node.end - node.moves):
        move: cython.pointer[Move] = node.moves + place
        upper = max(upper, move.upper)
        best = max(best, (move.rank << 6 | place) | -(move.upper < node.target))
    if best < 0:
        node.upper = upper
        return False
    node.current = node.moves + (best & 63)
    return True


@native
def visit(state: cython.pointer[State], node: cython.pointer[Node]) -> None:
    """Enter the position after the parent's current move, and try to answer without search."""
    # 1. The parent's move reaches its target unless this node reaches the opposite one.
    parent: cython.pointer[Node] = node - 1
    move: cython.pointer[Move] = parent.current
    node.board = board_after(cython.address(parent.board), move.cell, move.threats)
    node.key = move.key
    node.depth = parent.depth - 1
    node.target = 1 - parent.target
    node.lower = -move.upper
    node.upper = -move.lower
    node.moves = node.end = parent.end
    node.nodes_before = state.nodes
    node.hint = 0
    node.worth_storing = False
    state.nodes += 1

    # 2. Ask the table.
    if node.depth > 1:
        entry: Entry = recall(cython.address(state.memory), node.key, node.depth)
        node.lower = max(node.lower, entry.lower)
        node.upper = min(node.upper, entry.upper)
        node.hint = entry.hint
        if not is_open(node):
            return
        node.worth_storing = True

    # 3. List the moves. One may reach the target on sight.
    cells: Bits = candidate_cells(state.grid, cython.address(node.board), node.depth)
    while cells:
        move = add_move(state, node, cells & -cells)
        if move.lower >= node.target:
            credit(node, move)
            return
        cells &= cells - 1

    # 4. One may be known to reach it. Their buckets are all on their way by now.
    if node.depth > 12:
        look_up_moves(state, node)


@native
def add_move(
    state: cython.pointer[State], node: cython.pointer[Node], cell: Bits
) -> cython.pointer[Move]:
    move: cython.pointer[Move] = node.end
    node.end += 1
    move.cell = cell
    move.threats = threats_after(state.grid, cython.address(node.board), cell)
    after: Board = board_after(cython.address(node.board), cell, move.threats)
    if node.depth > 2:
        move.key = position_key(state.grid, cython.address(after))
        prefetch(bucket_of(cython.address(state.memory), move.key))
    bounds: Bounds = assess(state, cython.address(after), node.depth - 1)
    move.lower = -bounds.upper
    move.upper = -bounds.lower
    move.rank = promise(state.grid, cython.address(after), cell) if node.depth > 1 else 0
    move.rank |= (lowest_index(cell) + 1 == node.hint) << 21
    return move


@native
def look_up_moves(state: cython.pointer[State], node: cython.pointer[Node]) -> None:
    move: cython.pointer[Move] = node.moves
    while move < node.end:
        entry: Entry = recall(cython.address(state.memory), move.key, node.depth - 1)
        move.lower = max(move.lower, -entry.upper)
        move.upper = min(move.upper, -entry.lower)
        credit(node, move)
        move += 1
