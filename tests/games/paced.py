"""Slows the searches of some requests, so that small games have check-ins and get split.

A request asks for that by a seed from PACED on. The rest of the seed is the nodes of each step.
As a game file, this reaches the slots of a cluster too.
"""

import random
import time

import plystorm
from plystorm.worker import slot

PACED = 7_000_000
STEP_SECONDS = 0.002


class Thicket(plystorm.Game):
    """A seeded random game in which the sides take turns, with from one to five moves a room."""

    name = "thicket"

    def __init__(self, seed="0"):
        rng = random.Random(int(seed))
        self.results = [rng.choice([-1, -1, 0, 1]) for _ in range(40)]
        self.looks = [rng.randint(-50, 50) for _ in range(40)]
        self.doors = [
            rng.sample(range(room + 1, room + 8), rng.randint(1, 5)) for room in range(30)
        ]

    def start(self):
        return 0

    def moves(self, room):
        return [str(door) for door in self.doors[room]]

    def play(self, room, move):
        return int(move)

    def result(self, room):
        return self.results[room] if room >= len(self.doors) else None

    def evaluate(self, room):
        return self.looks[room]

    def parse(self, text):
        return int(text)

    def format(self, room):
        return str(room)


class _Paced:
    """Stands for a pool, or for one of its searches."""

    def __init__(self, inner, nodes):
        self._inner, self._nodes = inner, nodes

    def __getattr__(self, name):
        return getattr(self._inner, name)

    def __setattr__(self, name, value):
        object.__setattr__(self if name[0] == "_" else self._inner, name, value)

    def within(self, table):
        return _Paced(self._inner.within(table), self._nodes)

    def borrow(self, scorer):
        return _Paced(self._inner.borrow(scorer), self._nodes)

    def give_back(self, scorer, search):
        self._inner.give_back(scorer, search._inner)

    def run(self, seconds):
        ends = time.monotonic() + seconds
        while not self._inner.run(60.0, self._nodes):
            time.sleep(STEP_SECONDS)
            if time.monotonic() >= ends:
                return False
        return True


def _take_up(job, pool, now, take_up=slot.take_up):
    nodes = (job.admitted.request.seed or 0) - PACED
    return take_up(job, _Paced(pool, nodes) if 0 < nodes < PACED else pool, now)


slot.take_up = _take_up
