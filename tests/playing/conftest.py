from tests.cli.conftest import plystorm, spawn  # noqa: F401
from tests.engine.conftest import embedded, engine  # noqa: F401
from tests.plugins.conftest import _games  # noqa: F401
