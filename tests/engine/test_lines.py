"""`lines`: the best few moves, each with its value and its line."""

import csv
import io
import json
import random

import pytest

import plystorm
from plystorm.games.catalog import game_named
from plystorm.scoring.score import WIN


def random_moves(name, plies, seed):
    game, rng = game_named(name), random.Random(seed)
    while True:
        position, moves = game.start(), []
        while len(moves) < plies and game.result(position) is None:
            moves.append(rng.choice(game.moves(position)))
            position = game.play(position, moves[-1])
        if game.result(position) is None:
            return moves


@pytest.mark.parametrize(
    ("game", "plies", "limit"),
    [
        ("tictactoe", 2, {"solve": True}),
        ("mnk:4,4,3", 3, {"solve": True}),
        ("connect4", 6, {"solve": True}),  # from the book
        ("connect4", 20, {"solve": True}),
        ("connect4", 8, {"depth": 9}),
        ("gomoku:7", 9, {"depth": 3}),
        ("kalah", 6, {"depth": 6}),
    ],
)
def test_the_lines_are_the_best_of_all_scores(own_games, engine, game, plies, limit):
    for seed, count in enumerate((1, 2, 3, 50)):
        moves = random_moves(game, plies, seed)
        every = engine.analyze(game=game, moves=moves, all_scores=True, **limit)
        values = {each.move: each.score for each in every.scores}
        reply = engine.analyze(game=game, moves=moves, lines=count, **limit)
        best, others = reply.scores[:count], reply.scores[count:]
        assert [each.score for each in best] == sorted(values.values(), reverse=True)[:count]
        assert (best[0].move, best[0].line) == (reply.move, reply.line)
        for each in best:
            assert (each.score, each.bound, each.line[0]) == (values[each.move], "exact", each.move)
            engine.analyze(game=game, moves=moves + each.line, depth=1)  # refuses an illegal line
        assert not any("line" in each for each in others)
        assert all(each.score is None or each.score >= values[each.move] for each in others)


def test_each_line_is_best_play(embedded):
    moves = list("4444443333552")
    reply = embedded.analyze(game="connect4", moves=moves, lines=3, solve=True)
    for each in reply.scores[:3]:
        later = embedded.analyze(game="connect4", moves=moves + each.line[:2], solve=True)
        assert len(each.line) > 1
        assert later.score == each.score + 2 * ((each.score > 0) - (each.score < 0))


def test_a_weak_solve_gives_the_best_outcomes(embedded):
    for seed in range(8):
        asked = {"game": "connect4", "moves": random_moves("connect4", 22, seed), "weak": True}
        every, reply = embedded.analyze(asked, all_scores=True), embedded.analyze(asked, lines=3)
        assert [each.outcome for each in reply.scores[:3]] == [e.outcome for e in every.scores[:3]]


@pytest.mark.parametrize(("game", "moves"), [("renju", "h8 h7 k5 j6 i7"), ("connect4:9x7", "5 5")])
def test_lines_under_a_clock(engine, game, moves):
    """The second search meets the first one's deeper entries in the table."""
    for time_ms in (1500, 700):
        best = engine.analyze(game=game, moves=moves, lines=3, time_ms=time_ms).scores[:3]
        assert [each.score for each in best] == sorted((each.score for each in best), reverse=True)
        assert [(each.bound, len(each.line) > 1) for each in best] == [("exact", True)] * 3


def test_gomoku_goes_on_after_its_first_proof(embedded):
    """Both sides have a four, so one move wins and the others lose at once."""
    moves = "d8 c8 e8 o2 f8 o3 a1 o4 g8 o5"
    reply = embedded.analyze(game="gomoku", moves=moves, lines=3, time_ms=30_000)
    assert [(each.outcome, each.plies) for each in reply.scores[:3]] == [
        ("win", 1),
        *[("loss", 2)] * 2,
    ]
    assert (reply.score, reply.stopped) == (WIN - 1, "solved")
    assert [len(each.line) for each in reply.scores[:3]] == [1, 2, 2]


@pytest.mark.parametrize("game", ["gomoku", "gomoku-exact", "renju"])
def test_the_quickest_wins_are_among_the_lines(embedded, game):
    asked = {"game": game, "moves": "h8 a1 i8 a15 j8 o1"}
    best = embedded.analyze(asked, lines=2, time_ms=30_000).scores[:2]
    assert {(each.move, each.plies) for each in best} == {("g8", 3), ("k8", 3)}
    solved = embedded.analyze(asked, solve=True, timeout=60)
    assert (solved.score, solved.exact) == (WIN - 3, True)


def test_a_wide_tree_shows_the_lines_and_no_corners(plystorm):
    asked = "--game=renju", "--moves=h8 h7 k5 j6 i7", "--lines=3", "--time-ms=300", "--levels=1"
    rows = [row.split() for row in plystorm("tree", *asked).out.splitlines() if " min " in row]
    assert [row[-1].startswith("<=") for row in rows[:3]] == [False] * 3
    assert not any(row[1][1:] == "1" for row in rows[:3])


def test_the_command_line_shows_them(plystorm, tmp_path):
    asked = "--game", "connect4", "--depth", 6, "--lines", 2
    status, out, _ = plystorm("move", *asked, "--moves", "44")
    best = json.loads(plystorm("move", *asked, "--moves", "44", "--json")[1])["scores"][:2]
    shown = out.split("Best lines:\n")[1].splitlines()[:2]
    assert (status, [row.split()[1:] for row in shown]) == (0, [each["line"] for each in best])

    (tmp_path / "positions.txt").write_text("44\n")
    table = plystorm("analyze", tmp_path / "positions.txt", *asked, "--format", "csv")[1]
    (row,) = csv.DictReader(io.StringIO(table))
    assert [each["score"] for each in json.loads(row["best_lines"])] == [e["score"] for e in best]


@pytest.mark.parametrize("lines", [0, -1, 401, "many", True])
def test_a_bad_number_is_refused(lines):
    with pytest.raises(plystorm.RequestError, match="lines"):
        plystorm.best_move(lines=lines)
