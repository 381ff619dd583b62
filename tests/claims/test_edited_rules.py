"""What was found under a game's earlier rules is never given for its present ones."""

import json
import os
import subprocess
import sys
from dataclasses import replace

import numpy
import pytest

import plystorm
from plystorm.engine.long_solve import LongSolve
from plystorm.games.own.digest import GameDigests
from plystorm.games.own.registry import Registry
from plystorm.proofs import file
from plystorm.scoring.array.compiler import compile_rules
from plystorm.scoring.score import WIN
from plystorm.settings import Settings
from plystorm.store.memory_store import MemoryStore
from plystorm.store.redis_store import RedisStore
from tests.coordinator.hostile import Odds, World
from tests.games.jumbles import ArrayJumble
from tests.games.test_registry import run_cell

RACE = """
import plystorm
import race_settings

class Race(plystorm.Game):
    name = "edited-race"

    def start(self):
        return 0

    def moves(self, total):
        return [str(step) for step in (1, 2, 3) if total + step <= race_settings.GOAL]

    def play(self, total, move):
        return total + int(move)

    def result(self, total):
        return -1 if total == race_settings.GOAL else None

    def evaluate(self, total):
        return 0

    def parse(self, text):
        return int(text)

    def format(self, total):
        return str(total)
"""
EDITS = {
    "the result": ("race.py", "return -1 if", "return +1 if"),
    "the saved move": ("race.py", "(1, 2, 3)", "(7, 2, 3)"),
    "a constant in another file": ("race_settings.py", "21", "2_0"),
}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    (tmp_path / "race.py").write_text(RACE)
    (tmp_path / "race_settings.py").write_text("GOAL = 21")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def run(spawn, folder):
    def command(*arguments):
        process = spawn(*arguments, "--game-file=race.py", "--table-mb=1")
        out, error = process.communicate(timeout=120)
        return process.returncode, out, error

    return command


def edit(folder, name, old, new):
    path = folder / name
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


SOLVE = "solve", "--game=edited-race", "--save=saved", "--json"


@pytest.mark.slow
@pytest.mark.parametrize("change", EDITS)
def test_a_solve_of_other_rules_is_refused(run, folder, change):
    assert json.loads(run(*SOLVE)[1])["outcome"] == "win"
    proof = (folder / "saved").read_text()
    edit(folder, *EDITS[change])
    status, _, error = run(*SOLVE)
    assert (status, "rules of edited-race have changed" in error) == (2, True)
    assert (folder / "saved").read_text() == proof
    assert run("verify", "saved")[0] == 1


@pytest.mark.slow
def test_a_file_with_no_digest_is_searched_again_before_it_is_trusted(run, folder):
    assert run(*SOLVE)[0] == 0
    header, rows = file.read(folder / "saved")
    file.write(folder / "saved", replace(header, digest=""), list(rows.values()))
    assert run("verify", "saved")[0] == 0
    edit(folder, *EDITS["the result"])
    assert "rules of edited-race have changed" in run(*SOLVE)[2]

    (folder / "race.py").write_text(RACE)
    assert json.loads(run(*SOLVE)[1])["outcome"] == "win"
    assert file.read(folder / "saved")[0].digest == header.digest


@pytest.mark.parametrize(
    ("leaf", "moves", "flaw"),
    [
        ((2 - WIN, WIN), "take 1|take 1, twice", None),
        ((WIN - 5, WIN), "take 1|take 1, twice", "below its lower bound"),
        ((2 - WIN, WIN), "take 1", "has no line"),
        ((2 - WIN, WIN), "take 1|take 3", "is illegal"),
    ],
)
def test_an_unfinished_file_of_other_rules(embedded, own_games, tmp_path, leaf, moves, flaw):
    """Ten is won, by leaving nine. The file says that it is lost, which its leaves do not show."""
    header = file.Header("countdown", "10", "X", False, -WIN, 4 - WIN, digest="other")
    rows = [file.Row((), "10", "X", -WIN, 4 - WIN)]
    rows += [file.Row([move], str(9 - at), "O", *leaf) for at, move in enumerate(moves.split("|"))]
    file.write(tmp_path / "saved", header, rows)
    solve = LongSolve(embedded, {"game": "countdown"}, tmp_path / "saved")
    if flaw is None:
        assert solve.run(lambda _: True).plies == 7
    else:
        with pytest.raises(plystorm.RequestError, match=f"have changed.*{flaw}"):
            solve.run(lambda _: True)


