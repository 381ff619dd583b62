import pytest

from plystorm.games.catalog import registry
from tests.cli.conftest import plystorm  # noqa: F401
from tests.conftest import GAME_FILES
from tests.engine.conftest import embedded, engine  # noqa: F401


@pytest.fixture(scope="session", autouse=True)
def _games():
    for path in GAME_FILES:
        registry.add_file(path)
