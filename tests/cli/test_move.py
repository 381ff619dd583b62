"""`plystorm move`, on the embedded engine."""

import json
import os
import pty
import signal
import subprocess
import sys

import pytest

LONG_SEARCH = ("--game", "connect4:8x7", "--solve", "--no-book", "--threads", "1")


def test_the_board_shows_each_moves_value(plystorm):
    status, out, err = plystorm("move", "XX.OO....")
    assert (status, err) == (0, "")
    assert [" ".join(line.split()) for line in out.splitlines()[:6]] == [
        "a b c",
        "1 X X [win 1]",
        "2 O O draw",
        "3 loss 2 loss 2 loss 2",
        "",
        "X plays c1 and wins.",
    ]


def test_connect_four_has_its_values_beside_the_board(plystorm):
    out = plystorm("move", "--game", "connect4", "445", "--depth", "4", "--all-scores").out
    rows = out.splitlines()
    assert rows[6] == " .  .  .  X  X  .  .   7: loss 4"
    assert [row[23] for row in rows[:7] if row.endswith("loss 4")] == list("12457")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["XXXOO...."], "The game is over: X has won."),
        (["XOXXOOOXX"], "The game is over: it is a draw."),
        (["--moves", "b2 b1"], "X plays a1 and wins in 5 plies."),
        (["--moves", "b2 b1 a1"], "O plays c3 but loses in 4 plies."),
        (["---------"], "X plays a1, and best play is a draw."),
        (["--depth", "1"], "X plays b2, with an estimate of +40."),
        (["AA-BB----", "--markers", "A,B", "--to-move", "B"], "O plays c2 and wins."),
        (["--full-tree"], "positions 5,478, leaves 958, games 255,168"),
    ],
)
def test_the_result_in_words(plystorm, arguments, words):
    assert words in plystorm("move", *arguments).out


def test_json_is_the_reply(plystorm):
    status, out, _ = plystorm("move", "XX.OO....", "--json", "--id", "r1", "--meta", '{"a": 1}')
    reply = json.loads(out)
    assert status == 0
    assert [reply[name] for name in ("id", "meta", "move", "score")] == [
        "r1",
        {"a": 1},
        "c1",
        999_999,
    ]


def test_bad_input_is_status_2(plystorm):
    arguments = ("move", "--game", "connect4", "--moves", "1111111")
    assert plystorm(*arguments) == (2, "", "plystorm: move 7: column 1 is full\n")
    status, out, _ = plystorm(*arguments, "--json")
    assert (status, json.loads(out)["error"]["code"]) == (2, "illegal_move")


@pytest.mark.parametrize("option", ["--timeout=nan", "--timeout=1e300", "--threads=0", "--dept=3"])
def test_a_bad_option_is_status_2(plystorm, option):
    assert plystorm("move", option)[:2] == (2, "")


def test_any_other_failure_is_status_1(plystorm, monkeypatch, tmp_path):
    status, _, err = plystorm("move", *LONG_SEARCH, "--timeout", "0.05")
    assert (status, err.count("\n")) == (1, 1)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "config.json").write_text('{"plystorm": {"slotz": 1}}')
    status, _, err = plystorm("move")
    assert (status, "slotz" in err) == (1, True)


@pytest.mark.parametrize(
    "arguments", [["\x1b[2J"], ["--game", "\x1b]0;x\x07"], ["--moves", "\x9b"]]
)
def test_a_users_text_cannot_drive_the_terminal(plystorm, arguments):
    status, _, err = plystorm("move", *arguments)
    assert status == 2
    assert err.rstrip("\n").isprintable()


def test_colour_is_for_terminals(plystorm, monkeypatch):
    assert "\x1b" not in plystorm("move").out
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("FORCE_COLOR", "1")
    assert "\x1b[32m" in plystorm("move", "XX.OO....").out


def test_a_long_search_has_a_live_line_and_ctrl_c_gives_the_best_so_far(spawn):
    screen, terminal = pty.openpty()
    process = spawn("move", *LONG_SEARCH, "--json", stderr=terminal)
    os.close(terminal)
    shown = b""
    while b"best" not in shown:
        shown += os.read(screen, 1000)
    process.send_signal(signal.SIGINT)
    reply = json.loads(process.communicate(timeout=30)[0])
    os.close(screen)
    assert (process.returncode, reply["stopped"], reply["exact"]) == (0, "cancelled", False)
    assert reply["move"] in list("12345678")
    assert b"\n" not in shown


def test_it_imports_no_kafka_redis_or_storm():
    command = [sys.executable, "-X", "importtime", "-m", "plystorm", "move", "XX.OO...."]
    trace = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    packages = {line.split("|")[-1].strip().split(".")[0] for line in trace.splitlines()}
    assert "typer" in packages
    assert not packages & {"kafka", "redis", "streamparse", "pystorm", "rich"}


@pytest.mark.parametrize("command", [[], ["move"], ["analyze"], ["tree"]])
def test_help(plystorm, command):
    status, out, _ = plystorm(*command, "--help")
    assert (status, "Usage" in out) == (0, True)
