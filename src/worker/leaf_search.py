"""Runs a compiled search on one leaf, and translates what it finds into the tree's terms."""

from collections.abc import Callable
from typing import NamedTuple
from weakref import WeakValueDictionary

from plystorm.games.rules import Position
from plystorm.protocol.request import Request
from plystorm.scoring.contract import Frame, Scorer, Search
from plystorm.scoring.score import SOLVE, WIN, from_root, to_root
from plystorm.scoring.table import MEGABYTE, TranspositionTable
from plystorm.scoring.value import Range
from plystorm.tree.node import UNKNOWN, Bounds, Leaf, NodeResult, Path, across
from plystorm.tree.search_tree import extra_turns, position_after

MOST_HANDED_FRAMES = 24
MOST_IDLE_SCORERS = 8
SLICE_SECONDS = 0.02
FRESH_TABLE_MB = 16, 128
"""A fresh table is the slot's share of the common one, within these limits."""

TimeLeft = Callable[[], float]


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
        self._idle: dict[Scorer, list[Search]] = {}
        self._fresh: WeakValueDictionary[str, SearchPool] = WeakValueDictionary()
        self._latest: list[SearchPool] = []
        """One for each side of a match."""

    def within(self, table: str | None) -> "SearchPool":
        """The pool over a budget's table. It keeps the latest two named ones, and any in use."""
        if table is None:
            return self
        if (fresh := self._fresh.get(table)) is None:
            self._latest = self._latest[-1:]
            least, most = FRESH_TABLE_MB
            whole = _megabytes(self.table)
            share = min(max(whole // self.table.sharers, least), most, whole)
            # Suspended jobs hold on to theirs, so further ones halve what is left of a third share.
            left = 3 * share - sum([_megabytes(each.table) for each in self._fresh.values()])
            fresh = SearchPool(TranspositionTable(max(min(left // 2, share), 1)))
            self._fresh[table] = fresh
            self._latest.append(fresh)
        return fresh

    def borrow(self, scorer: Scorer) -> Search:
        try:
            return self._idle[scorer].pop()
        except LookupError:
            return scorer.new_search(self.table)

    def give_back(self, scorer: Scorer, search: Search) -> None:
        search.let_go()
        if scorer not in self._idle and len(self._idle) >= MOST_IDLE_SCORERS:
            self._idle.clear()
        self._idle.setdefault(scorer, []).append(search)


def _megabytes(table: TranspositionTable) -> int:
    return table.words.nbytes // MEGABYTE + 1


def settle(
    search: Search, position: Position, ply: int, depth: int, window: Range, time_left: TimeLeft
) -> Range | None:
    """Searches an unfinished position in one go. Depth and scores are counted from the root."""
    _start(search, position, ply, depth, *window)
    while (seconds := time_left()) > 0:
        if search.run(min(seconds, SLICE_SECONDS)):
            lower, upper = search.bounds()
            return (to_root(lower, ply), to_root(upper, ply)) if ply else (lower, upper)
    return None


def _start(search: Search, position: Position, ply: int, depth: int, alpha: int, beta: int) -> None:
    if ply:
        depth = SOLVE if depth == SOLVE else depth - ply
        # A window may lie beyond all that can happen so far from the root.
        alpha, beta = min(from_root(alpha, ply), WIN - 1), max(from_root(beta, ply), 1 - WIN)
    search.start(position, depth, alpha, beta)


class LeafSearch:
    def __init__(self, request: Request, scorer: Scorer, leaf: Leaf, pool: SearchPool) -> None:
        self.leaf = leaf
        self.nodes = 0
        self.settled = False
        self.costly = b""
        """The costly table entries of the last `run`."""
        self._scorer = scorer
        self._listed_plies = 1
        self._request = request
        self._pool = pool
        self._search: Search | None = None
        self._result: list[NodeResult] = []
        self._position = position_after(request, leaf.path)
        if leaf.depth == SOLVE:  # the solver knows no history, and two proofs must not disagree
            self._position = request.game.alone(self._position)

        if (final_score := request.game.final_score(self._position)) is None:
            self._search = pool.borrow(scorer)
            self._start(self._search)
        else:
            score = to_root(final_score, len(leaf.path))
            self.nodes, self.settled = 1, True
            self._result = [(leaf.depth, leaf.path, (score, score, ()), ())]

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

    def _start(self, search: Search) -> None:
        depth, path, alpha, beta = self.leaf
        _start(search, self._position, len(path), depth, alpha, beta)

    def _best_lines(self, search: Search) -> dict[str, list[str]]:
        """The play that begins with other moves than the best."""
        return {}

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
        lines = self._best_lines(search)
        for moves, current in frames:
            ply, again = len(path), extra_turns(self._request, path)
            children = []
            for move, lower, upper in moves:
                lower, upper = across(to_root(lower, ply), to_root(upper, ply), move in again)
                children.append((move, (lower, upper, lines.pop(move, ())[1:])))
            results.append((depth, path, bounds, children))
            if current is None:
                break
            path, bounds = (*path, current), UNKNOWN
        return results
