"""A search that is stopped at any check-in claims only what it has proved."""

import random
from copy import deepcopy
from itertools import count

import pytest

from plystorm.games.catalog import game_named
from plystorm.protocol.request import Request
from plystorm.scoring.catalog import new_search
from plystorm.scoring.score import SOLVE, WIN, is_decisive, to_root
from plystorm.scoring.table import TranspositionTable
from plystorm.tree.iterations import Clock
from plystorm.tree.plan import plan_of
from plystorm.worker.driver import Driver
from plystorm.worker.goals import FALLBACK_DEPTH, Fallback, WholeRequest
from plystorm.worker.leaf_search import SearchPool
from tests.scoring.reference import random_position
from tests.tree.trees import new_tree, reply_of

OUTCOMES = {1: "win", 0: "draw", -1: "loss"}


class PacedPool(SearchPool):
    """Its searches run for so many nodes at a time, and each such run is a second."""

    def __init__(self, nodes):
        super().__init__(TranspositionTable(16))
        self.nodes, self.now = nodes, 0.0

    def borrow(self, scorer):
        return PacedSearch(scorer.new_search(self.table), self)

    def give_back(self, scorer, search):
        pass


class PacedSearch:
    def __init__(self, search, pool):
        self._search, self._pool = search, pool

    def __getattr__(self, name):
        return getattr(self._search, name)

    def run(self, seconds):
        self._pool.now += 1.0
        return self._search.run(60.0, self._pool.nodes)


def replies_at_every_check_in(request, nodes, seconds):
    tree, pool = new_tree(request), PacedPool(nodes)
    driver = Driver(WholeRequest(tree), plan_of(tree.request), pool, lambda: pool.now)
    spare = SearchPool(TranspositionTable(1))
    while pool.now < seconds and not driver.run(1.0, Clock(0.0, seconds, "time")):
        stopped = new_tree(request)
        stopped.merge(deepcopy(driver.results()))
        if stopped.deepest < FALLBACK_DEPTH:
            Driver(Fallback(stopped), plan_of(stopped.request), spare).run(
                clock=Clock(0.0, 0.0, "time")
            )
        yield reply_of(stopped, "cancelled")


def true_values(game, position):
    """Each move's value, from a solve that is not interrupted."""
    search, values = new_search(game, TranspositionTable(16)), {}
    for move in game.moves(position):
        child = game.play(position, move)
        if (result := game.result(child)) is None:
            search.start(child, SOLVE, -WIN, WIN)
            assert search.run(600.0)
        values[move] = to_root(-(search.bounds()[0] if result is None else result * WIN), 1)
    return values


def outcome_of(value):
    return OUTCOMES[(value > 0) - (value < 0)]


def check(reply, values):
    best = max(values.values())
    if reply["outcome"]:
        assert reply["outcome"] == outcome_of(best) == outcome_of(values[reply["move"]])
    assert is_decisive(reply["score"]) == (reply["outcome"] in ("win", "loss"))
    assert not reply["exact"] or reply["score"] == best
    assert not reply["plies"] or WIN - abs(best) <= reply["plies"]
    for each in reply["scores"]:
        value, score = values[each["move"]], each["score"]
        assert each["outcome"] in (None, outcome_of(value))
        if score is not None and is_decisive(score):
            assert value >= score or each["bound"] == "upper"
            assert value <= score or each["bound"] == "lower"
    chosen = reply["scores"][0]
    assert chosen["move"] == reply["move"]
    if chosen["outcome"] == "loss":
        assert reply["outcome"] == "loss"
    if any(each["outcome"] == "win" for each in reply["scores"]):
        assert chosen["outcome"] == "win"


@pytest.mark.parametrize("all_scores", [False, True])
@pytest.mark.parametrize(
    ("limit", "seconds"),
    [({"solve": True}, float("inf")), ({"solve": True}, 400), ({"time_ms": 1}, 100)],
)
@pytest.mark.parametrize(
    ("name", "empty", "nodes"),
    [("connect4:6x4", 24, 300), ("connect4", 26, 300), ("mnk:5,4,4", 16, 100)],
)
def test_a_stopped_search_claims_only_what_is_proved(
    name, empty, nodes, limit, seconds, all_scores
):
    game, checked = game_named(name), count()
    for seed in range(4):
        position = random_position(game, random.Random(seed), empty)
        values = true_values(game, position)
        request = Request(game, position, book=False, all_scores=all_scores, **limit)
        for reply in replies_at_every_check_in(request, nodes, seconds):
            check(reply, values)
            next(checked)
    assert next(checked) > 10


@pytest.mark.slow
def test_the_same_where_the_favourite_is_refuted_long_before_the_others():
    game = game_named("connect4:6x6")
    values = true_values(game, game.start())
    assert max(values.values()) == values["3"] == 36 - WIN  # John Tromp's table
    request = Request(game, game.start(), solve=True, book=False)
    replies = list(replies_at_every_check_in(request, 20_000, 2000))
    for reply in replies:
        check(reply, values)
    assert any(reply["move"] != "3" for reply in replies)


@pytest.mark.parametrize("limit", [{"time_ms": 3_600_000}, {"deadline_ms": 3_600_000}])
def test_a_forced_move_does_not_use_its_clock(engine, own_games, limit):
    passing = "d3 c3 b3 b2 f5 a3 a1 c1"
    reply = engine.analyze(game="othello", moves=passing, timeout=60, **limit)
    assert (len(reply.scores), reply.stopped, reply.depth) == (1, "depth", 4)
