import random
import threading
from functools import cache, reduce
from operator import xor

import pytest

from plystorm import RequestError
from plystorm.games.catalog import game_named
from plystorm.scoring.score import WIN

pytestmark = pytest.mark.usefixtures("own_games")


def minimax(game, state, depth):
    """Each move's value."""

    @cache
    def value(state, ply):
        if (result := game.result(state)) is not None:
            return result * (WIN - ply)
        if ply == depth:
            return game.evaluate(state)
        return max(-value(game.play(state, move), ply + 1) for move in game.moves(state))

    return {move: -value(game.play(state, move), 1) for move in game.moves(state)}


def scores(reply):
    return {each.move: each.score for each in reply.scores}


def test_nim_follows_the_nim_sum(engine):
    rng = random.Random(7)
    positions = [[rng.randint(1, 6) for _ in range(rng.randint(1, 4))] for _ in range(60)]
    requests = ({"game": "nim:" + ",".join(map(str, each)), "solve": True} for each in positions)
    for heaps, reply in zip(positions, engine.analyze_many(requests, timeout=60), strict=True):
        assert reply.outcome == ("win" if reduce(xor, heaps) else "loss")
        if reply.outcome == "win":
            assert reduce(xor, map(int, reply.after.board.split(","))) == 0


@pytest.mark.parametrize("limit", [{"solve": True}, {"full_tree": True}, {"time_ms": 60_000}])
@pytest.mark.parametrize("name", ["nim:2,3,4", "misere:11", "countdown:12"])
def test_every_move_has_its_true_value(engine, name, limit):
    game = game_named(name).game
    reply = engine.analyze(game=name, all_scores=True, timeout=60, **limit)
    assert scores(reply) == minimax(game, game.start(), 99)
    assert (reply.exact, reply.stopped) == (True, "solved")


@pytest.mark.parametrize("depth", [1, 2, 4])
def test_depth_is_plain_minimax(engine, depth):
    game, moves = game_named("plain-othello").game, ["d3", "c3", "c4", "e3"]
    expected = minimax(game, reduce(game.play, moves, game.start()), depth)
    asked = {"game": "plain-othello", "moves": moves, "depth": depth}
    assert engine.analyze(asked, timeout=60).score == max(expected.values())
    assert scores(engine.analyze(asked, all_scores=True, timeout=60)) == expected


def test_a_deadline_and_a_tree(engine):
    reply = engine.analyze(game="plain-othello", deadline_ms=150, timeout=60)
    assert (reply.stopped, reply.move in ("c4", "d3", "e6", "f5")) == ("deadline", True)
    root = engine.tree(game="countdown:4", solve=True, timeout=60)
    assert [(each.move, each.board) for each in root.children] == [
        ("take 1", "3"),
        ("take 1, twice", "2"),
    ]
    assert [each.score for each in root.children[0].children] == [WIN - 3] * 2


@pytest.mark.parametrize("seed", range(8))
def test_a_game_that_repeats_is_a_draw_unless_a_win_is_forced(embedded, seed):
    game = game_named(f"maze:{seed}").game
    for room in range(24):
        # No forced win passes through a room twice, and the heuristic is 0.
        expected = minimax(game, room, 64)
        asked = {"game": f"maze:{seed}", "board": str(room), "solve": True}
        reply = embedded.analyze(asked, timeout=60)
        assert reply.score == expected[reply.move] == max(expected.values())
        assert scores(embedded.analyze(asked, all_scores=True, timeout=60)) == expected


def test_a_game_longer_than_the_stack_is_deep(embedded):
    reply = embedded.analyze(game="countdown:3001", solve=True, timeout=60)
    assert (reply.outcome, reply.plies) == ("win", 2001)


def test_a_game_that_prints_is_served(engine):
    assert engine.analyze(game="chatty:20", solve=True, timeout=60).move == "take 1, twice"


@pytest.mark.parametrize(
    ("method", "asked"),
    [
        ("play", {"solve": True}),
        ("result", {"solve": True}),
        ("moves", {"full_tree": True}),
        ("moves", {"board": "4"}),
        ("evaluate", {"depth": 4}),
        ("format", {"board": "6"}),
        ("parse", {"board": "3"}),
    ],
)
def test_a_game_that_raises_costs_one_request(engine, method, asked):
    with pytest.raises(RequestError, match="boom") as raised:
        engine.analyze(asked, game=f"raising:{method}", timeout=60)
    assert raised.value.code == "internal"
    assert engine.analyze(game="countdown:4", timeout=60).move == "take 1"


@pytest.mark.parametrize("moves", ["take 1, twice take 1", ["take 1, twice", "take 1"]])
def test_moves_may_hold_spaces_and_commas(embedded, moves):
    assert embedded.analyze(game="countdown", moves=moves).board == "7"


@pytest.mark.parametrize(
    ("asked", "code", "words"),
    [
        ({"game": "nim:x"}, "bad_game", "such as 3,4,5"),
        ({"game": "nimm"}, "bad_game", "did you mean nim"),
        ({"game": "nim", "board": "3;4"}, "bad_board", "such as 3,4,5"),
        ({"game": "nim", "board": [3]}, "bad_board", "is text"),
        ({"game": "nim", "moves": "1-3 1-1"}, "illegal_move", "move 2: '1-1' is not legal"),
        ({"game": "nim:1", "moves": "1-1 1-1"}, "illegal_move", "move 2: the game has already"),
    ],
)
def test_bad_input(embedded, asked, code, words):
    with pytest.raises(RequestError, match=words) as raised:
        embedded.analyze(asked)
    assert raised.value.code == code


def test_a_solve_that_wins_at_once_gives_no_estimates(embedded):
    reply = embedded.analyze(game="nim:3", solve=True)
    assert scores(reply) == {"1-3": WIN - 1, "1-1": None, "1-2": None}


def test_submit_leaves_the_search_to_the_engines_threads(embedded, monkeypatch):
    threads = set()
    kind = type(game_named("countdown").game)
    monkeypatch.setattr(kind, "evaluate", lambda *_: threads.add(threading.current_thread()) or 0)
    embedded.submit(game="countdown:77", depth=3).result(60)
    assert threads
    assert threading.current_thread() not in threads


def test_a_slow_game_is_answered_without_the_search_that_it_has_no_time_for(engine):
    pendings = [engine.submit(game="slow:50", deadline_ms=200, level=3) for _ in range(40)]
    assert engine.analyze("XX.OO....", timeout=60).move == "c1"
    for reply in [each.result(60) for each in pendings]:
        assert (reply.stopped, reply.move, reply.depth) == ("deadline", "take 1", 0)
