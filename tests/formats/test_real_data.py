"""Data sets and game records go in as they are, through the commands."""

import csv
import io
import json
import re
from collections import Counter

import numpy
import pytest

from tests.formats.test_files import read  # noqa: F401

AFTER_4453 = "......./......./......./......./...O.../..OXX.."
GRID = numpy.array([[".XO".index(mark) for mark in row] for row in AFTER_4453.split("/")])
SIGNED = numpy.where(GRID == 2, -1, GRID)
NAMES = [f"pos_{number:02}" for number in range(1, 43)]
PSQ = "Piskvorky 15x15, 11:11, 0\n8,8,0\n8,9,31\n9,8,12\none.zip\ntwo.zip\n-1\n1,Freestyle\n"
SGF = "(;GM[4]FF[4]SZ[15]PB[Zoë]C[a comment\n(;with \\] in it]\n;B[hh];W[hi]\n(;B[ih])\n(;B[aa]))\n"


@pytest.fixture
def run(plystorm, tmp_path):
    def run(command, text, *options):
        (path := tmp_path / "input").write_text(text)
        return plystorm(command, path, "--table-mb=1", *options)

    return run


def replies(outcome):
    assert outcome.status == 0, outcome.err
    return [json.loads(line) for line in outcome.out.splitlines()]


def joined(*cells, by=","):
    return by.join(map(str, cells)) + "\n"


def test_columns_from_zero(run):
    lines = "3342 18\n61136 18\n" * 400 + "00 -1\n"
    refused = run("analyze", lines, "--game=connect4", "--depth=1")
    assert (refused.status, refused.out) == (2, "")
    assert "line 801" in refused.err
    assert "--first-column 0" in refused.err
    first = replies(run("analyze", lines, "--game=connect4", "--first-column=0", "--solve"))[0]
    assert (first["board"], first["meta"]) == (AFTER_4453, {"score": 18})
    assert sorted(each["move"] for each in first["scores"]) == list("0123456")
    told = run("analyze", "40\n44\n", "--game=connect4", "--first-column=1", "--depth=1")
    assert [json.loads(line)["status"] for line in told.out.splitlines()] == ["error", "done"]


def test_a_late_column_zero_stops_the_run(run):
    stopped = run("analyze", "44\n" * 1100 + "40\n44\n", "--game=connect4", "--depth=1")
    assert (stopped.status, len(stopped.out.splitlines())) == (2, 1100)
    assert "suspect" in stopped.err


def test_first_column_renames_every_move_of_a_reply(engine):
    def less_one(moves):
        return [str(int(move) - 1) for move in moves]

    for limit in ({"solve": True}, {"depth": 6}, {"depth": 2, "full_tree": True}):
        asked = {"game": "connect4", "all_scores": True, **limit}
        one = engine.analyze(asked, moves="4453")
        zero = engine.analyze(asked, moves=[3, 3, 4, 2], first_column=0)
        assert [zero.move, zero.line[0]] == less_one([one.move] * 2)
        assert [each.move for each in zero.scores] == less_one(each.move for each in one.scores)
        assert [each.score for each in zero.scores] == [each.score for each in one.scores]
    wide = engine.analyze(game="connect4:10x6", moves="909", first_column=0, depth=1)
    assert wide.board.endswith(".........X/O........X")


def test_first_column_in_a_review_and_in_a_proof(plystorm, tmp_path):
    options = "--game=connect4:4x4", "--first-column=0"
    review = replies(plystorm("review", "--moves=0101", "--solve", "--format=json", *options))
    assert [each["played"] for each in review[0]["moves"]] == list("0101")
    solve = "solve", "--save", tmp_path / "proof"
    assert plystorm(*solve, *options).status == plystorm("verify", tmp_path / "proof").status == 0
    assert "--first-column 0" in plystorm(*solve, options[0]).err


@pytest.mark.parametrize("delimiter", [",", " "])
@pytest.mark.parametrize("grid", [SIGNED, GRID[::-1].T])
def test_what_numpy_saves(plystorm, tmp_path, grid, delimiter):
    numpy.savetxt(tmp_path / "text", [grid.flatten()] * 2, delimiter=delimiter)
    found = replies(plystorm("analyze", tmp_path / "text", "--game=connect4", "--depth=1"))
    assert [each["board"] for each in found] == [AFTER_4453] * 2
    numpy.save(tmp_path / "binary", grid)
    assert "a NumPy array" in plystorm("analyze", tmp_path / "binary.npy").err


