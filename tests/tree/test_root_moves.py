"""Choosing a move when the iterations disagree."""

import pytest

from plystorm.games.catalog import game_named
from plystorm.protocol.request import Request
from plystorm.scoring.score import SOLVE, WIN
from plystorm.tree.node import UNKNOWN
from plystorm.tree.planner import needed_leaves
from plystorm.tree.search_tree import ContradictoryBounds
from tests.tree.trees import new_tree, reply_of

GAME = game_named("connect4:4x4")
LOPSIDED = GAME.play(GAME.start(), "1")
"""No two of its moves are mirror images."""
ESTIMATES = {"1": (5, 5), "2": (30, 30), "3": (20, 20), "4": (-WIN, 10)}


def tree_with(*iterations, start=LOPSIDED, **limit):
    """Each iteration is its depth and each move's bounds, as the root's side sees them."""
    tree = new_tree(Request(GAME, start, **limit or {"time_ms": 1000}))
    for depth, moves in iterations:
        children = [(move, (-upper, -lower, ())) for move, (lower, upper) in moves.items()]
        tree.merge([(depth, (), UNKNOWN, children)])
    return tree


def proved(**bounds):
    return {move: bounds.get(f"move{move}", (-WIN, WIN)) for move in "1234"}


def reply_to(tree):
    return reply_of(tree, "time")


def test_the_deepest_finished_iteration_decides():
    reply = reply_to(tree_with((4, ESTIMATES), (5, proved(move1=(90, 90)))))
    assert (reply["move"], reply["score"], reply["depth"], reply["outcome"]) == ("2", 30, 4, None)


def test_a_move_that_the_solver_saw_lose_is_not_played():
    reply = reply_to(tree_with((4, ESTIMATES), (SOLVE, proved(move2=(-WIN, 14 - WIN)))))
    assert (reply["move"], reply["score"]) == ("3", 20)
    lost = {"move": "2", "score": 14 - WIN, "bound": "upper", "outcome": "loss", "plies": 14}
    assert reply["scores"][-1] == lost | {"proved": True}


def test_a_move_that_an_unfinished_iteration_saw_lose_is_not_played():
    assert reply_to(tree_with((4, ESTIMATES), (6, proved(move2=(6 - WIN, 6 - WIN)))))["move"] == "3"


def test_a_proved_win_is_played_before_its_length_is_known():
    reply = reply_to(tree_with((4, ESTIMATES), (SOLVE, proved(move4=(WIN - 15, WIN)))))
    assert (reply["move"], reply["outcome"], reply["plies"]) == ("4", "win", 15)
    assert not reply["exact"]


def test_a_secured_draw_goes_before_a_hope():
    reply = reply_to(tree_with((4, ESTIMATES), (SOLVE, proved(move1=(0, WIN)))))
    assert (reply["move"], reply["outcome"]) == ("1", None)


def test_with_depth_only_the_finished_iteration_counts():
    tree = tree_with((4, ESTIMATES), (6, proved(move2=(6 - WIN, 6 - WIN))), depth=8, time_ms=1)
    assert (reply_to(tree)["move"], reply_to(tree)["score"]) == ("2", 30)


def test_later_iterations_leave_out_the_lost_moves():
    lost = (-WIN, 16 - WIN)
    tree = tree_with((4, ESTIMATES), (SOLVE, proved(move1=lost, move2=lost)))
    assert next(needed_leaves(tree, 5))[0].path == ("3",)
    assert list(tree.iterations[5].children) == ["3", "4"]


def test_when_every_move_loses_the_longest_defence_is_played():
    losses = {
        "1": (-WIN, 8 - WIN),
        "2": (-WIN, 10 - WIN),
        "3": (-WIN, 16 - WIN),
        "4": (-WIN, 4 - WIN),
    }
    reply = reply_to(tree_with((2, ESTIMATES), (SOLVE, losses)))
    assert (reply["move"], reply["outcome"], reply["plies"]) == ("3", "loss", 16)


def test_how_soon_a_move_might_lose_is_neither_its_score_nor_its_merit():
    estimates = {"1": (4 - WIN, 5), "2": (30, 30), "3": (-WIN, 20), "4": (-WIN, 10)}
    reply = reply_to(tree_with((4, estimates), (SOLVE, proved(move2=(12 - WIN, 14 - WIN)))))
    assert (reply["move"], reply["score"], reply["outcome"]) == ("3", 20, None)
    assert reply["scores"][0]["bound"] == "upper"


def test_what_is_proved_of_a_move_holds_for_its_mirror_image():
    tree = tree_with((4, ESTIMATES), (SOLVE, proved(move2=(-WIN, 14 - WIN))), start=GAME.start())
    assert reply_to(tree)["move"] == "1"


def test_proofs_that_contradict_each_other_are_an_error():
    with pytest.raises(ContradictoryBounds, match=r"after \[2\] was within -999999 to 0"):
        tree_with((SOLVE, proved(move2=(0, WIN))), (SOLVE, proved(move2=(-WIN, 14 - WIN))))


def test_estimates_that_contradict_each_other_are_logged(caplog):
    tree = tree_with((4, ESTIMATES), (4, ESTIMATES | {"1": (40, 40)}))
    assert reply_to(tree)["move"] == "2"
    assert "contradictory estimates at depth 4: the node after [1]" in caplog.text


def test_an_estimate_that_a_proof_rules_out_gives_way_to_that_bound():
    reply = reply_to(tree_with((4, ESTIMATES), (SOLVE, proved(move4=(0, WIN), move3=(-WIN, 0)))))
    shown = {
        each["move"]: (each["score"], each["bound"], each["proved"]) for each in reply["scores"]
    }
    assert (shown["3"], shown["4"], shown["2"]) == (
        (0, "upper", True),
        (0, "lower", True),
        (30, "exact", False),
    )


def test_an_iteration_says_nothing_of_the_moves_that_it_left_out():
    """Their mirror images are not listed either, and hold out as long as they do."""
    solve = {"2": (-WIN, 14 - WIN), "1": (-WIN, WIN)}
    tree = tree_with((4, ESTIMATES), (SOLVE, solve), start=GAME.start())
    tree.merge([(6, (), UNKNOWN, [("1", (WIN - 6, WIN - 6, ()))])])
    assert list(tree.iterations[6].children) == ["1"]
    reply = reply_to(tree)
    assert (reply["move"], reply["outcome"], reply["plies"]) == ("2", "loss", 14)
