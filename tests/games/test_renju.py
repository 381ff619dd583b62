"""The rules under which six in a row do not win, and renju's forbidden moves."""

import random

import pytest

import plystorm
from benchmarks.scoring.gomoku.fouls import (
    crowded_positions,
    forbidden_by_kernel,
    forbidden_by_rules,
)
from plystorm.games.catalog import game_named
from tests.games.awkward import Countdown

RENJU = game_named("renju")
FAR_AWAY = ["a1", "c1", "e1", "g1", "i1", "k1", "m1", "o1", "a15", "c15", "e15", "g15", "i15"]


def black_to_move(black, white=""):
    """A game that leads to these stones, with more of White's along the edges."""
    pairs = zip(black.split(), [*white.split(), *FAR_AWAY], strict=False)
    return [move for pair in pairs for move in pair]


def ask(game, moves):
    return plystorm.best_move(game=game, moves=moves, depth=1)


@pytest.mark.parametrize(
    ("black", "white", "foul"),
    [
        ("f8 g8 h6 h7", "", "two open threes"),
        ("e8 g8 h5 h6", "", "two open threes"),
        ("e8 f8 g8 h5 h6 h7", "d8 h4", "two fours"),
        ("e8 g8 i8 k8", "", "two fours"),  # on one line
        ("e8 f8 g8 i8 j8", "", "an overline"),
        ("f8 g8 h6 h7", "e8", None),  # one three is closed
        ("f8 g8 h6 h7", "d8 j8", None),  # or has no room to become an open four
        ("e8 f8 g8 h6 h7", "", None),  # a four and a three
        ("f8 g8 h6 h7 c8 k8", "", None),  # its four would end in an overline
    ],
)
def test_a_forbidden_move_is_refused_by_name(black, white, foul):
    moves = [*black_to_move(black, white), "h8"]
    if foul is None:
        assert ask("renju", moves).to_move == "O"
        return
    with pytest.raises(
        plystorm.RequestError, match=f"h8 is forbidden to Black: it makes {foul}"
    ) as caught:
        ask("renju", moves)
    assert caught.value.code == "illegal_move"
    assert "h8" not in [each.move for each in ask("renju", moves[:-1]).scores]
    assert ask("renju", ["o8", *moves]).to_move == "X"  # White may


def test_a_three_is_not_open_if_its_open_four_is_forbidden():
    """The three e8 g8 h8 needs f8, which the further stones would make an overline."""
    with pytest.raises(plystorm.RequestError, match="two open threes"):
        ask("renju", [*black_to_move("e8 g8 h11 h9"), "h8"])
    assert ask("renju", [*black_to_move("f5 f6 f7 f9 f10 e8 g8 h11 h9"), "h8"]).move


def test_five_wins_whatever_else_it_makes():
    reply = ask("renju", [*black_to_move("d8 e8 f8 g8 h5 h6 h7 h9 h10"), "h8"])
    assert reply.after.winner == "X"


@pytest.mark.parametrize(
    ("game", "first", "winner"),
    [("gomoku-exact", [], None), ("gomoku-exact", ["o8"], None), ("renju", ["o8"], "O")],
)
def test_six_in_a_row(game, first, winner):
    moves = [*first, *black_to_move("e8 f8 g8 i8 j8"), "h8"]
    reply = ask(game, moves)
    assert (reply.move is None) == (winner is not None)
    assert plystorm.best_move(game=game, board=reply.board, depth=1).move == reply.move
    assert (ask(game, moves[:-1]).plies == 1) == (winner is not None)


def test_white_wins_by_a_four_that_black_may_not_block():
    moves = [*black_to_move("f8 g8 h6 h7 m13", "l12 k11 j10"), "o8"]
    reply = plystorm.best_move(game="renju", moves=moves, time_ms=30_000)
    assert (reply.move, reply.outcome, reply.plies) == ("i9", "win", 3)
    assert ask("renju", moves + reply.line).after.winner == "O"


def test_the_kernel_and_the_rules_forbid_the_same_moves():
    total = 0
    for position in crowded_positions(random.Random(1), 300):
        forbidden = forbidden_by_rules(position)
        assert forbidden == forbidden_by_kernel(position)
        total += len(forbidden)
    assert total > 300


def test_sizes():
    assert game_named("Renju:15") is RENJU
    assert game_named("gomoku_exact:20").name == "gomoku-exact:20"
    with pytest.raises(ValueError, match="15x15 alone"):
        game_named("renju:19")


def test_a_game_of_ones_own_cannot_take_its_name():
    with pytest.raises(plystorm.SetupError, match="a built-in one"):
        plystorm.register_game(type("Mine", (Countdown,), {"name": "renju"}))
