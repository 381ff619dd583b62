"""`plystorm analyze`, on the embedded engine."""

import csv
import io
import json
import signal
import sys

import pytest

TABLE = 'Name;Board;Score\nAnn;XX.OO....;1\n"B\nob";XX;2\nZoë;XX..O....;3\n'


@pytest.fixture
def saved(tmp_path):
    def save(text, name="input"):
        (tmp_path / name).write_bytes(text.encode())
        return tmp_path / name

    return save


def replies(text):
    return [json.loads(line) for line in text.splitlines()]


def test_replies_come_in_order_and_a_bad_line_stops_nothing(plystorm, saved):
    text = 'XX.OO....\n\n{"id": "mine", "meta": 5, "moves": "z9"}\n{oops\nXX..O....\n'
    status, out, err = plystorm("analyze", saved(text))
    found = replies(out)
    assert status == 2
    assert [(each["id"], each.get("move")) for each in found] == [
        (1, "c1"),
        ("mine", None),
        (4, None),
        (5, "c1"),
    ]
    assert found[1]["meta"] == 5
    assert found[1]["error"]["message"].startswith("line 3: move 1: there is no cell 'z9'")
    assert [line[:16] for line in err.splitlines()] == ["plystorm: line 3", "plystorm: line 4"]


def test_flags_are_defaults(plystorm, saved):
    text = '44\n{"moves": "44", "depth": 2}\n{"game": "tictactoe", "solve": true}\n'
    status, out, err = plystorm("analyze", saved(text), "--game", "connect4", "--depth", "3")
    assert (status, err) == (0, "")
    assert [(each["game"], each["depth"]) for each in replies(out)] == [
        ("connect4", 3),
        ("connect4", 2),
        ("tictactoe", 9),
    ]


def test_csv_has_the_inputs_columns_and_the_results(plystorm, saved):
    rows = list(csv.DictReader(io.StringIO(plystorm("analyze", saved(TABLE), "--format=csv").out)))
    assert [(row["Name"], row["Score"], row["move"], row["plystorm_score"]) for row in rows] == [
        ("Ann", "1", "c1", "999999"),
        ("B\nob", "2", "", ""),
        ("Zoë", "3", "c1", "0"),
    ]
    assert rows[1]["error"].startswith("line 3: the board has 2 cells")


def test_csv_from_plain_lines_names_the_position(plystorm, saved):
    assert plystorm("analyze", saved("xx-oo----"), "--format=csv").out.splitlines() == [
        "id,game,board,to_move,meta,move,score,outcome,plies,exact,stopped,depth,error",
        "1,tictactoe,XX./OO./...,X,,c1,999999,win,1,true,solved,5,",
    ]


def test_a_column_can_be_picked(plystorm, saved):
    path = saved("who,opening\nAnn,b2 b1\n")
    [reply] = replies(plystorm("analyze", path, "--column", "moves=Opening").out)
    assert (reply["board"], reply["meta"]) == (".O./.X./...", {"who": "Ann"})


def test_csv_on_a_terminal_is_only_text(plystorm, saved, monkeypatch):
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    out = plystorm("analyze", saved("id,board\n\x1b[2J,XX.OO....\n"), "--format=csv").out
    assert out.splitlines()[1].startswith(r"\x1b[2J,")


def test_mistakes_about_the_whole_run_get_one_message(plystorm, saved, tmp_path):
    path = saved(TABLE)
    for arguments in (["--game=chess"], ["--resume"], ["--column=x"], ["--output", path]):
        assert plystorm("analyze", path, *arguments)[:2] == (2, "")
    assert path.read_text() == TABLE
    status, _, err = plystorm("analyze", tmp_path / "absent")
    assert (status, err) == (1, f"plystorm: {tmp_path}/absent: No such file or directory\n")


def test_the_progress_bar_goes_to_standard_error(plystorm, saved):
    _, out, err = plystorm("analyze", saved("XX.OO....\n" * 3), "--progress")
    assert len(replies(out)) == 3
    assert "3 answered" in err