def digests(source, path):
    path.write_text(source)
    [game] = Registry(()).add_file(path)
    return GameDigests(game).of(game())


PLAIN = RACE.replace("import race_settings", "GOAL = 21").replace("race_settings.", "")


@pytest.mark.parametrize(
    ("old", "new", "changed"),
    [
        ("return 0\n\n    def moves", "return 0  # none\n\n\n    def moves", ()),
        ("        return int(text)", '        """A total."""\n        return int( text )', ()),
        ("return 0\n\n    def parse", "return 5\n\n    def parse", ("heuristic",)),
        ("GOAL = 21", "GOAL = 22", ("rules",)),
        ("<= GOAL", "< GOAL", ("rules",)),
        ('race"\n', 'race"\n    margins = True\n', ("rules",)),
    ],
)
def test_a_digest_changes_with_what_it_stands_for_and_nothing_else(tmp_path, old, new, changed):
    before = digests(PLAIN, tmp_path / "a.py")
    after = digests(PLAIN.replace(old, new), tmp_path / "b.py")
    assert old in PLAIN
    assert (
        tuple(each for each in before._fields if getattr(before, each) != getattr(after, each))
        == changed
    )


RESULT = "return -1 if total == GOAL else None"
BASE = "class Base(plystorm.Game):\n    def result(self, total): return None\nclass Race(Base):"
ROUNDABOUT = {
    "super": ({"class Race(plystorm.Game):": BASE, RESULT: "return super().result(total)"}, "None"),
    "evaluate": ({RESULT: "return self.evaluate(total)", "0\n\n    def p": "50\n    def p"}, "50"),
    "an import": ({RESULT: "import near; return near.result(total)"}, "77"),
    "a name's import": ({RESULT: "from near import result; return result(total)"}, "77"),
    "getattr": ({RESULT: "import near; return getattr(near, 'res' + 'ult')(total)"}, "77"),
    "globals": ({RESULT: "return globals()['END']", "GOAL = 21": "GOAL = 21; END = 77"}, "77"),
    "a stored module": (
        {
            "GOAL = 21": "GOAL = 21; import near",
            RESULT: "return self.of.result(total)\n    def __init__(self): self.of = near",
        },
        "77",
    ),
}


@pytest.mark.parametrize("way", ROUNDABOUT)
def test_rules_that_are_reached_in_a_roundabout_way_count(tmp_path, monkeypatch, way):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    (changes, constant), source, found = ROUNDABOUT[way], PLAIN, []
    for old, new in changes.items():
        assert old in source
        source = source.replace(old, new)
    for value in (constant, constant, "123"):
        (tmp_path / "near.py").write_text("def result(total): return 77".replace(constant, value))
        found.append(digests(source.replace(constant, value), tmp_path / "a.py").rules)
        sys.modules.pop("near", None)
    assert found[0] == found[1] != found[2]


SURROUNDED = """
import logging, pathlib
log, MEMO = logging.getLogger(__name__), {}

class Helper:
    def look_up(self, total):
        log.info(__file__)
        return MEMO.setdefault(total, 0)
"""


def test_a_log_a_cache_and_the_folder_are_no_part_of_the_rules(tmp_path):
    making = "def __init__(self): self.parts = Helper(), pathlib.Path(__file__).with_name('data')"
    source = SURROUNDED + PLAIN.replace("def start", making + "\n    def start")
    (tmp_path / "moved").mkdir()
    before, path = digests(source, tmp_path / "a.py"), tmp_path / "moved" / "a.py"
    path.write_text(source + "log.setLevel('INFO')")
    [game] = Registry(()).add_file(path)
    taken = GameDigests(game)
    game().parts[0].look_up(3)
    assert taken.of(game()) == before