def test_both_uci_sets(plystorm, shared_data):
    folder = shared_data / "records"
    four = replies(plystorm("analyze", folder / "connect-4.data", "--game=connect4", "--solve"))
    assert [each["outcome"] for each in four] == [each["meta"]["label"] for each in four]
    three = replies(plystorm("analyze", folder / "tic-tac-toe.data"))
    ends = Counter((each["after"]["winner"], each["meta"]["label"]) for each in three)
    assert ends == {("X", "positive"): 626, ("O", "negative"): 316, (None, "negative"): 16}


@pytest.mark.parametrize(
    ("text", "meta"),
    [
        (joined(*NAMES, "winner") + joined(*1.0 * SIGNED.flat[:], 1.0), {"winner": "1.0"}),
        (
            joined("", *NAMES, "winner") + joined(0, *SIGNED.flat, ""),
            {"column 1": "0", "winner": ""},
        ),
        (joined("won", *NAMES, by=";") + joined(0, *GRID.flat, by=";"), {"won": "0"}),
        (
            "Title"
            + "," * 42
            + "\n"
            + joined("won", *NAMES[::-1])
            + joined(1, *GRID.flatten()[::-1]),
            {"won": "1"},
        ),
        (joined(*range(42), "y") + joined(*GRID[::-1].flat, "win"), {"y": "win"}),
        (joined(*("bxo"[at] for at in GRID[::-1].T.flat), "win", by=" "), {"label": "win"}),
        (joined(*("bxo"[at] for at in GRID[::-1].T.flat)), None),
        (f"{SIGNED}\n", None),
        (f"{SIGNED * 1.0!r}\n", None),
        (f"{GRID.astype('int8')!r}\n", None),
        (json.dumps({"board": GRID.flatten().tolist(), "mark": 1, "step": 4}), {"step": 4}),
        (json.dumps([{"moves": "4453", "name": "a", "meta": {"b": 1}}]), {"name": "a", "b": 1}),
        ("https://solver.example/en/?pos=4453\n", None),
        ("1. 4 4 2. 5 3\n", None),
    ],
)
def test_one_position_in_many_forms(run, text, meta):
    [reply] = replies(run("analyze", text, "--game=connect4", "--depth=1"))
    assert (reply["board"], reply["to_move"], reply.get("meta")) == (AFTER_4453, "X", meta)


@pytest.mark.parametrize(
    ("text", "options", "words"),
    [
        (joined(*"xo" + "b" * 40, "win"), ["--game=connect4"], "--order rows-up or columns-up"),
        (
            joined(*NAMES, "won") + joined(*GRID.flat, 1),
            [],
            "for each cell, but .* --game connect4",
        ),
        (
            joined(*NAMES, "won") + joined("?", *GRID.flat[1:], 0),
            ["--game=connect4"],
            "cell 1 is '\\?'",
        ),
        (joined(*"ry" + "e" * 7, "win"), [], "--markers"),
        ("🔴🟡⚪⚪⚪⚪⚪⚪⚪\n", [], "--markers"),
        ('{"moves": "b2", "dpeth": 3, "step": 1}\n', [], "did you mean 'depth'"),
        ('{"position": "b2"}\n', [], "unknown field 'position'"),
        (PSQ.replace("8,9,31", "8;9"), [], "Piskvork record, but move 2"),
        ("(;GM[1]SZ[19];B[dd])", [], "SGF record, but it is of another game"),
        ("(;GM[4];B[hh];B[hi])", [], "move 2 is by the same side"),
        ("(;GM[4];B[hh];W[h", [], "unexpected end"),
        ("1. h8 h9 3. a1\n", [], "numbered list of moves, but .* number 2"),
        ("1. 44\n2. 45\n", ["--game=connect4"], "there is no column 44"),
    ],
)
def test_what_is_unclear_is_refused_with_its_cause(run, text, options, words):
    outcome = run("analyze", text, "--depth=1", *options)
    assert outcome.status == 2
    assert re.search(words, outcome.err)


@pytest.mark.parametrize(
    "asked",
    [
        {"board": "xxboobbbb"},
        {"board": "1,1,0,-1,-1,0,0,0,0"},
        {"board": [1.0, 1.0, 0.0, -1.0, -1.0, 0.0, 0.0, 0.0, 0.0]},
        {"board": "🔴🔴⚪\ufe0f\n🟡🟡⚪\n⚪⚪⚪", "markers": "🔴,🟡,⚪"},
        {"board": [0, 0, -1, 1, 1, -1, -1, -1, -1], "markers": [0, 1, -1]},
        {"board": ".../OO./XX.", "order": "rows-up"},
        {"board": ".OX.OX...", "order": "columns-up"},
    ],
)
def test_other_symbols_and_orders(embedded, asked):
    assert embedded.analyze(asked).board == "XX./OO./..."


