"""Alpha-beta as it is taught, over the levels that are shown: move by move, in the game's order.

The game's own search scores the leaves. So this decides nothing, and only lays a result out.
"""

from collections.abc import Callable, Collection, Mapping, Sequence

from plystorm.engine.trees.nodes import bare_node, proves_an_end, settle_if_over
from plystorm.games.rules import Position
from plystorm.protocol.request import Request
from plystorm.protocol.tree_node import TreeNode
from plystorm.scoring.book import book_for
from plystorm.scoring.contract import Search
from plystorm.scoring.score import SOLVE, WIN, from_root, to_root
from plystorm.tree.node import Path, across

SLICE_SECONDS = 0.02

Known = Mapping[Path, tuple[int, int]]
"""Bounds that the request has proved, as a `Node` holds them."""


class OutOfTime(Exception):
    pass


class Textbook:
    def __init__(
        self,
        request: Request,
        depth: int,
        search: Search,
        known: Known,
        must_stop: Callable[[], bool],
    ) -> None:
        self._request, self._depth, self._search = request, depth, search
        self._known, self._must_stop = known, must_stop
        self._book = book_for(request.game) if request.book and depth == SOLVE else None
        self._seen: dict[tuple[Position, int], tuple[int, int]] = {}
        self._sizes: dict[tuple[Position, int], int] = {}

    def tree(self, levels: int, line: Sequence[str], valued: Collection[str]) -> TreeNode:
        """Of equal moves, those of `line` count as the best. Raises OutOfTime.

        The root's moves in `valued` get their values, and not just bounds.
        """
        self._valued = valued
        position = self._request.position
        root = bare_node(self._request, position, None)
        self._visit(root, position, (), levels, -WIN, WIN, line)
        root.minimax_nodes = self._size(position, min(levels, self._depth))
        return root

    def _visit(
        self,
        node: TreeNode,
        position: Position,
        path: Path,
        levels: int,
        alpha: int,
        beta: int,
        line: Sequence[str],
    ) -> None:
        request, game, is_max = self._request, self._request.game, node.role == "max"
        node.alpha, node.beta = (None if abs(each) == WIN else each for each in (alpha, beta))
        if settle_if_over(node, request, position, len(path)):
            return
        if len(path) in (levels, self._depth):
            self._score_leaf(node, position, path, alpha, beta)
            return
        for move in game.moves(position):
            after = game.play(position, move)
            node.children.append(child := bare_node(request, after, move))
            if alpha >= beta:
                child.cutoff = True
                continue
            # The line's move must get its value even if an earlier one is as good.
            follows = line[1:] if line[:1] == [move] else None
            room = follows is not None and any(each.score is not None for each in node.children)
            low, high = max(alpha - (room and is_max), -WIN), min(beta + (room and not is_max), WIN)
            if not path and move in self._valued:
                low = -WIN
            self._visit(child, after, (*path, move), levels, low, high, follows or [])
            assert child.score is not None
            if not request.full_tree:
                alpha, beta = (
                    (max(alpha, child.score), beta) if is_max else (alpha, min(beta, child.score))
                )
        _fold(node, self._depth == SOLVE)

    def _score_leaf(
        self, node: TreeNode, position: Position, path: Path, alpha: int, beta: int
    ) -> None:
        is_max, ply = node.role == "max", len(path)
        low, high = across(alpha, beta, is_max)

        def settle(lower: int, upper: int) -> bool:
            return lower >= high or upper <= low or lower == upper

        bounds = self._known.get(path, (-WIN, WIN))
        node.fresh = not settle(*bounds)
        if node.fresh:
            bounds = self._seen.get((position, ply), (-WIN, WIN))
        if not settle(*bounds):
            bounds = self._seen[position, ply] = self._searched(position, ply, low, high)
        lower, upper = across(*bounds, is_max)
        node.bound = "exact" if lower == upper else "lower" if lower >= beta else "upper"
        node.score = upper if node.bound == "upper" else lower
        node.proved = self._depth == SOLVE or proves_an_end(node.score, node.bound)
        node.leaf = "depth" if ply == self._depth else "levels"

    def _searched(self, position: Position, ply: int, alpha: int, beta: int) -> tuple[int, int]:
        if self._must_stop():
            raise OutOfTime
        if self._book is not None and (entry := self._book.look_up(position)):
            return to_root(entry.score, ply), to_root(entry.score, ply)
        soonest = WIN - ply - 1
        if alpha >= soonest or beta <= -soonest:
            # No end comes soon enough to matter. That is all that a solve needs to say.
            if self._depth == SOLVE:
                return -soonest, soonest
            alpha, beta = -WIN, WIN
        depth = SOLVE if self._depth == SOLVE else self._depth - ply
        self._search.start(position, depth, from_root(alpha, ply), from_root(beta, ply))
        while not self._search.run(SLICE_SECONDS):
            if self._must_stop():
                raise OutOfTime
        lower, upper = self._search.bounds()
        return to_root(lower, ply), to_root(upper, ply)

    def _size(self, position: Position, levels: int) -> int:
        game = self._request.game
        if not levels or game.result(position) is not None:
            return 1
        if levels == 1:
            return 1 + len(game.moves(position))
        if (position, levels) not in self._sizes:
            if self._must_stop():
                raise OutOfTime
            below = (
                self._size(game.play(position, each), levels - 1) for each in game.moves(position)
            )
            self._sizes[position, levels] = 1 + sum(below)
        return self._sizes[position, levels]


def _fold(node: TreeNode, is_solve: bool) -> None:
    """Takes a node's score from nothing but what its children show."""
    sign, at_least, at_most = (
        (1, "lower", "upper") if node.role == "max" else (-1, "upper", "lower")
    )
    scored = [(sign * each.score, each.bound) for each in node.children if each.score is not None]
    best = max(score for score, _ in scored)
    is_secured = any(score == best and bound != at_most for score, bound in scored)
    is_capped = len(scored) == len(node.children) and all(bound != at_least for _, bound in scored)
    node.score = sign * best
    node.bound = at_most if not is_secured else "exact" if is_capped else at_least
    are_proved = all(each.proved for each in node.children)
    node.proved = is_solve or are_proved or proves_an_end(node.score, node.bound)
    node.fresh = any(each.fresh for each in node.children)
