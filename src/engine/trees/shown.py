"""The tree of a request. Once that is answered, it has the reply's own score and line."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache

from plystorm.display.tree_labels import has_estimates
from plystorm.engine.pictured import TreeNode
from plystorm.engine.trees.layout import Layout
from plystorm.engine.trees.leaves import OutOfTime
from plystorm.engine.trees.sources import FromRecords, FromReply, FromSearches, LeafBounds
from plystorm.games.rules import Position
from plystorm.protocol import tree_node
from plystorm.protocol.reply import Reply, value_in
from plystorm.protocol.request import Request
from plystorm.scoring.score import SOLVE
from plystorm.store.contract import Store
from plystorm.tree.node import NodeResult
from plystorm.tree.plan import Plan
from plystorm.tree.search_tree import final_depth
from plystorm.worker.leaf_search import TimeLeft

EARLIER_SECONDS = 3.0
"""How long the lower levels of an earlier request's tree may be searched for."""

_Node = tree_node.TreeNode


def tree_so_far(request: Request, store: Store, key: str, levels: int) -> TreeNode:
    source = FromRecords(store, key)
    root = Layout(request, source, levels, True, ()).tree([])
    root.game = request.game.name
    _star(root, source.line)
    return root


@dataclass(frozen=True)
class ShownTree:
    request: Request
    plan: Plan
    reply: Reply
    levels: int
    leaves: Callable[[Request, Plan, int, TimeLeft], LeafBounds]
    """Gives the search of leaves, for a depth."""
    results: Iterable[NodeResult] = ()
    """What the store still has of the request's search."""
    is_earlier: bool = True
    """Whether the reply was given before, so that what is searched now must be marked."""
    follows_line: bool = True
    """If not, nothing but the score is taken from the reply."""

    def build(self, seconds: float, is_unwanted: Callable[[], bool]) -> TreeNode:
        """As many levels as there is time for. Below them, only the line is opened."""
        told = FromReply(self.request, self.reply)
        root = own = Layout(self.request, told, self.levels, True, ()).tree(told.line)
        depth = None if value_in(self.reply).exact else self.reply.depth
        depths = self._depths() if own.children and own.bound == "exact" else []
        until = time.monotonic()

        def time_left() -> float:
            return 0.0 if is_unwanted() else until - time.monotonic()

        for each in depths:
            until += seconds / len(depths)
            if found := self._searched(each, told, time_left):
                root, depth = found, None if each == SOLVE else each
                break
        root.game = self.request.game.name
        root.depth = depth or (self.reply.depth if has_estimates(root) else None)
        _star(root, told.line if self.follows_line or root is own else [])
        for node in _along(root, told.line) if self.is_earlier else _walk(root):
            node.fresh = False
        for node, known in zip(root.children, own.children, strict=True):
            node.fresh &= (node.score, node.bound) != (known.score, known.bound)
        return root

    def _depths(self) -> list[int]:
        """Those at which plain minimax should give the reply's score."""
        request, reply = self.request, self.reply
        if request.depth is not None and reply.stopped in ("solved", "depth"):
            return [final_depth(request)]
        if not (value := value_in(reply)).exact:
            return [reply.depth] if self.plan.strategy.is_minimax and reply.depth else []
        # A quick win may be proved in a game that is far too large to solve.
        return [SOLVE, *([value.plies] if value.plies else [])]

    def _searched(self, depth: int, told: FromReply, time_left: TimeLeft) -> TreeNode | None:
        request, game, line = (
            self.request,
            self.request.game,
            told.line if self.follows_line else [],
        )
        valued = {each.move for each in self.reply.scores if line and each.bound == "exact"}
        known = {
            (*path, move): (bounds[0], bounds[1])
            for at, path, _, children in self.results
            if at == depth
            for move, bounds in children
        }
        search = self.leaves(request, self.plan, depth, time_left)
        source = FromSearches(request, depth, search, known, told if line else None)
        layout = Layout(request, source, self.levels, self.plan.strategy.tree.prunes, valued)

        @cache
        def size(position: Position, levels: int) -> int:
            if not levels or game.result(position) is not None:
                return 1
            if levels == 1:
                return 1 + len(game.moves(position))
            if time_left() <= 0:
                raise OutOfTime
            return 1 + sum(
                size(game.play(position, each), levels - 1) for each in game.moves(position)
            )

        root = None
        with suppress(OutOfTime):
            for source.levels in range(1, min(self.levels, depth) + 1):
                deeper, nodes = layout.tree(line), size(request.position, source.levels)
                # Under a clock, a proof may have overruled that depth's estimates.
                on_line = len(_along(deeper, line)) > min(source.levels, len(line))
                if deeper.score != told.claim.score or not on_line:
                    return None
                root, deeper.minimax_nodes = deeper, nodes
        return root


def _along(node: _Node, line: Sequence[str]) -> list[_Node]:
    """The nodes on a line, as far as they keep the first one's score."""
    for child in node.children:
        if child.move in line[:1] and (child.score, child.bound) == (node.score, node.bound):
            return [node, *_along(child, line[1:])]
    return [node]


def _star(node: _Node, line: Sequence[str]) -> None:
    """Past the line's end, the first move that gives a node its score is the best."""
    node.best = True
    for child in node.children:
        gives_score = child.score is not None and child.score == node.score
        if child.move == line[0] if line else gives_score and child.bound == node.bound:
            _star(child, line[1:])
            return


def _walk(node: _Node) -> Iterator[_Node]:
    yield node
    for child in node.children:
        yield from _walk(child)
