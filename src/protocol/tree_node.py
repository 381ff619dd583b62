"""A scored tree, as front ends show it."""

from dataclasses import dataclass, field


@dataclass(slots=True)
class TreeNode:
    """Scores are all seen by the root's side, and wins are counted from the root."""

    move: str | None
    """The move that leads here; None at the root."""
    board: str
    role: str
    """`max` where the root's side is to move, else `min`."""
    score: int | None
    bound: str | None
    """`exact`, `upper` or `lower`; None, like the score, for a node that has no value."""
    best: bool = False
    """Whether the node lies on the best line."""
    cutoff: bool = False
    """Whether the node was never searched, because a sibling had already settled its parent."""
    children: list["TreeNode"] = field(default_factory=list)
