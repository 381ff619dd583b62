"""Writes what a tree has found as the fields of a reply."""

import math
from typing import Any

from plystorm.games.rules import Position, Rules, other
from plystorm.protocol.request import BEST_LEVEL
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


def reply_fields(
    tree: SearchTree, stopped: str | None, nodes: int, seconds: float
) -> dict[str, Any]:
    """The reply without `id` and `meta`: a final one, or with no `stopped` a progress report."""
    game, position = tree.request.game, tree.request.position
    found = rank_root_moves(tree) if tree.moves else None
    best = _best_move(tree, found) if found else _game_over(game, position)
    reply = {
        "status": "done" if stopped else "progress",
        "game": game.name,
        "board": game.format(position),
        "to_move": position.to_move,
        **best,
        "stopped": stopped,
        "depth": _depth(tree, best["line"]),
        "nodes": nodes,
        "elapsed_ms": round(max(seconds, 0.0) * 1000, 3),
    }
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


def _value(found: RootMoves) -> Range:
    lowers, uppers = zip(*found.proved.values(), strict=True)
    return max(lowers), max(uppers)


def _looks(tree: SearchTree) -> dict[str, int]:
    """Each move's heuristic value, as a slot has found it. Empty until all are known."""
    if not tree.is_finished(1):
        return {}
    values = {move: child.worth[1] for move, child in tree.iterations[1].children.items()}
    return {move: 0 if is_decisive(value) else value for move, value in values.items()}


def _best_move(tree: SearchTree, found: RootMoves) -> dict[str, Any]:
    game = tree.request.game
    move, line, scores, proved = found
    value = _value(found)
    outcome, plies = _outcome(game, value)
    if len(scores) < len(tree.moves):
        # A search takes only one of the moves that are mirror images.
        for each, twin in game.symmetric_moves(tree.request.position):
            if twin in scores and each not in scores:
                scores[each], proved[each] = scores[twin], proved[twin]
    others = [each for each in tree.moves if each != move]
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
        "after": position_status(game, game.play(tree.request.position, move)),
    }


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
    score, bound = bounded_score or (None, None)
    outcome, plies = _outcome(game, proved) if bounded_score else (None, None)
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
