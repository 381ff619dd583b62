"""What the refuted moves below a node say about its chance of reaching a target.

A node that reaches its target nearly always does so by its first move, and one that misses it has
every move refuted. So each refuted move, at any depth, is evidence about all the nodes above it.
"""

from typing import NamedTuple

from plystorm.tree.node import Node

CUTOFF_CHANCES = 0.8, 0.11, 0.04, 0.02, 0.01
"""If a node reaches its target: that its first move is the first to, or its second, and so on."""
LATER_MOVE_FAILS = 0.6
"""The chance that a move which comes after the cutoff would have been refuted."""
MOST_RATIO = 1e6


class Evidence(NamedTuple):
    ratio: float
    """How much likelier all that is known below the node is if it reaches the target."""
    moves: list[tuple[Node, float]]
    """Each open move in the order of search, with its chance to be the cutoff if there is one."""


def evidence_of(node: Node, target: int) -> Evidence:
    """For a node with children, whose bounds leave open whether its value is at least `target`."""
    if node.evidence is None:
        node.evidence = {}
    if target not in node.evidence:
        node.evidence[target] = _weigh(node, target)
    evidence: Evidence = node.evidence[target]
    return evidence


def chance_to_reach(node: Node, target: int) -> float:
    """With even odds before any evidence."""
    ratio = evidence_of(node, target).ratio if node.children else 1.0
    return ratio / (1 + ratio)


def in_order(node: Node) -> list[Node]:
    """The children, with the best so far first."""
    children = list(node.children.values())
    if node.line and node.line[0] != children[0].path[-1]:
        children.sort(key=lambda child: child.path[-1] != node.line[0])
    return children


def _weigh(node: Node, target: int) -> Evidence:
    """Sums over where the cutoff comes. Each term is relative to the case of no cutoff."""
    children = in_order(node)
    last = len(CUTOFF_CHANCES) - 1
    terms, later, total = [], 1.0, 0.0
    for index in reversed(range(len(children))):
        child, prior = children[index], CUTOFF_CHANCES[min(index, last)]
        total += prior
        if child.worth[1] < target:  # refuted
            later *= LATER_MOVE_FAILS
            continue
        in_favour = 1.0
        if child.children:
            # Where the turn passes, the move reaches its target unless the child reaches its own.
            ratio = evidence_of(child, child.target(target)).ratio
            in_favour = ratio if child.again else 1 / ratio
        terms.append((child, prior * in_favour * later))
        later *= LATER_MOVE_FAILS + (1 - LATER_MOVE_FAILS) * in_favour
    weight = sum([term for _, term in terms])
    moves = [(child, term / weight) for child, term in reversed(terms)]
    return Evidence(min(max(weight / total, 1 / MOST_RATIO), MOST_RATIO), moves)
