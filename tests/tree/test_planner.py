import random

import pytest

from plystorm.games.catalog import game_named
from plystorm.protocol.request import Request
from plystorm.scoring.score import SOLVE, WIN
from plystorm.tree.evidence import chance_to_reach
from plystorm.tree.planner import likeliest_leaves, needed_leaves
from plystorm.tree.share_done import share_done
from tests.tree.trees import new_tree


def grown_tree(rng):
    game = game_named("connect4")
    tree = new_tree(Request(game, game.start(), book=False, solve=True))
    for _ in range(40):
        leaf, _ = rng.choice(list(needed_leaves(tree, SOLVE)))
        tree.expand(SOLVE, tree.find(SOLVE, leaf.path))
    return tree


@pytest.mark.parametrize("most", [1, 4, 30, 10_000])
def test_pruning_the_plan_loses_none_of_the_likeliest_leaves(most):
    tree = grown_tree(random.Random(most))
    chances = {}
    for leaf, chance in needed_leaves(tree, SOLVE):
        chances[leaf] = max(chance, chances.get(leaf, 0.0))

    likeliest = likeliest_leaves(tree, SOLVE, most)

    assert len(chances) > 30
    assert list(likeliest.values()) == sorted(chances.values(), reverse=True)[:most]
    assert likeliest.items() <= chances.items()


def test_refuted_moves_are_evidence_about_every_node_above_them():
    game = game_named("connect4")
    tree = new_tree(Request(game, game.start(), book=False, solve=True, weak=True))
    tree.expand(SOLVE, tree.root(SOLVE))
    tree.expand(SOLVE, tree.find(SOLVE, ("1",)))
    wins, second_move, shares = [], [], []
    for reply in "1234":
        chances = dict(needed_leaves(tree, SOLVE))
        wins.append(chance_to_reach(tree.root(SOLVE), 1))
        second_move.append(max(c for leaf, c in chances.items() if leaf.path == ("2",)))
        shares.append(share_done(tree))
        tree.merge([(SOLVE, ("1", reply), (WIN - 41, WIN - 3, ()), ())])
    assert wins == sorted(set(wins))
    assert second_move == sorted(set(second_move), reverse=True)
    assert shares == sorted(set(shares))
