"""What the iterations of a search, taken together, say about each move at the root."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from plystorm.scoring.score import HEURISTIC_LIMIT, SOLVE, WIN
from plystorm.tree.node import Node
from plystorm.tree.search_tree import SearchTree

Range = tuple[int, int]
"""A lower and an upper bound, seen by the side to move at the root."""


class BoundedScore(NamedTuple):
    """The one number that stands for a range."""

    score: int
    bound: str

    @property
    def merit(self) -> tuple[int, bool]:
        """Of two moves with one score, the one that is known to reach it is the better."""
        return self.score, self.bound != "upper"


class RootMoves(NamedTuple):
    """The move to play, and what is known of every move."""

    move: str
    line: list[str]
    scores: dict[str, BoundedScore]
    """The moves that were searched."""
    proved: dict[str, Range]
    """Every move's true value lies in its range."""


def is_solved(tree: SearchTree) -> bool:
    """Whether the true value is known of the position, and of each move that needs one.

    A selective search looks for no quicker end than the first that it proves.
    """
    if not tree.moves or tree.is_finished(SOLVE):
        return True
    if not tree.deepest or abs(tree.iterations[tree.deepest].lower) <= HEURISTIC_LIMIT:
        return False
    # The nth best value lies between the nth best lower bound and the nth best upper one.
    lowers, uppers = (
        sorted(each, reverse=True) for each in zip(*_proved(tree).values(), strict=True)
    )
    ranges = list(zip(lowers, uppers, strict=True))[: tree.valued]
    if tree.scorer.selective:
        return all(lower > HEURISTIC_LIMIT or upper < -HEURISTIC_LIMIT for lower, upper in ranges)
    alpha, beta = tree.window(SOLVE)
    return all(lower == upper or lower >= beta or upper <= alpha for lower, upper in ranges)


def bounded_score(lower: int, upper: int, ply: int, best: bool) -> BoundedScore | None:
    """The best move shows its lower bound, and the others their upper. None if nothing is known.

    The bounds are seen by the side that moves, and `ply` counts the move itself.
    """
    if lower == upper:
        return BoundedScore(lower, "exact")
    # A move that does not end the game loses at the next ply at worst, or wins at the one after.
    has_lower, has_upper = lower > ply + 1 - WIN, upper < WIN - ply - 2
    # That a move loses no sooner than some ply is no reason to choose it, unless it surely loses.
    chosen_for_it = best and not lower < -HEURISTIC_LIMIT <= upper
    if has_lower and (chosen_for_it or not has_upper):
        return BoundedScore(lower, "lower")
    return BoundedScore(upper, "upper") if has_upper else None


def rank_root_moves(tree: SearchTree) -> RootMoves:
    """By the deepest finished iteration, or else the first. Proofs overrule its estimates."""
    solved = tree.is_finished(SOLVE)
    if solved and tree.is_by_moves(SOLVE):
        return _rank_settled(tree.iterations[SOLVE], tree.window(SOLVE)[1])
    root = _last_finished(tree)
    estimates = _ranges(tree, root)
    if solved:
        proved = estimates
        listed = root.children.keys() | root.line[:1]
    elif tree.scorer.selective:
        proved = _proved(tree)
        root, estimates = _latest_estimates(tree)
        won = {move for move, (lower, _) in proved.items() if lower > HEURISTIC_LIMIT}
        estimates = {
            move: _within(estimates.get(move, proved[move]), proved[move])
            for move in estimates.keys() | won
        }
        listed = set(estimates)
    else:
        proved = _proved(tree)
        for move, twin in tree.request.game.symmetric_moves(tree.request.position):
            if move in proved:
                proved[move] = _intersection(proved[move], proved[twin])
        listed = {
            move for each in _trusted(tree).values() for move in (*each.children, *each.line[:1])
        }
        if tree.request.solve and tree.request.game.is_plugin and is_solved(tree):
            estimates = proved  # the fallback search has solved it, and nobody asked for estimates
        estimates = {move: _within(estimates[move], proved[move]) for move in tree.moves}
    # A search leaves out only moves that are no better than one that it lists.
    candidates = [move for move in tree.moves if move in listed] or tree.moves
    # Of equal moves the book follows only its own, which heads the root's line.
    favoured = root.line[:1] if solved else ()
    move = _best([*favoured, *candidates], estimates, proved)

    scores = {}
    for each in candidates:
        if score := bounded_score(*estimates[each], 1, each == move):
            scores[each] = score
    if solved or tree.deepest:
        scores.setdefault(move, BoundedScore(estimates[move][0], "lower"))
    return RootMoves(move, _line(root, move), scores, proved)


def rank_solved(
    moves: Sequence[str], value: int, line: list[str], searched: Iterable[tuple[str, int, int]]
) -> RootMoves:
    """What `rank_root_moves` makes of a solve that one search has settled, from its top frame."""
    scores, proved = {}, dict.fromkeys(moves, (-WIN, value))
    for move, lower, upper in searched:
        bounds = proved[move] = (value, value) if move == line[0] else (lower, min(upper, value))
        if score := bounded_score(*bounds, 1, move == line[0]):
            scores[move] = score
    return RootMoves(line[0], line, scores, proved)


def line_from(tree: SearchTree, move: str) -> list[str]:
    """The best play that is known after any one of the root's moves, beginning with it."""
    root = _last_finished(tree)
    if tree.scorer.selective and move in root.children:  # its wins and losses are only bounds
        return [move, *root.children[move].line]
    return _line(root, move)


