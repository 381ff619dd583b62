import random

import pyspiel
import pytest

from plystorm.games.catalog import game_named

pytestmark = pytest.mark.usefixtures("own_games")


def names(state):
    return sorted(state.action_to_string(action) for action in state.legal_actions())


def test_move_counts_per_depth_equal_openspiel():
    game = game_named("othello").game
    ours, theirs = [game.start()], [pyspiel.load_game("othello").new_initial_state()]
    for published in (4, 12, 56, 244, 1396, 8200):
        ours = [game.play(state, move) for state in ours for move in game.moves(state)]
        theirs = [state.child(action) for state in theirs for action in state.legal_actions()]
        assert len(ours) == len(theirs) == published


def test_random_games_agree_with_openspiel_passes_included():
    game, rng, passes = game_named("othello").game, random.Random(3), 0
    for _ in range(30):
        ours, theirs = game.start(), pyspiel.load_game("othello").new_initial_state()
        while not theirs.is_terminal():
            assert game.result(ours) is None
            assert sorted(game.moves(ours)) == names(theirs)
            move = rng.choice(game.moves(ours))
            passes += move == "pass"
            ours = game.play(ours, move)
            theirs.apply_action(theirs.string_to_action(move))
        margin = game.result(ours)
        assert (margin > 0) - (margin < 0) == theirs.returns()["XO".index(game.to_move(ours))]
    assert passes
