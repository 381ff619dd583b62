"""Who may call the server, how much at once, and how it starts and ends."""

import signal
import socket

import pytest

from tests.cluster.commands import PLYSTORM, run
from tests.web.served import ENDLESS, Served, fault_of

TOKEN = "s3cret"
BEARER = {"Authorization": f"Bearer {TOKEN}"}
FRIEND = "https://friend.example"


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    options = "--table-mb=1", f"--allow-origin={FRIEND}/", "--timeout=0.5"
    with Served(tmp_path_factory.mktemp("guarded"), *options, PLYSTORM_TOKEN=TOKEN) as served:
        yield served.http


def test_the_token_guards_everything_but_healthz(guarded):
    paths = guarded.get("/openapi.json", headers=BEARER).json()["paths"]
    routes = [(method, path) for path in paths for method in paths[path] if path != "/healthz"]
    routes += [("get", path) for path in ("/", "/docs", "/openapi.json", "/static/js/main.js")]
    for method, path in routes:
        assert fault_of(guarded.request(method, path)) == (401, "unauthorized", None)
    assert guarded.get("/healthz").status_code == guarded.head("/healthz").status_code == 200


def test_the_token_may_come_as_a_browsers_password(guarded):
    challenges = guarded.get("/").headers.get_list("www-authenticate")
    assert [each.split()[0] for each in challenges] == ["Bearer", "Basic"]
    assert guarded.get("/", auth=("anyone", TOKEN)).status_code == 200
    assert guarded.get("/", auth=(TOKEN, "")).status_code == 401


@pytest.mark.parametrize(
    "header", [b"Bearer", b"Bearer s3cre", b"s3cret", b"Basic ?", b"\xff \xff"]
)
def test_a_wrong_token_is_refused(guarded, header):
    assert guarded.get("/v1/games", headers={"Authorization": header}).status_code == 401


def test_other_origins_are_refused(server, http):
    for origin in (FRIEND, "null", "http://127.0.0.1:1"):
        refused = http.post("/tictoc/startnewgame", headers={"Origin": origin})
        assert fault_of(refused) == (403, "forbidden", None)
    assert http.post("/tictoc/startnewgame", headers={"Origin": server.url}).status_code == 201


def test_the_pages_header_does_not_outweigh_the_browsers_word(http):
    for more in ({"Origin": "null"}, {"Origin": FRIEND, "Sec-Fetch-Site": "cross-site"}):
        refused = http.post("/tictoc/startnewgame", headers={"Plystorm-Page": "1", **more})
        assert fault_of(refused) == (403, "forbidden", None)


def test_without_a_token_another_sites_name_is_refused(http, guarded):
    renamed = {"Host": "other.example:8000", "Origin": "http://other.example:8000"}
    assert fault_of(http.get("/v1/games", headers=renamed)) == (403, "forbidden", None)
    assert guarded.get("/v1/games", headers=renamed | BEARER).status_code == 200
    for host in ("localhost:8000", "[::1]:8000", "serve"):
        assert http.get("/v1/games", headers={"Host": host}).status_code == 200


def test_an_allowed_origin_passes_its_preflight(guarded):
    asking = {"Origin": FRIEND, "Access-Control-Request-Method": "POST"}
    asking["Access-Control-Request-Headers"] = "authorization"
    assert guarded.options("/v1/analyze", headers=asking).status_code == 200
    response = guarded.post("/v1/analyze", json={}, headers=BEARER | {"Origin": FRIEND})
    assert (response.status_code, response.headers["access-control-allow-origin"]) == (200, FRIEND)
    stranger = BEARER | {"Origin": f"{FRIEND}.other.example"}
    assert guarded.post("/v1/analyze", json={}, headers=stranger).status_code == 403


def test_past_the_timeout_a_request_gets_503(guarded):
    response = guarded.post("/v1/analyze", json=ENDLESS, headers=BEARER)
    assert fault_of(response) == (503, "unavailable", None)
    assert response.headers["retry-after"].isdigit()


def test_overload_gets_429_and_an_ending_server_answers_those_who_wait(tmp_path, meanwhile):
    with Served(tmp_path, "--table-mb=1", "--threads=1", "--max-searches=2") as server:
        http = server.http
        waiting = [meanwhile(http.post, "/v1/analyze", json=ENDLESS) for _ in range(2)]
        server.await_searches(2)
        for progress in (False, True):
            refused = http.post("/v1/analyze", json=ENDLESS | {"progress": progress})
            assert fault_of(refused) == (429, "overloaded", None)
            assert refused.headers["retry-after"].isdigit()
        assert http.get("/healthz").status_code == 200
        counted = 'plystorm_http_response_seconds_count{route="/v1/analyze",status="429"} 2.0'
        assert counted in http.get("/metrics").text

        server.process.send_signal(signal.SIGINT)
        assert [each.result(30).json()["stopped"] for each in waiting] == ["cancelled"] * 2
        assert server.process.wait(30) == 0


def test_beyond_loopback_it_wants_a_token_or_a_flag(tmp_path):
    refused = run(PLYSTORM, "serve", "--host=0.0.0.0", "--port=0", status=2, cwd=tmp_path)
    assert "PLYSTORM_TOKEN" in refused.stderr


def test_a_taken_port_is_named(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        refused = run(PLYSTORM, "serve", f"--port={port}", status=1, cwd=tmp_path)
    assert f"127.0.0.1:{port}: Address already in use" in refused.stderr


def test_the_openapi_document_declares_the_token(guarded, http):
    document = guarded.get("/openapi.json", headers=BEARER).json()
    [[name]] = document["security"]
    assert document["components"]["securitySchemes"][name] == {"type": "http", "scheme": "bearer"}
    assert "security" not in http.get("/openapi.json").json()
