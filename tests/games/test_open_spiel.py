import pyspiel
import pytest
from open_spiel.python.algorithms.minimax import alpha_beta_search

from plystorm import RequestError
from plystorm.games.catalog import game_named
from plystorm.games.own.check import check_game

OUTCOMES = {1: "win", 0: "draw", -1: "loss"}


@pytest.mark.parametrize(
    "name",
    [
        "tic_tac_toe",
        "dots_and_boxes(num_rows=1,num_cols=2)",
        "hex(board_size=3)",
        "nim(pile_sizes=1;2;3)",
        "clobber(rows=2,columns=4)",
    ],
)
def test_a_solve_agrees_with_openspiels_own(engine, name):
    game = pyspiel.load_game(name)
    state = game.new_initial_state().child(game.new_initial_state().legal_actions()[1])
    value, _ = alpha_beta_search(game, state)
    reply = engine.analyze(game=f"openspiel:{name}", board=state.history_str(), solve=True)
    assert (reply.outcome, reply.to_move) == (OUTCOMES[value], "O")


@pytest.mark.parametrize("name", ["mancala", "checkers", "othello", "breakthrough", "amazons"])
def test_games_keep_the_contract(name):
    assert check_game(game_named(f"open_spiel:{name}").unwrapped(), 1, seed=0).positions > 10


@pytest.mark.parametrize(
    ("asked", "words"),
    [
        ({"game": "openspiel:kuhn_poker"}, "nothing hidden"),
        ({"game": "openspiel:backgammon"}, "no chance"),
        ({"game": "openspiel:chinese_checkers(players=3)"}, "two players"),
        ({"game": "openspiel:efg_game(filename=game.efg)"}, "numbers below 100"),
        ({"game": "openspiel:hex(board_size=5000)"}, "numbers below 100"),
        ({"game": "openspiel:hex(size=5)"}, "Unknown parameter"),
        ({"game": "openspiel:hex", "board": "3 3"}, "action 2 is illegal"),
    ],
)
def test_refusals(embedded, asked, words):
    with pytest.raises(RequestError, match=words):
        embedded.analyze(asked)
