"""The latest games of self-play. They are kept as moves, and played again for their positions."""

import secrets
from typing import Any

import numpy as np

from plystorm.games.rules import Rules
from plystorm.kernels import load_kernel
from plystorm.scoring.learned.compiled import MOVE_INTEGERS
from plystorm.scoring.learned.home import OWN
from plystorm.scoring.learned.network import Array
from plystorm.scoring.play import PlayScorer
from plystorm.scoring.table import TranspositionTable

PLAYED = np.dtype([("place", "<u2"), ("target", "<u2")])
LAST, CERTAIN = 1 << 15, 65535
"""These three are as in self_play.pxi."""


class Experience:
    def __init__(self, game: Rules[Any], played: Array) -> None:
        self.played = played
        """A PLAYED for each move, the latest last."""
        self.width = len(game.unwrap(game.start())) + MOVE_INTEGERS  # type: ignore[arg-type]
        self._symmetries = game.symmetries
        rules, table = PlayScorer(game, OWN).compiled_rules, TranspositionTable(1)
        self._kernel = load_kernel("_play").SelfPlay(rules, table, secrets.randbits(64))
        self._ends = np.flatnonzero(played["place"] >= LAST) + 1

    def add(self, content: bytes, most: int) -> int:
        """Keeps about `most` moves in all. Returns the number of the new games."""
        new = np.frombuffer(content, PLAYED)
        new_ends = np.flatnonzero(new["place"] >= LAST) + 1
        ends = np.concatenate([self._ends, new_ends + len(self.played)])
        dropped = np.searchsorted(ends[:-1], ends[-1] - most)
        start = ends[dropped - 1] if dropped else 0
        self.played = np.concatenate([self.played, new])[start:]
        self._ends = ends[dropped:] - start
        return len(new_ends)

    def sample(self, moves: int, random: np.random.Generator) -> tuple[Array, Array]:
        """About so many positions, of whole games and shuffled, with their targets."""
        count = 1 + moves * len(self._ends) // len(self.played)
        chosen = random.integers(len(self._ends), size=count)
        ends, starts = self._ends[chosen], np.where(chosen, self._ends[chosen - 1], 0)
        lengths = ends - starts
        played = self.played[
            np.repeat(ends - np.cumsum(lengths), lengths) + np.arange(lengths.sum())
        ]
        order = random.permutation(len(played))
        return self.positions(played)[0][order], played["target"][order] / np.float32(CERTAIN)

    def random_games(self, moves: int) -> Array:
        games = [self._kernel.play(0, np.inf)]
        while sum(map(len, games)) < moves * PLAYED.itemsize:
            games += [self._kernel.play(0, np.inf) for _ in games[:100]]
        return np.frombuffer(b"".join(games), PLAYED)

    def positions(self, played: Array, as_played: bool = False) -> tuple[Array, Array]:
        """What a network sees of each, as a random image unless `as_played`, and its side."""
        seen, sides = np.empty((len(played), self.width), np.int64), np.empty(len(played), np.uint8)
        images = 1 if as_played else self._symmetries
        self._kernel.replay(played.tobytes(), seen.ctypes.data, sides.ctypes.data, images)
        return seen, sides
