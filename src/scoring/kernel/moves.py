"""A node's moves: their bounds, and the order of search. Most loops take a batch at a time."""

import cython
from cython.cimports.lanes import (
    LANES,
    Lanes,
    Numbers,
    any_reaches,
    greater,
    highest,
    lanes_at,
    number_when,
    numbers_at,
    places_in,
    spread_number,
)
from cython.cimports.layout import (
    MAX_MOVES,
    UNREACHABLE,
    Boards,
    Bounds,
    Entry,
    Key,
    Keys,
    Moves,
    Node,
    State,
)
from cython.cimports.machine import Bits, Number, prefetch

from plystorm.scoring.kernel.entries import bucket_of, recall
from plystorm.scoring.kernel.native import native
from plystorm.scoring.kernel.rules import lay_out, position_keys, promise, threats_after
from plystorm.scoring.kernel.tactics import assess, boards_after, candidate_cells, spread_board


@native
def batches(node: cython.pointer[Node]) -> cython.int:
    return node.places if LANES == 1 else MAX_MOVES // LANES


@native
def key_after(moves: cython.pointer[Moves], place: cython.int) -> Key:
    return Key(moves.key_first[place], moves.key_second[place])


@native
def list_moves(state: cython.pointer[State], node: cython.pointer[Node], cells: Bits) -> None:
    """Bound each move by what its position shows. Stops at one that reaches the target."""
    moves: cython.pointer[Moves] = node.moves
    boards: Boards = spread_board(node.board)
    node.places = lay_out(state.grid, cells, moves.cell)
    batch: cython.int
    for batch in range(batches(node)):
        cell: Lanes = lanes_at(moves.cell, batch)[0]
        after: Boards = boards_after(boards, cell, threats_after(state.grid, boards, cell))
        if node.depth > 2:
            keys: Keys = position_keys(state.grid, after)
            numbers_at(moves.key_first, batch)[0] = keys.first
            numbers_at(moves.key_second, batch)[0] = keys.second
            prefetch_batch(state, node, batch)
        replies: Lanes = candidate_cells(state.grid, after, node.depth - 1)
        bounds: Bounds = assess(state, after, replies, node.depth - 1)
        lower: Numbers = number_when(cell, -bounds.upper, spread_number(-UNREACHABLE))
        if any_reaches(lower, node.target):
            node.lower = highest(lower)
            return
        upper: Numbers = number_when(cell, -bounds.lower, spread_number(-UNREACHABLE))
        numbers_at(moves.lower, batch)[0] = lower
        numbers_at(moves.upper, batch)[0] = upper
        lanes_at(moves.threats, batch)[0] = after.their_threats
        lanes_at(moves.replies, batch)[0] = replies


@native
def prefetch_batch(
    state: cython.pointer[State], node: cython.pointer[Node], batch: cython.int
) -> None:
    """Send for the buckets that lie in main memory, so that they all travel at once."""
    depth: cython.int = node.depth - 1
    place: cython.int
    if depth > state.memory.shallow:
        for place in range(batch * LANES, (batch + 1) * LANES):
            if node.moves.cell[place]:
                prefetch(
                    bucket_of(cython.address(state.memory), key_after(node.moves, place), depth)
                )


@native
def rank_moves(state: cython.pointer[State], node: cython.pointer[Node], cells: Bits) -> None:
    """Ranks are positive and end in the move's place, so the highest rank names its move."""
    moves: cython.pointer[Moves] = node.moves
    boards: Boards = spread_board(node.board)
    batch: cython.int
    for batch in range(batches(node)):
        cell: Lanes = lanes_at(moves.cell, batch)[0]
        after: Boards = boards_after(boards, cell, lanes_at(moves.threats, batch)[0])
        merit: Numbers = spread_number(UNREACHABLE)
        if node.depth > 1 and cells & (cells - 1):
            merit += promise(state.grid, after, cell, lanes_at(moves.replies, batch)[0])
        numbers_at(moves.rank, batch)[0] = merit << 6 | places_in(batch)
    # In a solve the move that served another target is no better a guess than `promise`.
    if not state.solving and 0 < node.hint <= node.places:
        promote(moves, node.hint - 1, 2)


@native
def promote(moves: cython.pointer[Moves], place: cython.int, level: Number) -> None:
    """Put the move before all that have not been promoted to this level, which is 2 or more."""
    moves.rank[place] = level * UNREACHABLE << 6 | place


@native
def look_up_moves(state: cython.pointer[State], node: cython.pointer[Node]) -> None:
    """Tighten each move's bounds from the table, where one may be known to reach the target."""
    moves: cython.pointer[Moves] = node.moves
    place: cython.int
    for place in range(node.places):
        if moves.upper[place] >= node.target:
            key: Key = key_after(moves, place)
            entry: Entry = recall(cython.address(state.memory), key, node.depth - 1)
            moves.lower[place] = max(moves.lower[place], -entry.upper)
            moves.upper[place] = min(moves.upper[place], -entry.lower)
            node.lower = max(node.lower, moves.lower[place])


@native
def choose_move(node: cython.pointer[Node]) -> cython.bint:
    """Make the best move that may reach the target current. If none may, lower the upper bound.

    Most nodes need one move or all, so picking the best each time is cheaper than sorting.
    """
    best: Numbers = spread_number(0)
    upper: Numbers = spread_number(node.lower)
    batch: cython.int
    for batch in range(batches(node)):
        bound: Numbers = numbers_at(node.moves.upper, batch)[0]
        refuted: Numbers = (bound - node.target) >> 63
        best = greater(best, numbers_at(node.moves.rank, batch)[0] | refuted)
        upper = greater(upper, bound)
    if any_reaches(upper, node.target):
        node.current = highest(best) & 63
        return True
    node.upper = highest(upper)
    return False
