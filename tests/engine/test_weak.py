"""`weak` and `at_least`, against strong solves and published results, on both engines."""

import random

import pytest

from plystorm.games.catalog import game_named
from plystorm.scoring.score import WIN
from tests.scoring.reference import random_position

pytestmark = pytest.mark.usefixtures("own_games")


def positions(name, empty, count=6):
    game, rng = game_named(name), random.Random(empty)
    drawn = [random_position(game, rng, empty) for _ in range(count)]
    return [{"game": name, "board": game.format(each), "to_move": each.to_move} for each in drawn]


POSITIONS = [
    *positions("connect4", 26),
    *positions("connect4:10x5", 20),
    *positions("mnk:4,4,3", 12, 3),
    *positions("tictactoe", 6, 2),
    {"game": "gomoku:5", "board": "XOXO./OXX.O/.XO../O.X.O/X...."},
    {"game": "nim", "board": "3,4,5"},
    {"game": "nim", "board": "1,4,5"},
]


@pytest.mark.parametrize(
    ("game", "outcome"),
    [("connect4:5x5", "draw"), ("connect4:6x4", "loss"), ("mnk:4,4,3", "win"), ("nim", "win")],
)
def test_published_results(engine, game, outcome):
    reply = engine.analyze(game=game, weak=True, timeout=60)
    assert (reply.outcome, reply.stopped) == (outcome, "solved")


@pytest.mark.parametrize("all_scores", [False, True])
def test_it_claims_only_what_a_strong_solve_confirms(engine, embedded, all_scores):
    for position in POSITIONS:
        weak = engine.analyze(position, weak=True, all_scores=all_scores, timeout=60)
        strong = embedded.analyze(position, solve=True, all_scores=True)
        values = {each.move: each for each in strong.scores}
        assert weak.outcome == strong.outcome == values[weak.move].outcome
        assert (weak.plies or 0) >= (strong.plies or 0)
        assert not weak.exact or weak.score == strong.score
        for each in weak.scores if all_scores else ():
            assert each.outcome == values[each.move].outcome
            assert (each.plies or 0) >= (values[each.move].plies or 0)


def test_at_least_turns_at_the_value(engine, embedded):
    for position in POSITIONS:
        value = embedded.analyze(position, solve=True).score
        for target in (value - 1, value, min(value + 1, WIN)):
            assert engine.analyze(position, at_least=target, timeout=60).reached == (
                value >= target
            )


def test_it_takes_fewer_nodes(embedded):
    nodes = {}
    for field in ("weak", "solve"):
        embedded.clear_table()
        nodes[field] = embedded.analyze(
            {field: True}, game="connect4", moves="44444312", book=False
        ).nodes
    assert nodes["weak"] < nodes["solve"]
