"""Node records: hashes of plain text that a person can read, and that a search can resume from.

Scores in records are all seen by the root's side.
"""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from plystorm.protocol.reply import claim_in, value_in
from plystorm.protocol.request import Request
from plystorm.scoring.value import Claim
from plystorm.store.contract import Record
from plystorm.tree.node import Node, NodeResult, Path
from plystorm.tree.search_tree import SearchTree, position_after

UNSEARCHED = "unsearched"
_KINDS = "estimate", "proved"


def redis_key(key: str, name: str) -> str:
    return f"plystorm:{{{key}}}:{name}"


def node_name(depth: int, path: Path) -> str:
    # A plug-in's moves may hold commas.
    moves = [move.replace("%", "%25").replace(",", "%2C") for move in path]
    return f"node:{depth}:{','.join(moves)}"


def unscored_root(request: Request, moves: Iterable[str]) -> Record:
    record = {"board": request.game.format(request.position), "role": "max"}
    for move in moves:
        record["child:" + move] = ""
    return record


def record_of(
    board: str, is_max: bool, own: Claim, children: Mapping[str, Claim]
) -> dict[str, str | int]:
    """A child's bound is left out if it is exact, and its kind if that is the node's own."""
    record: dict[str, str | int] = {
        "board": board,
        "role": "max" if is_max else "min",
        "score": "" if own.score is None else own.score,
        "bound": own.bound or UNSEARCHED,
        "kind": _KINDS[own.proved],
    }
    for move, (score, bound, proved) in children.items():
        record["child:" + move] = "" if score is None else score
        if bound != "exact":
            record["bound:" + move] = bound or UNSEARCHED
        if proved != own.proved and score is not None:
            record["kind:" + move] = _KINDS[proved]
    return record


def claim_of(record: Mapping[str, str], move: str | None = None) -> Claim:
    """What a record says of its own node, or of one of its moves."""
    score, suffix = (
        (record.get("score"), "") if move is None else (record.get(f"child:{move}"), f":{move}")
    )
    if not score:
        return Claim()
    kind = record.get("kind" + suffix, record.get("kind"))
    return Claim(int(score), record.get("bound" + suffix, "exact"), kind == "proved")


def node_record(tree: SearchTree, depth: int, node: Node) -> dict[str, str | int]:
    game, ply = tree.request.game, len(node.path) + 1
    position = position_after(tree.request, node.path)
    is_max, best = position.to_move == tree.request.position.to_move, node.line[:1]
    value, values = tree.values(depth, node, game.moves(position))
    own = value.shown(node.lower >= 0, ply).across(is_max)
    listed = {move: values[move] for move in node.children}
    claims = {each: each.shown(False, ply).across(is_max) for each in set(listed.values())}
    children = dict.fromkeys(values, Claim()) | {move: claims[listed[move]] for move in listed}
    children |= {move: values[move].shown(True, ply).across(is_max) for move in best}
    move = best[0] if best and own.score is not None else ""
    return record_of(game.format(position), is_max, own, children) | {"move": move}


def answered_root(reply: Mapping[str, Any]) -> dict[str, str | int]:
    """The root's record as the reply tells it. It has the best move, whatever the level chose."""
    children = {each["move"]: claim_in(each) for each in reply["scores"]}
    best = next(iter(children), "")
    record = record_of(reply["board"], True, value_in(reply).shown(), children)
    line = " ".join(reply["line"]) if best == reply["move"] else best
    return record | {"move": best, "line": line, "stopped": reply["stopped"]}


def with_result(record: dict[str, str | int], result: NodeResult) -> Record:
    """Adds the node's raw bounds, in the field `finding`, for a coordinator to load again."""
    record["finding"] = json.dumps(result, separators=(",", ":"))
    return record


def stored_results(records: Iterable[Mapping[str, str]]) -> list[NodeResult]:
    """Parents before children."""
    results = [json.loads(record["finding"]) for record in records if "finding" in record]
    results.sort(key=lambda result: len(result[1]))
    return [(depth, tuple(path), bounds, children) for depth, path, bounds, children in results]
