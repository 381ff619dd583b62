"""A record gives the position that it holds, under its own rule, or a refusal with the cause."""

import json
import re

import pytest

from tests.formats.test_real_data import PSQ, replies, run  # noqa: F401

# ruff: noqa: F811
pytestmark = pytest.mark.usefixtures("own_games")

OTHELLO, CHECKERS = "--game=othello", "--game=checkers"
OBF = "-" * 19 + "X" + "-" * 7 + "XX" + "-" * 6 + "XO" + "-" * 27 + " O"
TO_A_PASS = "d3 c3 e6 d2 d1 e1 b2 c1"
TO_A_JUMP = "10-14 23-19 9-13 22-17 13x22"


def sgf(root="", moves=";B[hh];W[hi]"):
    return f"(;GM[4]{root}{moves})"


@pytest.mark.parametrize(
    ("text", "flags", "game"),
    [
        (PSQ.replace("Freestyle", "Freestyle15_2"), "--game=renju", "gomoku"),
        (PSQ.replace("Freestyle", "Fastgame"), "--game=renju", "gomoku"),
        (PSQ.replace("Freestyle", "Standard2"), "", "gomoku-exact"),
        (sgf("RU[RIF]"), "", "renju"),
        (sgf("RU[Soosyrv-8]"), "--game=gomoku", "renju"),
        ('[Rule "Taraguchi-10"]\n1. h8 h9\n', "", "renju"),
        ('[Size "19"]\n1. h8 h9\n', "", "gomoku:19"),
        ("(;GM[1]RU[Japanese];B[hh])", "--game=renju", "renju"),
        ("(;GM[5];B[hh])", "--game=gomoku-exact", "gomoku-exact"),
    ],
)
def test_rules(run, text, flags, game):
    [reply] = replies(run("analyze", text, "--depth=1", *flags.split()))
    assert reply["game"] == game


@pytest.mark.parametrize(
    ("text", "flags", "same"),
    [
        ("A\nB\n0,0,5\n19,2,5\n-1\n", "", {"game": "gomoku:20", "moves": "a1 t3"}),
        (sgf("AB[aa:ab]AW[ca:cb]", ""), "", {"game": "gomoku", "moves": "a1 c1 a2 c2"}),
        (sgf("AB[aa]AW[bb]", ";PL[W]"), "", {"game": "gomoku", "moves": "b2 a1", "to_move": "O"}),
        ('[A "b"] [FEN "X........"]\n1... b2 2. c3', "", {"moves": "a1 b2 c3"}),
        ("board,turn\nX........,O\n", "", {"moves": "a1"}),
        ("board,turn,player\nX...O....,2,Ann\n", "", {"moves": "a1 b2"}),
        ("board,turn\nX...O....,O\n", "--column=to_move=", {"moves": "a1 b2"}),
        ("board,turn\nX...O....,O\n", "--column=to_move=turn", {"moves": "b2 a1", "to_move": "O"}),
        ('{"moves": "D3C5f6"}', OTHELLO, {"moves": "d3 c5 f6"}),
        ("D3C5f6\n", f"{OTHELLO} --input-format=moves", {"moves": "d3 c5 f6"}),
        ('[Result "40-24"]\n1. D3 C5\n2. F6 40-24', OTHELLO, {"moves": "d3 c5 f6"}),
        (f'{{"moves": "{TO_A_PASS} B4"}}', OTHELLO, {"moves": f"{TO_A_PASS} pass b4"}),
        (f"{OBF}; C3:+1;\n", OTHELLO, {"moves": "d3"}),
        (f'{{"moves": "{TO_A_JUMP} 25-9"}}', CHECKERS, {"moves": f"{TO_A_JUMP} 25x18x9"}),
        (
            "1. 9-13 {or (not)} (\n1. 9-14 (1. 10-14)) $1\n1... 21-17! 2. 5-9 1-1\n",
            CHECKERS,
            {"moves": "9-13 21-17 5-9"},
        ),
        ('[FEN "W:W21-32:B1-10,12,15."]\n7... 22-18 2-0', CHECKERS, {"moves": "11-15 22-18"}),
        ('[FEN "B:WK32:BK1,5"]\n*', CHECKERS, {"board": "X...x" + "." * 26 + "O X"}),
        ("1. 2-2 1-1\n", "--game=nim:2,3", {"moves": "2-2 1-1"}),
        ("4\n4\n5\n", "--game=connect4 --input-format=position", {"moves": "445"}),
        ("XX.\nOO.\n...\n", "--input-format=position", {"board": "XX.OO...."}),
        ("x,b,b,b,o,b,b,b,b\n", "--input-format=cells", {"moves": "a1 b2"}),
        ("A\nB\n0,0\n", "--input-format=rec", {"game": "gomoku:20", "moves": "a1"}),
        ("Round 1\n(;GM[4];B[hh])", "--input-format=sgf", {"game": "gomoku", "moves": "h8"}),
    ],
)
def test_positions(run, text, flags, same):
    game = re.findall(r"--game=\S+", flags)
    [found] = replies(run("analyze", text, "--depth=1", *flags.split()))
    [wanted] = replies(run("analyze", json.dumps(same), "--depth=1", *game))
    for name in ("game", "board", "to_move"):
        assert found[name] == wanted[name]


