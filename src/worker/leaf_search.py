"""Runs a compiled search on one leaf, and translates what it finds into the tree's terms."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple, cast

from plystorm.games.rules import Position
from plystorm.protocol.request import Request
from plystorm.scoring.contract import Frame, Scorer, Search, SelectiveSearch
from plystorm.scoring.score import SOLVE, WIN, from_root, to_root
from plystorm.scoring.table import TranspositionTable
from plystorm.tree.node import UNKNOWN, Bounds, Leaf, NodeResult, Path, across
from plystorm.tree.search_tree import extra_turns, position_after, scorer_of

MOST_HANDED_FRAMES = 24


class HandOver(NamedTuple):
    """A running search's stack, as nodes for the tree. This is how a search is split."""

    results: list[NodeResult]
    depth: int
    path: Path
    """The leaf that the search is in, once its stack is part of the tree."""


class SearchPool:
    """Lends compiled searches over one table, since a used one starts faster than a new one."""

    def __init__(self, table: TranspositionTable) -> None:
        self.table = table
        self._idle: defaultdict[Scorer, list[Search]] = defaultdict(list)

    def borrow(self, scorer: Scorer) -> Search:
        try:
            return self._idle[scorer].pop()
        except IndexError:
            return scorer.new_search(self.table)

    def give_back(self, scorer: Scorer, search: Search) -> None:
        self._idle[scorer].append(search)


def exact_values(
    request: Request, positions: Iterable[Position], ply: int, depth: int, pool: SearchPool
) -> tuple[list[Bounds], int]:
    """The values of positions at one ply that take too little search to pause, and the nodes."""
    scorer, remaining = scorer_of(request), SOLVE if depth == SOLVE else depth - ply
    search, nodes = pool.borrow(scorer), 0
    values: list[Bounds] = []
    for position in positions:
        if (score := request.game.final_score(position)) is not None:
            values.append((to_root(score, ply), to_root(score, ply), ()))
            nodes += 1
            continue
        search.start(position, remaining, -WIN, WIN)
        while not search.run(1.0):
            pass
        score = to_root(search.bounds()[0], ply)
        values.append((score, score, search.line()))
        nodes += search.nodes
    pool.give_back(scorer, search)
    return values, nodes


class LeafSearch:
    def __init__(self, request: Request, leaf: Leaf, pool: SearchPool) -> None:
        self.leaf = leaf
        self.nodes = 0
        self.settled = False
        self.costly = b""
        """The costly table entries of the last `run`."""
        self._scorer = scorer_of(request)
        self._listed_plies = request.keep_plies if self._scorer.selective else 1
        self._request = request
        self._pool = pool
        self._search: Search | None = None
        self._result: list[NodeResult] = []

        depth, path, alpha, beta = leaf
        ply = len(path)
        position = position_after(request, path)
        final_score = request.game.final_score(position)
        if final_score is None:
            self._search = pool.borrow(self._scorer)
            if self._scorer.selective and not path:
                selective = cast(SelectiveSearch, self._search)
                selective.lines, selective.cooperates = request.lines or 1, True
            remaining = SOLVE if depth == SOLVE else depth - ply
            self._search.start(position, remaining, from_root(alpha, ply), from_root(beta, ply))
        else:
            score = to_root(final_score, ply)
            self.nodes, self.settled = 1, True
            self._result = [(depth, path, (score, score, ()), ())]

    def run(self, seconds: float) -> bool:
        """Returns whether the leaf's window is settled."""
        search = self._search
        if search is None:
            return True
        self.settled = search.run(seconds)
        self.nodes, self.costly = search.nodes, search.take_costly()
        if self.settled:
            # The root's moves go into the reply. Any other leaf's would only swell the tree.
            self._result = self.results(max(0, self._listed_plies - len(self.leaf.path)))
            self.close()
        return self.settled

    def close(self) -> None:
        if self._search is not None:
            self._pool.give_back(self._scorer, self._search)
            self._search = None

    def results(self, frames: int = 0) -> list[NodeResult]:
        """The leaf's bounds so far, and the top of the search's stack if asked."""
        if self._search is None:
            return self._result
        return self._results(self._search, self._search.stack(frames) if frames else [])

    def hand_over(self) -> HandOver:
        """The stack, down to the first node that has one child finished and others waiting.

        Above that node every search is still in its first move, so there is no sign yet that the
        other moves will be needed.
        """
        assert self._search is not None, "a settled search has no stack"
        frames = []
        for frame in self._search.stack(MOST_HANDED_FRAMES):
            frames.append(frame)
            if frame.current in [move for move, _, _ in frame.moves[1:-1]]:
                break
        path = (*self.leaf.path, *(frame.current for frame in frames if frame.current))
        return HandOver(self._results(self._search, frames), self.leaf.depth, path)

    def _results(self, search: Search, frames: list[Frame]) -> list[NodeResult]:
        depth, path = self.leaf.depth, self.leaf.path
        lower, upper = search.bounds()
        line = search.line()
        if not path and not line:
            lower = -WIN  # at the root, a lower bound is of no use without its move
        bounds: Bounds = to_root(lower, len(path)), to_root(upper, len(path)), line
        if not frames:
            return [(depth, path, bounds, ())]
        results: list[NodeResult] = []
        lines = cast(SelectiveSearch, search).best_lines() if self._scorer.selective else {}
        for moves, current in frames:
            ply, again = len(path), extra_turns(self._request, path)
            children = [
                (
                    move,
                    (
                        *across(to_root(lower, ply), to_root(upper, ply), move in again),
                        lines.pop(move, ())[1:],
                    ),
                )
                for move, lower, upper in moves
            ]
            results.append((depth, path, bounds, children))
            if current is None:
                break
            path, bounds = (*path, current), UNKNOWN
        return results
