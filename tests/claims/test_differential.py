"""Every claim of random requests, stopped at random check-ins, holds against plain minimax.

`--requests 100000` makes the long form. A new field joins `cases.py`, and so does a new game.
"""

import json
import random
from concurrent.futures import wait
from copy import copy

import pytest

import plystorm
from plystorm.engine.review import review_game
from plystorm.engine.trees.shown import tree_so_far
from plystorm.games.catalog import game_named
from plystorm.learning.self_play import write_network
from plystorm.protocol.parse import LIMIT_FIELDS, parse_request
from plystorm.protocol.position import position_fields
from plystorm.protocol.reply import Reply
from plystorm.protocol.request import DECLARED, SENDERS_FIELDS
from plystorm.settings import Limits
from plystorm.store.memory_store import MemoryStore
from plystorm.store.node_records import stored_results
from tests.claims import judge
from tests.claims.cases import random_case, random_fields, random_game
from tests.claims.oracle import Oracle
from tests.coordinator import hostile
from tests.learning.networks import plain_score, random_network

pytestmark = pytest.mark.usefixtures("own_games")

REQUESTS_PER_CASE = 12
PACED = 7_000_000
"""As in tests/games/paced.py, which is loaded as a game file."""


@pytest.fixture
def requests(request):
    """Yields this test's share of the requests, each with its own random numbers and its judge."""
    total, first = (request.config.getoption(name) for name in ("--requests", "--first-seed"))

    def draw(share):
        for seed in range(first, first + max(1, round(total * share / REQUESTS_PER_CASE))):
            rng = random.Random(f"{request.node.name.partition('@')[0]} {seed}")
            position, oracle = random_case(rng)
            for _ in range(REQUESTS_PER_CASE):
                fields = random_fields(rng, position, oracle)
                judge.seen["requests"] += 1
                latest[:] = seed, fields
                yield random.Random(rng.random()), judge.Judge(oracle, position, fields)

    latest = []
    judge.seen.clear()
    yield draw
    print("The last seed and request:", *latest)
    print(*(f"{count:9,} {what}" for what, count in sorted(judge.seen.items())), sep="\n")


class World(hostile.World):
    """It keeps progress replies too."""

    def _publish(self, task, replies):
        self.progress += [json.loads(reply) for _, reply, _, final in replies if not final]
        super()._publish(task, replies)


@pytest.mark.parametrize("slots", [1, 2, 5])
def test_on_a_virtual_clock(slots, requests, embedded, tmp_path, monkeypatch):
    """The real coordinator and slots. Searches go by nodes, so a seed stops at the same places."""
    monkeypatch.setattr(hostile, "IDLE_SECONDS", hostile.TIME_SLICE_SECONDS)
    monkeypatch.setattr("plystorm.coordinator.open_request.FALLBACK_SECONDS", -1.0)
    monkeypatch.setattr("plystorm.coordinator.open_request.DEADLINE_FALLBACK_SECONDS", -1.0)
    monkeypatch.setattr("plystorm.coordinator.open_search.RECORD_SECONDS", 0.0)
    for rng, judged in requests(0.25):
        odds = hostile.Odds(repeat=0.1, crash=0.005) if rng.random() < 0.2 else hostile.Odds()
        store, nodes = MemoryStore(), rng.choice([3, 10, 30, 100, 1000])
        world = World(store, odds, rng.random(), tmp_path, slots, nodes)
        world.progress, request = [], parse_request(judged.fields, Limits())
        world.ask("r", **judged.fields)
        for _ in range(rng.choice([1, 2, 4, 8, 30])):
            pause = world.now + rng.uniform(0, 0.06)
            world.run(until=lambda: world.replies["r"] or world.now > pause)  # noqa: B023
            if (stored := store.load("r")) and not stored.reply and rng.random() < 0.3:
                judged.records(store.records("r"))
                judged.tree(tree_so_far(request, store, "r", 3))
        world.cancel("r")
        world.run()
        reply, records = Reply(world.reply("r")), store.records("r")
        for each in (*world.progress, reply):
            judged.reply(each)
        judged.records(records, reply)
        if rng.random() < 0.3:
            results = stored_results(records.values())
            judged.tree(embedded._earlier_tree(request, reply, rng.randint(1, 3), results), reply)
        judge.seen["searches that were split"] += bool(world.seen["hand_over"])

    kinds = [f"{kind} {bound}" for kind in ("proved", "estimated") for bound in ("exact", "upper")]
    wanted = [f"{what}: {kind}" for what in ("scores", "record", "tree") for kind in kinds]
    wanted += ["stopped: cancelled", "stopped: time", "stopped: None", "done: outcome"]
    wanted += ["searches that were split"] * (slots > 1)
    assert [each for each in wanted if not judge.seen[each]] == []


