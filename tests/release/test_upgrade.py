"""Requests that a release's topology left in Redis and Kafka are finished by this one."""

import json
from types import SimpleNamespace

import pytest

from plystorm.cluster.deploy import has_started
from plystorm.settings import Settings
from plystorm.storm.deployment import DEPLOYMENT, VERSION
from plystorm.topologies.search import build_topology
from tests.release.deployment import BULK, LIVE, Deployment, wait_for
from tests.release.releases import ROOT, Installation, examples

# Longer than usual: the first test also builds the release and deploys several times.
pytestmark = [pytest.mark.cluster, pytest.mark.timeout(900)]

WIN = 1_000_000
SOLVE = {"game": "connect4", "solve": True, "book": False}
BOARD = {"board": "XX.OO...."}
BOARD_ANSWER = {"move": "c1", "score": WIN - 1, "stopped": "solved"}
WON, DRAWN = SOLVE | {"moves": "4444433221"}, SOLVE | {"moves": "1234567712"}
WON_ANSWER = {"move": "2", "score": WIN - 25, "exact": True}
DRAWN_ANSWER = {"score": 0, "outcome": "draw", "exact": True}
ANSWERED = [f"answered-{number}" for number in range(20)]

EXPECTED = {
    # The first player wins Connect Four with the 41st stone, so 40 plies after the first.
    "split": {"move": "4", "score": 40 - WIN, "exact": True},
    "full-tree": {"score": 0, "positions": 5478, "leaves": 958, "games": 255_168},
    "queued": WON_ANSWER,
    "bulk": DRAWN_ANSWER | {"packed": True},
    "deadline": WON_ANSWER,
    "overdue": {"stopped": "deadline"},
    "cancelled": {"stopped": "cancelled"},
    "unpublished": BOARD_ANSWER,
    "unread": DRAWN_ANSWER,
    "unread-bulk": BOARD_ANSWER,
}
QUEUED = ["queued", "bulk", "deadline", "cancelled"]
UNREAD = ["unread", "unread-bulk"]

PLANTED_MOVE, PLANTED_SCORE = "1", 34 - WIN
"""A true value in the split solve, which the solve itself has no reason to work out."""


@pytest.fixture(scope="module")
def upgrade(version, built, current, tmp_path_factory):
    """The deployment once every request has its reply, and what the release had left in it."""
    host = Installation(tmp_path_factory.mktemp("host"))
    host.install_release(built)
    with Deployment(host, tmp_path_factory.mktemp("upgrade").resolve(), version) as site:
        site.start()
        left = SimpleNamespace(status=site.status())
        deploy_before_installing(site, current, left)
        site.deploy()
        site.find_components()
        leave_work_in_every_state(site)
        assert searches_with(site, built / "site")
        left.replies = {key: list(replies) for key, replies in site.read_replies().items()}
        left.roots = {name: site.record(name) for name in [*EXPECTED, *ANSWERED]}
        left.nodes = site.records("split", "node:*")
        left.positions = site.records("full-tree", "position:*")
        left.commit = site.committed(LIVE)
        left.metrics = site.metrics()
        plant_in_split_solve(site)
        left.planted_leaf = plant_in_full_tree(site, left.positions)

        # As docs/operations.md says: install on every host, then deploy.
        host.install_checkout()
        site.deploy()
        site.kill_paused()
        site.await_replies(EXPECTED)
        site.find_components()
        assert searches_with(site, ROOT / "src")
        yield site, left


def deploy_before_installing(site, current, left):
    """This version's topology meets the release's host: by `deploy`, then as `sparse` submits."""
    running = site.nimbus.topology().id
    left.refusal = current.run(site.folder, "plystorm", "deploy")
    left.kept_running = site.nimbus.topology().id == running

    settings = Settings.load(site.folder / "config.json")
    topology = build_topology(settings)
    site.nimbus.kill()
    site.nimbus.submit(topology, site.nimbus.upload_jar({"empty": ""}), topology.config)
    wait_for(site.nimbus.errors, "the host's components to end")
    left.took_work = has_started(settings, topology.config[DEPLOYMENT])


def searches_with(site, folder):
    """Whether the bolts have loaded their compiled searches from there."""
    files = [each.path for bolt in site.components("ScoreBolt") for each in bolt.memory_maps()]
    return any(file.startswith(f"{folder}/") for file in files)


