"""Alpha-beta over the shallow tree: which leaves are worth searching now, and how badly.

Each leaf comes with the chance that a serial search would need it. The first has chance 1, so a
lone searcher that always takes the first leaf does plain alpha-beta. Further slots take the rest.
The chances follow from the moves that have been refuted so far: see evidence.py.

A cutoff is a node that `visit` leaves out because `Node.settles` the window. The jobs below it are
then no longer offered, and their slots turn to other work at their next check-in.
"""

from collections.abc import Iterator
from heapq import heappush, heappushpop, nlargest

from plystorm.scoring.score import HEURISTIC_LIMIT, SOLVE
from plystorm.tree.evidence import chance_to_reach, evidence_of, in_order
from plystorm.tree.node import Leaf, Node
from plystorm.tree.search_tree import SearchTree

LeafChances = Iterator[tuple[Leaf, float]]

LEAST_CHANCE = 0.004
"""A leaf less likely than this is not worth a slot."""


def needed_leaves(tree: SearchTree, depth: int, keeps: bool = True) -> LeafChances:
    """Empty once the iteration is finished. Without `keeps`, it ignores `keep_plies`."""
    return _Planner(tree, depth, keeps).leaves()


def likeliest_leaves(tree: SearchTree, depth: int, most: int) -> dict[Leaf, float]:
    """The likeliest first. Chances only fall along a path, so most of the tree is never visited."""
    planner = _Planner(tree, depth)
    chances: dict[Leaf, float] = {}
    highest: list[float] = []
    for leaf, chance in planner.leaves():
        if leaf not in chances:
            (heappush if len(highest) < most else heappushpop)(highest, chance)
            if len(highest) == most:
                planner.floor = highest[0]
        chances[leaf] = max(chance, chances.get(leaf, 0.0))
    return {leaf: chances[leaf] for leaf in nlargest(most, chances, key=chances.__getitem__)}


class _Planner:
    def __init__(self, tree: SearchTree, depth: int, keeps: bool = True) -> None:
        self.floor = LEAST_CHANCE
        """Leaves that are no likelier than this are left out."""
        self._tree = tree
        self._depth = depth
        keep_plies = tree.request.keep_plies
        self._is_plain = tree.is_plain(depth)
        self._shown_plies = keep_plies if keeps and keep_plies > 1 and self._is_plain else 0

    def leaves(self) -> LeafChances:
        tree, depth = self._tree, self._depth
        if tree.is_by_moves(depth):
            for child, alpha, beta in tree.open_moves(depth):
                yield from self.visit(child, alpha, beta, 1.0)
        else:
            yield from self.visit(tree.root(depth), *tree.window(depth), 1.0)

    def visit(
        self, node: Node, alpha: int, beta: int, chance: float, reaches: float | None = None
    ) -> LeafChances:
        """`reaches` is the chance of a cutoff if the node is needed, where its parent knows."""
        if chance <= self.floor or node.settles(alpha, beta):
            return
        shown = len(node.path) < self._shown_plies
        if shown and not node.children:
            self._tree.expand(self._depth, node)
        if not self._is_plain or not node.children:
            yield Leaf(self._depth, node.path, alpha, beta), chance
            return
        alpha, beta = max(alpha, node.lower), min(beta, node.upper)
        if shown:
            yield from self._in_order(node, alpha, beta, chance)
        elif self._depth == SOLVE and beta - alpha > 1:
            yield from self._null_windows(node, alpha, beta, chance)
        else:
            yield from self._moves(node, alpha, beta, chance, reaches)

    def _in_order(self, node: Node, alpha: int, beta: int, chance: float) -> LeafChances:
        """A tree that is to be looked at gets the alpha-beta that people learn: move by move."""
        for child in node.children.values():
            if not child.settles(*child.window(alpha, beta)):
                yield from self.visit(child, *child.window(alpha, beta), chance)
                return

    def _null_windows(self, node: Node, lower: int, upper: int, chance: float) -> LeafChances:
        """The solver's next null window, then those that would follow on either answer."""
        ranges = [(lower, upper, chance)]
        for low, high, odds in ranges:
            if odds > self.floor and low < high:
                target = self._tree.next_target(node, low, high)
                if target is None and odds < chance:
                    continue
                target = high if target is None else target
                yield from self._moves(node, target - 1, target, odds)
                higher = chance_to_reach(node, target)
                ranges += [(low, target - 1, odds * (1 - higher)), (target, high, odds * higher)]

    def _moves(
        self, node: Node, alpha: int, beta: int, chance: float, reaches: float | None = None
    ) -> LeafChances:
        """The first move gets the window. The others need only be shown no better."""
        if reaches is None:
            reaches = chance_to_reach(node, alpha + 1)
        first = in_order(node)[0]
        if beta - alpha > 1 and not first.settles(*first.window(alpha, beta)):
            yield from self.visit(first, *first.window(alpha, beta), chance)
            if alpha < -HEURISTIC_LIMIT:
                return  # the others have no score to be compared with yet
        cutoffs = chance * reaches
        for child, share in evidence_of(node, alpha + 1).moves:
            if chance <= self.floor:
                return
            # A move is needed unless an earlier one cuts off, and is refuted unless it does itself.
            refuted = max(chance - cutoffs * share, 0.0)
            if child is not first or beta - alpha == 1:
                cuts_off = 1 - refuted / chance if child.again else refuted / chance
                yield from self.visit(child, *child.window(alpha, alpha + 1), chance, cuts_off)
            chance = refuted
