"""Heavy requests are bounded in sum. These tests count the coordinator's work, and not its time."""

from collections import Counter

import pytest

from plystorm.store.memory_store import MemoryStore
from plystorm.store.messages import Job, unpack
from plystorm.tree.node import Node
from tests.coordinator import hostile
from tests.coordinator.test_budgets import SMALL, World

WIDE = {"game": "gomoku:20", "moves": "j10"}


class CountingStore(MemoryStore):
    def __init__(self):
        super().__init__()
        self.fields = self.positions = self.most_records = 0
        self._open = set()

    def commit(self, updates, now):
        outcomes = super().commit(updates, now)
        for update in updates:
            self.fields += sum(map(len, update.records.values()))
            self.positions += sum(len(unpack(batch)[1]) for batch in update.expansions)
            (self._open.discard if update.reply else self._open.add)(update.key)
        held = sum(len(self._requests[key].records) for key in self._open)
        self.most_records = max(self.most_records, held)
        return outcomes


class CountingWorld(World):
    reported = most_in_flight = 0

    def _aggregate(self, task, reports=(), **others):
        self.reported += sum(len(report[7]) for report in reports)
        super()._aggregate(task, reports, **others)
        self.most_in_flight = max(self.most_in_flight, self.store.positions - self.reported)


@pytest.fixture
def world(tmp_path, monkeypatch):
    monkeypatch.setattr(hostile, "IDLE_SECONDS", hostile.TIME_SLICE_SECONDS)
    monkeypatch.setattr("plystorm.coordinator.open_request.FALLBACK_SECONDS", -1.0)
    return CountingWorld(CountingStore(), hostile.Odds(), 0, tmp_path, slots=2)


@pytest.fixture
def calls(monkeypatch):
    counts = Counter()

    def count(owner, name):
        original = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *a: counts.update([name]) or original(*a))

    count(Node, "fold")
    count(Job, "unpack")
    return counts


def test_full_trees_share_a_few_batches_and_one_beside_a_search(world):
    for number in range(20):
        world.ask(f"tree {number}", **WIDE, full_tree=True)
    world.pass_time(0.2)
    assert 1 < world.most_in_flight <= 4  # a position of 400 moves is a batch
    world.ask("search", **SMALL, time_ms=500)
    world.pass_time(0.1)
    world.most_in_flight, before = 0, world.reported
    world.pass_time(0.2)
    assert world.most_in_flight == 1
    assert world.reported > before


def test_a_small_full_tree_passes_large_ones(world):
    for number in range(5):
        world.ask(f"tree {number}", **WIDE, full_tree=True)
    world.pass_time(0.1)
    before = world.reported
    world.seconds_for("small", board="XO.XO....", full_tree=True, depth=1)
    assert world.reported - before < 40


@pytest.mark.usefixtures("own_games")
@pytest.mark.parametrize(("game", "depth"), [("tictactoe", 3), ("plain-othello", 4)])
def test_full_trees_that_do_not_fit_together_wait_and_are_finished(world, game, depth):
    world.limit(stored_nodes=400)
    for number in range(10):
        world.ask(f"tree {number}", game=game, full_tree=True, depth=depth)
    world.run(seconds=60)
    replies = [world.reply(f"tree {number}") for number in range(10)]
    assert all(each["stopped"] == "depth" and each["nodes"] > 250 for each in replies)
    assert world.store.most_records <= 2 * 400


def test_wide_searches_share_one_rate_of_records(world):
    for number in range(4):
        world.ask(f"wide {number}", **WIDE, time_ms=60_000, keep_plies=6, all_scores=True)
    world.pass_time(1)
    assert 0 < world.store.fields < 150_000


def test_a_slot_that_swaps_lanes_reads_a_job_only_when_it_has_changed(world, calls):
    for number in range(2):
        world.ask(f"live {number}", **SMALL, solve=True)
        world.ask(f"timed {number}", **SMALL, time_ms=60_000)
    world.pass_time(0.5)
    calls.clear()
    world.pass_time(0.5)
    assert calls["unpack"] < 30  # of 100 slices


def test_the_fallback_folds_a_wide_root_once(world, calls):
    world.ask("r", game="gomoku", moves="h8", depth=2, all_scores=True, deadline_ms=0)
    world.run()
    assert calls["fold"] < 10
    world.seconds_for("searched", game="gomoku", moves="h8", depth=2, all_scores=True)
    assert world.reply("r")["scores"] == world.reply("searched")["scores"]


def test_a_cancel_reads_no_tree_and_leaves_all_of_its_records(world, monkeypatch):
    world.ask("tree", **SMALL, full_tree=True)
    world.pass_time(0.2)
    with monkeypatch.context() as patch:
        patch.setattr(world.store, "records", lambda key: pytest.fail("it was read"))
        world.store.cancel("tree", world.now + 1)  # so that a report is the first to learn of it
        world.run(until=lambda: world.store.load("tree").reply)
        reported = world.reported
        world.run()
    assert world.reply("tree")["stopped"] == "cancelled"
    assert len(world.store.records("tree")) == reported > 100
