import pytest

from plystorm.games.catalog import registry
from tests.conftest import ROOT


@pytest.fixture(autouse=True)
def _games(own_games, home):
    for path in ("tests/tablebases/games.py", "benchmarks/tablebases/games.py"):
        registry.add_file(ROOT / path)