def leave_work_in_every_state(site):
    scorers = site.components("ScoreBolt")

    def slots():
        # A slot lowers its priority when it gets its first job.
        usual = min(each.nice() for each in scorers)
        return [each for each in scorers if each.nice() > usual]

    site.pause(scorers)
    site.send("split", SOLVE | {"moves": "4"})
    site.step_until(
        scorers,
        lambda: len(slots()) == 2 and len(site.records("split", "node:999:*")) >= 2,
        "the solve to be split",
    )
    site.resume(set(scorers) - set(slots()))

    # With the slots paused, only tic-tac-toe is answered.
    for name in ANSWERED:
        site.send(name, BOARD)
    site.await_replies(ANSWERED)
    site.send("queued", WON)
    site.send("bulk", DRAWN, BULK, packed=True)
    site.send("deadline", WON | {"deadline_ms": 3_600_000})
    site.send("cancelled", SOLVE | {"game": "connect4:9x7"})

    site.pause(site.components("PublishBolt"))
    site.send("unpublished", BOARD)
    wait_for(lambda: "stopped" in site.record("unpublished"), "a stored reply")
    wait_for(lambda: all(site.record(name) for name in QUEUED), "the queued requests")
    wait_for(lambda: has_committed_all(site), "a commit of all that was read")

    coordinator = site.components("AggregateBolt")
    site.pause(coordinator)
    site.send("full-tree", {"full_tree": True})
    site.step_until(
        coordinator,
        lambda: len(site.records("full-tree", "position:*")) >= 500,
        "part of the full tree",
    )

    # A paused coordinator cannot answer this one when its deadline passes.
    # With `keep_plies` it is stored, and not given a quick answer on its way through.
    site.send("overdue", SOLVE | {"game": "connect4:9x7", "deadline_ms": 1, "keep_plies": 2})
    wait_for(lambda: site.record("overdue"), "the overdue request")
    for name in ("RequestSpout", "FrontierSpout", "ExpandBolt", "ScoreBolt"):
        site.pause(site.components(name))
    site.send("unread", DRAWN)
    site.send("unread-bulk", BOARD, BULK)
    site.send("the cancel", {"cancel": "cancelled"})


def has_committed_all(site):
    resume, metadata = site.committed(LIVE)
    still_open = set(json.loads(metadata)["open"]) if metadata else set()
    answered = {site.offsets[name] for name in ANSWERED}
    return resume > site.offsets["unpublished"] and not still_open & answered


def plant_in_split_solve(site):
    """A search that began afresh would give the same answer, so mark the records to tell."""
    key = "plystorm:{split}:node:999:"
    depth, path, bounds, children = json.loads(site.redis.hget(key, "finding"))
    children = dict(children)
    assert children[PLANTED_MOVE][0] < children[PLANTED_MOVE][1]
    children[PLANTED_MOVE] = [-PLANTED_SCORE, -PLANTED_SCORE, []]
    site.redis.hset(key, "finding", json.dumps([depth, path, bounds, list(children.items())]))


def plant_in_full_tree(site, positions):
    """Makes one of X's wins slower, which changes no outcome. Returns its key and new score."""
    key = next(
        key
        for key, record in positions.items()
        if "moves" not in record and int(record.get("score", 0)) > 0
    )
    site.redis.hset(key, "score", WIN - 99)
    return key, WIN - 99


def test_deploy_refuses_a_host_of_the_release_and_ends_nothing(upgrade, version):
    _, left = upgrade
    assert (left.refusal.returncode, left.kept_running) == (1, True)
    said = " ".join(left.refusal.stderr.split())
    assert f"This is Plystorm {VERSION}, but the host 127.0.0.1 has Plystorm {version}." in said


def test_a_host_of_the_release_takes_no_work_of_this_version(upgrade):
    _, left = upgrade
    assert not left.took_work


def test_the_release_left_work_in_every_state(upgrade):
    site, left = upgrade
    assert not set(left.replies) & set(EXPECTED)
    assert [name for name in EXPECTED if not left.roots[name]] == UNREAD
    assert [name for name in EXPECTED if "stopped" in left.roots[name]] == ["unpublished"]
    assert len(left.nodes) >= 2
    assert 500 <= len(left.positions) < EXPECTED["full-tree"]["positions"] - 1
    for lane in ("live", "bulk", "deadline"):
        assert left.metrics["plystorm_frontier_jobs", ("lane", lane)] >= 1

    resume, metadata = left.commit
    assert site.offsets["unpublished"] < resume <= site.offsets["unread"]
    assert site.offsets["split"] < site.offsets[ANSWERED[0]]
    older = {site.offsets[name] for name in ("split", "queued", "deadline", "unpublished")}
    assert older <= set(json.loads(metadata)["open"])


