"""A network in training, with the games that it learns from. All of it is saved in one file."""

import math
from pathlib import Path
from random import Random
from statistics import fmean
from typing import Any

import msgspec
import numpy as np

from plystorm.atomic import write_whole
from plystorm.engine.match.openings import random_play
from plystorm.errors import RequestError, SetupError
from plystorm.games.rules import Rules
from plystorm.learning import model
from plystorm.learning.adam import Adam
from plystorm.learning.experience import PLAYED, Experience
from plystorm.learning.inputs import find_inputs, input_count
from plystorm.learning.progress import Progress
from plystorm.scoring.learned.network import (
    MOST_INPUTS,
    POINTS,
    Array,
    Network,
    read_arrays,
    written_arrays,
)

FORMAT = 1
BATCH = 512
RATE, LAST_RATE, DECAY = 0.0015, 0.00002, 0.03
REUSE = 4
"""How often a position is trained on, on average."""
KEPT_SHARE, FEWEST_KEPT, MOST_KEPT = 0.35, 20_000, 6_000_000
"""The latest share of all moves are kept, within these limits."""
SURVEYED = 100_000
"""Positions of random games, in which the inputs are found."""
SAMPLE_INTEGERS = 2_000_000
"""The most that are made at a time. Their positions should come from hundreds of games."""


class Training:
    def __init__(self, game: Rules[Any], path: Path) -> None:
        """It goes on from the file at `path`, if there is one."""
        self._path, self._random = path, np.random.default_rng()
        try:
            saved = read_arrays(path.read_bytes(), FORMAT)
        except FileNotFoundError:
            saved = _new(game)
        except ValueError as error:
            raise SetupError(f"{path} cannot be used: {error}; delete it to begin again") from None
        self.progress = msgspec.json.decode(str(saved.pop("progress")), type=Progress)
        self._inputs, self._unit = saved.pop("inputs"), float(saved.pop("unit"))
        self._experience = Experience(game, saved.pop("played"))
        self._adam = Adam(saved, DECAY)
        self._owed = 0

    def learn_from(self, played: bytes, share_done: float) -> None:
        """Takes new games in, and trains in proportion. The rate falls over the run."""
        progress, moves = self.progress, len(played) // PLAYED.itemsize
        progress.positions += moves
        kept = min(max(FEWEST_KEPT, int(KEPT_SHARE * progress.positions)), MOST_KEPT)
        progress.games += self._experience.add(played, kept)
        self._owed += REUSE * moves
        most = max(BATCH, SAMPLE_INTEGERS // self._experience.width)
        rate = LAST_RATE + RATE * max(0.0, 1 - share_done)
        while self._owed >= min(most, kept, 32 * BATCH):
            seen, targets = self._experience.sample(min(most, self._owed), self._random)
            self._owed -= len(seen)
            batches = max(1, len(seen) // BATCH)
            for batch in zip(
                *(np.array_split(each, batches) for each in (seen, targets)), strict=True
            ):
                self._adam.step(model.slopes_of(self._adam.weights, self._inputs, *batch), rate)

    def network(self) -> Network:
        return model.for_play(self._adam.weights, self._inputs, self._unit, self.progress.positions)

    def save(self) -> None:
        saved = _saved(self.progress, self._inputs, self._unit, self._experience.played)
        write_whole(self._path, written_arrays(saved | self._adam.weights, FORMAT))


def _new(game: Rules[Any]) -> dict[str, Any]:
    experience = Experience(game, np.zeros(0, PLAYED))
    # A wide state leaves room for few positions, so those are picked from many games.
    rounds = math.ceil(SURVEYED * experience.width / SAMPLE_INTEGERS)
    games = [experience.random_games(SURVEYED // rounds) for _ in range(rounds)]
    seen = np.concatenate([experience.positions(each)[0][::rounds].copy() for each in games])
    inputs = find_inputs(seen, *experience.positions(games[0], as_played=True))
    if (count := input_count(inputs)) > MOST_INPUTS:
        message = (
            f"{game.name} has {count:,} inputs in its states, and a network takes {MOST_INPUTS:,}"
        )
        raise RequestError("over_limit", "game", message)
    weights = model.untrained(inputs, np.random.default_rng())
    return _saved(Progress(), inputs, _unit_of(game), experience.played) | weights


def _saved(progress: Progress, inputs: Array, unit: float, played: Array) -> dict[str, Any]:
    text = msgspec.json.encode(progress).decode()
    return {"progress": text, "inputs": inputs, "unit": unit, "played": played}


def _unit_of(game: Rules[Any]) -> float:
    """The usual margin of a random game counts as a clear win."""
    if not game.margins:
        return 1.0
    ends = (random_play(game, 1000, Random(seed))[1] for seed in range(30))
    return 2 * POINTS / max(1.0, fmean(abs(game.result(each) or 0) for each in ends))
