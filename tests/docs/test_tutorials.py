"""Runs the tutorials' examples.

A `text` block is what the `python` block before it prints. In a `console` block, `...` stands for
any lines. An example under a clock shows no output, so nothing here depends on a time.
"""

import os
import re
import shlex
import subprocess
import sys
from itertools import pairwise
from pathlib import Path

import pytest

from tests.conftest import ROOT
from tests.docs.pages import TUTORIALS, blocks
from tests.web.served import Served


def examples(language):
    """Each example, with the text block that follows it, or None."""
    return [
        pytest.param(code, then if kind == "text" else None, id=f"{page.stem}-{number}")
        for page in TUTORIALS
        for number, ((each, code), (kind, then)) in enumerate(pairwise([*blocks(page), ("", "")]))
        if each == language
    ]


@pytest.fixture
def output(tmp_path):
    path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    env = os.environ | {"PATH": path, "PLYSTORM_HOME": str(tmp_path)}
    env.pop("FORCE_COLOR", None)

    def run(*command):
        done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


@pytest.mark.parametrize("page", TUTORIALS, ids=lambda page: page.stem)
def test_a_tutorial_opens_with_an_example_that_is_run(page):
    assert re.search(r"```(python|console)\n", page.read_text().partition("\n## ")[0])


@pytest.mark.parametrize(("code", "shown"), examples("python"))
def test_a_program_prints_what_is_shown(output, code, shown):
    printed = output(sys.executable, "-c", code)
    assert printed == shown if shown else printed


@pytest.mark.parametrize(("session", "_"), examples("console"))
def test_commands_print_what_is_shown(output, session, _):
    for step in re.split(r"^\$ ", session, flags=re.M)[1:]:
        command, *lines = step.splitlines()
        pattern = "".join("(?s:.*)" if line == "..." else re.escape(line + "\n") for line in lines)
        printed = output("sh", "-c", command)
        assert re.fullmatch(pattern, printed), f"{command}\n{printed}"


def test_the_request_over_http_is_answered(tmp_path):
    (curl,) = (code for kind, code in blocks(ROOT / "docs/tutorials/back-end.md") if kind == "sh")
    _, _, body, address = shlex.split(curl)
    with Served(tmp_path) as served:
        reply = served.http.post(address.removeprefix("127.0.0.1:8000"), content=body).json()
    assert reply["move"] in list("1234567")
