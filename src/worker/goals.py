"""What a driver can be asked for: a whole request, a fallback, or one leaf."""

import math
from collections.abc import Sequence
from typing import Protocol

from plystorm.protocol.request import Request
from plystorm.scoring.score import WIN
from plystorm.tree.iterations import Clock, Iteration
from plystorm.tree.node import UNKNOWN, Bounds, Leaf, NodeResult
from plystorm.tree.planner import needed_leaves
from plystorm.tree.search_tree import SearchTree

FALLBACK_DEPTH = 2
"""Enough to take a win and to block a loss."""
MANY_MOVES = 32


class Goal(Protocol):
    request: Request
    listed_plies: int
    """How many plies of an unfinished leaf's own moves its results include."""

    def iteration(self, clock: Clock, now: float) -> Iteration | None:
        """What to search now. None once the goal is reached."""

    def next_leaf(self, depth: int) -> Leaf | None:
        """None once that iteration is finished."""

    def record(self, results: Sequence[NodeResult], settled: bool = False) -> None:
        """Takes what is known of the leaf under search, and whether that is its last word."""

    def results(self) -> list[NodeResult]: ...


class WholeRequest:
    """Iterative deepening, and in each iteration alpha-beta over the request's tree."""

    listed_plies = 1

    def __init__(self, tree: SearchTree, keeps: bool = True) -> None:
        self.tree = tree
        self._keeps = keeps
        self.request = tree.request

    def iteration(self, clock: Clock, now: float) -> Iteration | None:
        return None if self.tree.reason_to_finish() else self.tree.iteration(clock, now)

    def next_leaf(self, depth: int) -> Leaf | None:
        return next((leaf for leaf, _ in needed_leaves(self.tree, depth, self._keeps)), None)

    def record(self, results: Sequence[NodeResult], settled: bool = False) -> None:
        if settled:
            # The nodes below a leaf are only for `keep_plies`, and the tree may be full of those.
            depth, path, bounds, children = results[0]
            if path and children and not self.tree.has_room(depth):
                results = [(depth, path, bounds, ())]
        self.tree.merge(results)

    def results(self) -> list[NodeResult]:
        return self.tree.results()


class Fallback(WholeRequest):
    """Gives a request that was cut short a sound move, then deepens until the clock ends."""

    def iteration(self, clock: Clock, now: float) -> Iteration | None:
        tree, request = self.tree, self.request
        until = math.inf if tree.deepest < FALLBACK_DEPTH else clock.end
        if now >= until or tree.deepest >= tree.final_depth or tree.reason_to_finish():
            return None
        reaches_the_end = tree.deepest + 1 >= request.game.plies_left(request.position)
        return Iteration(tree.final_depth if reaches_the_end else tree.deepest + 1, until)


class EveryMove(WholeRequest):
    """The fallback's depths for a root that lists many moves, all folded at once.

    To fold and plan after each of 400 moves takes ten times as long as their searches.
    """

    def __init__(self, tree: SearchTree) -> None:
        super().__init__(tree)
        self._depths = list(range(1, min(FALLBACK_DEPTH, tree.final_depth) + 1))
        self._leaves: list[Leaf] = []
        self._found: list[tuple[str, Bounds]] = []

    def iteration(self, clock: Clock, now: float) -> Iteration | None:
        tree = self.tree
        if len(tree.moves) < MANY_MOVES or tree.reason_to_finish():
            return None
        while self._depths:
            depth = self._depths.pop()
            if depth > tree.deepest and (tree.all_scores or tree.is_plain(depth)):
                children = tree.root(depth).children.values()
                self._leaves = [Leaf(depth, c.path, -WIN, WIN) for c in children if not c.exact]
                if self._leaves:
                    return Iteration(depth, math.inf)
        return None

    def next_leaf(self, depth: int) -> Leaf | None:
        if self._leaves:
            return self._leaves.pop()
        self.tree.merge([(depth, (), UNKNOWN, self._found)])
        self._found = []
        return None

    def record(self, results: Sequence[NodeResult], settled: bool = False) -> None:
        _, (move,), bounds, _ = results[0]
        self._found.append((move, bounds))


class OneLeaf:
    """A leaf of a tree that the coordinator keeps, searched until its window is settled."""

    listed_plies = 0

    def __init__(self, request: Request, leaf: Leaf) -> None:
        self.request = request
        self._unsettled: Leaf | None = leaf
        self._results: list[NodeResult] = []

    def iteration(self, clock: Clock, now: float) -> Iteration | None:
        return self._unsettled and Iteration(self._unsettled.depth, math.inf)

    def next_leaf(self, depth: int) -> Leaf | None:
        return self._unsettled

    def record(self, results: Sequence[NodeResult], settled: bool = False) -> None:
        self._results = list(results)
        if settled:
            self._unsettled = None

    def results(self) -> list[NodeResult]:
        return self._results
