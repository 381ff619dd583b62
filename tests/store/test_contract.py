"""The store's contract, in memory and in Redis, and what only Redis has to cope with."""

import random
from contextlib import closing

import pytest
import redis

from plystorm.settings import Settings
from plystorm.store.contract import (
    ANY_VERSION,
    MOST_ENTRY_BYTES,
    ROOT,
    Admission,
    Answer,
    Status,
    Update,
)
from plystorm.store.memory_store import MemoryStore
from plystorm.store.redis_store import LARGE_TREE_RECORDS, WAKE_CHANNEL, RedisStore
from plystorm.store.scheduling import Lane, QueuedJob
from plystorm.timings import (
    EVICT_AFTER_SECONDS,
    FULL_PATIENCE_SECONDS,
    LEASE_SECONDS,
    RECONCILE_SECONDS,
)

NOW = 1000.0
LANES = list(Lane)
WAITING = [("d1", b"here")]


@pytest.fixture
def in_redis(redis_url):
    with closing(RedisStore(Settings(redis=redis_url))) as store:
        store.redis.flushall()
        yield store
        store.redis.config_set("maxmemory", 0)
        assert [key for key in store.redis.keys("*") if store.redis.ttl(key) == -1] == []


@pytest.fixture(params=["memory", pytest.param("redis", marks=pytest.mark.cluster)])
def store(request):
    return MemoryStore() if request.param == "memory" else request.getfixturevalue("in_redis")


def queued(priority=1.0, lane=Lane.LIVE, preempt_below=0.0, chance=1.0, successor=-1):
    return QueuedJob(lane, priority, preempt_below, chance, b"\xff\x00job", successor)


def admit(store, key="r", fingerprint="q", delivery="d1", jobs=None, due=NOW + RECONCILE_SECONDS):
    admission = Admission(key, fingerprint, "t", delivery, b"here", {"board": "b"}, jobs or {}, due)
    return store.admit([admission], NOW)[0]


def commit(store, key="r", version=0, now=NOW, **changes):
    update = Update(key, "q", version, "s", {}, {}, (), now + RECONCILE_SECONDS, "")
    return store.commit([update._replace(**changes)], now)[0]


def finish(store, key, now=NOW, **changes):
    admit(store, key)
    commit(store, key, now=now, reply="reply", **changes)
    store.mark_published([(key, "d1")], now)


def answer(store, key="r", fingerprint="q", reply="reply", score=7):
    return store.answer([Answer(key, fingerprint, "t", {"score": score}, reply)], NOW)[0]


def test_a_cheap_request_is_finished_in_one_step_and_its_first_reply_stands(store):
    assert answer(store) == ""
    assert answer(store, reply="second", score=8) == "reply"
    assert answer(store, fingerprint="other", score=9) is None
    assert store.records("r") == {ROOT: {"score": "7"}}
    assert store.poll(NOW + 2 * RECONCILE_SECONDS, 0).due_keys == []
    assert admit(store) == (Status.CLOSED, "reply")


def test_a_record_may_have_more_fields_than_luas_stack_holds(store):
    wide = {f"child:{move}": str(move) for move in range(10_001)}
    store.admit([Admission("r", "q", "t", "d1", b"here", wide, {}, NOW)], NOW)
    commit(store, records={"below": wide})
    store.answer([Answer("cheap", "q", "t", wide, "reply")], NOW)
    assert store.records("r") == {ROOT: wide, "below": wide}
    assert store.records("cheap") == {ROOT: wide}


def test_an_answer_closes_the_open_request_that_a_release_left(store):
    admit(store, jobs={"whole": queued()})
    assert answer(store, fingerprint="other") is None
    assert answer(store) == ""
    stored, backlog = store.load("r"), store.poll(NOW, 0)
    assert (stored.reply, stored.deliveries) == ("reply", WAITING)
    assert (backlog.due_keys, backlog.waiting) == (["r"], 0)


def test_each_table_is_given_the_entries_of_the_others_once(store):
    assert store.exchange("a", [("game", b"\xff1")]) == []
    assert store.exchange("b", [("game", b"2")]) == [("game", b"\xff1")]
    assert store.exchange("a", []) == [("game", b"2")]
    assert store.exchange("a", []) == store.exchange("b", []) == []


