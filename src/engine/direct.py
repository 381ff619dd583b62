"""Answers a solve that takes microseconds with one call of the kernel, and no tree around it."""

from time import perf_counter
from typing import Any

from plystorm.protocol.request import Request
from plystorm.scoring.book import book_for
from plystorm.scoring.score import SOLVE, WIN
from plystorm.tree.reply_fields import solved_fields
from plystorm.tree.root_moves import rank_solved
from plystorm.tree.search_tree import legal_moves, scorer_of
from plystorm.worker.leaf_search import SearchPool


def solve_directly(request: Request, pool: SearchPool, seconds: float) -> dict[str, Any] | None:
    """None if it asks for more than the position's value, or takes longer."""
    game, position = request.game, request.position
    asks_more = request.all_scores or request.lines or request.full_tree or request.keep_plies > 1
    if (
        asks_more
        or request.depth
        or request.weak
        or request.at_least is not None
        or not game.is_bounded
    ):
        return None
    scorer, book = scorer_of(request), book_for(game) if request.book else None
    if not (request.solve or (not scorer.selective and scorer.is_cheap(position, SOLVE))):
        return None
    if book is not None and game.cell_count - game.plies_left(position) <= book.most_stones:
        return None
    if not (moves := legal_moves(request)):
        return None

    began, search, fields = perf_counter(), pool.borrow(scorer), None
    search.start(position, SOLVE, -WIN, WIN)
    if search.run(seconds):
        found = rank_solved(moves, search.bounds()[0], search.line(), search.stack(1)[0].moves)
        fields = solved_fields(request, moves, found, search.nodes, perf_counter() - began)
    pool.give_back(scorer, search)
    return fields
