"""Memory does not grow with the names that are asked for, or with the length of a search."""

import gc
import math
import subprocess
import sys
import tracemalloc
import weakref

import pytest

import plystorm
from plystorm.games.catalog import game_named
from plystorm.scoring.catalog import scorer_for
from plystorm.scoring.score import SOLVE, WIN
from plystorm.scoring.table import MEGABYTE, TranspositionTable
from plystorm.worker.leaf_search import SearchPool
from tests.games.awkward import Countdown

GROWTH = """
import psutil, plystorm
from plystorm.games.catalog import game_named
from plystorm.scoring.catalog import new_search
from plystorm.scoring.table import TranspositionTable
engine, chess = plystorm.Engine(1, 1), game_named("openspiel:chess")
engine.analyze(game="mnk:3,3,3", depth=2)
before = psutil.Process().memory_info().rss
{}
print((psutil.Process().memory_info().rss - before) >> 20)
"""
SIZES = """
for width in range(3, 9):
    for height in range(3, 9):
        for run in range(2, max(width, height) + 1):
            engine.analyze(game=f"mnk:{width},{height},{run}", depth=2)
for size in range(5, 21):
    for family in ("gomoku", "gomoku-exact"):
        engine.analyze(game=f"{family}:{size}", depth=1)
"""
CHESS = """
search = new_search(chess, TranspositionTable(1))
search.start(chess.start(), 8, -1, 1)
search.run(1e9, 25_000)
"""


@plystorm.register_game
class Named(Countdown):
    name = "named"


@plystorm.register_game
class Swollen(plystorm.Game):
    """It never ends. Each of its `count` states has `size` bytes, and refers to a shared table."""

    name = "swollen"

    def __init__(self, numbers):
        self.count, self.size = map(int, numbers.split(","))
        self.shared = bytes(MEGABYTE)

    def start(self):
        return self.parse("0")

    def moves(self, state):
        return list("01234567")

    def play(self, state, move):
        return self.parse((state[0] * 8 + int(move)) % self.count)

    def result(self, state):
        return None

    def parse(self, text):
        return int(text), bytes(self.size), self.shared

    def format(self, state):
        return str(state[0])


def test_games_that_were_asked_for_long_ago_are_let_go(request):
    games = weakref.WeakSet()
    gc.disable()  # a Storm worker seldom collects
    request.addfinalizer(gc.enable)
    with plystorm.Engine(threads=1, table_mb=1) as engine:
        for number in range(1001, 1501):
            engine.submit(game=f"named:{number}", depth=2).result(60)
            engine.analyze(game=f"named:{number}", depth=150, time_ms=1, timeout=60)
            games.add(game_named(f"named:{number}"))
        assert len(games) < 200


@pytest.mark.parametrize(("work", "most"), [(SIZES, 50), (CHESS, 5)], ids=["sizes", "chess"])
def test_what_python_cannot_see_stays_small_too(work, most):
    command = [sys.executable, "-c", GROWTH.format(work)]
    assert int(subprocess.check_output(command, timeout=120)) <= most


@pytest.mark.parametrize(
    ("names", "depth", "nodes"),
    [
        (["swollen:1000000000,0"], 12, 40_000),
        (["swollen:1000000000,5000"], 12, 10_000),
        ([f"swollen:{10**9 + each},1000" for each in range(10)], 12, 2000),
        (["swollen:3000,2000"], SOLVE, 10_000),
    ],
    ids=["small states", "large states", "many games", "a game that repeats"],
)
def test_searches_in_python_fill_about_the_tables_size(names, depth, nodes):
    pool, games = SearchPool(TranspositionTable(1)), list(map(game_named, names))
    scorers = list(map(scorer_for, games))
    tracemalloc.start()
    try:
        for game, scorer in zip(games, scorers, strict=True):
            search = pool.borrow(scorer)
            search.start(game.start(), depth, -WIN, WIN)
            search.run(math.inf, nodes)
            pool.give_back(scorer, search)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert 0.5 < peak / MEGABYTE < 1.6


def suspended_solves(pool, count, steps):
    """Each of a game of its own, whose list takes most of the table."""
    for number in range(count):
        game = game_named(f"swollen:{300 + number},2000")
        search = pool.borrow(scorer_for(game))
        search.start(game.start(), SOLVE, -WIN, WIN)
        for _ in range(steps):
            search.run(math.inf, 1)
        yield search


@pytest.mark.parametrize(
    ("idle_seconds", "turn"), [(0, 200_000), (math.inf, 1000)], ids=["one by one", "in turns"]
)
def test_lists_of_states_fill_the_table_once_between_them(monkeypatch, idle_seconds, turn):
    monkeypatch.setattr("plystorm.scoring.tablebase.in_memory.IDLE_LIST_SECONDS", idle_seconds)
    pool = SearchPool(TranspositionTable(1))
    tracemalloc.start()
    try:
        waiting = searches = list(suspended_solves(pool, 6, 600))
        held, _ = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert held / MEGABYTE - len(searches) < 1.8  # each game has a megabyte of its own
    for _ in range(200_000 // turn):
        waiting = [each for each in waiting if not each.run(math.inf, turn)]
    assert [each.bounds() for each in searches] == [(0, 0)] * len(searches)


def test_fresh_tables_that_are_in_use_take_three_times_the_common_one():
    pool = SearchPool(TranspositionTable(64))
    held = [pool.within(f"name {number}") for number in range(7)]
    assert sum(each.table.words.nbytes for each in held) <= 3 * 64 * MEGABYTE
    assert pool.within("name 0") is held[0]
    held.clear()
    sizes = {pool.within(side).table.words.nbytes for side in ("one side", "the other")}
    assert sizes == {pool.table.words.nbytes}
