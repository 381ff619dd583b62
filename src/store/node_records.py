"""Node records: hashes of plain text that a person can read, and that a search can resume from.

Scores in records are all seen by the root's side.
"""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from plystorm.protocol.request import Request
from plystorm.store.contract import Record
from plystorm.tree.node import Node, NodeResult, Path, across
from plystorm.tree.root_moves import bounded_score
from plystorm.tree.search_tree import position_after

UNSEARCHED = "unsearched"
_OPPOSITE = {"exact": "exact", "upper": "lower", "lower": "upper"}


def redis_key(key: str, name: str) -> str:
    return f"plystorm:{{{key}}}:{name}"


def node_name(depth: int, path: Path) -> str:
    # A plug-in's moves may hold commas.
    moves = [move.replace("%", "%25").replace(",", "%2C") for move in path]
    return f"node:{depth}:{','.join(moves)}"


def role(is_max: bool) -> str:
    """A node is a max node wherever the root's side is to move."""
    return "max" if is_max else "min"


def unscored_root(request: Request, moves: Iterable[str]) -> Record:
    record = {"board": request.game.format(request.position), "role": "max"}
    for move in moves:
        record["child:" + move] = ""
    return record


def node_record(request: Request, node: Node) -> dict[str, str | int]:
    ply = len(node.path)
    position = position_after(request, node.path)
    is_max = position.to_move == request.position.to_move
    lower, upper = across(node.lower, node.upper, is_max)
    best = node.line[0] if node.line else ""
    score, bound = _for_root(
        is_max, bounded_score(node.lower, node.upper, ply + 1, node.lower >= 0)
    )
    record: dict[str, str | int] = {
        "board": request.game.format(position),
        "role": role(is_max),
        "score": score,
        "bound": bound,
        "lower": lower,
        "upper": upper,
        "move": "" if bound == UNSEARCHED else best,
    }
    for move in request.game.moves(position):
        child = node.children.get(move)
        value = bounded_score(*child.worth, ply + 1, move == best) if child else None
        if move == best and node.exact:
            value = bounded_score(node.lower, node.upper, ply + 1, True)
        _set_child(record, move, *_for_root(is_max, value))
    return record


def answered_root(reply: Mapping[str, Any]) -> dict[str, str | int]:
    """The root's record as the reply tells it."""
    scores = reply["scores"]
    record: dict[str, str | int] = {
        "board": reply["board"],
        "role": "max",
        "score": "" if reply["score"] is None else reply["score"],
        "bound": (scores[0]["bound"] or UNSEARCHED) if scores else "exact",
        "move": reply["move"] or "",
        "line": " ".join(reply["line"]),
        "stopped": reply["stopped"],
    }
    if scores and (best := scores[0])["move"] != reply["move"]:
        # A low level chose another move, but the tree stays minimax's.
        record |= {"score": best["score"], "move": best["move"], "line": best["move"]}
    for each in scores:
        if each["bound"] is None:
            _set_child(record, each["move"], "", UNSEARCHED)
        else:
            _set_child(record, each["move"], each["score"], each["bound"])
    return record


def with_result(record: dict[str, str | int], result: NodeResult) -> Record:
    """Adds the node's raw bounds, in the field `finding`, for a coordinator to load again."""
    record["finding"] = json.dumps(result, separators=(",", ":"))
    return record


def stored_results(records: Iterable[Mapping[str, str]]) -> list[NodeResult]:
    """Parents before children."""
    results = [json.loads(record["finding"]) for record in records if "finding" in record]
    results.sort(key=lambda result: len(result[1]))
    return [(depth, tuple(path), bounds, children) for depth, path, bounds, children in results]


def _set_child(record: dict[str, str | int], move: str, score: str | int, bound: str) -> None:
    record["child:" + move] = score
    if bound != "exact":
        record["bound:" + move] = bound


def _for_root(is_max: bool, value: tuple[int, str] | None) -> tuple[str | int, str]:
    if value is None:
        return "", UNSEARCHED
    score, bound = value
    return (score, bound) if is_max else (-score, _OPPOSITE[bound])