def _rank_settled(root: Node, beta: int) -> RootMoves:
    """Each move shows its value, or the bound that settles it. Ties go to the game's order."""
    scores, proved = {}, {}
    for move, child in root.children.items():
        lower, upper = proved[move] = child.worth
        if lower >= beta or lower == upper:
            scores[move] = BoundedScore(lower, "exact" if lower == upper else "lower")
        elif upper < beta:
            scores[move] = BoundedScore(upper, "upper")
    best = max(scores, key=lambda move: scores[move].merit)
    return RootMoves(best, _line(root, best), scores, proved)


def _last_finished(tree: SearchTree) -> Node:
    return tree.root(SOLVE if tree.is_finished(SOLVE) else max(1, tree.deepest))


def _latest_estimates(tree: SearchTree) -> tuple[Node, dict[str, Range]]:
    """Of the moves that a selective search has looked at, with the iteration that has the best.

    The deeper, unfinished iteration counts once it has searched the move that the finished one
    chose. If it has refuted that move and found no other yet, the next one that it tries stands in.
    """
    root = tree.iterations[tree.deepest]
    estimates = _searched(root)
    deeper = tree.iterations.get(tree.deepest + 1)
    if deeper is None or tree.valued > 1:
        return root, estimates
    fresh = _searched(deeper)
    lost = {move for move, (_, upper) in fresh.items() if upper < -HEURISTIC_LIMIT}
    if fresh.get(root.line[0], (-WIN, WIN))[1] <= deeper.lower:
        older = {move: (-WIN, min(upper, deeper.lower)) for move, (_, upper) in estimates.items()}
        return deeper, older | fresh
    if root.line[0] in lost:
        for move in [each for each in deeper.children if each not in lost][:1]:
            estimates.setdefault(move, (-WIN, root.lower))
    return root, estimates


def _searched(root: Node) -> dict[str, Range]:
    """Of a selective search's decisive bounds, only those that prove the result mean anything."""
    ranges = {move: child.worth for move, child in root.children.items()}
    ranges = {move: each for move, each in ranges.items() if each != (1 - WIN, WIN - 1)}
    if root.line and root.lower > 1 - WIN:
        ranges[root.line[0]] = root.lower, max(root.lower, ranges.get(root.line[0], (0, -WIN))[1])
    return {
        move: (
            lower if lower >= -HEURISTIC_LIMIT else -WIN,
            upper if upper <= HEURISTIC_LIMIT else WIN,
        )
        for move, (lower, upper) in ranges.items()
    }


def _best(moves: list[str], estimates: dict[str, Range], proved: dict[str, Range]) -> str:
    """A secured win or draw, else the best estimate among the moves that are not seen to lose.

    Ties go to the first of `moves`.
    """

    def merit(move: str) -> tuple[int, bool, int, int]:
        lower, upper = estimates[move]
        alive = upper >= -HEURISTIC_LIMIT
        # "It loses no sooner than ply n" tells how far a move was searched, not how good it is.
        if alive and lower < -HEURISTIC_LIMIT:
            lower = -WIN
        return max(proved[move][0], -1), alive, lower, upper

    return max(moves, key=merit)


def _line(root: Node, move: str) -> list[str]:
    child = root.children.get(move)
    line = [move, *child.line] if child is not None and child.exact else [move]
    return list(root.line) if len(root.line) > len(line) and root.line[0] == move else line


def _trusted(tree: SearchTree) -> dict[int, Node]:
    """With `depth`, the score is one iteration's alone. Otherwise every proof counts."""
    if tree.request.depth is not None and tree.deepest:
        return {tree.deepest: tree.iterations[tree.deepest]}
    return tree.iterations


def _proved(tree: SearchTree) -> dict[str, Range]:
    proved = dict.fromkeys(tree.moves, (-WIN, WIN))
    # The solve goes first: a later iteration leaves out the moves that it saw lose.
    for depth, root in sorted(_trusted(tree).items(), reverse=True):
        for move, (lower, upper) in _ranges(tree, root).items():
            if depth != SOLVE:
                if move not in root.children and proved[move][1] < -HEURISTIC_LIMIT:
                    continue
                # A heuristic score proves only that nothing is decided within the horizon, and a
                # selective search has no fixed horizon.
                horizon = WIN - 1 - (0 if tree.scorer.selective else depth)
                lower = lower if lower > HEURISTIC_LIMIT else min(lower, -horizon)
                upper = upper if upper < -HEURISTIC_LIMIT else max(upper, horizon)
            proved[move] = _intersection(proved[move], (lower, upper))
    return proved


def _ranges(tree: SearchTree, root: Node) -> dict[str, Range]:
    ranges = dict.fromkeys(tree.moves, (-WIN, root.upper))
    for move, child in root.children.items():
        lower, upper = child.worth
        ranges[move] = lower, min(upper, root.upper)
    if root.line:
        ranges[root.line[0]] = root.lower, ranges[root.line[0]][1]
    return ranges


def _intersection(first: Range, second: Range) -> Range:
    return max(first[0], second[0]), min(first[1], second[1])


def _within(estimate: Range, proved: Range) -> Range:
    lower, upper = proved
    if upper < -HEURISTIC_LIMIT or lower > HEURISTIC_LIMIT:
        return proved
    return max(lower, min(upper, estimate[0])), max(lower, min(upper, estimate[1]))
