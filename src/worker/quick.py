"""The quick answer: one depth, a call of the kernel or a call for each move, and no tree.

An embedded engine tries it on the caller's thread. On a cluster, its steps are shared among bolts.
"""

import math
from collections.abc import Sequence
from functools import lru_cache
from time import perf_counter
from typing import Any

from plystorm.protocol.request import Request
from plystorm.scoring.book import Book
from plystorm.scoring.contract import Search
from plystorm.scoring.score import SOLVE, WIN, to_root
from plystorm.scoring.value import Range, Value
from plystorm.tree.book_probe import book_bounds, book_of
from plystorm.tree.node import UNKNOWN, across
from plystorm.tree.plan import QUICK_SECONDS, Plan
from plystorm.tree.reply_fields import reply_fields
from plystorm.tree.root_moves import (
    RootMoves,
    are_settled,
    best_move,
    game_over,
    solved_depth,
    with_mirror_images,
)
from plystorm.tree.search_tree import final_depth, legal_moves, window_of
from plystorm.worker.leaf_search import SearchPool, settle

CHEAP_SECONDS = 0.02
"""For a request that is sure to be quick, however its thread is held up."""
SHALLOW_DEPTHS = 4, 3, 2

_searched = lru_cache(maxsize=4096)(Value.searched)

Scored = tuple[Value, dict[str, Value], dict[str, Sequence[str]], int]
"""The position's value, those of the moves that were searched, the known lines, and the nodes."""


def is_cheap(request: Request, plan: Plan) -> bool:
    """Whether its quick answer is sure to come within about a millisecond. No disk is so sure."""
    return not plan.tablebases and cheap_depth(request, plan) == final_depth(request)


def cheap_depth(request: Request, plan: Plan) -> int:
    """Its final depth if that is cheap, or else a shallow one that is. Else 0."""
    final = final_depth(request)
    scorer = plan.strategy.scorer(request.game, plan.evaluator) if plan.tablebases else plan.scorer
    for depth in (final, *SHALLOW_DEPTHS) if plan.placement.quick_seconds else ():
        if depth <= final and scorer.is_cheap(request.position, depth):
            return depth
    return 0


def answer_quickly(
    request: Request, plan: Plan, pool: SearchPool, seconds: float
) -> dict[str, Any] | None:
    """The reply, unless it takes longer than that. What a failed try found stays in the table."""
    began, depth, moves = perf_counter(), final_depth(request), legal_moves(request)
    if plan.scorer.is_cheap(request.position, depth):
        seconds = CHEAP_SECONDS
    elif request.lines:
        return None  # a tree finds a few lines with less work than every move's value takes
    scored = score_moves(request, plan, moves, depth, pool, began + seconds)
    return scored and quick_reply(request, plan, moves, depth, scored, perf_counter() - began)


def score_moves(
    request: Request,
    plan: Plan,
    moves: Sequence[str],
    depth: int,
    pool: SearchPool,
    until: float = math.inf,
) -> Scored | None:
    """None if `perf_counter` passes `until` first."""
    if not moves:
        return Value(), {}, {}, 0
    book, by_moves = book_of(request), request.all_scores or request.lines
    if book is not None and not by_moves and book.look_up(request.position):
        return _from_book(request, moves, book)
    window = window_of(request, plan.scorer) if depth == SOLVE else (-WIN, WIN)
    search = pool.borrow(plan.scorer)
    if by_moves:
        scored = _each_move(request, moves, depth, window, search, book, until)
    else:
        scored = _whole(request, moves, depth, window, search, until)
    pool.give_back(plan.scorer, search)
    return scored


def quick_reply(
    request: Request, plan: Plan, moves: Sequence[str], depth: int, scored: Scored, seconds: float
) -> dict[str, Any]:
    value, values, lines, nodes = scored
    if not moves:
        return reply_fields(request, plan, game_over(request), "solved", 0, seconds)
    valued = len(moves) if request.all_scores else request.lines or 1
    is_solved = depth == SOLVE or are_settled(values.values(), valued, request.window)
    stopped = "solved" if is_solved else "depth" if depth == request.depth else "deadline"
    # A search of the root has a line for its best move alone.
    (best,) = lines if len(lines) == 1 else [best_move(lines, values, request.window[1])]
    found = RootMoves(
        value,
        with_mirror_images(request, moves, values),
        best,
        lambda move: list(lines.get(move, [move])),
        solved_depth(request, 0, lines[best]) if is_solved else depth,
    )
    return reply_fields(request, plan, found, stopped, nodes, seconds)


def _whole(
    request: Request, moves: Sequence[str], depth: int, window: Range, search: Search, until: float
) -> Scored | None:
    search.start(request.position, depth, *window)
    while not search.run(QUICK_SECONDS):
        if perf_counter() >= until:
            return None
    (lower, upper), line, frames = search.bounds(), search.line(), search.stack(1)
    best, margins, values = line[0] if line else None, request.game.margins, {}
    for move, low, high in frames[0].moves if frames else [(move, -WIN, WIN) for move in moves]:
        low, high = lower if move == best else low, high if high < upper else upper
        values[move] = _searched(depth, low, high, margins)
    lines: dict[str, Sequence[str]] = {best: line} if best else {move: [move] for move in values}
    return _searched(depth, lower if best else -WIN, upper, margins), values, lines, search.nodes


def _each_move(
    request: Request,
    moves: Sequence[str],
    depth: int,
    window: Range,
    search: Search,
    book: Book | None,
    until: float,
) -> Scored | None:
    def time_left() -> float:
        return until - perf_counter()

    game, position = request.game, request.position
    values, lines, nodes = {}, dict[str, Sequence[str]](), 0
    for move in moves:
        child = game.play(position, move)
        again, reach = child.to_move == position.to_move, depth
        if book is not None and (known := book_bounds(book, child, 1)) is not UNKNOWN:
            (lower, upper, line), reach = known, SOLVE
        elif (score := game.final_score(child)) is not None:
            lower = upper = to_root(score, 1)
            line, nodes = (), nodes + 1
        elif bounds := settle(search, child, 1, depth, across(*window, again), time_left):
            (lower, upper), line = bounds, search.line() if bounds[0] == bounds[1] else ()
            nodes += search.nodes
        else:
            return None
        values[move] = _searched(reach, *across(lower, upper, again), game.margins)
        lines[move] = move, *line
    return Value.best_of(values.values()), values, lines, nodes and nodes + 1


def _from_book(request: Request, moves: Sequence[str], book: Book) -> Scored:
    score, _, line = book_bounds(book, request.position, 0)
    values = {}
    for move in moves:
        lower, upper, _ = book_bounds(book, request.game.play(request.position, move), 1)
        values[move] = Value(score if move == line[0] else -upper, min(-lower, score))
    return Value(score, score), values, {line[0]: line}, 0
