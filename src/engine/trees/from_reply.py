"""What a reply alone says of its tree: each move's score, and what follows along its line."""

from collections.abc import Sequence

from plystorm.engine.trees.nodes import bare_node, proves_an_end, settle_if_over
from plystorm.games.rules import Position
from plystorm.protocol.reply import Reply
from plystorm.protocol.request import Request
from plystorm.protocol.tree_node import TreeNode


def best_line(reply: Reply) -> list[str]:
    """A low level may have played another move than the best."""
    best = [each.move for each in reply.scores[:1]]
    return reply.line if reply.line[:1] == best else best


def tree_in(request: Request, reply: Reply, levels: int) -> TreeNode:
    root = bare_node(request, request.position, None)
    if settle_if_over(root, request, request.position, 0):
        return root
    best = reply.scores[0]
    is_own = best.move == reply.move and reply.score is not None
    root.score, outcome = (reply.score, reply.outcome) if is_own else (best.score, best.outcome)
    if root.score is not None:
        # A win or a loss that is not exact may be quicker, and `at_least` may prove only a bound.
        is_exact = reply.exact if is_own else best.bound == "exact"
        by_outcome = {"win": "lower", "loss": "upper"}.get(outcome or "")
        by_target = None if reply.reached is None else best.bound
        root.bound = "exact" if is_exact else by_outcome or by_target or "exact"
        root.proved = outcome is not None or reply.reached is not None
    extend(root, request, request.position, 0, best_line(reply), levels)
    for child in root.children:
        told = next(each for each in reply.scores if each.move == child.move)
        if child.move != best.move and child.leaf != "over":
            _take(child, told.score, told.bound, told.outcome, root)
    return root


def extend(
    node: TreeNode, request: Request, position: Position, ply: int, line: Sequence[str], levels: int
) -> None:
    """Opens a node along its line with no search, since no move is better than the node itself."""
    if not line or ply == levels or node.leaf in ("over", "depth"):
        return
    game, at_most = request.game, "upper" if node.role == "max" else "lower"
    node.leaf = None
    for move in game.moves(position):
        after = game.play(position, move)
        node.children.append(child := bare_node(request, after, move))
        if node.score is None:
            continue
        if move != line[0] and node.bound not in ("exact", at_most):
            child.cutoff = True
        elif not settle_if_over(child, request, after, ply + 1):
            child.score, child.bound = node.score, node.bound if move == line[0] else at_most
            child.proved, child.leaf = node.proved, "levels" if ply + 1 == levels else "time"
        if move == line[0]:
            extend(child, request, after, ply + 1, line[1:], levels)


def _take(
    child: TreeNode, score: int | None, bound: str | None, outcome: str | None, root: TreeNode
) -> None:
    """A move's own score, unless the root's is of another kind and so does not follow from it."""
    if score is None or root.score is None or score > root.score:
        return
    if bound != "lower" or root.bound == "lower":
        child.score, child.bound, child.cutoff = score, bound, False
        child.proved = outcome is not None or proves_an_end(score, bound)
        child.leaf = child.leaf or "time"
