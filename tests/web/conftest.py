from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.web.served import GAME_FILES, Served


@pytest.fixture(scope="session")
def server_home(tmp_path_factory):
    return tmp_path_factory.mktemp("served")


@pytest.fixture(scope="session")
def server(server_home):
    files = [f"--game-file={path}" for path in GAME_FILES]
    with Served(server_home, "--threads=2", "--table-mb=16", *files) as served:
        yield served


@pytest.fixture
def http(server):
    return server.http


@pytest.fixture
def meanwhile():
    """Calls a function on another thread, and gives its future."""
    threads = ThreadPoolExecutor(8)
    yield threads.submit
    threads.shutdown(wait=False)
