"""The tree of an answered request. It always has that request's own score and line."""

import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass

from plystorm.engine.trees.from_reply import best_line, extend, tree_in
from plystorm.engine.trees.textbook import OutOfTime, Textbook
from plystorm.protocol.reply import Reply
from plystorm.protocol.request import Request
from plystorm.protocol.tree_node import TreeNode
from plystorm.scoring.catalog import scorer_for
from plystorm.scoring.score import SOLVE
from plystorm.tree.node import NodeResult
from plystorm.tree.search_tree import final_depth, position_after, scorer_of
from plystorm.worker.leaf_search import SearchPool

EARLIER_SECONDS = 3.0
"""How long the lower levels of an earlier request's tree may be searched for."""


@dataclass(frozen=True)
class ShownTree:
    request: Request
    reply: Reply
    levels: int
    pool: SearchPool
    results: Iterable[NodeResult] = ()
    """What the store still has of the request's search."""
    is_earlier: bool = True
    """Whether the reply was given before, so that what is searched now must be marked."""
    follows_line: bool = True
    """If not, nothing but the score is taken from the reply."""

    def build(self, seconds: float, is_unwanted: Callable[[], bool]) -> TreeNode:
        """As many levels as there is time for. Below them, only the line is opened."""
        root = own = tree_in(self.request, self.reply, self.levels)
        depth = None if own.proved and self.reply.exact else self.reply.depth
        depths = self._depths() if own.children and own.bound == "exact" else []
        for each in depths:
            until = time.monotonic() + seconds / len(depths)
            found = self._searched(each, own, lambda: time.monotonic() > until or is_unwanted())  # noqa: B023
            if found:
                root, depth = found, None if each == SOLVE else each
                break
        root.game, root.depth = self.request.game.name, depth
        _star(root, best_line(self.reply) if self.follows_line or root is own else [])
        self._mark_fresh(root, own)
        return root

    def _depths(self) -> list[int]:
        """Those at which plain minimax should give the reply's score."""
        request, reply = self.request, self.reply
        if request.depth is not None and reply.stopped in ("solved", "depth"):
            return [final_depth(request)]
        if not reply.exact:
            return [] if scorer_of(request).selective or not reply.depth else [reply.depth]
        # A quick win may be proved in a game that is far too large to solve.
        return [SOLVE, *([reply.plies] if reply.plies else [])]

    def _searched(
        self, depth: int, own: TreeNode, must_stop: Callable[[], bool]
    ) -> TreeNode | None:
        request, scorer = self.request, scorer_for(self.request.game)
        line = best_line(self.reply) if self.follows_line else []
        valued = {each.move for each in self.reply.scores if line and each.bound == "exact"}
        known = {
            (*path, move): (bounds[0], bounds[1])
            for at, path, _, children in self.results
            if at == depth
            for move, bounds in children
        }
        search, root, shown = self.pool.borrow(scorer), None, 0
        textbook = Textbook(request, depth, search, known, must_stop)
        with suppress(OutOfTime):
            while shown < min(self.levels, depth):
                root, shown = textbook.tree(shown + 1, line, valued), shown + 1
                # Under a clock, a proof may have overruled that depth's estimates.
                if root.score != own.score or len(_along(root, line)) <= min(shown, len(line)):
                    root = None
                    break
        self.pool.give_back(scorer, search)
        if root is not None and shown < min(self.levels, depth):
            _mark_unopened(root)
            if len(line) > shown:
                position = position_after(request, line[:shown])
                extend(_along(root, line)[-1], request, position, shown, line[shown:], self.levels)
        return root

    def _mark_fresh(self, root: TreeNode, own: TreeNode) -> None:
        for node in _walk(root) if not self.is_earlier else _along(root, best_line(self.reply)):
            node.fresh = False
        for node, told in zip(root.children, own.children, strict=True):
            node.fresh &= (node.score, node.bound) != (told.score, told.bound)


def _along(node: TreeNode, line: list[str]) -> list[TreeNode]:
    """The nodes on a line, as far as they keep the first one's score."""
    for child in node.children:
        if [child.move] == line[:1] and (child.score, child.bound) == (node.score, node.bound):
            return [node, *_along(child, line[1:])]
    return [node]


def _star(node: TreeNode, line: list[str]) -> None:
    """Past the line's end, the first move that gives a node its score is the best."""
    node.best = True
    for child in node.children:
        gives_score = child.score is not None and (child.score, child.bound) == (
            node.score,
            node.bound,
        )
        if child.move == line[0] if line else gives_score:
            _star(child, line[1:])
            return


def _mark_unopened(root: TreeNode) -> None:
    for node in _walk(root):
        node.leaf = "time" if node.leaf == "levels" else node.leaf


def _walk(node: TreeNode) -> list[TreeNode]:
    return [node, *(each for child in node.children for each in _walk(child))]