CONSTANTS = [
    "numpy.array([21], numpy.int8)",
    "numpy.array([21], numpy.int64)",
    "numpy.array([[21]], numpy.int64)",
    "numpy.int8(21)",
    "namedtuple('Goal', 'total')(numpy.arange(5000))",
    "namedtuple('Goal', 'total')(numpy.arange(5000) * (numpy.arange(5000) != 2500))",
    "{'total': 21}",
    "{'total': 22}",
    "{'a', 'b'}",
    "{'a': 1, 'b': 2}",
    "{'b': 2, 'a': 1}",
    "{(frozenset('abc'), 1), (frozenset('bcd'), 1), (frozenset('acd'), 1)}",
    "defaultdict(lambda: 21)",
    "defaultdict(lambda: 22)",
    "SimpleNamespace(total=lambda: 21)",
    "SimpleNamespace(total=lambda: 22)",
    "0\n@dataclass\nclass GOAL: total: int = field(default_factory=lambda: 21)",
    "{'total': 21}.get",
    "singledispatch(lambda x: 0); GOAL.register(int, lambda x: 21)",
    "lambda: 0; GOAL.total = 21",
    "0\n@dataclass\nclass GOAL: total: int = field(default_factory=lambda: 22)",
    "{'total': 22}.get",
    "singledispatch(lambda x: 0); GOAL.register(int, lambda x: 22)",
    "lambda: 0; GOAL.total = 22",
    "Fraction(21, 2)",
    "Fraction(21, 4)",
    "lambda: 21",
    "lambda: 22",
    "cache(lambda: 23)",
    "partial(max, 21)",
    "partial(max, 22)",
    "make_dataclass('Goal', ['total'])(21)",
    "make_dataclass('Goal', ['total'])(22)",
    "Enum('Goal', {'total': 21}).total",
    "Enum('Goal', {'total': 22}).total",
]
IMPORTS = """
import numpy
from collections import defaultdict, namedtuple
from dataclasses import dataclass, field, make_dataclass
from enum import Enum
from fractions import Fraction
from functools import cache, partial, singledispatch
from types import SimpleNamespace
"""


def test_every_constant_has_a_digest_of_its_own_in_every_process(tmp_path):
    for number, constant in enumerate(CONSTANTS):
        source = IMPORTS + PLAIN.replace("GOAL = 21", f"GOAL = {constant}")
        (tmp_path / f"{number}.py").write_text(source)
    program = (
        "import sys; from plystorm.games.own import digest, registry\n"
        "for path in sys.argv[1:]:\n"
        "    print(*digest.GameDigests(*registry.Registry(()).add_file(path)).of_class)"
    )
    command = [sys.executable, "-c", program, *sorted(tmp_path.glob("*.py"))]
    first, second = (
        subprocess.check_output(command, env=os.environ | {"PYTHONHASHSEED": seed}).splitlines()
        for seed in "12"
    )
    assert first == second
    assert len(set(first)) == len(CONSTANTS)


@pytest.mark.slow
def test_the_type_of_a_constant_array_is_part_of_the_compiled_rules():
    def compiled(dtype):
        steps = numpy.array([1, 2], dtype)

        class Stepping(ArrayJumble):
            @staticmethod
            def evaluate(state):
                return steps[0] - steps[1] > 0

        return compile_rules(Stepping).digest

    assert compiled(numpy.uint64) != compiled(numpy.int64)


@pytest.mark.parametrize("kind", ["memory", pytest.param("redis", marks=pytest.mark.cluster)])
@pytest.mark.parametrize("limit", [{"solve": True}, {"full_tree": True}])
@pytest.mark.parametrize("is_open", [True, False])
def test_a_stored_request_is_answered_by_the_rules_of_the_restart(
    request, tmp_path, kind, limit, is_open
):
    store = MemoryStore()
    if kind == "redis":
        store = RedisStore(Settings(redis=request.getfixturevalue("redis_url")))
        store.redis.flushall()
    world = World(store, Odds(), 0, tmp_path, nodes_per_slice=5)
    run_cell(last_wins=True)
    world.ask("r", game="edited:30", all_scores=True, **limit)
    world.run(until=(lambda: len(store.records("r")) > 1) if is_open else None)
    assert bool(store.load("r").reply) != is_open

    run_cell(last_wins=False)
    world.restart_everything()
    world.replies.clear()
    world.ask("r", "delivery" if is_open else "another", game="edited:30", all_scores=True, **limit)
    world.run()
    assert (world.reply("r")["outcome"], world.reply("r")["plies"]) == ("win", 20)
