import itertools
import os
import re
import subprocess
import sys

import pyspiel
import pytest
from open_spiel.python.algorithms.minimax import alpha_beta_search

from plystorm import RequestError
from plystorm.games.catalog import game_named
from plystorm.games.own.check import check_game
from plystorm.games.own.open_spiel_limits import RANGES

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
        ({"game": "openspiel:hex(size=5)"}, "no number named size"),
        ({"game": "openspiel:hex", "board": "3 3"}, "action 2 is illegal"),
    ],
)
def test_refusals(embedded, asked, words):
    with pytest.raises(RequestError, match=words):
        embedded.analyze(asked)


ASK = """
import sys, plystorm
for name in sys.argv[1:]:
    try:
        print(plystorm.best_move(game=f"openspiel:{name}", depth=1).depth)
    except plystorm.RequestError as error:
        print(error.code)
"""
SIZES_IN_TURN = """
from plystorm.games.catalog import game_named
for name in ("havannah", "y"):
    small = game_named(f"openspiel:{name}(board_size=3)")
    state = small.start()
    for size in range(4, 16):
        game_named(f"openspiel:{name}(board_size={size})").start()
    while small.result(state) is None:
        state = small.play(state, small.moves(state)[0])
"""


def in_a_process(script, *arguments):
    """With freed memory overwritten, so that a use of it shows."""
    command = [sys.executable, "-c", script, *arguments]
    env = os.environ | {"MALLOC_PERTURB_": "165", "GLIBC_TUNABLES": "glibc.malloc.tcache_count=0"}
    done = subprocess.run(command, capture_output=True, text=True, timeout=120, env=env)
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


def test_harmful_parameters_are_refused():
    names = [
        "connect_four(rows=0)",
        "connect_four(rows=6,rows=00)",
        "connect_four(columns=0)",
        "gomoku(dims=5)",
        "gomoku(dims=40,size=1)",
        "gomoku(dims=3,size=26)",
        "hex(num_rows=2,num_cols=9,swap=true)",
        "hex(board_size=3,num_cols=9,swap=True)",
        "havannah(board_size=99)",
        "yacht(num_dice=99)",
        f"nim(pile_sizes={';'.join(['99'] * 30)})",
    ]
    assert in_a_process(ASK, *names) == ["bad_game"] * len(names)


def test_the_least_and_the_most_of_each_number_do_no_harm():
    names = [
        f"{game}({','.join(f'{name}={value}' for name, value in zip(ranges, ends, strict=True))})"
        for game, ranges in RANGES.items()
        for ends in itertools.product(*ranges.values())
    ]
    answers = in_a_process(ASK, *(re.sub(r"komi=\d+", r"\g<0>.5", name) for name in names))
    answered = {
        name.split("(")[0] for name, each in zip(names, answers, strict=True) if each == "1"
    }
    assert answered == set(RANGES) - {"nim"}


def test_a_larger_board_does_not_spoil_one_that_is_in_play():
    in_a_process(SIZES_IN_TURN)
