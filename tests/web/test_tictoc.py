"""The `/tictoc/` routes, as their clients use them."""

from collections import Counter
from datetime import time

import pytest

from tests.web.served import fault_of

LINES = ("012", "345", "678", "036", "147", "258", "048", "246")
DIGITS = {"X": "1", "O": "2"}


def winner_of(board):
    made = {"".join(board[int(cell)] for cell in line) for line in LINES}
    return "X" if "111" in made else "O" if "222" in made else None


def created(response):
    assert response.status_code == 201, response.text
    return response.json()


def test_the_rows_are_the_published_ones(http):
    game = http.post("/v1/games", json={}).json()
    assert http.delete("/tictoc/deleteall").status_code == 204
    assert http.get("/tictoc/lastsessionapi").json() == []
    assert http.get(f"/v1/games/{game['id']}").status_code == 200

    start = created(http.post("/tictoc/startnewgame"))
    assert list(start) == ["id", "player", "action", "board", "winner", "terminal", "time"]
    assert list(start.values())[1:-1] == ["X", None, "000000000", None, False]
    time.fromisoformat(start["time"])

    row = created(http.post("/tictoc/moveapi", json={"action": "02", "letter": "X"}))
    assert (row["player"], row["action"], row["board"]) == ("O", "11", "001020000")
    assert http.get("/tictoc/list").json() == [start, row]
    assert http.get("/tictoc/lastsessionapi").json() == [row]
    assert http.get(f"/tictoc/list/{row['id']}").json() == row
    for missing in (row["id"] + 1, "abc", 10**30):
        assert fault_of(http.get(f"/tictoc/list/{missing}")) == (404, "unknown_id", "id")


@pytest.mark.parametrize(
    "body",
    [
        {"data": {"action": "00", "letter": "X"}},
        {"files": {"action": (None, "00"), "letter": (None, "X")}},
    ],
)
def test_a_move_may_be_a_form(http, body):
    http.post("/tictoc/startnewgame")
    assert created(http.post("/tictoc/moveapi", **body))["board"] == "100020000"


@pytest.mark.parametrize(
    ("board", "move", "code", "field"),
    [
        ("100020000", {"action": "00", "letter": "X"}, "illegal_move", "action"),
        ("100020000", {"action": "03", "letter": "X"}, "bad_field", "action"),
        ("100020000", {"action": "01"}, "bad_field", "letter"),
        ("100000000", {"action": "01", "letter": "X"}, "bad_board", "letter"),
        ("111220000", {"action": "22", "letter": "O"}, "illegal_move", "action"),
        ("111111000", {"action": "22", "letter": "O"}, "bad_board", None),
    ],
)
def test_a_bad_move_adds_no_row(http, board, move, code, field):
    row = created(http.post("/tictoc/list", json={"board": board}))
    assert fault_of(http.post("/tictoc/moveapi", json=move)) == (400, code, field)
    assert http.get("/tictoc/lastsessionapi").json() == [row]


@pytest.mark.parametrize("letter", ["X", "O"])
def test_no_line_of_play_beats_the_engine(http, letter):
    endings = Counter()

    def try_every_move(row):
        board = row["board"]
        assert row["winner"] == winner_of(board)
        assert row["terminal"] == (row["winner"] is not None or "0" not in board)
        if row["terminal"]:
            endings[row["winner"]] += 1
            return
        for cell in (cell for cell in range(9) if board[cell] == "0"):
            created(http.post("/tictoc/list", json=row))
            move = {"action": f"{cell // 3}{cell % 3}", "letter": letter}
            after = created(http.post("/tictoc/moveapi", json=move))
            changes = {at: after["board"][at] for at in range(9) if after["board"][at] != board[at]}
            last = 3 * int(after["action"][0]) + int(after["action"][1])
            assert changes == {cell: DIGITS[letter], last: DIGITS[after["player"]]}
            assert after["terminal"] or after["player"] != letter
            try_every_move(after)

    row = created(http.post("/tictoc/startnewgame"))
    if letter == "O":
        row = created(http.post("/tictoc/moveapi", json={"action": "00", "letter": "O"}))
        assert (row["player"], sorted(row["board"])) == ("X", sorted("100000000"))
    try_every_move(row)
    assert endings.keys() == {None, "O" if letter == "X" else "X"}
