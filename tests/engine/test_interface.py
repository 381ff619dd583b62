import asyncio
import itertools
import queue
import subprocess
import sys
import threading

import pytest

import plystorm
from plystorm.engine.scope import Scope
from tests.engine.test_connect4 import ENDLESS


def test_best_move():
    assert plystorm.best_move("XX.OO....").move == "c1"


def test_a_bad_request_raises(engine):
    with pytest.raises(plystorm.RequestError, match="move 7") as raised:
        engine.analyze(game="connect4", moves="1111111")
    assert raised.value.field == "moves"


def test_a_timeout_raises(engine):
    with pytest.raises(plystorm.Unavailable, match=r"0\.05 s"):
        engine.analyze(ENDLESS, solve=True, timeout=0.05)


def test_many_keep_their_order_their_ids_and_their_errors(engine):
    requests = [
        {"id": 7, **ENDLESS, "time_ms": 50},
        {"id": "bad", "meta": [1], "board": "XXXXXXXXX"},
        "XX.OO....",
        {"id": 7, "board": "OO.XX...X"},
    ]
    replies = list(engine.analyze_many(requests, timeout=60))
    assert [(each.id, each.status) for each in replies] == [
        (7, "done"),
        ("bad", "error"),
        (None, "done"),
        (7, "done"),
    ]
    assert (replies[1].meta, replies[1].error.code) == ([1], "bad_board")


def test_many_read_only_a_window_ahead(engine):
    read = itertools.count()
    replies = engine.analyze_many(("XX.OO...." for _ in read), timeout=60)
    assert [reply.move for reply in itertools.islice(replies, 10)] == ["c1"] * 10
    replies.close()
    assert next(read) <= engine.window + 12


def test_a_source_that_blocks_holds_back_no_reply(embedded):
    source = queue.Queue()
    replies = embedded.analyze_many(iter(source.get, None))
    source.put("XX.OO....")
    assert next(replies).move == "c1"
    source.put(None)
    assert list(replies) == []


def test_a_failing_source_loses_nothing_before_it(embedded):
    def source():
        yield {**ENDLESS, "depth": 6}
        raise OSError("the disk is gone")

    replies = embedded.analyze_many(source())
    assert next(replies).depth == 6
    with pytest.raises(OSError, match="disk"):
        next(replies)


def test_progress_improves_until_a_cancel_gives_the_best_so_far(engine):
    seen = queue.Queue()
    pending = engine.submit(ENDLESS, id="p", depth=50, on_progress=seen.put)
    first, second = seen.get(timeout=60), seen.get(timeout=60)
    pending.cancel()
    final = pending.result(60)
    assert (first.id, first.status, first.stopped) == ("p", "progress", None)
    assert first.depth < second.depth <= final.depth
    assert (final.status, final.stopped) == ("done", "cancelled")
    assert final.move == final.line[0]


def test_a_cancel_at_once_still_gives_a_move(engine):
    pending = engine.submit(game="connect4:8x7", moves="18181", solve=True)
    pending.cancel()
    assert (pending.result(60).move, pending.result().stopped) == ("1", "cancelled")


def test_awaiting(engine):
    async def play():
        endless = engine.submit(ENDLESS, solve=True)
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(endless, 0.05)
        return endless, await engine.submit(ENDLESS, depth=8)

    endless, reply = asyncio.run(play())
    assert reply.depth == 8
    assert endless.result(60).stopped == "cancelled"


def test_closing_ends_searches_and_threads():
    before = set(threading.enumerate())
    with plystorm.Engine(threads=2, table_mb=1) as engine:
        pending = engine.submit(ENDLESS, solve=True)
    assert pending.result(0).stopped == "cancelled"
    assert set(threading.enumerate()) <= before
    with pytest.raises(plystorm.Unavailable, match="closed"):
        engine.analyze()


@pytest.mark.parametrize("setting", [{"threads": 0}, {"table_mb": -1}, {"threads": "two"}])
def test_a_bad_setting_is_named(setting):
    with pytest.raises(plystorm.SetupError, match=next(iter(setting))):
        plystorm.Engine(**setting)


def test_the_shared_engine_survives_a_fork():
    program = """
import os, plystorm
ask = lambda: plystorm.best_move(game="connect4:8x7", time_ms=20, timeout=30).stopped
ask()
if not os.fork():
    print(ask(), flush=True)
    os._exit(0)
os.wait()
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, timeout=60)
    assert done.stdout == b"time\n"


@pytest.mark.parametrize("end", [lambda scope: scope.cancel("t"), Scope.close])
def test_a_tree_heeds_a_cancel_that_comes_just_before_its_search(engine, monkeypatch, end):
    scope, start = Scope(engine), engine._start
    monkeypatch.setattr(engine, "_start", lambda *given: end(scope) or start(*given))
    assert len(scope.tree(ENDLESS, id="t", solve=True, timeout=20).children) > 1


def test_a_tree_heeds_a_cancel_that_came_before_it(engine):
    scope = Scope(engine)
    scope.cancel("t")
    assert len(scope.tree(ENDLESS, id="t", solve=True, timeout=20).children) > 1
