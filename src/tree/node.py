"""One position in the shallow tree that is kept above the compiled searches.

A node's bounds are seen by the side to move in it, but wins are counted from the root. So a
window passes to a child by negation alone, or unchanged after an extra turn. Bounds only tighten,
which makes every update safe to repeat and to reorder.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from plystorm.scoring.score import WIN

Path = tuple[str, ...]
"""The moves from the root."""

Bounds = tuple[int, int, Sequence[str]]
"""A lower bound, an upper bound, and the play that secures the lower one."""

NodeResult = tuple[int, Path, Bounds, Sequence[tuple[str, Bounds]]]
"""What is known of one node: its iteration's depth, its path, its bounds, and its children's.

The children are either left out or complete: the node's value is the best among them.
"""

UNKNOWN: Bounds = (-WIN, WIN, ())


def across(lower: int, upper: int, again: bool) -> tuple[int, int]:
    """Bounds, or a window, as the side to move at the other end of a move sees them."""
    return (lower, upper) if again else (-upper, -lower)


class Leaf(NamedTuple):
    """A subtree for a compiled search, which ends once the window is settled."""

    depth: int
    path: Path
    alpha: int
    beta: int


class Node:
    __slots__ = (
        "again",
        "children",
        "evidence",
        "line",
        "lower",
        "on_contradiction",
        "path",
        "upper",
    )

    def __init__(
        self, path: Path, on_contradiction: Callable[[str], None], again: bool = False
    ) -> None:
        self.path = path
        self.again = again
        """Whether the side that moved here has an extra turn."""
        self.on_contradiction = on_contradiction
        """Told of bounds that leave no possible value. If it returns, the earlier ones stand."""
        # No game can end sooner than here.
        self.lower = len(path) - WIN
        self.upper = WIN - len(path)
        self.line: Sequence[str] = ()
        self.children: dict[str, Node] = {}
        self.evidence: dict[int, Any] | None = None
        """What evidence.py has worked out, by target. Any change below the node discards it."""

    @property
    def exact(self) -> bool:
        return self.lower == self.upper

    @property
    def bounds(self) -> Bounds:
        return self.lower, self.upper, self.line

    @property
    def worth(self) -> tuple[int, int]:
        """The bounds of the move that leads here, seen by the side that made it."""
        return (self.lower, self.upper) if self.again else (-self.upper, -self.lower)

    def window(self, alpha: int, beta: int) -> tuple[int, int]:
        """The parent's window, as this node's side sees it."""
        return across(alpha, beta, self.again)

    def target(self, target: int) -> int:
        """Likewise the top of a null window."""
        return target if self.again else 1 - target

    def settles(self, alpha: int, beta: int) -> bool:
        """Whether the node needs no more search in this window. This is the tree's cutoff."""
        return self.lower >= beta or self.upper <= alpha or self.lower == self.upper

    def child(self, move: str, again: bool = False) -> "Node":
        child = self.children.get(move)
        if child is None:
            child = self.children[move] = Node((*self.path, move), self.on_contradiction, again)
        return child

    def tighten(self, lower: int, upper: int, line: Sequence[str]) -> bool:
        """Returns whether anything changed."""
        if lower > upper or lower > self.upper or upper < self.lower:
            self.on_contradiction(
                f"the node after [{' '.join(self.path)}] was within {self.lower} to {self.upper}, "
                f"and is now said to be within {lower} to {upper}"
            )
        changed = False
        if upper < self.upper:
            self.upper, changed = max(upper, self.lower), True
        if lower > self.lower:
            self.lower, self.line, changed = min(lower, self.upper), line, True
        elif lower == self.lower and len(line) > len(self.line):
            self.line, changed = line, True
        return changed

    def fold(self) -> bool:
        """Takes the max over the children, which is the min for the other side."""
        children = list(self.children.values())
        lowers, uppers = zip(*[child.worth for child in children], strict=True)
        best = children[lowers.index(lower := max(lowers))]
        line = (best.path[-1], *best.line) if best.exact else best.path[-1:]
        return self.tighten(lower, max(uppers), line)

    def result(self, depth: int) -> NodeResult:
        children = [(move, child.bounds) for move, child in self.children.items()]
        return depth, self.path, self.bounds, children