@pytest.mark.parametrize(
    ("text", "flags", "words"),
    [
        (sgf("RU[Pente]"), "", "rule 'Pente' .* --game"),
        (PSQ.replace("Freestyle", "Blitz2"), "", "rule 'Blitz2'"),
        (PSQ.replace("Freestyle", "Caro1"), "--game=gomoku", "rule 'Caro1'"),
        ('[Rule "Omok"]\n1. h8 h9\n', "", "rule 'Omok'"),
        (sgf(";QPR[aa,ab,ac]"), "", "QPR"),
        (sgf(moves=";B[hh];W[]"), "", "move 2 is a pass"),
        (sgf(moves=";B[tt]"), "", "move 1 is a pass"),
        (sgf(moves=";B[hh];PL[B]"), "", "PL"),
        ('[FEN "3:1:0"]\n*', "--game=kalah", "as a board of kalah"),
        ('[FEN "B:W5:B5"]\n*', CHECKERS, "twice"),
        ('[SetUp "1"]\n1. h8 h9', "", "no FEN"),
        ('[A "b"]\n1... h8 2. h9', "", "number 1"),
        ('[FEN "B:W18:B14"]\n*', "", "--game"),
        ("1. 11-15 23-19\n", "", "--game"),
        ("1. F5 D6 2. C3 D3\n", "", "Othello.* --game"),
        (f"{OBF}; C3:+1;\n", "", "OBF.* --game"),
        ("D3C5\n", OTHELLO, "--input-format moves"),
        ("board,Next Player\nX...O....,o\n", "", "--column 'to_move=Next Player'"),
        (",".join(f"c{n}" for n in range(9)) + ",player\n1,0,0,0,-1,0,0,0,0,-1\n", "", "--column"),
        ('{"board": "X...O....", "side_to_move": "O"}', "", "'side_to_move'.* to_move"),
        ('[FEN "B:W6,7,14,15:B2"]\n1. 2x18', CHECKERS, "could be '2x.*x18', '2x.*x18'"),
        ('{"moves": "d3 f5"}', OTHELLO, "move 2: 'f5' is not legal"),
        ('<?xml version="1.0"?>\n<database>\n</database>\n', "", "XML"),
        ("0,0, 1,1, -1,0, 2,2, 0,-2\n", "", "Gomocup opening"),
        (json.dumps({"steps": [{"board": [0] * 42}]}), "", "episode"),
        ('{\n "configuration": {\n  "actTimeout": 2,\n', "", "episode"),
        ("[Meta]\nVersion: 1\n[Game]\n", "", "OpenSpiel"),
        ("b2\n", "--input-format=psq", "Piskvork"),
        ("b2\n", "--input-format=table", "no header"),
        ("b2\n", "--input-format=cells", "cell"),
    ],
    ids=lambda text: text[:40],
)
def test_refusals(run, text, flags, words):
    outcome = run("analyze", text, "--depth=1", *flags.split())
    assert outcome.status == 2
    assert re.search(words, outcome.err.splitlines()[0])


def test_records_that_end_in_a_trailer_follow_each_other(run):
    found = replies(run("analyze", "A\nB\n5,5,1\n-1\n" * 2 + "C\nD\n5,5,1\n", "--depth=1"))
    assert [each["meta"]["players"] for each in found] == [["A", "B"], ["A", "B"], ["C", "D"]]


def test_a_state_that_open_spiel_serialized(run):
    pytest.importorskip("pyspiel")
    flags = "--game=openspiel:tic_tac_toe", "--depth=1"
    assert "--input-format position" in run("analyze", "4\n0\n", *flags).err
    [reply] = replies(run("move", "4\n0\n", *flags, "--json", "--input-format=position"))
    assert reply["board"] == "4 0"
    assert len(replies(run("analyze", "4\n0\n", *flags, "--input-format=lines"))) == 2


def test_a_review_ends_at_a_foul(run):
    game, flags = "d5 o1 f5 o3 e4 o5 e6 o7 e5", ("--game=renju", "--depth=1")
    [review] = replies(run("review", game, *flags, "--format=json"))
    assert (len(review["moves"]), review["foul"], review["after"]["winner"]) == (8, "e5", "O")
    assert "Black loses by a foul at e5" in run("review", game, *flags).out
    assert "move 9: e5 is forbidden" in run("review", f"{game} a1", *flags).err


@pytest.mark.parametrize(
    ("name", "flags", "wanted"),
    [
        ("rec-edge.rec", "", {"move": "a6", "plies": 1}),
        ("rec-trailer.rec", "--depth=1", {"game": "gomoku:20"}),
        ("psq-standard1.psq", "--depth=1", {"game": "gomoku-exact", "outcome": None}),
        ("sgf-rule-unknown.sgf", "--depth=1", {"game": "renju", "outcome": None}),
        ("sgf-gm1.sgf", "--game=renju --depth=1", {"game": "renju", "outcome": None}),
        ("pdn-fen-ignored.pdn", f"{CHECKERS} --depth=4", {"move": "14x23x30", "plies": 1}),
        ("pdn-short-jump.pdn", f"{CHECKERS} --depth=1", {"to_move": "X"}),
        ("pdn-variation.pdn", f"{CHECKERS} --depth=1", {"to_move": "X"}),
        ("othello-transcript.txt", f"{OTHELLO} --depth=2", {"move": "f4", "score": -2}),
        ("othello-implied-pass.txt", f"{OTHELLO} --depth=1", {"move": "c4", "score": -1}),
        ("othello.obf", f"{OTHELLO} --depth=1", {"meta": {"notes": "D3:+0; C4:+0;"}}),
    ],
)
def test_files_that_people_have(plystorm, shared_data, name, flags, wanted):
    path = shared_data / "records" / "cases" / name
    [reply] = replies(plystorm("analyze", path, "--table-mb=1", *flags.split()))
    assert reply.items() >= wanted.items()
