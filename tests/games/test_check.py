"""`check-game` sees an ArrayGame's own answers, and not what was remembered of them."""

from itertools import count

import pytest

from plystorm.games.own.check import Broken, check_game
from plystorm.games.own.interpreted import ArrayPlugin
from tests.games.awkward_arrays import Stairs


def test_a_format_that_varies_is_found():
    calls = count()

    class Padded(Stairs):
        def format(self, state):
            return super().format(state) + " " * (next(calls) % 2)

    with pytest.raises(Broken, match="format varies"):
        check_game(ArrayPlugin("padded", Padded()).unwrapped(), games=1, seed=0)
