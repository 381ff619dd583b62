"""Reads a request's records as a tree for people to look at, while it has no answer."""

from collections.abc import Mapping
from typing import NamedTuple

from plystorm.games.rules import Position
from plystorm.protocol.request import Request
from plystorm.protocol.tree_node import TreeNode
from plystorm.scoring.score import WIN
from plystorm.store.contract import ROOT, Store
from plystorm.store.node_records import UNSEARCHED, redis_key, role


class _Branch(NamedTuple):
    """A node whose record is still to be read, and the window that the nodes above leave it."""

    node: TreeNode
    name: str
    position: Position
    alpha: int
    beta: int


def read_tree(store: Store, key: str, request: Request, levels: int) -> TreeNode:
    game = request.game
    records = store.records(key, [ROOT])
    top = records.get(ROOT, {})
    score, bound = _value(top.get("score"), top.get("bound"))
    root = TreeNode(None, game.format(request.position), "max", score, bound, best=True)
    root.game, root.to_move = game.name, request.position.to_move
    prefix = len(redis_key(key, ""))

    level = [_Branch(root, ROOT, request.position, -WIN, WIN)]
    for ply in range(levels):
        if ply:
            records = store.records(key, list({branch.name for branch in level}))
        level = [
            child._replace(name=child.name[prefix:])
            for branch in level
            if branch.name in records
            for child in _open(request, branch, records[branch.name])
        ]
    return root


def _open(request: Request, branch: _Branch, record: Mapping[str, str]) -> list[_Branch]:
    """Gives a node its children, and returns those that have records of their own."""
    game, node = request.game, branch.node
    if node.score is None:
        node.score, node.bound = _value(record.get("score"), record.get("bound"))
    alpha = max(branch.alpha, int(record.get("lower", -WIN)))
    beta = min(branch.beta, int(record.get("upper", WIN)))
    branches = []
    for move in game.moves(branch.position):
        if "child:" + move not in record:
            continue
        position = game.play(branch.position, move)
        score, bound = _value(record["child:" + move], record.get("bound:" + move, "exact"))
        link = record.get("node:" + move)
        is_max = position.to_move == request.position.to_move
        child = TreeNode(move, game.format(position), role(is_max), score, bound)
        child.to_move = position.to_move
        child.best = node.best and move == record.get("move")
        child.cutoff = score is None and link is None and alpha >= beta
        node.children.append(child)
        if link is not None:
            branches.append(_Branch(child, link, position, alpha, beta))
    return branches


def _value(score: str | None, bound: str | None) -> tuple[int | None, str | None]:
    return (None, None) if not score or bound == UNSEARCHED else (int(score), bound)
