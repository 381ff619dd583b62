"""Scores, replies and users' own text, in a form that is fit to show."""

from collections.abc import Mapping

from plystorm.games.wording import counted
from plystorm.protocol.reply import After, Reply
from plystorm.scoring.score import WIN, is_decisive

_BOUND_SIGNS = {"upper": "<=", "lower": ">="}
_STOPS = {
    "solved": "Solved",
    "depth": "Searched to depth {}",
    "time": "Out of time at depth {}",
    "deadline": "Due at depth {}",
    "cancelled": "Interrupted at depth {}",
    "limit": "Stopped at the limit on stored nodes",
}


def printable(text: str) -> str:
    """Spells out control characters, so that a user's text cannot drive the terminal."""
    if text.isprintable():
        return text
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)


def value_label(score: int | None, bound: str | None, outcome: str | None = None) -> str:
    """Such as `win 3`, `draw`, `+120`, `<=loss 8` or `win by 4`. A bare count is of plies."""
    if score is None:
        return outcome or "?"
    if is_decisive(score):
        value = f"{'win' if score > 0 else 'loss'} {WIN - abs(score)}"
    elif outcome in ("win", "loss"):
        value = f"{outcome} by {abs(score)}"
    else:
        value = "draw" if outcome == "draw" else f"{score:+}" if score else "0"
    return _BOUND_SIGNS.get(bound or "", "") + value


def verdict(reply: Reply) -> str:
    if reply.move is None:
        return ending(reply.after)
    play = f"{reply.to_move} plays {reply.move}"
    if reply.reached is not None:
        return f"{play}. The value {'reaches' if reply.reached else 'is below'} the given score."
    if reply.score is None:
        return f"{play}, which there was no time to search."
    if reply.outcome is None:
        return f"{play}, with a score of {value_label(reply.score, None)}."
    if reply.outcome == "draw":
        return f"{play}, and best play is a draw."
    ends = "and wins" if reply.outcome == "win" else "but loses"
    if reply.plies is None:
        return f"{play} {ends} by {abs(reply.score)}{'' if reply.exact else ' or more'}."
    if reply.plies == 1:
        return f"{play} {ends}."
    return f"{play} {ends} {'in' if reply.exact else 'within'} {reply.plies} plies."


def ending(after: After, names: Mapping[str, str] | None = None) -> str:
    """`names` holds other symbols for X and O."""
    if not after.over:
        return "The game is not finished."
    winner = names[after.winner] if names and after.winner else after.winner
    return f"The game is over: {f'{winner} has won' if winner else 'it is a draw'}."


def effort(reply: Reply) -> str:
    how = _STOPS.get(reply.stopped or "", "Depth {}").format(reply.depth)
    return f"{how}: {counted(reply.nodes, 'node')} in {duration(reply.elapsed_ms)}."


def tree_size(reply: Reply) -> str | None:
    sizes = {"positions": reply.positions, "leaves": reply.leaves, "games": reply.games}
    known = [f"{name} {size:,}" for name, size in sizes.items() if size is not None]
    return f"The tree: {', '.join(known)}." if known else None


def duration(milliseconds: float) -> str:
    return f"{milliseconds:.1f} ms" if milliseconds < 1000 else f"{milliseconds / 1000:.1f} s"
