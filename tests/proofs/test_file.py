"""A solve's file as text."""

import json
import re
from dataclasses import replace

import pytest

from plystorm.proofs import file

HEADER = file.Header("tictactoe", ".../.../...", "X", False, -5, 5)
ROW = file.Row(["b2"], ".../.X./...", "O", 0, 0)


@pytest.mark.parametrize("digest", ["", "5eed"])
def test_a_digest_is_written_only_if_there_is_one_and_the_checksum_covers_it(tmp_path, digest):
    path = tmp_path / "solve"
    file.write(path, replace(HEADER, digest=digest), [ROW])
    header, rows = file.read(path)
    assert (header.digest, "digest" in path.read_text()) == (digest, bool(digest))
    assert file.is_as_written(header, rows.values())
    assert not file.is_as_written(replace(header, digest="other"), rows.values())


@pytest.mark.parametrize(
    ("line", "change", "message"),
    [
        (1, {"finished": 1}, "finished must be true or false"),
        (1, {"moves": {"a1": [0]}}, "moves[...] must be a list of length >= 2"),
        (2, {"lower": 10**7}, "lower must be a whole number <= 1000000"),
        (2, {"to_move": "Z"}, "to_move must be text matching"),
        (2, {"path": [5]}, "path[0] must be text"),
        (2, {"board": None}, "it has no field board"),
    ],
)
def test_a_bad_value_is_named_with_its_line(tmp_path, line, change, message):
    path = tmp_path / "solve"
    file.write(path, HEADER, [ROW])
    records = [json.loads(each) for each in path.read_text().splitlines()]
    changed = records[line - 1] | change
    records[line - 1] = {name: value for name, value in changed.items() if value is not None}
    path.write_text("\n".join(map(json.dumps, records)))
    with pytest.raises(file.Flaw, match=re.escape(f"line {line}: {message}")):
        file.read(path)
