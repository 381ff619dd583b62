"""Alpha-beta that gives plain minimax's scores: ever deeper, and to the end of the game."""

from collections.abc import Mapping
from functools import partial

from plystorm.coordinator.open_search import OpenSearch
from plystorm.scoring.catalog import scorer_for
from plystorm.scoring.score import SOLVE, is_decisive
from plystorm.scoring.value import Value
from plystorm.tree.iterations import Clock, Iteration
from plystorm.tree.node import Node
from plystorm.tree.plan import Strategy
from plystorm.tree.root_moves import (
    RootMoves,
    are_settled,
    best_move,
    game_over,
    solved_depth,
    with_mirror_images,
)
from plystorm.tree.search_tree import SearchTree
from plystorm.worker.leaf_search import LeafSearch
from plystorm.worker.running_job import RunningJob

FORCED_MOVE_DEPTH = 4
"""With one legal move there is nothing to choose, and the search only gives it a score."""
SOUND_DEPTH = 10
"""Deep enough to play on, so that the solver can be given its turn."""
# The solver's turn begins by the first of these shares of the time, and ends at the second.
SOLVER_TURN = 0.4, 0.75
SOLVER_TURN_IF_ASKED = 0.05, 1.0
SHORTEST_SOLVER_TURN = 0.005


class ExactTree(SearchTree):
    def iteration(self, clock: Clock, now: float) -> Iteration:
        request, final, deeper = self.request, self.final_depth, self.deepest + 1
        if self.scorer.is_cheap(request.position, final):
            return Iteration(final, clock.end)
        near_the_end = deeper >= request.game.plies_left(request.position)
        if final == SOLVE and (near_the_end or not request.is_timed):
            return Iteration(SOLVE, clock.end)
        if request.depth is not None or not self.is_plain(deeper):
            return Iteration(deeper, clock.end)

        shares = SOLVER_TURN_IF_ASKED if request.solve else SOLVER_TURN
        return self._deeper_or_solver(clock, now, shares, SOUND_DEPTH)

    def _deeper_or_solver(
        self, clock: Clock, now: float, shares: tuple[float, float], sound_depth: int
    ) -> Iteration:
        begin, end = (clock.start + share * self.time_policy.span(clock) for share in shares)
        if now >= end or end - begin < SHORTEST_SOLVER_TURN:
            return Iteration(self.deepest + 1, clock.end)
        if self.deepest < sound_depth and now < begin:
            return Iteration(self.deepest + 1, begin)
        return Iteration(SOLVE, end)

    def reason_to_finish(self) -> str | None:
        if not self.moves or self.is_finished(SOLVE) or self._is_decided():
            return "solved"
        only_timed = self.request.depth is None and not self.request.solve and self.prunes
        forced = only_timed and len(self.moves) == 1 and self.deepest >= FORCED_MOVE_DEPTH
        return "depth" if forced or self.deepest == self.final_depth else None

    def root_moves(self) -> RootMoves:
        """By the deepest finished iteration, or else the first. Proofs overrule its estimates."""
        if not self.moves:
            return game_over(self.request)
        depth = SOLVE if self.is_finished(SOLVE) else max(1, self.deepest)
        root, proofs = self.root(depth), self._proofs()
        # A search leaves out only moves that are no better than one that it lists.
        listed = {
            move for each in self._trusted().values() for move in (*each.children, *each.line[:1])
        }
        estimates = self.values(depth, root, self.moves)[1]
        is_solved = depth == SOLVE or self._is_decided()
        values = {
            move: estimates[move].within(proofs[move])
            for move in self.moves
            if move in listed or not listed
        }
        found = self._ranked(root, values, proofs, is_solved)
        if is_solved:
            line = found.line_from(found.best or "")
            found.depth = solved_depth(self.request, self.deepest, line)
        return found

    def _ranked(
        self, root: Node, values: dict[str, Value], proofs: Mapping[str, Value], is_solved: bool
    ) -> RootMoves:
        # Of equal moves the book follows only its own, which heads the root's line.
        favoured = root.line[:1] if is_solved and self.valued == 1 else ()
        best = best_move([*favoured, *values], values, self.request.window[1])
        moves = with_mirror_images(self.request, self.moves, values)
        line_from = partial(self._line_from, root, proofs)
        value = Value.best_of(proofs.values())
        return RootMoves(value, moves, best, line_from, self.deepest)

    def _line_from(self, root: Node, proofs: Mapping[str, Value], move: str) -> list[str]:
        """The play that goes with a proof is that of the iteration which found it."""
        if proofs[move].outcome is None or list(self._trusted().values()) == [root]:
            return self._line(root, move)
        lines = [
            self._line(each, move)
            for depth, each in self._trusted().items()
            if self.values(depth, each, self.moves)[1][move][:2] == proofs[move][:2]
        ]
        return max(lines, key=len, default=[move])

    def _line(self, root: Node, move: str) -> list[str]:
        child = root.children.get(move)
        line = [move, *child.line] if child is not None and child.exact else [move]
        return list(root.line) if len(root.line) > len(line) and root.line[0] == move else line

    def _is_decided(self) -> bool:
        """Whether wins and losses within the horizon have settled all that was asked."""
        if not self.deepest or not is_decisive(self.iterations[self.deepest].lower):
            return False
        return self._is_enough(list(self._proofs().values()))

    def _is_enough(self, proofs: list[Value]) -> bool:
        return are_settled(proofs, self.valued, self.window(SOLVE))

    def _trusted(self) -> dict[int, Node]:
        """A finished solve stands alone, and so does the iteration of a request with `depth`."""
        if self.is_finished(SOLVE):
            return {SOLVE: self.iterations[SOLVE]}
        if self.request.depth is not None and self.deepest:
            return {self.deepest: self.iterations[self.deepest]}
        return self.iterations

    def _proofs(self) -> dict[str, Value]:
        proofs = dict.fromkeys(self.moves, Value())
        for depth, root in self._trusted().items():
            for move, value in self.values(depth, root, self.moves)[1].items():
                proofs[move] = proofs[move].within(value)
        for move, twin in self.request.game.symmetric_moves(self.request.position):
            if move in proofs:
                proofs[move] = proofs[move].within(proofs[twin])
        return proofs


STRATEGY = Strategy(
    precedence=0,
    takes=lambda request: True,
    scorer=scorer_for,
    tree=ExactTree,
    open_request=OpenSearch,
    running_job=RunningJob,
    leaf_search=LeafSearch,
    is_quick=True,
)