def test_only_the_latest_entries_are_kept(store):
    size = MOST_ENTRY_BYTES // 2 - 4096  # random bytes grow a little when they are compressed
    batches = [("game", random.Random(seed).randbytes(size)) for seed in range(3)]
    store.exchange("a", batches)
    assert store.exchange("b", []) == batches[1:]


def test_an_empty_record_is_deleted(store):
    admit(store)
    commit(store, records={"kept": {"a": 1}, "gone": {"a": 1}})
    commit(store, version=1, records={"gone": {}})
    assert store.records("r").keys() == {ROOT, "kept"}


def test_a_repeated_admission_resets_nothing(store):
    assert admit(store) == (Status.NEW, "")
    commit(store, records={ROOT: {"score": 7}})
    assert admit(store) == (Status.OPEN, "")
    assert store.load("r")[:4] == ("q", "t", 1, "s")
    assert store.records("r") == {ROOT: {"score": "7"}}


def test_an_id_belongs_to_one_fingerprint(store):
    admit(store)
    assert admit(store, fingerprint="other", delivery="d2") == (Status.TAKEN, "")
    assert commit(store, fingerprint="other") is None
    assert commit(store, fingerprint="other", version=ANY_VERSION, reply="error") is None
    assert store.statuses([("r", "d1"), ("r", "d2")]) == [Status.OPEN, Status.CLOSED]
    assert commit(store) == WAITING


def test_a_writer_that_is_behind_writes_nothing(store):
    admit(store)
    assert commit(store) == WAITING
    assert commit(store, records={"late": {"a": 1}}, jobs={"j": queued()}) is None
    assert list(store.records("r")) == [ROOT]
    assert store.poll(NOW, 1).waiting == 0


def test_a_late_write_creates_nothing(store):
    assert commit(store, records={ROOT: {"a": 1}}) is None
    store.mark_published([("r", "d1")], NOW)
    assert (store.load("r"), store.records("r")) == (None, {})
    assert store.statuses([("r", "d1")]) == [Status.UNKNOWN]


def test_the_first_reply_stays_and_is_due_until_every_delivery_is_published(store):
    admit(store)
    store.mark_published([("r", "d1")], NOW)  # too early to count
    assert commit(store, reply="first") == WAITING
    assert commit(store, version=ANY_VERSION, reply="second") is None
    assert admit(store, delivery="d2") == (Status.CLOSED, "first")
    store.mark_published([("r", "d1")], NOW)
    assert admit(store) == (Status.CLOSED, "")
    assert store.poll(NOW + 10, 0).due_keys == ["r"]
    assert store.load("r").deliveries == [("d2", b"here")]
    store.mark_published([("r", "d2")], NOW)
    assert store.poll(NOW + 100, 0).due_keys == []


@pytest.mark.parametrize("overtakes", [False, True])
def test_a_cancelled_request_is_due_and_can_only_be_closed(store, overtakes):
    if not overtakes:
        admit(store)
    store.cancel("r", NOW)
    admit(store, jobs={"j": queued()})
    stored = store.load("r")
    assert stored.stopped == "cancelled"
    assert store.poll(NOW, 0).due_keys == ["r"]
    assert commit(store, version=stored.version) is None
    assert commit(store, version=stored.version, reply="best so far") == WAITING


def test_a_cancel_is_kept_for_as_long_as_it_is_renewed(in_redis):
    for key in ("r", "expired"):
        in_redis.cancel(key, NOW)
    in_redis.redis.expire("plystorm:{r}:cancel", 60)
    in_redis.redis.delete("plystorm:{expired}:cancel")
    in_redis.renew_cancels()
    assert in_redis.redis.ttl("plystorm:{r}:cancel") > 60
    assert in_redis.redis.zrange("plystorm:cancels", 0, -1) == [b"r"]


