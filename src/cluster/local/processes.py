"""Finding and ending a cluster's processes.

Each service leads a POSIX session, which its descendants stay in even when they are orphaned.
Process ids are reused, so a process is ours only if it also works inside the cluster's folder.
"""

import os
import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

WORKER = "worker"


@dataclass(frozen=True)
class ClusterProcess:
    name: str
    """A service, "worker", or the class of a spout or bolt."""
    service: str
    """The service that it is, or descends from."""
    session: int
    process: psutil.Process

    @property
    def pid(self) -> int:
        return self.process.pid

    def listening(self) -> list[tuple[str, int]]:
        """The address and port of each socket on which it listens."""
        with suppress(psutil.Error):
            return [
                (each.laddr.ip, each.laddr.port)
                for each in self.process.net_connections("tcp")
                if each.status == psutil.CONN_LISTEN and each.laddr
            ]
        return []

    def listens_on(self, port: int) -> bool:
        return any(port == each for _, each in self.listening())


def find_members(folder: Path, sessions: Mapping[str, str]) -> list[ClusterProcess]:
    members = []
    for pid in psutil.pids():
        with suppress(psutil.Error, OSError):
            session = os.getsid(pid)
            service = sessions.get(str(session))
            if service is None:
                continue
            process = psutil.Process(pid)
            if Path(process.cwd()).is_relative_to(folder):
                name = service if pid == session else _name_of(process)
                members.append(ClusterProcess(name, service, session, process))
    return members


def _name_of(process: psutil.Process) -> str:
    words = process.cmdline()
    # A log writer is the worker's parent, and has the worker's command line within its own.
    if "org.apache.storm.LogWriter" in words:
        return "logwriter"
    if "org.apache.storm.daemon.worker.Worker" in words:
        return WORKER
    if any(word.endswith("streamparse_run") for word in words):
        return words[-1].rpartition(".")[2]
    return process.name()


def end(find: Callable[[], Iterable[ClusterProcess]], grace_seconds: float = 0) -> None:
    """End what `find` returns, until it returns nothing: a dying supervisor may start a worker."""
    ended = []
    if grace_seconds:
        for member in find():
            ended.append(member.process)
            with suppress(psutil.NoSuchProcess):
                member.process.terminate()
        _await_exit(ended, grace_seconds)
    while members := list(find()):
        for member in members:
            ended.append(member.process)
            with suppress(psutil.NoSuchProcess):
                member.process.kill()
        time.sleep(0.02)
    _await_exit(ended, 10)


def _await_exit(processes: list[psutil.Process], seconds: float) -> None:
    deadline = time.monotonic() + seconds
    while not all(map(_has_exited, processes)) and time.monotonic() < deadline:
        time.sleep(0.02)
    psutil.wait_procs(processes, timeout=0)  # reaps those that are our own children


def _has_exited(process: psutil.Process) -> bool:
    try:
        # A process shows as a zombie once its first thread ends, but holds its ports until
        # the last one does.
        return process.status() == psutil.STATUS_ZOMBIE and process.num_threads() <= 1
    except psutil.NoSuchProcess:
        return True
