"""No request holds up a small one, or outgrows its budget. Time is virtual here."""

import random

import pytest

from plystorm.store.memory_store import MemoryStore
from plystorm.store.messages import pack
from plystorm.tree.plan import KEPT_NODES, Allowance
from tests.coordinator import hostile
from tests.coordinator.heavy import heavy_request

SMALL = {"game": "connect4:8x7", "moves": "45"}
LARGEST_MESSAGE = 4 << 20


class World(hostile.World):
    largest = 0

    def _send(self, component, stream, *items):
        self.largest = max(self.largest, len(pack(items)))
        super()._send(component, stream, *items)

    def seconds_for(self, key, **fields):
        began = self.now
        self.ask(key, **fields)
        self.run(until=lambda: self.replies[key], seconds=60)
        return self.now - began

    def limit(self, **limits):
        self._settings = self._settings.changed({"limits": limits})
        self.allowance = Allowance.of(self._settings.limits)

    def pass_time(self, seconds):
        end = self.now + seconds
        self.run(until=lambda: self.now >= end)


@pytest.fixture
def world(tmp_path, monkeypatch):
    monkeypatch.setattr(hostile, "IDLE_SECONDS", hostile.TIME_SLICE_SECONDS)
    monkeypatch.setattr("plystorm.coordinator.open_request.FALLBACK_SECONDS", -1.0)
    return World(MemoryStore(), hostile.Odds(), 0, tmp_path, slots=2)


def test_a_timed_request_starts_at_once_behind_fifty_solves(world):
    for number in range(50):
        world.ask(f"solve {number}", game="gomoku", solve=True)
    for number in range(3):
        assert world.seconds_for(f"small {number}", **SMALL) < 1.25
        assert world.reply(f"small {number}")["depth"] > 2


@pytest.mark.parametrize("limit", [{"solve": True}, {"depth": 60}, {"full_tree": True}])
def test_the_operators_time_ends_a_request_that_gives_none(world, limit):
    world.limit(time_ms=50)
    world.ask("r", game="connect4:9x7", **limit)
    world.pass_time(0.03)
    world.restart_everything()
    world.run(seconds=15)
    assert (world.reply("r")["stopped"], world.reply("r")["outcome"]) == ("limit", None)


@pytest.mark.slow
def test_kept_plies_stop_at_their_share_of_nodes(world):
    asked = {"game": "gomoku:20", "moves": "j10", "depth": 2, "all_scores": True}
    world.seconds_for("plain", **asked)
    world.seconds_for("kept", **asked, keep_plies=2)
    assert world.reply("kept")["scores"] == world.reply("plain")["scores"]
    records = world.store.records("kept").values()
    assert KEPT_NODES < sum(name[:6] == "child:" for each in records for name in each) < 12_000


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_small_requests_beside_random_ones_at_the_limits(world, seed):
    rng = random.Random(seed)
    world.limit(stored_nodes=1000)
    for number in range(12):
        world.ask(f"heavy {number}", **heavy_request(rng))
    assert world.seconds_for("timed", **SMALL, time_ms=200) < 0.3
    assert world.seconds_for("due", **SMALL, deadline_ms=200) < 0.25
    assert world.seconds_for("shallow", **SMALL, depth=5) < 1
    assert world.largest < LARGEST_MESSAGE
    assert max(len(world.store.records(f"heavy {number}")) for number in range(12)) <= 1000
