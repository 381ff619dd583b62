"""Gomoku through both engines, and what a reply may claim from a selective search."""

import json
import time

import pytest

from plystorm.games.catalog import game_named
from plystorm.protocol.parse import parse_request
from plystorm.scoring.catalog import new_search
from plystorm.scoring.score import WIN, is_decisive
from plystorm.scoring.table import TranspositionTable
from plystorm.settings import Limits
from plystorm.store.messages import Job
from plystorm.tree.admitted import AdmittedRequest
from plystorm.tree.iterations import NO_CLOCK
from plystorm.tree.node import UNKNOWN
from plystorm.worker.leaf_search import SearchPool
from plystorm.worker.running_job import take_up
from tests.scoring.gomoku import plain
from tests.scoring.reference import settle
from tests.tree.trees import new_tree, reply_of

GOMOKU = game_named("gomoku")
EVEN = "h8 h7 k5 j6 i7"
OPEN_THREE = "h8 a1 i8 a3 j8"
TWO_TWOS = "h8 a1 i8 a4 j9 o1 j10 o4"
DELAYED = "h8 a1 i8 a2 j9 a3 j10 o4"
"""The same win for X, which O can put off by one four."""


def test_a_timed_search_ends_on_a_proof(engine):
    reply = engine.analyze(game="gomoku", moves=TWO_TWOS, time_ms=60_000, timeout=20)
    assert (reply.outcome, reply.plies, reply.stopped, reply.exact) == ("win", 5, "solved", False)
    assert reply.scores[0].bound == "lower"
    assert reply.depth < 5
    assert GOMOKU.result(plain.after(GOMOKU, f"{TWO_TWOS} {' '.join(reply.line)}")) == -1

    reply = engine.analyze(game="gomoku", moves=f"{TWO_TWOS} j8", time_ms=60_000, timeout=20)
    assert (reply.outcome, reply.plies, reply.stopped) == ("loss", 4, "solved")


@pytest.mark.parametrize("limit", [{"time_ms": 100}, {"deadline_ms": 0}, {"deadline_ms": 150}])
def test_an_open_three_is_stopped(engine, limit):
    reply = engine.analyze(game="gomoku", moves=OPEN_THREE, **limit)
    assert reply.move in ("g8", "k8")
    assert len(reply.scores) == 220


def test_an_idle_slot_helps_until_another_request_needs_it(engine):
    def await_busy_slots(count):
        deadline = time.monotonic() + 20
        while time.monotonic() < deadline:
            with engine._store() as store:
                if store.busy_slots() == count:
                    return
            time.sleep(0.01)
        pytest.fail(f"there were never {count} busy slots")

    await_busy_slots(0)
    pending = engine.submit(game="gomoku", moves="h8 a1", time_ms=600_000, lines=200)
    await_busy_slots(2)
    assert engine.analyze(game="gomoku", moves=EVEN, depth=4).depth == 4
    pending.cancel()
    assert pending.result(20).stopped == "cancelled"
    await_busy_slots(0)


@pytest.mark.parametrize("shares_the_table", [True, False])
def test_only_a_slot_that_shares_the_table_helps(shares_the_table):
    pool = SearchPool(TranspositionTable(1))
    request = parse_request({"game": "gomoku", "moves": EVEN}, Limits())
    table = pool.table.name if shares_the_table else "another host's"
    job = take_up(Job(AdmittedRequest("key", request, 0.0), helps_through=table), pool, time.time)
    assert not job.run(0.01, NO_CLOCK)
    report = job.report("time")
    assert (report.results, report.stopped) == ([], None)
    assert (report.nodes > 0) == shares_the_table


def test_an_estimate_claims_nothing(engine):
    reply = engine.analyze(game="gomoku:20", moves=EVEN, time_ms=150)
    assert (reply.outcome, reply.plies, reply.exact, reply.stopped) == (None, None, False, "time")
    scores = [each.score for each in reply.scores if each.score is not None]
    assert scores == sorted(scores, reverse=True)
    assert scores[0] == reply.score
    assert not is_decisive(reply.score)