def test_a_request_that_only_waits_its_turn_needs_no_reconciling(store):
    admit(store, "waits", jobs={"j": queued(2.0)})
    admit(store, "runs", jobs={"j": queued(1.0)})
    admit(store, "hurries", jobs={"j": queued(lane=Lane.DEADLINE)})
    store.lease(0, [Lane.LIVE], "", False, NOW + 4)
    assert sorted(store.poll(NOW + RECONCILE_SECONDS, 0).due_keys) == ["hurries", "runs"]


def test_expansions_are_handed_out_once_and_in_order(store):
    admit(store)
    commit(store, expansions=[b"\xc1a", b"b", b"c"])
    assert [store.poll(NOW, 2).expansions for _ in range(3)] == [[b"\xc1a", b"b"], [b"c"], []]


def test_a_slot_keeps_its_job_until_a_much_better_one_waits(store):
    admit(store, jobs={"a": queued(5.0, preempt_below=3.0)})
    first = store.lease(0, LANES, "", False, NOW)
    assert (first.id, first.payload) == ("{r}a", b"\xff\x00job")
    commit(store, jobs={"a": None, "b": queued(4.0)})
    assert store.lease(0, LANES, first.id, False, NOW)[:2] == ("{r}a", b"")
    commit(store, version=1, jobs={"a": None, "c": queued(2.0)})
    assert store.lease(0, LANES, first.id, False, NOW).id == "{r}c"
    assert store.lease(1, LANES, "", False, NOW).id == "{r}a"
    assert store.lease(2, LANES, "", False, NOW) is None


def put_aside_by_slot_0(store):
    admit(store, "begun", jobs={"j": queued(1.0, Lane.BULK)})
    assert store.lease(0, LANES, "", False, NOW).id == "{begun}j"
    admit(store, "hurries", jobs={"j": queued(lane=Lane.DEADLINE)})
    assert store.lease(0, LANES, "{begun}j", False, NOW).id == "{hurries}j"


def test_a_job_is_left_for_the_slot_that_has_its_stack(store):
    put_aside_by_slot_0(store)
    commit(store, "begun", jobs={"j": queued(1.0, Lane.BULK)})
    admit(store, "next", jobs={"j": queued(2.0, Lane.BULK)})
    assert store.lease(1, LANES, "", False, NOW).id == "{next}j"
    assert store.lease(0, LANES, "{hurries}j", True, NOW).id == "{begun}j"


@pytest.mark.parametrize("others", [{}, {"j": queued(9.0, Lane.BULK, preempt_below=5.0)}])
def test_a_job_is_not_left_if_nothing_as_urgent_waits(store, others):
    put_aside_by_slot_0(store)
    admit(store, "next", jobs=others)
    assert store.lease(1, LANES, "", False, NOW).id == "{begun}j"


def test_a_job_is_not_left_for_a_slot_that_has_gone(store):
    put_aside_by_slot_0(store)
    admit(store, "next", jobs={"j": queued(2.0, Lane.BULK)})
    store.lease(0, [], "{hurries}j", True, NOW)
    assert store.lease(1, LANES, "", False, NOW).id == "{begun}j"


def test_a_successor_gets_its_job_before_any_other_slot(store):
    admit(store, jobs={"whole": queued()})
    store.lease(3, LANES, "", False, NOW)
    commit(store, jobs={"first": queued(1.0, successor=3), "second": queued(2.0)})
    assert store.lease(0, LANES, "", False, NOW).id == "{r}second"
    assert store.lease(3, LANES, "{r}whole", False, NOW).id == "{r}first"


def test_a_silent_slot_loses_its_job_and_the_coordinator_is_told(store):
    admit(store, jobs={"j": queued()}, due=NOW + 99)
    store.lease(0, LANES, "", False, NOW)
    assert store.poll(NOW + LEASE_SECONDS - 1, 0).due_keys == []
    assert store.poll(NOW + LEASE_SECONDS, 0)[:3] == (["r"], [], 0)
    assert store.load("r").lost
    commit(store, version=1)
    assert not store.load("r").lost


@pytest.mark.parametrize("seed", range(6))
def test_both_forms_agree_on_random_steps(in_redis, seed):
    histories = []
    for each in (MemoryStore(), in_redis):
        rng, holding = random.Random(seed), ["", "", ""]
        histories.append([_random_step(each, rng, holding, NOW + at / 4) for at in range(400)])
    assert histories[0] == histories[1]


