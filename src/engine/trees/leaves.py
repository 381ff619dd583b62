"""Searches the leaves of a shown tree, in a place that the request's plan allows."""

from collections.abc import Callable
from functools import cache

from plystorm.engine.trees.sources import LeafBounds
from plystorm.errors import Unavailable
from plystorm.games.rules import Position
from plystorm.protocol.position import game_fields
from plystorm.protocol.reply import Reply
from plystorm.protocol.request import Request
from plystorm.scoring.catalog import scorer_for
from plystorm.scoring.look_up import with_tablebases
from plystorm.scoring.score import SOLVE, to_root
from plystorm.scoring.value import Range
from plystorm.tree.book_probe import book_bounds, book_of
from plystorm.tree.node import UNKNOWN, Path, across
from plystorm.tree.plan import Plan
from plystorm.tree.search_tree import position_after
from plystorm.worker.leaf_search import SearchPool, TimeLeft, settle


class OutOfTime(Exception):
    pass


def on_this_thread(
    request: Request, plan: Plan, depth: int, time_left: TimeLeft, pool: SearchPool
) -> LeafBounds:
    scorer = with_tablebases(scorer_for(request.game, plan.evaluator), plan.tablebases)
    pool = pool.within(plan.budget.table)
    book = book_of(request) if depth == SOLVE else None

    def search_leaf(path: Path, position: Position, window: Range) -> Range:
        if book is not None and (known := book_bounds(book, position, len(path))) is not UNKNOWN:
            return known[:2]
        search = pool.borrow(scorer)
        bounds = settle(search, position, len(path), depth, window, time_left)
        pool.give_back(scorer, search)
        if bounds is None:
            raise OutOfTime
        return bounds

    return search_leaf


def on_slots(
    request: Request, depth: int, time_left: TimeLeft, ask: Callable[..., Reply]
) -> LeafBounds:
    """Each leaf's parent is a request of its own, for the values of all of its moves."""
    game, is_learned = request.game, request.evaluator == "learned"

    @cache
    def scores_in(parent: Position, ply: int) -> dict[str, int]:
        if (seconds := time_left()) <= 0:
            raise OutOfTime
        fields = {**game_fields(game), "board": game.format(parent), "to_move": parent.to_move}
        fields |= {"solve": True} if depth == SOLVE else {"depth": depth - ply}
        fields |= {"network": request.network, "evaluator": "learned"} if is_learned else {}
        try:
            reply = ask(fields, all_scores=True, fresh_table=request.fresh_table, timeout=seconds)
        except Unavailable:
            raise OutOfTime from None
        if reply.stopped not in ("solved", "depth"):
            raise OutOfTime
        return {each["move"]: to_root(each["score"], ply) for each in reply.scores}

    def search_leaf(path: Path, position: Position, window: Range) -> Range:
        parent = position_after(request, path[:-1])
        score = scores_in(parent, len(path) - 1)[path[-1]]
        return across(score, score, parent.to_move == position.to_move)

    return search_leaf
