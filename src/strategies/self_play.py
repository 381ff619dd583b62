"""Games of a network against itself, as an errand for `plystorm learn`."""

import secrets
from collections.abc import Callable
from typing import cast

from plystorm.coordinator.errand import OpenErrand, RunningErrand
from plystorm.kernels import load_kernel
from plystorm.scoring.play import PlayScorer
from plystorm.scoring.table import TranspositionTable
from plystorm.store.messages import Job
from plystorm.strategies import play
from plystorm.tree.iterations import Clock
from plystorm.worker.leaf_search import SearchPool

FIRST_NODES, MOST_NODES, POSITIONS_PER_NODE = 20, 2000, 60_000
"""For each move. A young network learns most from many games, and an older one from better ones."""
BYTES_PER_MOVE = 4
TABLE_MB = 1
"""Its searches are tiny, and a table that fits a core's cache is quicker than the shared one."""


class _RunningGames(RunningErrand):
    def __init__(self, job: Job, pool: SearchPool, now: Callable[[], float]) -> None:
        super().__init__(job, pool, now)
        request, scorer = job.admitted.request, cast(PlayScorer, job.admitted.plan.scorer)
        seed = secrets.randbits(64) if request.seed is None else request.seed % 2**64
        table = TranspositionTable(TABLE_MB)
        self._player = load_kernel("_play").SelfPlay(scorer.compiled_rules, table, seed)
        age = scorer.compiled_rules.network.positions
        self._nodes = min(FIRST_NODES + age // POSITIONS_PER_NODE, MOST_NODES)
        self._wanted, self._played = BYTES_PER_MOVE * (request.self_play or 0), b""

    def _search(self, until: float, clock: Clock) -> bool:
        nodes = self._player.nodes
        while len(self._played) < self._wanted and (seconds := until - self._now()) > 0:
            self._played += self._player.play(self._nodes, seconds)
        self._reported_nodes -= self._player.nodes - nodes
        if len(self._played) >= self._wanted or self._now() >= clock.end:
            self.work = self._played
        return len(self._played) >= self._wanted


STRATEGY = play.STRATEGY._replace(
    precedence=4,
    takes=lambda request: request.self_play is not None,
    open_request=OpenErrand,
    running_job=_RunningGames,
    is_quick=False,
)
