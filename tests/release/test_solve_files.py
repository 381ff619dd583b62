"""A solve that a release finished or left unfinished opens, goes on and verifies."""

import json

import pytest

from tests.release.releases import json_lines

pytestmark = pytest.mark.slow

SOLVE = ["solve", "--game=connect4:6x5", "--weak", "--threads=1", "--table-mb=16", "--save=file"]
# It is stopped once a split has proved something, and not at some time.
UNFINISHED = """
import pathlib, plystorm
from plystorm.engine import long_solve

def goes_on(_):
    return len(pathlib.Path("file").read_text().splitlines()) < 5

long_solve.SAVE_SECONDS, long_solve.LOOK_SECONDS = (0, 0), 0.001
with plystorm.Engine(threads=2, table_mb=64) as engine:
    fields = {"game": "connect4:6x7", "weak": True}
    long_solve.LongSolve(engine, fields, pathlib.Path("file")).run(goes_on)
"""


@pytest.fixture(autouse=True)
def has_solve(version):
    if version == "0.1.0":
        pytest.skip("0.1.0 has no `solve`")


def verified(current, folder, *options):
    return current.plystorm(folder, "verify", "file", "--table-mb=16", *options)


def test_a_finished_solve(release, current, tmp_path):
    old = json.loads(release.plystorm(tmp_path, *SOLVE, "--all-scores", "--json"))
    written = (tmp_path / "file").read_bytes()
    new = json.loads(current.plystorm(tmp_path, *SOLVE, "--all-scores", "--json"))
    assert (new["outcome"], new["move"], new["nodes"]) == ("draw", old["move"], 0)
    assert (tmp_path / "file").read_bytes() == written
    assert verified(current, tmp_path).startswith("The proof holds")


def test_an_unfinished_solve(release, current, tmp_path):
    def solve(*options):
        command = *SOLVE, "--game=connect4:6x7", "--threads=2", "--table-mb=64", "--json"
        return json.loads(current.plystorm(tmp_path, *command, *options))

    def stored():
        header, *rows = json_lines((tmp_path / "file").read_text())
        return header, {tuple(row["path"]): (row["lower"], row["upper"]) for row in rows}

    release.python(tmp_path, "-c", UNFINISHED)
    header, before = stored()
    assert (header["finished"], len(before) > 3) == (False, True)
    solve("--time-ms=1")
    _, after = stored()
    for path, (lower, upper) in before.items():
        assert lower <= after[path][0] <= after[path][1] <= upper
    assert solve()["outcome"] == "win"
    assert "as far as it was checked" in verified(current, tmp_path, "--sample=3", "--seed=1")
