"""Compiling an ArrayGame, as its author meets it: in a new process, from a file."""

import os
import random
import subprocess
import sys

import pytest

from plystorm import bits

pytestmark = pytest.mark.slow

GAME = """\
import plystorm
import helpers

STEPS = [1, 2, 3]


class Race(plystorm.ArrayGame):
    name = "race"
    FIRST = 0

    def start(self): return [0]
    def parse(self, text): return [int(text)]
    def format(self, state): return str(state[0])

    @staticmethod
    def moves(state, out):
        count = min(len(STEPS), helpers.left(state[Race.FIRST]))
        for at in range(count):
            out[at] = STEPS[at]
        return count

    @staticmethod
    def play(state, move):
        state[0] += move
        return False

    @staticmethod
    def result(state):
        return -1
"""
HELPERS = "GOAL = {}\n\ndef left(total):\n    return GOAL - total\n"
SOLVE = "move", "--game-file=race.py", "--game=race", "--solve"


@pytest.fixture
def run(tmp_path):
    (tmp_path / "race.py").write_text(GAME)
    (tmp_path / "helpers.py").write_text(HELPERS.format(21))

    def run(*arguments, before=""):
        program = f"import sys\n{before}\nfrom plystorm.cli.main import main\nmain()"
        settings = {"PLYSTORM_HOME": str(tmp_path), "NUMBA_DEBUG_CACHE": "1"}
        command = [sys.executable, "-B", "-c", program, *arguments]
        return subprocess.run(
            command, cwd=tmp_path, env=os.environ | settings, capture_output=True, text=True
        )

    return run


def test_rules_are_compiled_once_and_again_when_any_of_their_files_changes(run, tmp_path):
    first, second = run(*SOLVE), run(*SOLVE)
    assert "data saved" in first.stdout + first.stderr
    assert "data saved" not in second.stdout + second.stderr
    assert "plays 1 and wins in 11" in second.stdout
    assert list((tmp_path / "compiled").rglob("*.nbc"))
    (tmp_path / "helpers.py").write_text(HELPERS.format(23))
    assert "plays 3 and wins in 11" in run(*SOLVE).stdout


@pytest.mark.parametrize(
    ("right", "wrong", "words"),
    [
        ("state[0] += move", "state[0] += move.bit_count()", "line 24 of race.py does not compile"),
        ("out[at] = STEPS[at]", "state[at] = 1", "line 19 of race.py does not compile"),
        ("GOAL - total", "GOAL - int(repr(total), 10)", "line 4 of helpers.py does not compile"),
        ("return -1", "return -1 / 1", "line 28 of race.py does not compile"),
        ("return -1", "import math; return -1", "line 29 of race.py does not compile"),
        ("GOAL - total", "GOAL - total + ((total + 1) << 70 >> 70) - total - 1", "once compiled"),
        ("    @staticmethod\n    def result(", "    def result(self, ", "needs @staticmethod"),
    ],
)
def test_check_game_explains_a_mistake(run, tmp_path, right, wrong, words):
    for path in (tmp_path / "race.py", tmp_path / "helpers.py"):
        path.write_text(path.read_text().replace(right, wrong))
    checked = run("check-game", "race.py")
    assert words in checked.stdout + checked.stderr
    assert checked.returncode
    assert "Traceback" not in checked.stderr


def test_play_may_return_nothing_where_the_turn_passes(run, tmp_path):
    (tmp_path / "race.py").write_text(GAME.replace("return False", "if move == 3: return True"))
    checked = run("check-game", "race.py", "--perft=1")
    assert "agreed with Python's in all of them" in checked.stdout


def test_check_game_counts_lines_and_nodes(run):
    checked = run("check-game", "race.py", "--perft=3")
    assert checked.returncode == 0
    assert (
        "agreed with Python's in all of them.\nperft 1: 3\nperft 2: 9\nperft 3: 27\n"
        in checked.stdout
    )
    assert "nodes a second" in checked.stdout


def test_without_numba_the_rules_run_as_python(run):
    solved = run(*SOLVE, before="sys.modules['numba'] = None")
    assert "plays 1 and wins in 11" in solved.stdout
    assert solved.stderr.count("plystorm[jit]") == 1
    checked = run("check-game", "race.py", "--perft=3", before="sys.modules['numba'] = None")
    assert "perft 3: 27\nSearched in Python" in checked.stdout


def test_other_games_do_not_import_numba(run):
    tell = "import atexit; atexit.register(lambda: print('numba' in sys.modules))"
    assert run("move", "XX.OO....", "--game-file=race.py", before=tell).stdout.endswith("False\n")
    assert run(*SOLVE, before=tell).stdout.endswith("True\n")


def test_the_bit_helpers_are_the_same_compiled():
    import numba

    import plystorm.scoring.array.compiler  # noqa: F401

    def each(number, places):
        low = bits.lowest_bit(number)
        return bits.shift(number, places), bits.popcount(number), low, bits.signed(number * 3)

    rng, compiled = random.Random(0), numba.njit(each)
    for number in [0, -1, -(2**63), *(bits.signed(rng.getrandbits(64)) for _ in range(20))]:
        for places in (-70, -64, -63, -1, 0, 9, 63, 64, 70):
            assert compiled(number, places) == each(number, places)
    assert each(-(2**63), -63) == (1, 1, 63, -(2**63))
