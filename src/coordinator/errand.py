"""An errand: a request that is one job on one slot, whose result comes back in the reply's `work`.

Nothing of it is stored. If the slot is lost, another does it all again.
"""

from base64 import b64encode
from collections.abc import Callable

from plystorm.coordinator.admission import WHOLE
from plystorm.coordinator.open_request import OpenRequest
from plystorm.store.contract import Update
from plystorm.store.messages import Job, Report
from plystorm.timings import LAST_REPORT_SECONDS, RECONCILE_SECONDS
from plystorm.worker.leaf_search import SearchPool
from plystorm.worker.running_job import RunningJob


class OpenErrand(OpenRequest):
    _work = b""

    def absorb(self, report: Report) -> None:
        super().absorb(report)
        self._work = self._work or report.work

    def advance(self, now: float) -> Update:
        clock = self._clock(now)
        ends = clock.end + LAST_REPORT_SECONDS
        if self._work or self.stopped or not self.tree.moves or now >= ends:
            stopped = self.stopped or (clock.reason if now >= ends else "depth")
            reply = self._reply_fields(stopped, now) | {"work": b64encode(self._work).decode()}
            return self.closing(reply, {}, now)
        update = self._update({}, min(now + RECONCILE_SECONDS, ends))
        return update._replace(jobs={WHOLE: self._lone_job()})


class RunningErrand(RunningJob):
    def __init__(self, job: Job, pool: SearchPool, now: Callable[[], float]) -> None:
        super().__init__(job, pool, now)
        self._fallback, self.has_news = None, False  # nobody wants its move
        self.work = b""
        """A subclass's `_search` sets this as it ends."""

    def report(self, stopped: str | None = None) -> Report:
        return super().report(stopped)._replace(work=self.work)
