import csv
import io
import json

import pytest

pytestmark = pytest.mark.usefixtures("own_games")

LOST = "a1 b1 b2 c3 a3 a2 c1"


@pytest.fixture
def review(plystorm, tmp_path):
    """Runs `plystorm review` on a file with this text."""

    def run(text, *arguments):
        (tmp_path / "games").write_text(text)
        return plystorm("review", tmp_path / "games", "--table-mb", 1, *arguments)

    return run


def test_one_game_as_a_table(plystorm):
    assert plystorm("review", "--moves", LOST) == (
        0,
        "ply  side  played  value   best  value\n"
        "1    X     a1      draw    a1    draw\n"
        "2    O     b1      loss 6  b2    draw    ?? a draw became a loss\n"
        "3    X     b2      win 5   b2    win 5\n"
        "4    O     c3      loss 4  c3    loss 4\n"
        "5    X     a3      win 3   a3    win 3\n"
        "6    O     a2      loss 2  a2    loss 2\n"
        "7    X     c1      win 1   c1    win 1\n"
        "The game is over: X has won.\n",
        "",
    )


def test_what_is_half_proved_gets_one_question_mark(review):
    out = review("12121355\n", "--game", "connect4", "--depth", 2).out.splitlines()
    assert out[0] == "Game 1"
    assert out[7].endswith("?  loses, and the best move may not")
    assert out[8].endswith("?  passes up a proved win")
    assert out[-1] == "The game is not finished."


def test_a_weak_review_gives_outcomes_and_no_bound_as_a_score(review):
    out = review("3321\n", "--game", "connect4:5x4", "--weak").out.splitlines()
    assert out[4].split()[:6] == ["3", "X", "2", "loss", "3", "draw"]
    assert out[5].endswith("win    ?? a win became a draw")
    assert "takes no at_least" in review("b2\n", "--at-least", 0).err


def test_json_lines_go_on_past_a_bad_game(review):
    text = f'b2 b2\nXX.OO....\n{{"id": "g", "moves": "{LOST}", "meta": 7}}\n'
    status, out, err = review(text, "--format", "json")
    taken, board, good = map(json.loads, out.splitlines())
    assert status == 2
    assert (taken["id"], taken["error"]["message"]) == (1, "line 1: move 2: b2 is taken")
    assert "needs the game's moves" in board["error"]["message"]
    assert len(err.splitlines()) == 2
    assert (good["id"], good["meta"], good["after"]["winner"]) == ("g", 7, "X")
    assert good["moves"][1] == {
        "played_exact": True,
        "best_exact": True,
        "mark": "??",
        "ply": 2,
        "side": "O",
        "played": "b1",
        "best": "b2",
        "played_score": -999994,
        "best_score": 0,
        "played_outcome": "loss",
        "best_outcome": "draw",
        "worsened": True,
    }


def test_csv_keeps_the_inputs_columns(review):
    text = "side;level;record\nhome;expert;a1 b1\naway;new;d4\n"
    status, out, _ = review(text, "--format", "csv", "--column", "moves=record")
    first, second, bad = csv.DictReader(io.StringIO(out))
    assert status == 2
    assert (first["side"], first["level"], first["plystorm_side"]) == ("home", "expert", "X")
    assert (first["worsened"], second["worsened"], second["error"]) == ("false", "true", "")
    assert (bad["record"], bad["ply"]) == ("d4", "")
    assert "line 3: move 1: there is no cell 'd4'" in bad["error"]


def test_a_comment_in_a_table_is_no_game(review):
    status, out, _ = review("```csv\nid,moves\n# round 1\ng1,b2\n```\n", "--format", "json")
    assert (status, json.loads(out)["id"]) == (0, "g1")


def test_a_bare_line_is_a_plug_ins_moves(review):
    status, out, _ = review("1-1 2-2\n", "--game", "nim:1,2", "--solve")
    assert status == 0
    assert "1    X     1-1     loss 2  2-1   win 3  ?? a win became a loss" in out


def test_an_id_cannot_drive_the_terminal(review):
    assert "Game \\x1b[2J\n" in review('{"id": "\\u001b[2J", "moves": "b2"}\n').out


def test_it_takes_a_file_or_moves(plystorm, review):
    for status, _, err in (plystorm("review"), review("b2\n", "--moves", "a1")):
        assert status == 2
        assert "either a FILE" in err
