"""A script that was written against a release's commands and settings works with this version."""

import csv
import io
import json
import shlex
import shutil

import pytest

from tests.release.comparing import differences
from tests.release.releases import json_lines

pytestmark = pytest.mark.slow

# Heuristics may improve, but for tic-tac-toe's. So other games are solved, with every score.
REQUESTS = [
    {"board": "XX.OO....", "id": "a", "meta": {"b": [1, None]}},
    {"board": [["X", "X", ""], ["O", "O", None], ["", "", ""]], "to_move": "O"},
    {"board": "AA.BB....", "markers": ["A", "B"]},
    {"board": "110220000", "depth": "2"},
    {"moves": "B2,A1", "depth": 1, "keep_plies": 2},
    {"moves": "b2 a1 a2", "level": 3, "seed": 5},
    {"board": "XXXOO...."},
    {"moves": "b2 a1", "full_tree": True},
    {"game": "mnk:4,3,3", "solve": True, "all_scores": True},
    {"game": "connect4", "moves": "4", "solve": True, "all_scores": True},
    {"game": "connect4:4x4", "moves": [1, 2], "solve": True, "all_scores": True, "book": False},
    {"game": "gomoku:5", "board": "XXXX./OOOO./XOXOX/OXOXO/.....", "all_scores": True},
    {"bord": "XX.OO...."},
    {"depth": 0},
    {"depth": 2, "solve": True},
    {"depth": 201},
    {"time_ms": 86_400_001},
    {"id": "x" * 257},
    {"level": 11},
    {"game": "chess"},
    {"game": "connect4:3x3"},
    {"board": "XXX......"},
    {"board": "XX.00...."},
    {"moves": "z9"},
    {"moves": "b2 b2"},
    {"reply_to": "elsewhere"},
]
TABLE = "Title\nName;Board;depth\nRené;XX.OO....;2\nZoë;000010000;\nbad;XXX;\n"
FILES = {
    "requests.jsonl": "".join(f"{json.dumps(each)}\n" for each in REQUESTS).encode() + b"{]\n",
    "array.json": json.dumps([REQUESTS[0], "....X....", {"bord": 1}], indent=1).encode("utf-16"),
    "plain.txt": "# a comment\r\nXX.OO....\r\n\r\nb2 a1\r\n".encode("utf-32"),
    "scored.txt": b"4444433221 4\n",
    "table.csv": TABLE.encode("cp1252"),
    "games.csv": "record,who\na1 b1 b2 c3,Zoë\nb2 b2,me\n".encode("utf-8-sig"),
}
SOLVED = "--solve --all-scores --threads 1"
JSON_COMMANDS = [
    "move XX.OO.... --json --id 7 --meta '[1]' --table-mb 8 --timeout 200 --no-progress",
    "move --board AA.BB.... --markers A,B --to-move O --depth 3 --json",
    "move XXX...... --json",
    f"move --game-file examples/nim.py --game nim {SOLVED} --json",
    "move --game-file examples/othello.py --game othello --depth 3 --all-scores --json",
    "analyze requests.jsonl --threads 1",
    "analyze array.json",
    "analyze plain.txt --depth 4",
    f"analyze scored.txt --game connect4 {SOLVED} --no-book",
    "analyze table.csv",
    "review --moves 'a1 b1 b2 c3 a3 a2 c1' --format json",
]
CSV_COMMANDS = [
    "analyze table.csv --format csv",
    "analyze plain.txt --format csv",
    "review games.csv --column moves=record --solve --format csv",
]
OTHER_COMMANDS = [
    "check-game examples/nim.py --games 3 --seed 1",
    "move --no-such-flag",
    "analyze missing.txt",
    "book build --game tictactoe",
    "cluster status --check",
]


@pytest.fixture
def on_both(built, release, current, tmp_path):
    """Runs a command with each version, checks its exit status, and returns both outputs."""
    shutil.copytree(built / "source" / "examples", tmp_path / "examples")
    for name, content in FILES.items():
        (tmp_path / name).write_bytes(content)

    def run(command, program="plystorm", stdin=""):
        words = [program, *shlex.split(command)]
        old, new = (each.run(tmp_path, *words, stdin=stdin) for each in (release, current))
        assert new.returncode == old.returncode, new.stderr
        assert "Traceback" not in old.stderr + new.stderr
        return old.stdout, new.stdout

    return run


def test_every_command_and_flag_is_still_there(release, current, described):
    assert release.programs <= current.programs
    old, new = (each["commands"] for each in described)
    assert "--line-plies" in old["plystorm book build"]
    assert "svg" in old["plystorm tree"]["--format"]["choices"]
    assert differences(old, new, varying=()) == []


@pytest.mark.parametrize("command", JSON_COMMANDS)
def test_json_output(on_both, command):
    old, new = map(json_lines, on_both(command))
    assert old
    assert differences(old, new) == []


def test_a_tree(on_both):
    old, new = map(json.loads, on_both("tree XXOOX.O.. --levels 3 --full-tree --format json"))
    assert differences(old, new) == []


@pytest.mark.parametrize("command", CSV_COMMANDS)
def test_csv_output(on_both, command):
    old, new = (csv.DictReader(io.StringIO(output)) for output in on_both(command))
    assert new.fieldnames[: len(old.fieldnames)] == old.fieldnames
    # An error's wording may change.
    old, new = ([row | {"error": bool(row["error"])} for row in rows] for rows in (old, new))
    assert differences(old, new) == []


@pytest.mark.parametrize("command", OTHER_COMMANDS)
def test_exit_status(on_both, command):
    on_both(command)


def test_a_gomocup_manager_gets_the_winning_move(on_both):
    stones = [f"{x},0,1\n{x},5,2" for x in range(4)]
    session = "\n".join(["START 15", "BOARD", *stones, "DONE", "END", ""])
    for output in on_both("", program="pbrain-plystorm", stdin=session):
        assert [line for line in output.split("\n") if line[:7] != "MESSAGE"][:2] == ["OK", "4,0"]


def test_a_config_with_every_setting_is_read(built, release, on_both, tmp_path):
    config = json.loads((built / "source" / "config.json").read_text())
    every_setting = "import json, plystorm.settings as s; print(json.dumps(s.Settings().to_dict()))"
    config["plystorm"] = json.loads(release.python(tmp_path, "-c", every_setting))
    config["plystorm"]["limits"]["depth"] = 3
    config["plystorm"]["game_files"] = ["examples/nim.py"]
    (tmp_path / "config.json").write_text(json.dumps(config))
    for output in on_both("move --game nim --depth 4 --json"):
        assert json.loads(output)["error"]["code"] == "over_limit"

    # An unknown name is refused, so none of the above was merely ignored.
    config["plystorm"]["no_such_setting"] = 1
    (tmp_path / "config.json").write_text(json.dumps(config))
    assert on_both("move XX.OO....") == ("", "")
