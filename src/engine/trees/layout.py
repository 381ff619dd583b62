"""Lays a tree out as alpha-beta is taught: move by move, in the game's order.

Its bounds come from a source. So this decides nothing, and only shows a result.
"""

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from typing import NamedTuple

from plystorm.engine.pictured import TreeNode
from plystorm.games.rules import Position
from plystorm.protocol.request import Request
from plystorm.scoring.score import SOLVE, WIN
from plystorm.scoring.value import Claim, Range, Value
from plystorm.tree.node import Path
from plystorm.tree.reply_fields import position_status


class Finding(NamedTuple):
    """Of one node, as the root's side sees it."""

    claim: Claim
    value: Value
    """All that is proved, which may be more than the claim."""
    fresh: bool = False
    cutoff: bool = False

    @classmethod
    def of(cls, claim: Claim) -> "Finding":
        return cls(claim, Value.claimed(claim))


CUT_OFF = Finding(Claim(), Value(), cutoff=True)


class Source(ABC):
    """Windows are seen by the root's side."""

    depth = SOLVE
    """How far its estimates look."""

    @abstractmethod
    def opens(self, path: Path) -> bool:
        """Whether it knows anything of the moves of this node, whose parent it has opened."""

    @abstractmethod
    def told(self, path: Path, position: Position, window: Range) -> Finding | None:
        """None leaves a node to its children, or at a leaf to `search`."""

    def search(self, path: Path, position: Position, window: Range) -> Finding:
        return Finding.of(Claim())


class Layout:
    def __init__(
        self, request: Request, source: Source, levels: int, prunes: bool, valued: Collection[str]
    ) -> None:
        """The root's moves in `valued` get their values, and not just bounds."""
        self._request, self._source, self._levels = request, source, levels
        self._prunes, self._valued = prunes, valued

    def tree(self, line: Sequence[str]) -> TreeNode:
        """Of equal moves, those of `line` count as the best."""
        return self._visit(self._request.position, (), -WIN, WIN, line)[0]

    def _visit(
        self, position: Position, path: Path, alpha: int, beta: int, line: Sequence[str]
    ) -> tuple[TreeNode, Finding]:
        game, source, ply = self._request.game, self._source, len(path)
        is_max = position.to_move == self._request.position.to_move
        role, move = "max" if is_max else "min", path[-1] if path else None
        node = TreeNode(move, game.format(position), role, None, None, to_move=position.to_move)
        found = source.told(path, position, (alpha, beta))
        if found and found.cutoff:
            node.cutoff = True
            return node, found

        node.alpha, node.beta = (None if abs(each) == WIN else each for each in (alpha, beta))
        if (score := game.final_score(position)) is not None:
            value = Value(score, score).across(is_max, ply)
            found = Finding(value.shown(), value)
            node.leaf, node.winner = "over", position_status(game, position)["winner"]
        elif ply < min(self._levels, source.depth) and source.opens(path):
            findings = self._open(node, position, path, alpha, beta, line)
            found = found or _fold(findings, is_max)
        else:
            found = found or source.search(path, position, (alpha, beta))
            why = "depth" if ply == source.depth else "levels" if ply == self._levels else "time"
            node.leaf = None if found.claim.score is None else why
        node.score, node.bound, node.proved = found.claim
        node.outcome, node.fresh = Value.claimed(found.claim).outcome, found.fresh
        return node, found

    def _open(
        self,
        node: TreeNode,
        position: Position,
        path: Path,
        alpha: int,
        beta: int,
        line: Sequence[str],
    ) -> list[Finding]:
        game, is_max, findings = self._request.game, node.role == "max", list[Finding]()
        for move in game.moves(position):
            # The line's move must get its value even if an earlier one is as good.
            follows = line[1:] if move in line[:1] else None
            room = follows is not None and alpha < beta and bool(findings)
            low, high = max(alpha - (room and is_max), -WIN), min(beta + (room and not is_max), WIN)
            if not path and move in self._valued:
                low = -WIN
            after = game.play(position, move)
            child, found = self._visit(after, (*path, move), low, high, follows or [])
            node.children.append(child)
            findings.append(found)
            if self._prunes:
                lower, upper = found.claim.range
                alpha, beta = (max(alpha, lower), beta) if is_max else (alpha, min(beta, upper))
        return findings


def _fold(children: list[Finding], is_max: bool) -> Finding:
    """Takes a node's score from nothing but what its children show."""
    claims = [each.claim.across(is_max) for each in children]
    best = max(each.score for each in claims if each.score is not None)
    lower, upper, *_ = Value.best_of(Value(*each.range) for each in claims)
    value = Value.best_of(each.value.across(is_max) for each in children)
    claim = value.claim(best, "upper" if lower < best else "exact" if upper == best else "lower")
    return Finding(claim.across(is_max), value.across(is_max), any(each.fresh for each in children))
