"""The kernel for ArrayGames, on the examples: published counts and values, and its contract."""

import math
import random
from itertools import cycle

import pytest

from plystorm import RequestError
from plystorm.games.catalog import game_named
from plystorm.scoring.catalog import new_search, scorer_for
from plystorm.scoring.score import SOLVE, WIN, from_root
from plystorm.scoring.table import TranspositionTable
from tests.scoring.reference import settle
from tests.scoring.test_plugin_search import minimax, scores

pytestmark = pytest.mark.usefixtures("own_games")

PERFT = {
    "othello": [4, 12, 56, 244, 1396, 8200, 55092, 390216, 3005288],
    "checkers": [7, 49, 302, 1469, 7361, 36768, 179740, 845931, 3963680],
}


def after_random_moves(game, plies, seed):
    rng, position = random.Random(seed), game.start()
    for _ in range(plies):
        position = game.play(position, rng.choice(game.moves(position)))
    return position


@pytest.mark.parametrize("name", PERFT)
def test_published_perft_counts(name):
    game = game_named(name)
    kernel = scorer_for(game).new_kernel(TranspositionTable(1))
    assert [kernel.perft(game.start(), depth) for depth in range(1, 10)] == PERFT[name]


@pytest.mark.parametrize(
    ("seeds", "margin"), [(1, 2), (2, 10), pytest.param(3, 2, marks=pytest.mark.slow)]
)
def test_kalahs_published_margins(embedded, seeds, margin):
    reply = embedded.analyze(game=f"kalah:{seeds}", solve=True)
    assert (reply.score, reply.outcome, reply.plies, reply.exact) == (margin, "win", None, True)


def test_published_othello_endgames(engine, shared_data):
    for line in (shared_data / "othello" / "fforum-1-19.obf").read_text().strip().splitlines():
        board, *moves, _ = line.lower().split(";")
        margins = {
            move: int(margin) for move, margin in (each.strip().split(":") for each in moves)
        }
        reply = engine.analyze(game="othello", board=board.upper(), solve=True, timeout=60)
        assert reply.score == margins[reply.move] == max(margins.values())
        assert reply.to_move == board[-1].upper()


@pytest.mark.parametrize("name", ["othello", "checkers"])
def test_depth_is_plain_minimax(engine, name):
    game = game_named(name)
    for seed in range(3):
        position = after_random_moves(game, 14, seed)
        asked = {"game": name, "board": game.format(position), "depth": 3, "all_scores": True}
        assert scores(engine.analyze(asked, timeout=60)) == minimax(game.game, position.state, 3)


def test_a_forced_win_is_found_in_a_game_too_large_to_list(embedded):
    board = "..../..../.X../.X.X/..../..../..../O... X"
    reply = embedded.analyze(game="checkers", board=board, solve=True, timeout=60)
    assert (reply.outcome, reply.exact) == ("win", True)
    assert embedded.analyze(game="checkers", board=board, depth=reply.plies).score == reply.score
    assert embedded.analyze(game="checkers", board=board, depth=reply.plies - 1).outcome is None


@pytest.mark.parametrize(("name", "plies", "depth"), [("othello", 51, SOLVE), ("kalah", 6, 7)])
def test_every_bound_on_the_stack_holds_at_every_pause(name, plies, depth):
    game, table = game_named(name), TranspositionTable(1)
    position, judge = after_random_moves(game, plies, 1), new_search(game, TranspositionTable(1))

    def worth(before, move, ply):
        after = game.play(before, move)
        if (score := game.final_score(after)) is None:
            score = settle(judge, after, depth if depth == SOLVE else depth - ply - 1)[0]
        return score if after.to_move == before.to_move else -score

    search, pauses = new_search(game, table), cycle([1, 7, 30])
    unpaused = settle(search, position, depth), search.nodes
    table.clear()
    search.start(position, depth, -WIN, WIN)
    while not search.run(math.inf, next(pauses)):
        at = position
        for ply, (moves, current) in enumerate(search.stack(4)):
            assert sorted(move for move, _, _ in moves) == sorted(game.moves(at))
            assert all(lower <= worth(at, move, ply) <= upper for move, lower, upper in moves)
            at = game.play(at, current)
    assert (search.bounds(), search.nodes) == unpaused


def test_costly_entries_save_another_table_its_work():
    game = game_named("othello")
    position = after_random_moves(game, 45, 2)
    first, second = (new_search(game, TranspositionTable(4)) for _ in range(2))
    value = settle(first, position)
    second.learn(first.take_costly())
    assert settle(second, position) == value
    assert second.nodes < first.nodes / 5


def test_a_window_gets_bounds_that_hold():
    game = game_named("stairs")
    search, true = new_search(game, TranspositionTable(1)), -WIN + 20
    for alpha in (-WIN, true - 3, true - 1, true, true + 2, -1, 0, from_root(WIN - 9, 1)):
        lower, upper = settle(search, game.start(), SOLVE, alpha, alpha + 1)
        assert lower <= true <= upper
        assert lower > alpha or upper <= alpha


@pytest.mark.parametrize(
    ("mistake", "limit", "words"),
    [
        (1, {"solve": True}, "IndexError.* at line 29 of awkward_arrays.py"),
        (2, {"depth": 12}, "no such step.* at line 31 of"),
        (3, {"solve": True}, "room for 1,024 moves.* at line 33 of"),
        (5, {"solve": True}, "moves returned -1"),
        (6, {"solve": True, "all_scores": True}, "the state has 2 integers.* at line 41 of"),
        (7, {"solve": True}, "result gave 2"),
        (8, {"depth": 9}, "ZeroDivisionError.* at line 52 of"),
        (9, {"depth": 9}, "evaluate gave 1000000"),
    ],
)
def test_a_mistake_in_the_rules_costs_one_request(engine, mistake, limit, words):
    with pytest.raises(RequestError, match=words) as raised:
        engine.analyze(limit, game=f"stairs:{mistake}", timeout=60)
    assert raised.value.code == "internal"
    assert engine.analyze(game="stairs", solve=True, timeout=60).plies == 20