def test_a_pipe_gets_each_reply_before_it_sends_the_next_line(spawn):
    process = spawn("analyze", "-")
    for board, status in [("XX.OO", "error"), ("XX.OO....", "done")]:
        print(board, file=process.stdin, flush=True)
        assert json.loads(process.stdout.readline())["status"] == status
    process.send_signal(signal.SIGINT)
    assert process.wait(timeout=30) == 130
    assert process.stderr.read().count("\n") == 1


def test_an_interrupt_just_as_a_wait_lets_go_of_its_lock_is_still_an_interrupt(plystorm, saved):
    def interrupt(_frame, event, called):
        if event == "c_return" and called.__name__ == "_release_save":
            raise KeyboardInterrupt

    path = saved('{"game": "gomoku", "moves": "h8", "time_ms": 5000}\n')
    sys.setprofile(interrupt)
    try:
        assert plystorm("analyze", path) == (130, "", "")
    finally:
        sys.setprofile(None)


def results_in(path):
    """Without the figures that differ from run to run."""
    if path.suffix == ".csv":
        return path.read_text()
    return [each | {"nodes": 0, "elapsed_ms": 0} for each in replies(path.read_text())]


@pytest.mark.parametrize("kind", ["json", "csv"])
def test_resume_from_any_point_gives_the_same_file(plystorm, saved, tmp_path, kind):
    output = tmp_path / f"out.{kind}"
    arguments = ("analyze", saved(TABLE), "--format", kind, "--output", output, "--resume")
    assert plystorm(*arguments)[:2] == (2, "")
    whole, expected = output.read_bytes(), results_in(output)
    line_ends = [at + 1 for at, byte in enumerate(whole) if byte == ord("\n")]
    for cut in {
        0,
        3,
        *line_ends,
        *(end - 1 for end in line_ends),
        *(end - 30 for end in line_ends[2:]),
    }:
        output.write_bytes(whole[:cut])
        assert plystorm(*arguments).status == 2
        assert results_in(output) == expected


def test_resume_does_not_search_again(plystorm, saved):
    kept = json.dumps({"id": 1, "game": "tictactoe", "board": "XX./OO./...", "move": "kept"})
    output = saved(kept + "\n", "output")
    status, _, _ = plystorm("analyze", saved("XX.OO....\n" * 2), "--output", output, "--resume")
    assert (status, [each["move"] for each in replies(output.read_text())]) == (0, ["kept", "c1"])


@pytest.mark.parametrize("kind", ["json", "csv"])
def test_resume_leaves_another_runs_file_alone(plystorm, saved, tmp_path, kind):
    output = tmp_path / "output"
    arguments = ("--format", kind, "--output", output, "--resume")
    plystorm("analyze", saved("X........\nXX\n"), *arguments)
    answers = output.read_text()
    for other, text in [
        (answers, "....X....\nXX\n"),
        (answers, "X........\n"),
        (answers, "X........\nXX.O.....\n"),
        ("my notes", "X........\n"),
        ("my\nnotes\n", "X........\n"),
    ]:
        output.write_text(other)
        status, _, err = plystorm("analyze", saved(text), *arguments)
        assert (status, "cannot resume" in err, output.read_text()) == (2, True, other)


def test_a_csv_of_all_scores_tells_an_estimate_from_a_proof(plystorm, tmp_path):
    (tmp_path / "boards").write_text("XOX/XO./O..\nXOX/XOO/O.X\n")
    command = "analyze", tmp_path / "boards", "--depth=2", "--all-scores", "--format=csv"
    table = plystorm(*command).out
    first, second = csv.DictReader(io.StringIO(table))
    assert (first["score_b3"], "b3" in json.loads(first["estimated"])) == ("0", True)
    assert (second["score_b3"], second["estimated"]) == ("0", "")

    # Release 0.2.0 did not write that column.
    rows = [row[:-1] for row in csv.reader(io.StringIO(table))]
    (output := tmp_path / "out.csv").write_text("".join(f"{','.join(row)}\n" for row in rows[:2]))
    assert plystorm(*command, "--output", output, "--resume").status == 0
    assert list(csv.reader(io.StringIO(output.read_text()))) == rows
