"""Games of a network against itself, for `plystorm learn`. They come back in the reply's `played`.

A request is one job on one slot, and nothing of it is stored. If the slot is lost, another plays
the same games again.
"""

import secrets
from base64 import b64encode
from collections.abc import Callable
from typing import cast

from plystorm.coordinator.admission import WHOLE
from plystorm.coordinator.open_request import OpenRequest
from plystorm.scoring.kernels import load_kernel
from plystorm.scoring.play import PlayScorer
from plystorm.scoring.table import TranspositionTable
from plystorm.store.contract import Update
from plystorm.store.messages import Job, Report
from plystorm.strategies import play
from plystorm.timings import LAST_REPORT_SECONDS, RECONCILE_SECONDS
from plystorm.tree.iterations import Clock
from plystorm.worker.leaf_search import SearchPool
from plystorm.worker.running_job import RunningJob

FIRST_NODES, MOST_NODES, POSITIONS_PER_NODE = 20, 2000, 60_000
"""For each move. A young network learns most from many games, and an older one from better ones."""
BYTES_PER_MOVE = 4
TABLE_MB = 1
"""Its searches are tiny, and a table that fits a core's cache is quicker than the shared one."""


class _OpenGames(OpenRequest):
    _played = b""

    def absorb(self, report: Report) -> None:
        super().absorb(report)
        self._played = self._played or report.played

    def advance(self, now: float) -> Update:
        clock = self._clock(now)
        ends = clock.end + LAST_REPORT_SECONDS
        if self._played or self.stopped or not self.tree.moves or now >= ends:
            stopped = self.stopped or (clock.reason if now >= ends else "depth")
            reply = self._reply_fields(stopped, now) | {"played": b64encode(self._played).decode()}
            return self.closing(reply, {}, now)
        update = self._update({}, min(now + RECONCILE_SECONDS, ends))
        return update._replace(jobs={WHOLE: self._lone_job()})


class _RunningGames(RunningJob):
    def __init__(self, job: Job, pool: SearchPool, now: Callable[[], float]) -> None:
        super().__init__(job, pool, now)
        self._fallback = None  # nobody wants its move
        request, scorer = job.admitted.request, cast(PlayScorer, job.admitted.plan.scorer)
        seed = secrets.randbits(64) if request.seed is None else request.seed % 2**64
        table = TranspositionTable(TABLE_MB)
        self._player = load_kernel("_play").SelfPlay(scorer.compiled_rules, table, seed)
        age = scorer.compiled_rules.network.positions
        self._nodes = min(FIRST_NODES + age // POSITIONS_PER_NODE, MOST_NODES)
        self._wanted, self._played = BYTES_PER_MOVE * (request.self_play or 0), b""

    def report(self, stopped: str | None = None) -> Report:
        is_last = stopped or len(self._played) >= self._wanted
        return super().report(stopped)._replace(played=self._played if is_last else b"")

    def _search(self, until: float, clock: Clock) -> bool:
        nodes = self._player.nodes
        while len(self._played) < self._wanted and (seconds := until - self._now()) > 0:
            self._played += self._player.play(self._nodes, seconds)
        self._reported_nodes -= self._player.nodes - nodes
        return len(self._played) >= self._wanted


STRATEGY = play.STRATEGY._replace(
    precedence=4,
    takes=lambda request: request.self_play is not None,
    open_request=_OpenGames,
    running_job=_RunningGames,
    is_quick=False,
)
