"""Checks a tree from the API. It knows minimax and the game's rules, and nothing of the search."""

import math
from functools import cache

WIN = 1_000_000
END = 999


def range_of(node):
    if node["cutoff"]:
        return -math.inf, math.inf
    low = -math.inf if node["bound"] == "upper" else node["score"]
    return low, math.inf if node["bound"] == "lower" else node["score"]


def check(root, game, position, heuristic=None):
    """With a heuristic, each score is also held against plain minimax's at the tree's depth."""
    depth = root["depth"] or END

    @cache
    def value(at, ply):
        sign = 1 if at.to_move == position.to_move else -1
        if (result := game.result(at)) is not None:
            return sign * result * (1 if game.margins else WIN - ply)
        if ply == depth:
            return sign * heuristic(game, at)
        return (max if sign == 1 else min)(value(game.play(at, m), ply + 1) for m in game.moves(at))

    def visit(node, at, ply, alpha, beta):
        is_max, (low, high) = at.to_move == position.to_move, range_of(node)
        assert (node["board"], node["role"]) == (game.format(at), "max" if is_max else "min")
        assert (node["score"] is None) == node["cutoff"]
        if heuristic:
            assert low <= value(at, ply) <= high
        assert (node["leaf"] == "over") == (game.result(at) is not None and not node["cutoff"])
        assert bool(node["leaf"]) == (not node["children"] and not node["cutoff"])
        if not (children := node["children"]):
            return
        assert [child["move"] for child in children] == list(game.moves(at))
        lows, highs = zip(*map(range_of, children), strict=True)
        pick = max if is_max else min
        assert low <= pick(lows)
        assert pick(highs) <= high
        assert node["score"] in [child["score"] for child in children]
        alpha, beta = (max(alpha, *lows), beta) if is_max else (alpha, min(beta, *highs))
        if any(child["cutoff"] for child in children):
            assert alpha >= beta or (root["bound"] != "exact" and root["proved"])
        for child in children:
            others = [range_of(each) for each in children if each is not child]
            floor = max([each for each, _ in others if is_max] + [inherited[ply][0]])
            ceiling = min([each for _, each in others if not is_max] + [inherited[ply][1]])
            inherited[ply + 1] = floor, ceiling
            visit(child, game.play(at, child["move"]), ply + 1, floor, ceiling)

    inherited = {0: (-math.inf, math.inf)}
    visit(root, position, 0, -math.inf, math.inf)


def starred(node):
    best = [child for child in node["children"] if child["best"]]
    assert len(best) <= 1
    return [best[0]["move"], *starred(best[0])] if best else []