def _random_step(store, rng, holding, now):
    key, delivery, slot = (
        f"r{int(now) // 20}{rng.choice('abc')}",
        rng.choice("xy"),
        rng.randrange(3),
    )
    jobs = {
        name: queued(rng.random(), rng.choice(LANES), rng.random(), rng.random(), successor)
        for name, successor in zip(
            rng.sample("jkl", rng.randint(0, 3)), rng.sample(range(-1, 3), 3), strict=False
        )
    }
    stored, roll = store.load(key), rng.random()
    if roll < 0.15:
        return admit(store, key, rng.choice("qqqz"), delivery, dict(list(jobs.items())[:1]), now)
    if roll < 0.45:
        version = (stored.version if stored else 0) - (rng.random() < 0.2)
        reply = "reply" if rng.random() < 0.1 else ""
        outcome = commit(store, key, version, now, jobs={} if reply else jobs, reply=reply)
        return outcome and sorted(outcome)
    if roll < 0.8:
        done = rng.random() < 0.3
        lease = store.lease(slot, rng.sample(LANES, 4), holding[slot], done, now)
        holding[slot] = lease.id if lease and rng.random() < 0.9 else ""
        return lease
    if roll < 0.9:
        backlog = store.poll(now, 1)
        return sorted(backlog.due_keys), backlog.waiting, backlog.busy_slots
    if roll < 0.92:
        return store.cancel(key, now)
    store.mark_published([(key, delivery)], now)
    return store.statuses([(key, "x"), (key, "y")])


@pytest.mark.parametrize(("running", "gets"), [(False, "{r}second"), (True, "{slow}j")])
def test_a_slot_that_loses_the_race_for_a_job_is_not_left_idle(
    in_redis, monkeypatch, running, gets
):
    if running:
        admit(in_redis, "slow", jobs={"j": queued(lane=Lane.BULK)})
        in_redis.lease(0, LANES, "", False, NOW)
    admit(in_redis, jobs={"first": queued(1.0), "second": queued(2.0)})

    def choose_while_another_slot_takes_it(slot, first):
        monkeypatch.undo()
        assert in_redis.lease(1, LANES, "", False, NOW).id == first.id
        return first.id

    monkeypatch.setattr(in_redis, "_choose", choose_while_another_slot_takes_it)
    assert in_redis.lease(0, LANES, "{slow}j" if running else "", False, NOW).id == gets
    assert in_redis.lease(1, LANES, "{r}first", False, NOW)[:2] == ("{r}first", b"")


def test_a_job_is_not_blamed_for_a_slot_that_never_took_it_up(in_redis):
    admit(in_redis, jobs={"j": queued()})
    assert in_redis.reserve(0, LANES, NOW)
    assert not in_redis.reserve(1, LANES, NOW)
    assert in_redis.poll(NOW + LEASE_SECONDS, 0).waiting == 1
    assert in_redis.reserve(1, LANES, NOW + 6)
    assert in_redis.lease(1, LANES, "", False, NOW + 6).payload
    assert not in_redis.reserve(1, LANES, NOW + 6)
    assert not in_redis.load("r").lost
    in_redis.poll(NOW + 6 + LEASE_SECONDS, 0)
    assert in_redis.load("r").lost


def test_a_job_is_not_blamed_for_the_end_of_a_deployment(in_redis, redis_url):
    admit(in_redis, jobs={"j": queued()})
    admit(in_redis, "other", jobs={"j": queued(2.0)})
    for slot in (0, 1):
        in_redis.lease(slot, LANES, "", False, NOW)
    with closing(RedisStore(Settings(redis=redis_url), "next")) as later:
        assert later.lease(0, LANES, "", False, NOW + 1).id == "{r}j"
        assert later.poll(NOW + LEASE_SECONDS, 0).waiting == 1
        assert later.census().counts == {}
        later.poll(NOW + 1 + LEASE_SECONDS, 0)
        assert (later.load("r").lost, later.load("other").lost) == (True, False)