@pytest.mark.parametrize("name", EXPECTED)
def test_each_request_gets_its_reply(upgrade, name):
    site, _ = upgrade
    expected = {"id": name, "meta": [name], "status": "done", "packed": False} | EXPECTED[name]
    reply, *copies = site.read_replies()[name]
    assert {field: reply.get(field) for field in expected} == expected, reply
    assert reply["move"] in [each["move"] for each in reply["scores"]]
    assert all(copy == reply for copy in copies)


def test_the_split_solve_goes_on_from_its_records(upgrade):
    site, _ = upgrade
    scores = {each["move"]: each for each in site.replies["split"][0]["scores"]}
    planted = scores[PLANTED_MOVE]
    assert (planted["score"], planted["bound"]) == (PLANTED_SCORE, "exact")


def test_the_full_tree_goes_on_from_its_records(upgrade):
    site, left = upgrade
    key, score = left.planted_leaf
    assert site.redis.hget(key, "score") == str(score)
    positions = site.records("full-tree", "position:*")
    assert len(positions) == EXPECTED["full-tree"]["positions"] - 1
    assert set(left.positions) <= set(positions)


def test_every_offset_is_committed_and_no_answered_request_is_read_again(upgrade):
    site, left = upgrade

    def backlog():
        metrics = site.metrics()
        return sum(metrics["plystorm_backlog", ("topic", topic)] for topic in (LIVE, BULK))

    wait_for(lambda: backlog() == 0, "an empty backlog")
    replies = site.read_replies()
    assert [replies[name] for name in ANSWERED] == [left.replies[name] for name in ANSWERED]
    # Redis would keep them from a second reply, so count what was read too.
    read = "plystorm_requests_total", ("topic", LIVE)
    # Besides the open requests, there are only the boards that `deploy` and `status` send.
    others = count_others(replies) - count_others(left.replies)
    assert site.metrics()[read] - left.metrics[read] - others < len(ANSWERED)


def count_others(replies):
    return sum(len(replies[key]) for key in replies if key not in [*EXPECTED, *ANSWERED])


def test_the_ids_of_the_release_are_still_known(upgrade):
    site, left = upgrade
    site.send("same", BOARD | {"id": ANSWERED[0], "meta": [ANSWERED[0]]})
    site.send("other", {"id": ANSWERED[1], "board": "X........"})
    site.await_replies(["same", "other"])
    assert site.replies["same"][0] == left.replies[ANSWERED[0]][0]
    assert site.replies["other"][0]["error"]["code"] == "id_in_use"
    tree = json.loads(site.plystorm("tree", "--id", ANSWERED[2], "--format", "json"))
    assert (tree["score"], len(tree["children"])) == (WIN - 1, 5)


def test_a_root_record_has_the_same_fields(upgrade):
    site, left = upgrade
    assert left.roots["unpublished"].items() <= site.record("unread-bulk").items()


def test_metrics_and_status_keep_their_names_and_counts(upgrade):
    site, left = upgrade
    metrics = site.metrics()
    assert set(left.metrics) <= set(metrics)
    for name, count in left.metrics.items():
        if name[0].endswith("_total"):
            assert metrics[name] >= count, name
    status = site.status()
    assert set(left.status) <= set(status)
    assert process_names(left.status) <= process_names(status)


def process_names(status):
    return {each["name"] for each in status["processes"]}


def test_a_client_of_the_release_can_use_the_new_topology(upgrade, release):
    site, _ = upgrade
    reply = release.plystorm(site.folder, "move", BOARD["board"], "--cluster", "--json")
    assert BOARD_ANSWER.items() <= json.loads(reply).items()
    tree = release.plystorm(site.folder, "tree", "XXOOX.O..", "--cluster", "--format", "json")
    assert json.loads(tree)["score"] == WIN - 1


def test_the_documented_examples_run_on_the_new_topology(upgrade, built):
    site, _ = upgrade
    on_kafka = examples(built, "README.md")[1]
    assert "127.0.0.1:9092" in on_kafka
    output = site.host.python(site.folder, "-c", on_kafka.replace("127.0.0.1:9092", site.kafka))
    assert '"move":"c1"' in output
    assert site.record("r1")["child:c1"] == str(WIN - 1)

    embedded = examples(built, "docs/python.md")[0]
    connected = embedded.replace("Engine(threads=2)", f"connect({site.kafka!r})")
    assert connected != embedded
    stored_tree = '    print(engine.stored_tree("r1", levels=1).score)\n'
    printed = site.host.python(site.folder, "-c", connected + stored_tree).splitlines()
    assert (printed[1], printed[-1]) == ("c1", str(WIN - 1))
    assert "cancelled" in printed
