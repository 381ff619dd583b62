"""Makes the nodes of a shown tree."""

from plystorm.games.rules import Position, other
from plystorm.protocol.request import Request
from plystorm.protocol.tree_node import TreeNode
from plystorm.scoring.score import HEURISTIC_LIMIT, to_root


def bare_node(request: Request, position: Position, move: str | None) -> TreeNode:
    role = "max" if position.to_move == request.position.to_move else "min"
    return TreeNode(move, request.game.format(position), role, None, None, to_move=position.to_move)


def settle_if_over(node: TreeNode, request: Request, position: Position, ply: int) -> bool:
    if (score := request.game.final_score(position)) is None:
        return False
    node.score = to_root(score if node.role == "max" else -score, ply)
    node.bound, node.proved, node.leaf = "exact", True, "over"
    node.winner = None if not score else position.to_move if score > 0 else other(position.to_move)
    return True


def proves_an_end(score: int | None, bound: str | None) -> bool:
    """A win or a loss is a proof at any depth, but not "at most a win" or "at least a loss"."""
    if score is None or abs(score) <= HEURISTIC_LIMIT:
        return False
    return bound != ("upper" if score > 0 else "lower")
