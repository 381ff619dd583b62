"""Users' games that end their process or are edited, on the real cluster."""

import pytest

import plystorm
from plystorm.cluster.local.processes import WORKER
from plystorm.cluster.metrics import read_census
from plystorm.cluster.waiting import wait_until
from tests.claims.test_edited_rules import PLAIN
from tests.conftest import GAME_FILES


def test_a_fatal_game_takes_down_its_slot_and_not_the_worker(cluster, own_games):
    def pids(name):
        return {member.pid for member in cluster.members() if member.name == name}

    workers, scorers = pids(WORKER), pids("ScoreBolt")
    with plystorm.connect(settings=cluster.settings) as client:
        fatal = client.submit(game="fatal", solve=True)
        wait_until(lambda: pids("ScoreBolt") - scorers, "a slot to be replaced", 60)
        fatal.cancel()
        assert fatal.result(60).stopped == "cancelled"
        assert client.analyze(game="connect4:8x7", depth=8, timeout=60).depth == 8
        wait_until(lambda: not read_census(cluster.settings).busy_slots, "the lease to end", 60)
    assert pids(WORKER) == workers


def test_an_endless_loop_in_compiled_rules_ends_in_an_error(cluster, own_games):
    with plystorm.connect(settings=cluster.settings) as client:
        with pytest.raises(plystorm.RequestError, match="died or hung"):
            client.analyze(game="stairs:4", solve=True, timeout=240)
        assert client.analyze(game="stairs", solve=True, timeout=60).plies == 20


def test_after_an_edit_and_a_restart_no_reply_is_the_old_rules(cluster, sender, records, tmp_path):
    """A race from below 0 is so slow that it is still open at the edit."""
    path = tmp_path / "race.py"
    path.write_text(PLAIN.replace("<= GOAL", "<= GOAL and (total >= 0 or not time.sleep(0.2))"))
    path.write_text("import time\n" + path.read_text())
    reused = {"id": "reused", "game": "edited-race", "solve": True}
    try:
        cluster.redeploy(game_files=[*GAME_FILES, str(path)])
        assert sender.ask(reused)["outcome"] == "win"
        still_open = sender.send(reused | {"id": "open", "board": "-300"})
        wait_until(lambda: records.exists("plystorm:{open}:root"), "the request", 60)

        path.write_text(PLAIN.replace("GOAL = 21", "GOAL = 20"))
        cluster.redeploy()
        assert sender.reply(still_open)["plies"] == 160
        assert sender.ask(reused)["outcome"] == "loss"
    finally:
        cluster.redeploy(game_files=GAME_FILES)


def test_parameters_that_would_crash_openspiel_are_refused(sender):
    for name in ("connect_four(rows=0)", "gomoku(dims=5)"):
        assert sender.ask({"game": f"openspiel:{name}"})["error"]["code"] == "bad_game"


def test_the_leaves_of_a_users_tree_are_searched_on_the_slots(cluster, own_games, monkeypatch):
    """So a game that ends its process cannot end `serve --cluster`."""
    with plystorm.Engine(1, 1) as embedded:
        expected = embedded.tree(game="countdown", depth=5, levels=2, textbook=True)
    monkeypatch.delattr("plystorm.worker.leaf_search.SearchPool.borrow")
    with plystorm.connect(settings=cluster.settings) as client:
        root = client.tree(game="countdown", depth=5, levels=2, textbook=True, timeout=60)
    assert root.score == expected.score
    assert [len(each.children) for each in root.children] == [
        len(each.children) for each in expected.children
    ]
