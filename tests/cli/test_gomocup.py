import re
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import psutil
import pytest

from benchmarks.scoring.gomoku.match import GomocupPlayer
from plystorm.cli.gomocup.brain import Brain
from plystorm.engine.embedded import Engine
from plystorm.engine.match.players import play_game
from plystorm.games.gomoku import Gomoku

PBRAIN = Path(sys.executable).with_name("pbrain-plystorm")
MOVE = r"\d+,\d+"


def talk(script):
    with closing(Brain(iter(f"INFO timeout_turn 30; {script}".split("; ")), 4)) as brain:
        return list(brain.answers())


def test_a_game_by_turns():
    ok, first, second, taken, back, again = talk(
        "START 20; BEGIN; TURN 19,19; TURN 19,19; TAKEBACK 19,19; RESTART; END; BEGIN"
    )
    assert (ok, taken, back, again) == ("OK", "ERROR 19,19 is taken", "OK", "OK")
    assert re.fullmatch(MOVE, first)
    assert re.fullmatch(MOVE, second)
    assert first != second


def test_a_board_in_any_order_with_x_across():
    mine = "; ".join(f"{x},2,1" for x in (3, 0, 2, 1))
    theirs = "; ".join(f"9,{y},2" for y in range(4))
    assert talk(f"START 15; BOARD; {theirs}; {mine}; DONE")[1] == "4,2"
    assert talk(f"rectstart 15,15; board; {theirs}; 0,0,1; 0,5,1; 5,0,1; done")[1] == "9,4"


@pytest.mark.parametrize(
    ("script", "answer"),
    [
        ("BEGIN", "ERROR START must come first"),
        ("START 21", "ERROR .*from 5 to 20"),
        ("START", "ERROR .*from 5 to 20"),
        ("RECTSTART 15,20", "ERROR .*square"),
        ("START 15; TURN 15,0", "ERROR .*from 0 to 14"),
        ("START 15; TURN h8", "ERROR a cell is x,y"),
        ("START 15; TAKEBACK 1,1", "ERROR there is no stone"),
        ("START 15; BOARD; 1,1,3; 2,2,1; DONE", "ERROR a stone is"),
        ("START 15; BOARD; 1,1,1; 2,2,1; DONE", MOVE),
        ("START 15; BOARD; 0,0,1; 1,1,1; 2,2,1; 3,3,1; 4,4,1; DONE", "ERROR the game is over"),
        ("START 15 15; BEGIN", MOVE),
        ("START 15; INFO rule 8; BEGIN", "ERROR rule 8"),
        ("START 20; INFO rule 4; BEGIN", "ERROR .*15x15 alone"),
        ("START 15; SWAP2BOARD; 7,7; DONE", "ERROR .*0, 3 or 5"),
        ("START 15; INFO folder C:\\a b; INFO time_left soon; INFO; BEGIN", MOVE),
        ("YXNBEST 3", "UNKNOWN"),
        ("ABOUT", r'name="Plystorm", version="\d'),
    ],
)
def test_each_command_gets_one_answer_and_play_can_go_on(script, answer):
    *oks, last, ok, move = talk(f"{script}; INFO rule 0; START 9; TURN 4,4")
    assert re.match(answer, last)
    assert {*oks, ok} == {"OK"}
    assert re.fullmatch(MOVE, move)


@pytest.mark.parametrize(
    ("info", "most"),
    [
        ("INFO timeout_turn 0", 0),
        ("INFO timeout_turn 100; INFO timeout_match 0", 90),
        ("INFO timeout_turn 5000; INFO timeout_match 1000", 40),
        ("INFO timeout_turn 5000; INFO timeout_match 90000; INFO time_left 800", 30),
        ("INFO timeout_turn 5000; INFO time_left -3", 0),
    ],
)
def test_the_deadline_is_within_both_clocks(monkeypatch, info, most):
    deadlines, analyze = [], Engine.analyze

    def noting(engine, request=None, /, **fields):
        deadlines.append((request or fields).get("deadline_ms"))
        return analyze(engine, request, **fields)

    monkeypatch.setattr(Engine, "analyze", noting)
    assert re.fullmatch(MOVE, talk(f"START 15; {info}; TURN 7,7")[1])
    assert 0 <= deadlines[-1] <= most


