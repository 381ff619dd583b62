"""A slot's trade in costly table entries, so that no host proves what another has proved."""

import math
from collections import defaultdict

from plystorm.games.catalog import game_named
from plystorm.scoring.catalog import scorer_for
from plystorm.store.contract import Store
from plystorm.worker.leaf_search import SearchPool

EXCHANGES_PER_SOLVE = 100
EXCHANGE_SECONDS = 0.04, 0.25
"""The time between a slot's exchanges grows with the solve's age, within these limits."""


class Sharing:
    def __init__(self, store: Store, pool: SearchPool) -> None:
        self._store = store
        self._pool = pool
        self._unsent: defaultdict[str, bytes] = defaultdict(bytes)
        self._due = math.inf

    def add(self, game: str, entries: bytearray, age: float, now: float) -> None:
        """Takes what a time slice of a split search has proved."""
        if entries:
            self._unsent[game] += entries
            soonest, latest = EXCHANGE_SECONDS
            pause = max(age / EXCHANGES_PER_SOLVE, soonest)
            self._due = min(self._due, now + min(pause, latest))

    def exchange_if_due(self, now: float) -> None:
        if now < self._due:
            return
        unsent, self._unsent, self._due = self._unsent, defaultdict(bytes), math.inf
        for game, entries in self._store.exchange(self._pool.table.name, list(unsent.items())):
            if game in unsent:  # this host may never search the others
                scorer = scorer_for(game_named(game))
                search = self._pool.borrow(scorer)
                search.learn(entries)
                self._pool.give_back(scorer, search)
