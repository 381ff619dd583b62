"""A step of a tablebase's build or of its check, as an errand for `plystorm tablebase`."""

from collections.abc import Callable, Generator

import msgspec

from plystorm.coordinator.errand import OpenErrand, RunningErrand
from plystorm.errors import RequestError
from plystorm.protocol.request import Request
from plystorm.scoring.catalog import walk_for
from plystorm.scoring.tablebase.checker import check_blocks
from plystorm.scoring.tablebase.pieces import SHARDS, OnDisk
from plystorm.scoring.tablebase.steps import Round, take_step
from plystorm.scoring.tablebase_home import folder_for, tablebases_named
from plystorm.store.messages import Job
from plystorm.strategies import exact
from plystorm.tree.iterations import Clock
from plystorm.worker.leaf_search import SearchPool


class _RunningStep(RunningErrand):
    keep_seconds = 30.0
    """It holds on to much memory, and to files that may have been deleted."""

    def __init__(self, job: Job, pool: SearchPool, now: Callable[[], float]) -> None:
        super().__init__(job, pool, now)
        self._steps = _steps_of(job.admitted.request)

    def _search(self, until: float, clock: Clock) -> bool:
        try:
            while self._now() < until:
                next(self._steps)
        except StopIteration as end:
            self.work = msgspec.msgpack.encode(end.value)
        except OSError as error:
            raise RequestError("internal", None, f"a tablebase's file: {error.strerror}") from None
        return bool(self.work)


def _steps_of(request: Request) -> Generator[None, None, object]:
    """The field names a round's file and a range of shards, or `verify` and a range of blocks."""
    name, *numbers = (request.tablebase_step or "").split(":")
    game, (first, end) = request.game, map(int, numbers)
    folder = folder_for(game, request.position)
    for table in tablebases_named(game, folder.name) if name == "verify" else ():
        return (yield from check_blocks(table, range(first, min(end, table.blocks))))
    if not (path := folder / f"{name}.round").is_file() or not first < end <= SHARDS:
        message = "a slot does not find this step's files: every host must share `tablebase_folder`"
        raise RequestError("bad_field", "tablebase_step", message)
    round_ = msgspec.msgpack.decode(path.read_bytes(), type=Round)
    walk = walk_for(game, round_.folds, compiled=True)
    return (yield from take_step(walk, OnDisk(folder), round_, first, end))


STRATEGY = exact.STRATEGY._replace(
    precedence=5,
    takes=lambda request: request.tablebase_step is not None,
    open_request=OpenErrand,
    running_job=_RunningStep,
    is_quick=False,
)
