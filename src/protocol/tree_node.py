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
    to_move: str | None = None
    proved: bool = False
    """Whether the score, or its bound, is of the game's true value. If not, it is an estimate."""
    fresh: bool = False
    """In an earlier request's tree: whether the score is from a new search."""
    leaf: str | None = None
    """Why a searched node has no children: `over`, `depth`, `levels` or `time`."""
    winner: str | None = None
    alpha: int | None = None
    beta: int | None = None
    """The window with which the node was entered. None is no limit."""
    game: str | None = None
    """This and the next two are set at the root alone."""
    depth: int | None = None
    """How far the estimates look ahead. None in a search to the end."""
    minimax_nodes: int | None = None
    """How many nodes these levels would have with no cutoffs."""
    outcome: str | None = None
    """For the root's side, if the score proves one."""
