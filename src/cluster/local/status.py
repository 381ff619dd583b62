"""What `plystorm cluster status` reports."""

from contextlib import suppress
from dataclasses import dataclass

import psutil

from plystorm.cluster.local.processes import ClusterProcess
from plystorm.errors import Unavailable
from plystorm.settings import Settings


@dataclass(frozen=True)
class ProcessStatus:
    name: str
    pid: int
    memory_mb: int


@dataclass(frozen=True)
class ClusterStatus:
    ready: bool
    """Every service runs, and a board has just been answered."""
    kafka: str | None
    redis: str | None
    nimbus: str | None
    processes: list[ProcessStatus]
    stopped: list[str]
    """The services that should run and do not."""


def describe(members: list[ClusterProcess]) -> list[ProcessStatus]:
    described = []
    for member in members:
        with suppress(psutil.Error):
            memory_mb = member.process.memory_info().rss >> 20
            described.append(ProcessStatus(member.name, member.pid, memory_mb))
    return described


def answers(settings: Settings, seconds: float) -> bool:
    """Whether a board sent now comes back with a move in so many seconds."""
    from plystorm.engine.client import connect

    try:
        with connect(settings=settings) as engine:
            return engine.analyze(board="XX.OO....", timeout=seconds).move is not None
    except Unavailable:
        return False
