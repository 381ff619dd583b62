"""Null-window alpha-beta: is the root's value at least its target?

The stack is explicit, and a node's progress is nothing but the bounds of its moves. So the search
can stop before any node at no cost, and what it has proved can be read off the stack.
"""

import cython
from cython.cimports.layout import Entry, Moves, Node, State
from cython.cimports.machine import Bits

from plystorm.scoring.kernel.entries import recall, remember
from plystorm.scoring.kernel.moves import (
    choose_move,
    key_after,
    list_moves,
    look_up_moves,
    rank_moves,
)
from plystorm.scoring.kernel.native import native
from plystorm.scoring.kernel.tactics import board_after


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
            if enter(state, node):
                expand(state, node)
                continue

        # 2. Once it is answered, keep the bounds.
        elif node.depth > 1:
            entry: Entry = Entry(node.lower, node.upper, node.depth, node.hint)
            nodes: cython.longlong = state.nodes - node.nodes_before
            remember(cython.address(state.memory), node.key, entry, nodes, node.nodes_before)

        # 3. Go up. They are now the bounds of the parent's move.
        if node == state.root:
            state.top = cython.NULL
            return
        child: cython.pointer[Node] = node
        node -= 1
        node.moves.lower[node.current] = -child.upper
        node.moves.upper[node.current] = -child.lower
        node.lower = max(node.lower, -child.upper)
        node.hint = node.current + 1 if node.lower >= node.target else node.hint


@native
def is_open(node: cython.pointer[Node]) -> cython.bint:
    return node.lower < node.target <= node.upper


@native
def enter(state: cython.pointer[State], node: cython.pointer[Node]) -> cython.bint:
    """Take up the position after the parent's current move. False if the table has the answer."""
    parent: cython.pointer[Node] = node - 1
    moves: cython.pointer[Moves] = parent.moves
    place: cython.int = parent.current
    node.board = board_after(parent.board, moves.cell[place], moves.threats[place])
    node.key = key_after(moves, place)
    node.depth = parent.depth - 1
    # The parent's move reaches its target unless this node reaches the opposite one.
    node.target = 1 - parent.target
    node.lower = -moves.upper[place]
    node.upper = -moves.lower[place]
    node.hint = 0
    node.nodes_before = state.nodes
    state.nodes += 1
    if node.depth > 1:
        entry: Entry = recall(cython.address(state.memory), node.key, node.depth)
        node.lower = max(node.lower, entry.lower)
        node.upper = min(node.upper, entry.upper)
        node.hint = entry.hint
    return is_open(node)


@native
def expand(state: cython.pointer[State], node: cython.pointer[Node]) -> None:
    # 1. A move may reach the target on sight.
    parent: cython.pointer[Node] = node - 1
    cells: Bits = parent.moves.replies[parent.current]
    list_moves(state, node, cells)
    if node.lower >= node.target:
        return

    # 2. Order the moves, while their buckets are on the way.
    rank_moves(state, node, cells)

    # 3. The table may know one that reaches it. Near the leaves, asking costs more than it saves.
    if cells & (cells - 1) and node.depth > max(2, state.memory.shallow - 12):
        look_up_moves(state, node)
