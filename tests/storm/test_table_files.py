import os
import subprocess
import sys

import pytest

from plystorm.scoring.table import TranspositionTable
from plystorm.storm import table_files
from plystorm.storm.table_files import open_host_table, table_path

FILL_A_TABLE = """
import pathlib, sys
from plystorm.storm import table_files
table_files.FOLDER = pathlib.Path(sys.argv[1])
table = table_files.open_host_table("a", 8, slots=4)
table.clear()
print(round(table.words.nbytes / 2**20))
"""


def test_opening_a_table_removes_those_that_nobody_uses(tmp_path, monkeypatch):
    monkeypatch.setattr(table_files, "FOLDER", tmp_path)
    in_use = TranspositionTable(1, table_path("running"))
    for deployment in ("ended", "restarting"):
        TranspositionTable(1, table_path(deployment)).words[0] = 7
    (tmp_path / "other").touch()

    assert open_host_table("restarting", 1, 1).words[0] == 7
    assert set(tmp_path.iterdir()) == {
        table_path("running"),
        table_path("restarting"),
        tmp_path / "other",
    }
    del in_use


@pytest.mark.cluster
def test_a_slot_whose_table_does_not_fit_says_so_and_takes_its_part(tmp_path):
    as_root = [] if os.geteuid() == 0 else ["--map-root-user"]
    script = 'mount -t tmpfs -o size=1m none "$2" && exec "$0" -c "$1" "$2"'
    command = ["unshare", "--mount", *as_root, "sh", "-c", script, sys.executable, FILL_A_TABLE]
    done = subprocess.run([*command, tmp_path], capture_output=True, text=True, timeout=60)
    assert done.returncode == 0, done.stderr
    assert done.stdout == "2\n"
    assert "No space left on device. Lower table_mb" in done.stderr