@pytest.mark.parametrize("size", range(5, 21))
def test_a_game_is_played_to_its_end_on_every_size(embedded, size):
    """O fills the board from its last cell, so X must block there on the way to its own five."""
    game = game_named(f"gomoku:{size}")
    position = game.start()
    while game.result(position) is None:
        reply = embedded.analyze(game=game.name, board=game.format(position), time_ms=3)
        position = game.play(position, reply.move)
        if game.result(position) is None:
            position = game.play(position, game.moves(position)[-1])
    assert reply.after.over
    assert reply.after.winner == "X" or size < 7


def test_all_scores_under_a_clock(engine):
    """The two blocks lose too, much later. Whether that is seen depends on the clock."""
    reply = engine.analyze(game="gomoku", moves=OPEN_THREE, time_ms=50, all_scores=True)
    assert all(each.score is not None for each in reply.scores)
    assert {each.move for each in reply.scores if each.score > 4 - WIN} == {"g8", "k8"}
    assert {each.move for each in reply.scores if each.outcome != "loss"} <= {"g8", "k8"}


@pytest.mark.parametrize("depth", [2, 4])
def test_depth_is_the_same_however_it_is_split(engine, depth):
    value, _ = settle(new_search(GOMOKU, TranspositionTable(16)), plain.after(GOMOKU, EVEN), depth)
    reply = engine.analyze(game="gomoku", moves=EVEN, depth=depth)
    assert (reply.score, reply.depth, reply.stopped) == (value, depth, "depth")


def test_solve(engine):
    assert engine.analyze(game="gomoku:5", solve=True).outcome == "draw"
    reply = engine.analyze(game="gomoku", moves=DELAYED, solve=True)
    assert (reply.outcome, reply.plies, reply.exact) == ("win", 7, True)


def test_a_timed_search_solves_the_end_of_a_game(engine):
    reply = engine.analyze(game="gomoku:5", time_ms=600_000)
    assert (reply.outcome, reply.exact) == ("draw", True)


def test_the_public_tactics_are_proved(embedded, shared_data):
    for line in (shared_data / "gomoku" / "tactics.jsonl").read_text().splitlines():
        reply = embedded.analyze(game="gomoku", moves=json.loads(line)["moves"], time_ms=30_000)
        assert reply.outcome == "win"


def test_a_timed_tree_follows_the_best_line(engine):
    node = engine.tree(game="gomoku", moves=TWO_TWOS, time_ms=600_000, levels=3)
    for _ in range(3):
        (node,) = [child for child in node.children if child.best]
        assert node.score == WIN - 5


def two_passes(*deeper):
    """After a pass that chose a1, the reply once the next has these bounds for a1, b1 and c1."""
    tree = new_tree(parse_request({"game": "gomoku"}, Limits()))
    tree.merge([(1, (), (50, 50, ["a1"]), [("a1", (-50, -50, ())), ("b1", (-40, WIN, ()))])])
    bounds = dict(zip(("a1", "b1", "c1"), deeper, strict=True))
    children = [(move, (-upper, -lower, ())) for move, (lower, upper) in bounds.items()]
    tree.merge([(2, (), UNKNOWN, children)])
    assert tree.reason_to_finish() is None
    reply = reply_of(tree, "time")
    assert reply["outcome"] is None
    return reply["move"], reply["score"]


def test_an_unfinished_pass_counts_once_it_has_weighed_the_old_move():
    unknown, lost = (-WIN, WIN), (-WIN, 8 - WIN)
    assert two_passes(unknown, unknown, unknown) == ("a1", 50)
    assert two_passes(unknown, (70, 70), unknown) == ("a1", 50)
    assert two_passes((-10, -10), unknown, unknown) == ("a1", -10)
    assert two_passes((-10, -10), (-WIN, -10), (5, 5)) == ("c1", 5)
    assert two_passes(lost, lost, unknown)[0] == "c1"


def test_the_board_fits_a_terminal(plystorm):
    status, out, _ = plystorm("move", "--game", "gomoku", "--moves", TWO_TWOS)
    assert status == 0
    assert max(map(len, out.splitlines())) <= 80
    assert out.splitlines()[8].split()[:11] == ["8", *"." * 7, "X", "X", "*"]
    assert "j8: [>=win 5]" in out


def test_the_tree_fits_a_terminal(plystorm):
    status, out, err = plystorm("tree", "--game", "gomoku", "--moves", EVEN, "--time-ms", 100)
    assert status == 0
    assert 6 < len(out.splitlines()) < 40
    assert max(map(len, out.splitlines())) <= 80
    assert "--format json" in err
