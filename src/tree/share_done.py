"""A rough measure of how much of a solve is done, from the moves that have been refuted."""

from plystorm.scoring.score import SOLVE
from plystorm.tree.evidence import chance_to_reach, evidence_of, in_order
from plystorm.tree.node import Node
from plystorm.tree.search_tree import SearchTree

LATER_MOVE_COST = 0.7
"""Of the one before it: it is worse, and finds more in the table."""
LEAST_ODDS = 0.01
"""Later null windows are left out below these, since a plug-in's have no end."""


def share_done(tree: SearchTree) -> float:
    """From 0 to 1. It can fall, when a move that seemed to cut off is refuted."""
    root, (alpha, beta) = tree.root(SOLVE), tree.window(SOLVE)
    if not tree.all_scores:
        return _share(tree, root, alpha, beta)
    shares = [_share(tree, child, *child.window(alpha, beta)) for child in root.children.values()]
    return sum(shares) / len(shares) if shares else 1.0


def _share(tree: SearchTree, node: Node, alpha: int, beta: int) -> float:
    """Of the null-window searches that were to be expected at the start."""

    def searches_left(of: Node, lower: int, upper: int, odds: float = 1.0) -> float:
        if odds < LEAST_ODDS or lower >= upper or of.settles(lower, upper):
            return 0.0
        lower, upper = max(lower, of.lower), min(upper, of.upper)
        if (target := tree.next_target(of, lower, upper)) is None:
            return 0.0
        higher = chance_to_reach(of, target)
        above = searches_left(of, target, upper, odds * higher)
        below = searches_left(of, lower, target - 1, odds * (1 - higher))
        return odds * (1 - _done(of, target)) + above + below

    at_first = searches_left(Node(node.path, node.on_contradiction), alpha, beta)
    return max(0.0, 1 - searches_left(node, alpha, beta) / at_first) if at_first else 1.0


def _done(node: Node, target: int) -> float:
    """A cutoff needs one move's search, and a fail low needs every move's."""
    if node.settles(target - 1, target):
        return 1.0
    if not node.children:
        return 0.0
    done = {child: _done(child, child.target(target)) for child in in_order(node)}
    costs = [LATER_MOVE_COST**index for index in range(len(done))]
    every = sum(cost * each for cost, each in zip(costs, done.values(), strict=True)) / sum(costs)
    one = sum(share * done[child] for child, share in evidence_of(node, target).moves)
    reaches = chance_to_reach(node, target)
    return reaches * one + (1 - reaches) * every
