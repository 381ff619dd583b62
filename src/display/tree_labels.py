"""What every form of a shown tree says of its nodes, and which of them it shows."""

from dataclasses import replace

from plystorm.display.phrases import value_label
from plystorm.protocol.tree_node import TreeNode
from plystorm.scoring.value import Claim

LEGEND = "Values are the root side's, with wins and losses in plies from the root."
_MOST_MOVES, _BEST_FEW = 64, 5


def value_of(node: TreeNode) -> str:
    value = "cut off" if node.cutoff else value_label(Claim(node.score, node.bound, node.proved))
    return value + " (new)" * node.fresh


def has_estimates(node: TreeNode) -> bool:
    return (node.score is not None and not node.proved) or any(map(has_estimates, node.children))


def reach_of(root: TreeNode) -> str:
    if not has_estimates(root):
        return "Every value and bound is proved."
    reach = f" at depth {root.depth}" if root.depth else ""
    return f"What is in words is proved. A bare number is an estimate{reach}."


def abridged(node: TreeNode) -> TreeNode:
    """Of a position with too many moves to read, only the best few."""
    children = node.children
    if len(children) > _MOST_MOVES:
        sign = -1 if node.role == "max" else 1
        scored = [child for child in children if child.best or _tells_more(child, node)]
        scored.sort(
            key=lambda each: (not each.best, each.bound != "exact", sign * (each.score or 0))
        )
        children = scored[:_BEST_FEW]
    return replace(node, children=[abridged(child) for child in children])


def _tells_more(child: TreeNode, parent: TreeNode) -> bool:
    """Than that it is no better than the best move, which holds for every corner of the board."""
    repeats = child.score == parent.score and child.bound not in ("exact", parent.bound)
    return child.score is not None and not repeats
