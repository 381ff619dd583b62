import subprocess
import sys
from typing import NamedTuple

import pytest

from plystorm.cli.main import main


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def plystorm(capsys, monkeypatch):
    """Runs the command in this process."""
    monkeypatch.delenv("FORCE_COLOR", raising=False)
    monkeypatch.delenv("NO_COLOR", raising=False)

    def run(*arguments):
        with pytest.raises(SystemExit) as ending:
            main(list(map(str, arguments)))
        return Outcome(ending.value.code, *capsys.readouterr())

    return run


@pytest.fixture
def spawn():
    """Starts the command as a process, with pipes unless others are given."""
    started = []

    def start(*arguments, **streams):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        command = [sys.executable, "-m", "plystorm", *map(str, arguments)]
        started.append(subprocess.Popen(command, text=True, **pipes | streams))
        return started[-1]

    yield start
    for process in started:
        with process:
            process.kill()