def board(own, other):
    stones = [
        f"{each},{owner}" for owner, side in enumerate((own, other), 1) for each in side.split()
    ]
    return f"BOARD; {'; '.join(stones)}; DONE"


@pytest.mark.parametrize(
    ("rule", "more", "move"),
    [(0, "", "3,7"), (1, "", "14,4"), (4, "", "14,4"), (4, "9,14", "3,7"), (1, "9,14", "14,4")],
)
def test_the_rule_decides_whether_six_win(rule, more, move):
    """The brain can make six, or block a four. With one more of the other's stones it is White."""
    stones = board("0,7 1,7 2,7 4,7 5,7", f"14,0 14,1 14,2 14,3 7,14 {more}")
    assert talk(f"START 15; INFO rule {rule}; {stones}")[1] == move


def test_a_board_with_unequal_numbers_of_stones_is_played_on():
    _, first, second = talk(f"START 15; {board('', '5,7 6,7 7,7')}; TURN 0,0")
    assert first in ("3,7", "4,7", "8,7", "9,7")
    assert re.fullmatch(MOVE, second)


def test_swap2():
    opening = talk("START 15; SWAP2BOARD; DONE")[1].split()
    assert len(set(opening)) == 3
    assert all(re.fullmatch(MOVE, each) for each in opening)
    black_leads = "START 15; SWAP2BOARD; 7,7; 0,0; 8,7; 0,14; 9,7; DONE"
    _, swap, move = talk(f"{black_leads}; TURN 14,0")
    assert swap == "SWAP"
    assert move in ("6,7", "10,7")
    assert re.fullmatch(MOVE, talk("START 15; SWAP2BOARD; 0,0; 7,7; 14,14; DONE")[1])


def test_the_program_keeps_to_its_memory_and_survives_any_bytes():
    limit = 70 << 20
    with subprocess.Popen([PBRAIN], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as brain:
        brain.stdin.write(b"\xff\x1b[2J\r\n\r\nSTART 15\r\nINFO max_memory %d\r\n" % limit)
        brain.stdin.write(b"INFO timeout_turn 9000\r\nINFO time_left 6000\r\nTURN 0,0\r\n")
        brain.stdin.flush()
        unknown, ok, move = (brain.stdout.readline().decode().strip() for _ in range(3))
        assert psutil.Process(brain.pid).memory_info().rss < limit
    assert (brain.returncode, ok) == (0, "OK")
    assert re.fullmatch("UNKNOWN [^\x1b]*", unknown)
    assert re.fullmatch(MOVE, move)


@pytest.mark.parametrize(
    ("reply", "ending"),
    [("echo 7,7", "illegal move"), ("exit", "crash"), ("echo $((n += 2)),0", "rules")],
)
def test_the_match_benchmark_judges_a_game(tmp_path, reply, ending):
    other = tmp_path / "pbrain-poor"
    cases = f"START*) echo OK;; TURN*|DONE*) {reply};; END*) exit;;"
    other.write_text(f"#!/bin/sh\nwhile read line; do case $line in {cases} esac; done\n")
    other.chmod(0o755)
    gomoku = Gomoku(15)
    players = [GomocupPlayer(path, gomoku, 30, 20_000, 2) for path in (other, PBRAIN)]
    game = play_game(gomoku, players, 0, ["h8"], 225)
    assert (game.points, game.ending) == (0, ending)


@pytest.mark.parametrize("limit", ["max_depth 1", "max_depth 5", "max_node 1000"])
def test_a_limit_on_depth_or_nodes_ends_a_turn_of_an_hour(limit):
    answers = talk(f"START 15; INFO timeout_turn 3600000; INFO {limit}; TURN 7,7")
    assert re.fullmatch(MOVE, answers[1])
