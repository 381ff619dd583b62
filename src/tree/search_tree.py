"""Everything known about one request: a shallow tree for each depth that is being searched."""

import logging
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import partial

from plystorm.games.rules import Position
from plystorm.protocol.request import Request
from plystorm.scoring.contract import Scorer
from plystorm.scoring.score import HEURISTIC_LIMIT, SOLVE, WIN, from_root, to_root
from plystorm.scoring.value import Range, Value
from plystorm.tree.book_probe import book_of, book_results
from plystorm.tree.iterations import Clock, Iteration
from plystorm.tree.node import UNKNOWN, Node, NodeResult, Path
from plystorm.tree.root_moves import RootMoves
from plystorm.tree.time_policy import TimePolicy

log = logging.getLogger(__name__)


class ContradictoryBounds(Exception):
    """Two proofs disagree, which takes a bug, a corrupt record or rules that vary."""


def position_after(request: Request, path: Iterable[str]) -> Position:
    position = request.position
    for move in path:
        position = request.game.play(position, move)
    return position


def extra_turns(request: Request, path: Path) -> Collection[str]:
    """The moves after this path that leave the same side to move."""
    game = request.game
    if not game.has_extra_turns:
        return ()
    position = position_after(request, path)
    side = position.to_move
    return {move for move in game.moves(position) if game.play(position, move).to_move == side}


def legal_moves(request: Request) -> Sequence[str]:
    over = request.game.result(request.position) is not None
    return () if over else request.game.moves(request.position)


def final_depth(request: Request) -> int:
    """The depth of the last iteration. One that reaches the end of the game is a solve."""
    depth = request.depth
    return SOLVE if depth is None or depth >= request.game.plies_left(request.position) else depth


def window_of(request: Request, scorer: Scorer) -> Range:
    """What a solve must settle. A cheap one finds the value, however little was asked."""
    is_narrow = request.weak or request.at_least is not None
    return (-WIN, WIN) if is_narrow and scorer.is_cheap(request.position, SOLVE) else request.window