def check_engine(engine, requests):
    for rng, judged in requests:
        fields, way = judged.fields, rng.random()
        if way < 0.1:
            judged.tree(engine.tree(fields, levels=rng.randint(1, 3), textbook=way < 0.03))
        elif way < 0.2 and "at_least" not in fields:
            limits = {name: fields[name] for name in LIMIT_FIELDS & fields.keys()}
            check_review(engine, rng, judged, limits)
        elif way < 0.4:
            judged.reply(engine.analyze(fields, timeout=60))
        else:
            check_stopped(engine, rng, judged)


def check_review(engine, rng, judged, limits):
    start = {name: judged.fields.get(name) for name in ("game", "board", "to_move", "first_column")}
    moves = random_game(rng, judged.position, judged.oracle)
    judged.review(review_game(engine, start | limits | {"moves": moves}, timeout=60))


def check_stopped(engine, rng, judged):
    fields, progress = judged.fields | {"seed": PACED + rng.choice([10, 40, 200])}, []
    pending = engine.submit(fields, on_progress=progress.append if "progress" in fields else None)
    wait([pending._ticket.future], rng.choice([0.005, 0.015, 0.03, 0.06, 0.15]))
    pending.cancel()
    reply = pending.result(60)
    for each in (*progress, reply):
        judged.reply(each)
    if engine.is_shared:
        with engine._store() as store:
            judged.records(store.records(pending._ticket.key), reply)
        if rng.random() < 0.2:
            judged.tree(engine.stored_tree(pending._ticket.key, levels=2), reply)


@pytest.mark.parametrize("threads", [1, 2])
def test_on_threads(threads, requests):
    with plystorm.Engine(threads, table_mb=1) as engine:
        check_engine(engine, requests(0.1))


def test_shallow_reviews(embedded, requests):
    """Here the proofs that are carried along a game stand beside estimates."""
    for rng, judged in requests(0.1):
        check_review(embedded, rng, judged, {"depth": rng.randint(1, 3)})


def test_on_the_cluster(cluster, requests):
    with plystorm.connect(settings=cluster.settings) as client:
        check_engine(client, requests(0.05))


@pytest.mark.parametrize("name", ["array-jumble", "array-margin-jumble"])
def test_with_a_network(name, embedded, home):
    """With `depth` its scores are plain minimax's over the network, here worked out in NumPy."""
    game, rng = game_named(name), random.Random(0)
    network = random_network(game, unit=20.0 if game.margins else 1.0)
    checksum, rules = write_network(game, network), copy(game)
    rules.evaluate = lambda position: round(plain_score(game, network, position) / network.unit)
    for _ in range(15):
        position = game.parse(f"{rng.randrange(2000)} {rng.randrange(10, 56)}")
        oracle = Oracle(rules, position)
        for _ in range(8):
            fields = random_fields(rng, position, oracle) | {"evaluator": None, "network": checksum}
            if fields.get("depth", 0) > 5:
                fields["depth"] = 5
            judge.Judge(oracle, position, fields).reply(reply := embedded.analyze(fields))
            assert reply.evaluator == "learned"
        fields = {"game": name, "board": game.format(position), "network": checksum}
        judge.Judge(oracle, position, fields).reply(embedded.analyze(fields, self_play=1))


def test_with_tablebases(embedded, home, requests):
    """Each begins at a request's position, or a move on, so that a search meets it on the way."""
    built = set()

    def with_tables():
        for rng, judged in requests(0.1):
            game, position = judged.oracle.game, judged.position
            if judged.oracle not in built and game.search != "gomoku":
                built.add(judged.oracle)
                root = rng.choice([position] * 3 + [*judged.oracle.children(position).values()][:1])
                if game.result(root) is None:
                    plystorm.build_tablebase(threads=1, **position_fields(game, root))
            yield rng, judged

    check_engine(embedded, with_tables())
    assert len(list(home.glob("tablebases/*/*/tablebase.json"))) > len(built) / 2


def test_every_field_is_in_the_mix():
    rng, used = random.Random(0), {"moves", *SENDERS_FIELDS}
    for _ in range(40):
        case = random_case(rng)
        used.update(*(random_fields(rng, *case) for _ in range(10)))
    # Two only spell a board, and the others have the tests above.
    assert DECLARED.keys() - used == {"markers", "order", "network", "self_play", "tablebase_step"}
