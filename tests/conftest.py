"""Fixtures for every test: real services, and the public test positions."""

import shutil
import signal
import socket
import subprocess
import time
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

pytest_plugins = ["tests.fixtures.commands", "tests.fixtures.engines", "tests.fixtures.games"]

ROOT = Path(__file__).resolve().parent.parent
GAME_FILES = [
    *(str(ROOT / f"examples/{name}.py") for name in ("nim", "othello", "kalah", "checkers")),
    *(
        str(ROOT / f"tests/games/{name}.py")
        for name in ("awkward", "awkward_arrays", "jumbles", "paced", "plain_othello")
    ),
]
SERVICE_FIXTURES = {"cluster", "redis_url"}

settings.register_profile(
    "seeded",
    derandomize=True,
    max_examples=50,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption(
        "--data",
        type=Path,
        default=ROOT.parent / "shared" / "data",
        help="the folder of public test positions",
    )
    parser.addoption("--requests", type=int, default=2400, help="of the differential test")
    parser.addoption("--first-seed", type=int, default=0, help="of the differential test")


def pytest_configure():
    # A shell's background job ignores Ctrl-C, and the programs under test would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.hookimpl(tryfirst=True)  # before -m reads the marks
def pytest_collection_modifyitems(items):
    for item in items:
        if SERVICE_FIXTURES.intersection(item.fixturenames):
            item.add_marker(pytest.mark.cluster)
        # One process runs a group, in order. So there is one cluster, and a file's fixtures once.
        group = "cluster" if item.get_closest_marker("cluster") else item.nodeid.split("::")[0]
        item.add_marker(pytest.mark.xdist_group(group))


@pytest.fixture(scope="session")
def shared_data(request):
    """The folder of public test positions, which are not ours to distribute."""
    folder = request.config.getoption("--data")
    if not folder.is_dir():
        pytest.skip(f"no public test positions in {folder}; name their folder with --data")
    return folder


@pytest.fixture(scope="session")
def redis_url(tmp_path_factory):
    """The address of a real Redis server that nothing else uses."""
    import redis

    if not shutil.which("redis-server"):
        pytest.fail("redis-server is not installed; run `make services`")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    url = f"redis://127.0.0.1:{port}"
    server = subprocess.Popen(
        ["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--save", ""],
        cwd=tmp_path_factory.mktemp("redis"),
        stdout=subprocess.DEVNULL,
    )
    try:
        deadline = time.monotonic() + 20
        with redis.Redis.from_url(url) as client:
            while True:
                try:
                    client.ping()
                    break
                except redis.ConnectionError:
                    if time.monotonic() > deadline:
                        raise
                    time.sleep(0.02)
        yield url
    finally:
        server.kill()
        server.wait()


@pytest.fixture(scope="session")
def cluster(tmp_path_factory):
    """A LocalCluster that is up, shared by all tests. One that breaks it calls `up()` after."""
    from benchmarks.cluster.speed import share_compiled_code
    from plystorm.cluster.local import LocalCluster

    local = LocalCluster(share_compiled_code(tmp_path_factory.mktemp("home")), standard_ports=False)
    try:
        local.up(changes={"game_files": GAME_FILES})
        yield local
    finally:
        local.down()