class SearchTree(ABC):
    """Each iteration, the search to one depth, has its own root, since their values differ.

    A strategy's subclass says which iterations to search, and what they show together.
    """

    prunes = True

    def __init__(self, request: Request, scorer: Scorer, kept_nodes: int) -> None:
        """`keep_plies` stops listing an iteration's nodes once that has `kept_nodes`."""
        self.request = request
        self.scorer = scorer
        self.moves = legal_moves(request)
        self.all_scores = request.all_scores or not self.prunes
        self.valued = len(self.moves) if self.all_scores else request.lines or 1
        """How many of the root's best moves need their values."""
        self.final_depth = final_depth(request)
        self.iterations: dict[int, Node] = {}
        self.deepest = 0
        """The deepest finished iteration, short of a solve. Shallower ones are dropped."""
        self.size = 0
        """The nodes that have been listed, in all iterations."""
        self.changed: set[tuple[int, Path]] = set()
        """The nodes whose bounds, or whose children's, have changed since this was cleared."""
        self.time_policy = TimePolicy(request)
        self._room: defaultdict[int, int] = defaultdict(lambda: kept_nodes)
        self._solve_window = window_of(request, scorer) if self.prunes else (-WIN, WIN)
        if self.moves and self.prunes and (book := book_of(request)) is not None:
            self.merge(book_results(request, book))

    @abstractmethod
    def iteration(self, clock: Clock, now: float) -> Iteration:
        """What to search at this moment."""

    @abstractmethod
    def reason_to_finish(self) -> str | None:
        """The reply's `stopped`, once every score asked for is settled."""

    @abstractmethod
    def root_moves(self) -> RootMoves:
        """What the iterations, taken together, say of each move."""

    def has_thought_enough(self, clock: Clock, now: float) -> bool:
        """Whether a search on a game clock should end early. Ask it after each time slice."""
        if self.request.clock_ms is None:
            return False
        is_solving = self.iteration(clock, now).depth == SOLVE
        if not self.time_policy.observe(self.deepest, is_solving, now):
            return False
        # A search does not list a move that cannot be the best, such as one that ignores a threat.
        listed = self.iterations[self.deepest].children.values()
        is_forced = sum(each.worth[1] >= -HEURISTIC_LIMIT for each in listed) == 1
        return is_forced or self.time_policy.is_enough(self.root_moves(), clock, now)

    def value_at(self, depth: int, lower: int, upper: int) -> Value:
        """What these bounds of an iteration's prove, and what they estimate."""
        return Value.searched(depth, lower, upper, self.request.game.margins)

    def is_plain(self, depth: int) -> bool:
        """Whether an iteration is plain minimax, so that its nodes may be searched apart."""
        return True

    def values(
        self, depth: int, node: Node, moves: Iterable[str]
    ) -> tuple[Value, dict[str, Value]]:
        """Of a node and of its moves, as its side sees them."""
        most = node.upper
        if most < -HEURISTIC_LIMIT and depth != SOLVE and not node.path:
            # The iteration may have left these out, and they may hold out longer than its own.
            most = max([most, *self._lost_moves().values()])
        ranges = dict.fromkeys(moves, (-WIN, most))
        for move, child in node.children.items():
            ranges[move] = child.worth[0], min(child.worth[1], most)
        if node.line:
            ranges[node.line[0]] = node.lower, ranges[node.line[0]][1]
        distinct = {each: self.value_at(depth, *each) for each in set(ranges.values())}
        values = {move: distinct[each] for move, each in ranges.items()}
        return self.value_at(depth, node.lower, most), values

    def root(self, depth: int) -> Node:
        """The root of an iteration, which begins here if it is new."""
        root = self.iterations.get(depth)
        if root is None:
            root = self.iterations[depth] = Node((), partial(self._contradiction, depth))
            self._list(root, self._moves_to_list(depth))
        return root

    def window(self, depth: int) -> tuple[int, int]:
        """What an iteration must settle: of the root, or else of each move that needs a value."""
        return self._solve_window if depth == SOLVE else (-WIN, WIN)

    def is_finished(self, depth: int) -> bool:
        root = self.iterations.get(depth)
        if root is None:
            return False
        if self.is_by_moves(depth):
            return not any(self.open_moves(depth))
        return root.settles(*self.window(depth))

    def is_by_moves(self, depth: int) -> bool:
        """Whether each of the root's moves has its own search."""
        return self.all_scores or (self.valued > 1 and self.is_plain(depth))

    def open_moves(self, depth: int) -> Iterator[tuple[Node, int, int]]:
        """The root's children that still need a search, each with its own window.

        The best so far need their values. After that, the others need only be shown no better.
        """
        alpha, beta = self.window(depth)

        def secured(child: Node) -> int:
            return min(max(child.worth[0], alpha), beta)

        children = list(self.root(depth).children.values())
        if len(children) <= self.valued:
            return _unsettled(children, alpha, beta)
        children.sort(key=secured, reverse=True)
        best, others = children[: self.valued], children[self.valued :]
        bar = secured(best[-1])
        if bar >= beta or any(_unsettled(best, alpha, beta)):
            return _unsettled(best, alpha, beta)
        return _unsettled(others, bar, bar + 1)

    def next_target(self, node: Node, lower: int, upper: int) -> int | None:
        """Of the solver's next null window. None if these bounds leave the node only one value."""
        if upper - lower <= 2:  # as in a weak solve, whose window's ends are no possible values
            return upper if lower < upper else None
        ply, position = len(node.path), position_after(self.request, node.path)
        target = self.scorer.next_target(position, from_root(lower, ply), from_root(upper, ply))
        return None if target is None else to_root(target, ply)

    def has_room(self, depth: int) -> bool:
        """Whether `keep_plies` may list more of an iteration's nodes."""
        return self._room[depth] > 0

    def expand(self, depth: int, node: Node) -> None:
        """Lists a node's children, if the game and the iteration go on below it, and they fit."""
        if len(node.path) >= depth or not self.has_room(depth):
            return
        position = position_after(self.request, node.path)
        if self.request.game.result(position) is None:
            children = [(move, UNKNOWN) for move in self.request.game.moves(position)]
            self.merge([(depth, node.path, UNKNOWN, children)])

    def merge(self, results: Iterable[NodeResult]) -> None:
        """Records results, parents before children, and folds them up to the root."""
        for depth, path, bounds, children in results:
            lineage = self._lineage(depth, path) if depth >= self.deepest else None
            if lineage is None:
                continue
            for node in lineage:
                node.evidence = None
            node = lineage.pop()
            changed = node.tighten(*bounds)
            if children:
                listed = len(node.children)
                self._list(node, [move for move, _ in children])
                for move, child_bounds in children:
                    changed |= node.children[move].tighten(*child_bounds)
                changed |= node.fold() or len(node.children) > listed
                self.size += len(node.children) - listed
                if not listed:
                    # A selective search lists few moves, but the node's record has them all.
                    self._room[depth] -= len(children if self.is_plain(depth) else self.moves)
            if changed and node.children:
                self.changed.add((depth, node.path))
            while changed and lineage:
                node = lineage.pop()
                self.changed.add((depth, node.path))
                changed = node.fold()
            if self.deepest < depth < SOLVE and self.is_finished(depth):
                self._drop_iterations_before(depth)

    def shrink(self, size: int, kept: Iterable[Path]) -> list[tuple[int, Path]]:
        """Makes leaves of the deepest nodes that do not lead to `kept`, down to about that size.

        They keep their bounds. Returns the nodes that had children, and now have none.
        """
        wanted = {path[:ply] for path in kept for ply in range(len(path) + 1)}
        inner = sorted(self.inner_nodes(), key=lambda each: -len(each[1].path))
        self.size = sum(len(node.children) for _, node in inner)
        emptied = []
        for depth, node in inner:
            if self.size > size and node.path and node.path not in wanted:
                self.size -= len(node.children)
                node.children = {}
                emptied.append((depth, node.path))
            node.evidence = None
        self.changed.difference_update(emptied)
        return emptied

    def find(self, depth: int, path: Path) -> Node | None:
        lineage = self._lineage(depth, path) if depth in self.iterations else None
        return lineage[-1] if lineage else None

    def inner_nodes(self) -> Iterator[tuple[int, Node]]:
        """Each root and each node with children, with its iteration's depth, parents first."""
        for depth, root in self.iterations.items():
            waiting = [root]
            while waiting:
                node = waiting.pop()
                yield depth, node
                waiting += [child for child in node.children.values() if child.children]

    def results(self) -> list[NodeResult]:
        return [node.result(depth) for depth, node in self.inner_nodes()]

    def _list(self, node: Node, moves: Sequence[str]) -> None:
        if new := [move for move in moves if move not in node.children]:
            again = extra_turns(self.request, node.path)
            for move in new:
                node.child(move, move in again)

    def _lineage(self, depth: int, path: Path) -> list[Node] | None:
        """The nodes from the root down a path. None if the tree does not reach that far."""
        lineage = [self.root(depth)]
        for move in path:
            child = lineage[-1].children.get(move)
            if child is None:
                return None
            lineage.append(child)
        return lineage

    def _moves_to_list(self, depth: int) -> Sequence[str]:
        """The root's children from the start. With none, one search takes the root whole."""
        if self.all_scores:
            return self.moves
        if self.is_by_moves(depth):
            known = self.iterations[self.deepest].children if self.deepest else {}
            ranked = sorted(known, key=lambda move: known[move].worth, reverse=True)
            return ranked + [move for move in self.moves if move not in known]
        lost = self._lost_moves()
        if not lost or depth == SOLVE or self.request.depth is not None:
            return ()
        # Under a clock, deepen only the moves that the solver has not seen lose.
        return [move for move in self.iterations[SOLVE].children if move not in lost]

    def _lost_moves(self) -> dict[str, int]:
        """With their upper bounds, as the solver has found them."""
        children = self.iterations[SOLVE].children if SOLVE in self.iterations else {}
        uppers = {move: child.worth[1] for move, child in children.items()}
        return {move: upper for move, upper in uppers.items() if upper < -HEURISTIC_LIMIT}

    def _drop_iterations_before(self, depth: int) -> None:
        self.deepest = depth
        self.iterations = {at: root for at, root in self.iterations.items() if at >= depth}

    def _contradiction(self, depth: int, what: str) -> None:
        """Estimates may differ after an upgrade, and vary by nature unless they are minimax's."""
        if depth == SOLVE:
            raise ContradictoryBounds(what)
        if self.is_plain(depth):
            log.warning("contradictory estimates at depth %d: %s", depth, what)


def _unsettled(nodes: Iterable[Node], alpha: int, beta: int) -> Iterator[tuple[Node, int, int]]:
    for node in nodes:
        if node.lower != node.upper and not node.settles(*(window := node.window(alpha, beta))):
            yield node, *window