@pytest.mark.parametrize(
    "text",
    [PSQ, SGF, "1. h8 h9\n2. i8 1-0\n", '[Event "A"]\n\n1.H8 H9 2.I8 *\n', "1) h8\n2) h9\n3) i8\n"],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_record_in_each_command(run, text, line_end):
    text = text.replace("\n", line_end)
    games = replies(run("review", text * 2, "--depth=1", "--format=json"))
    assert [(each["id"], each["game"]) for each in games] == [(1, "gomoku"), (2, "gomoku")]
    assert [each["played"] for each in games[1]["moves"]] == ["h8", "h9", "i8"]
    for command in (["analyze"], ["move", "--json"]):
        [reply] = replies(run(command[0], text, "--depth=1", *command[1:]))
        assert reply["board"] == games[0]["after"]["board"]
    assert "several positions" in run("move", text * 2).err


def test_a_gomocup_record(plystorm, shared_data):
    [reply] = replies(plystorm("move", shared_data / "records" / "0102AIBe01.rec", "--json"))
    assert (reply["game"], reply["after"]["winner"]) == ("gomoku:20", "O")
    assert reply["meta"] == {"players": ["AI1000", "Benjamin"]}


def test_a_record_as_an_argument(plystorm):
    link = "https://solver.example/?pos=4453"
    assert replies(plystorm("move", link, "--json", "--first-column=0"))[0]["board"] == AFTER_4453
    set_up = replies(plystorm("move", "(;GM[4]SZ[5]AB[aa];W[ba])", "--json", "--depth=1"))[0]
    assert (set_up["game"], set_up["board"][:5]) == ("gomoku:5", "XO...")
    review = replies(plystorm("review", "--moves", "1. b2 a1 2. c3", "--format=json"))
    assert len(review[0]["moves"]) == 3


def test_a_column_called_order_is_still_the_users_own(read):  # noqa: F811
    entries, boards = read("order,board\n3,XX.OO....\n")
    assert (entries[0].fields["meta"], boards) == ({"order": "3"}, ["XX./OO./..."])


@pytest.mark.parametrize("command", ["analyze", "review"])
def test_no_cell_of_a_csv_is_a_formula(run, command):
    table = "id,moves,@note\n=1+1,b2,-2.5\n-x,b2 a1,+A1\n"
    rows = list(csv.reader(io.StringIO(run(command, table, "--format=csv").out)))
    assert [(row[0], row[2]) for row in rows[:3]] == [
        ("id", "'@note"),
        ("'=1+1", "-2.5"),
        ("'-x", "'+A1"),
    ]


@pytest.mark.parametrize(
    "text",
    ["id,board\n=1+1,XX-OO----\n@b,----X----\n", '{"id":"=1","moves":"b2","meta":"=A1"}\nb1\n'],
)
def test_such_a_csv_resumes_and_has_each_moves_value(run, tmp_path, text):
    path = tmp_path / "out.csv"
    options = "--format=csv", "--all-scores", "--output", path
    assert run("analyze", text, *options).status == 0
    whole = path.read_text()
    path.write_text(whole[:-5])
    assert run("analyze", text, *options, "--resume").status == 0
    assert path.read_text() == whole
    for row in csv.DictReader(io.StringIO(whole)):
        assert row[f"score_{row['move']}"] == row["score"]
    assert ",=" not in whole.replace("\n", ",")


@pytest.mark.parametrize(("rule", "game"), [("Standard", "gomoku-exact"), ("Renju", "renju")])
def test_a_record_names_its_rule(run, rule, game):
    [reply] = replies(run("analyze", PSQ.replace("Freestyle", rule), "--depth=1"))
    assert reply["game"] == game


@pytest.mark.parametrize(
    ("text", "options", "game"),
    [
        (SGF, ["--game=renju"], "renju"),
        (SGF.replace("SZ", "RU[1]SZ"), ["--game=renju"], "gomoku-exact"),
        (SGF.replace("SZ", "RU[Japanese]SZ"), ["--game=gomoku"], "gomoku"),
        (PSQ.removesuffix("1,Freestyle\n"), ["--game=gomoku-exact"], "gomoku-exact"),
        ("one\ntwo\n8,8,0\n8,9,31\n", ["--game=gomoku-exact"], "gomoku-exact:20"),
        ("one\ntwo\n8,8,0\n8,9,31\n", ["--game=gomoku"], "gomoku:20"),
        ('[Rule "Renju"]\n1. h8 h9\n', [], "renju"),
    ],
)
def test_the_rule_is_the_records_or_else_the_one_asked_for(run, text, options, game):
    [reply] = replies(run("analyze", text, "--depth=1", *options))
    assert reply["game"] == game
