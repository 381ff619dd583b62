"""`serve --cluster` on the real cluster, started as docker-compose.yml starts it."""

import shlex
import sys

import pytest
from playwright.sync_api import expect

from plystorm.kafka.clients import open_producer
from plystorm.settings import REQUESTS_TOPIC
from tests.cluster.commands import run
from tests.cluster.test_compose import SERVICES
from tests.web import test_play_page, test_tree_page, test_trees
from tests.web.served import ENDLESS, Served, eventually, fault_of


@pytest.fixture(scope="module")
def server(cluster, tmp_path_factory):
    """Only the addresses differ from the compose file's."""
    options = shlex.split(SERVICES["serve"]["command"].replace("0.0.0.0", "127.0.0.1"))[2:]
    addresses = {"PLYSTORM_KAFKA": cluster.settings.kafka, "PLYSTORM_REDIS": cluster.settings.redis}
    with Served(
        tmp_path_factory.mktemp("home"), *options, **addresses, PLYSTORM_TOKEN=""
    ) as served:
        yield served


def tree(http, request_id):
    return http.get("/v1/tree", params={"id": request_id})


def test_it_is_healthy_and_plays(server, http):
    check = SERVICES["serve"]["healthcheck"]["test"].replace("http://127.0.0.1:8000", server.url)
    run(sys.executable, *shlex.split(check)[1:])
    assert http.get("/healthz").json()["engine"] == "cluster"
    game = http.post("/v1/games", json={"moves": "b2 a1 b1", "engine": "O"}).json()
    assert game["moves"][-1] == "b3"
    assert 'plystorm_service_up{service="redis"} 1.0' in http.get("/metrics").text


def test_the_callers_id_opens_the_tree_and_cancels(http, meanwhile):
    # Unlike on Kafka, an id may be used again.
    for board in ("XX./OO./...", "XO./XO./..."):
        reply = http.post("/v1/analyze", json={"id": 1, "board": board}).json()
        assert (reply["id"], tree(http, 1).json()["board"]) == (1, board)
    assert fault_of(tree(http, "never sent")) == (404, "unknown_id", "id")

    long = meanwhile(http.post, "/v1/analyze", json=ENDLESS | {"id": "long"})
    eventually(lambda: tree(http, "long").is_success)
    assert not long.done()
    http.post("/v1/cancel", json={"cancel": "long"})
    assert long.result(60).json()["stopped"] == "cancelled"


def test_the_explorer_opens_a_request_that_another_sent_to_kafka(cluster, http, page):
    producer = open_producer(cluster.settings, 30)
    asked = b'{"id": "explored", "moves": "b2 b1 a1 c3 a2", "full_tree": true}'
    producer.send(REQUESTS_TOPIC, asked).get(30)
    producer.close()
    eventually(lambda: tree(http, "explored").json().get("bound") == "exact")

    page.goto("/#/tree")
    root, levels = page.locator(".node").first, page.locator(".level")
    expect(root).to_contain_text("wins in 2")
    page.get_by_label("request's id").fill("explored")
    page.keyboard.press("Enter")
    expect(root).to_contain_text("Request explored")
    expect(root).to_contain_text("loses in 1")
    levels.nth(1).locator(".node.best").click()
    expect(levels.nth(2).locator(".node")).to_have_count(3)


@pytest.mark.parametrize("name", ["tictactoe", "connect4", "gomoku:6"])
def test_its_trees_pass_the_checker(http, name):
    test_trees.check_positions(http, name, 20)


def test_a_request_opens_with_its_own_score_and_line(page, http):
    test_tree_page.test_a_request_opens_with_its_own_score_and_line(page, http)


def test_a_proof_is_told_from_an_estimate(page):
    test_tree_page.test_a_proof_is_told_from_an_estimate(page, "minimax")


def test_a_random_walk_over_the_play_view(page, http):
    test_play_page.test_a_random_walk_ends_with_the_page_and_the_stored_game_in_agreement(
        page, http, 9
    )
