"""Writes what a tree has found as the fields of a reply."""

import math
from collections.abc import Sequence
from operator import itemgetter
from typing import Any

from plystorm.games.rules import Position, Rules, other
from plystorm.protocol.request import BEST_LEVEL, Request
from plystorm.scoring.score import HEURISTIC_LIMIT, SOLVE, WIN, is_decisive
from plystorm.tree.level import choose_move
from plystorm.tree.root_moves import (
    BoundedScore,
    Range,
    RootMoves,
    is_solved,
    line_from,
    rank_root_moves,
)
from plystorm.tree.search_tree import SearchTree

_UPPER = itemgetter(1)


def reply_fields(
    tree: SearchTree, stopped: str | None, nodes: int, seconds: float
) -> dict[str, Any]:
    """The reply without `id` and `meta`: a final one, or with no `stopped` a progress report."""
    game, position = tree.request.game, tree.request.position
    found = rank_root_moves(tree) if tree.moves else None
    best = _best_move(tree.request, tree.moves, found) if found else _game_over(game, position)
    if tree.request.lines and found:
        _add_lines(tree, found, best["scores"])
    reply = _fields(tree.request, best, stopped, _depth(tree, best["line"]), nodes, seconds)
    if tree.request.level < BEST_LEVEL and found and stopped:
        looks = _looks(tree) if game.is_plugin else None
        move = choose_move(tree.request, best["scores"], looks) if looks != {} else found.move
        if move != found.move:
            reply |= _other_move(tree, found, move)
    if (target := tree.request.at_least) is not None:
        lower, upper = _value(found) if found else (best["score"], best["score"])
        reply["reached"] = True if lower >= target else False if upper < target else None
        if reply["outcome"] is None and stopped == "solved":
            reply["score"] = None  # a bound, which would pass for an estimate
    return reply


def solved_fields(
    request: Request, moves: Sequence[str], found: RootMoves, nodes: int, seconds: float
) -> dict[str, Any]:
    """The same for a plain solve that needed no tree, of a game whose length is bounded."""
    depth = request.game.plies_left(request.position)
    return _fields(request, _best_move(request, moves, found), "solved", depth, nodes, seconds)


def _fields(
    request: Request,
    best: dict[str, Any],
    stopped: str | None,
    depth: int,
    nodes: int,
    seconds: float,
) -> dict[str, Any]:
    return {
        "status": "done" if stopped else "progress",
        "game": request.game.name,
        "board": request.game.format(request.position),
        "to_move": request.position.to_move,
        **best,
        "stopped": stopped,
        "depth": depth,
        "nodes": nodes,
        "elapsed_ms": round(max(seconds, 0.0) * 1_000_000) / 1000,
    }


def _value(found: RootMoves) -> Range:
    ranges = found.proved.values()
    return max(ranges)[0], max(map(_UPPER, ranges))


def _looks(tree: SearchTree) -> dict[str, int]:
    """Each move's heuristic value, as a slot has found it. Empty until all are known."""
    if not tree.is_finished(1):
        return {}
    values = {move: child.worth[1] for move, child in tree.iterations[1].children.items()}
    return {move: 0 if is_decisive(value) else value for move, value in values.items()}


def _best_move(request: Request, moves: Sequence[str], found: RootMoves) -> dict[str, Any]:
    game = request.game
    move, line, scores, proved = found
    value = _value(found)
    outcome, plies = _outcome(game, value)
    if len(scores) < len(moves):
        # A search takes only one of the moves that are mirror images.
        for each, twin in game.symmetric_moves(request.position):
            if twin in scores and each not in scores:
                scores[each], proved[each] = scores[twin], proved[twin]
    others = [each for each in moves if each != move]
    if len(scores) > 1:
        others.sort(key=lambda each: -scores[each][0] if each in scores else math.inf)
    score = scores[move].score if move in scores else None
    return {
        "move": move,
        "score": value[1] if outcome == "loss" else score,
        "outcome": outcome,
        "plies": plies,
        "exact": value[0] == value[1],
        "line": line,
        "scores": [
            _move_score(game, each, scores.get(each), proved[each]) for each in (move, *others)
        ],
        "after": position_status(game, game.play(request.position, move)),
    }


def _add_lines(tree: SearchTree, found: RootMoves, scores: list[dict[str, Any]]) -> None:
    scored = [each for each in scores[1:] if each["move"] in found.scores]
    scored.sort(key=lambda each: found.scores[each["move"]].merit, reverse=True)
    scores[1 : 1 + len(scored)] = scored
    scores[0]["line"] = found.line
    for each in scored[: (tree.request.lines or 1) - 1]:
        each["line"] = line_from(tree, each["move"])


def _other_move(tree: SearchTree, found: RootMoves, move: str) -> dict[str, Any]:
    """The fields that describe the move played, for one that is not first in `scores`."""
    game = tree.request.game
    lower, upper = found.proved[move]
    outcome, plies = _outcome(game, (lower, upper))
    return {
        "move": move,
        "score": {"win": lower, "loss": upper}.get(outcome or "", found.scores[move].score),
        "outcome": outcome,
        "plies": plies,
        "exact": lower == upper,
        "line": line_from(tree, move),
        "after": position_status(game, game.play(tree.request.position, move)),
    }


def _game_over(game: Rules[Any], position: Position) -> dict[str, Any]:
    score = game.final_score(position) or 0
    return {
        "move": None,
        "score": score,
        "outcome": "win" if score > 0 else "loss" if score else "draw",
        "plies": None if game.margins else 0,
        "exact": True,
        "line": [],
        "scores": [],
        "after": position_status(game, position),
    }


def _move_score(
    game: Rules[Any], move: str, bounded_score: BoundedScore | None, proved: Range
) -> dict[str, Any]:
    if bounded_score is None:
        return {"move": move, "score": None, "bound": None, "outcome": None, "plies": None}
    (score, bound), (outcome, plies) = bounded_score, _outcome(game, proved)
    return {"move": move, "score": score, "bound": bound, "outcome": outcome, "plies": plies}


def _outcome(game: Rules[Any], proved: Range) -> tuple[str | None, int | None]:
    lower, upper = proved
    if game.margins and (lower > 0 or upper < 0):
        return "win" if lower > 0 else "loss", None
    if lower > HEURISTIC_LIMIT:
        return "win", WIN - lower
    if upper < -HEURISTIC_LIMIT:
        return "loss", WIN + upper
    return ("draw" if lower == upper == 0 else None), None


def position_status(game: Rules[Any], position: Position) -> dict[str, Any]:
    """A position as a reply's `after` gives it."""
    result = game.result(position)
    winner = None if not result else position.to_move if result > 0 else other(position.to_move)
    return {"board": game.format(position), "over": result is not None, "winner": winner}


def _depth(tree: SearchTree, line: list[str]) -> int:
    """A solved score holds at every greater depth, so it reports the greatest that was asked."""
    request = tree.request
    if not is_solved(tree) or (tree.scorer.selective and not tree.is_finished(SOLVE)):
        return tree.deepest
    if not tree.moves:
        return 0
    if request.game.is_bounded:
        return min(tree.final_depth, request.game.plies_left(request.position))
    return request.depth or max(tree.deepest, len(line))