def test_a_full_redis_admits_nothing_but_lets_open_requests_finish(in_redis):
    admit(in_redis, jobs={"j": queued()})
    in_redis.redis.config_set("maxmemory", 1)
    with pytest.raises(redis.OutOfMemoryError):
        admit(in_redis, "new")
    assert not in_redis.make_room(NOW)
    assert in_redis.lease(0, LANES, "", False, NOW)
    assert commit(in_redis, reply="reply") == WAITING
    in_redis.mark_published([("r", "d1")], NOW)
    assert in_redis.statuses([("r", "d1")]) == [Status.CLOSED]


def test_a_large_tree_with_no_room_to_grow_is_told_to_stop(in_redis):
    admit(in_redis)
    commit(in_redis, records={f"n{each}": {"a": 1} for each in range(LARGE_TREE_RECORDS)})
    in_redis.redis.config_set("maxmemory", 1)
    assert commit(in_redis, version=1, expansions=[b"more"]) is None
    assert in_redis.load("r").stopped == "limit"


@pytest.mark.parametrize(("maxmemory", "stopped", "grown"), [(0, "", [b"more"]), (1, "limit", [])])
def test_a_small_tree_waits_a_while_for_room(in_redis, maxmemory, stopped, grown):
    admit(in_redis)
    in_redis.redis.config_set("maxmemory", 1)
    assert commit(in_redis, expansions=[b"more"]) == WAITING
    assert in_redis.poll(NOW, 1).expansions == []
    in_redis.redis.config_set("maxmemory", maxmemory)
    commit(in_redis, version=1, now=NOW + FULL_PATIENCE_SECONDS, expansions=[b"more"])
    assert (in_redis.load("r").stopped, in_redis.poll(NOW, 1).expansions) == (stopped, grown)


def test_a_full_redis_holds_back_the_jobs_that_grow_a_tree(in_redis):
    admit(in_redis)
    in_redis.redis.config_set("maxmemory", 1)
    commit(in_redis, jobs={"more": queued()}, jobs_expand=True)
    assert in_redis.poll(NOW, 1).waiting == 0


def test_finished_requests_make_room_once_their_spout_has_had_time_to_see_them(in_redis):
    admit(in_redis, "open")
    finish(in_redis, "old", NOW, records={"node": {"a": 1}})
    finish(in_redis, "new", NOW + 1)
    assert in_redis.make_room(NOW + 100)
    assert in_redis.load("old")
    in_redis.redis.config_set("maxmemory", 1)
    in_redis.make_room(NOW + EVICT_AFTER_SECONDS)
    assert in_redis.redis.keys("*{old}*") == []
    assert in_redis.load("new")
    assert in_redis.load("open")


def test_counts_ride_with_the_next_step_that_succeeds(in_redis):
    in_redis.counts["nodes"] += 2**40
    in_redis.redis.config_set("maxmemory", 1)
    with pytest.raises(redis.OutOfMemoryError):
        admit(in_redis)
    in_redis.poll(NOW, 0)
    in_redis.poll(NOW, 0)
    assert in_redis.census().counts == {"nodes": 2**40}


def test_the_spout_is_woken_only_by_what_it_could_act_on(in_redis):
    listener = in_redis.redis.pubsub()
    listener.subscribe(WAKE_CHANNEL)

    def woken():
        in_redis.redis.publish(WAKE_CHANNEL, "end")
        return b"" in list(iter(lambda: listener.get_message(timeout=5)["data"], b"end"))

    slots = range(Settings().slots)
    for slot in slots:
        admit(in_redis, f"r{slot}", jobs={"j": queued()})
        assert woken()
        held = in_redis.lease(slot, LANES, "", False, NOW)
    admit(in_redis, "no slot is free", jobs={"j": queued()})
    assert not woken()
    admit(in_redis, "soon", due=NOW + 0.2)
    assert woken()
    admit(in_redis, "not so soon", due=NOW + 0.3)
    assert not woken()
    in_redis.lease(slots[-1], [], held.id, True, NOW)
    assert woken()
    listener.close()
