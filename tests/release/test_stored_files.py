"""Files that a release wrote open whole in this version."""

import csv
import itertools
import json
import shutil

import pytest

from tests.release.comparing import differences
from tests.release.releases import json_lines
from tests.release.serving import served

pytestmark = pytest.mark.slow

GAMES = [
    {"moves": "a1 b1 b2 c3 a3 a2 c1"},
    {"board": "A........", "markers": ["A", "🟡"], "engine": "O", "level": 4, "seed": -(2**62)},
    {"game": "connect4:5x4", "moves": "3321", "engine": "O", "time_ms": 50},
    {"game": "gomoku", "moves": "h8 h9", "to_move": "O"},
    {"game": "nim"},
]

BOOK_GAME = "connect4:5x4"
BUILD_BOOK = ["book", "build", "--game", BOOK_GAME, "--threads", "1"]
OPENINGS = "\n".join(map(" ".join, itertools.product("12345", repeat=3)))
OPENING_BOARDS = 95
# Ctrl-C, at the tenth line of progress and not at some time.
INTERRUPTED = """
import io, runpy, sys

class Progress(io.StringIO):
    def write(self, text):
        super().write(text)
        if text == "\\n" and self.getvalue().count("\\n") == 10:
            raise KeyboardInterrupt

sys.stderr = Progress()
runpy.run_module("plystorm", run_name="__main__")
"""

# The release's simulation stands in for the camera, and for a person who leads the arm.
CALIBRATE = """
import sys
sys.path.insert(0, sys.argv[1])
import cv2
from plystorm.robot.calibration import Calibration, default_path, save_calibration
from plystorm.robot.simulation.scene import Scene, render
from plystorm.robot.simulation.table import LAYOUT
from tests.robot.scenes import cubes

save_calibration(Calibration(arm=LAYOUT), default_path())
red_and_blue = {"X": (0.1, 0.1, 0.85), "O": (0.8, 0.3, 0.1)}
for name, board in [("samples.png", "X...O...."), ("game.png", "XX.OO....")]:
    cv2.imwrite(name, render(Scene(cubes(board, paints=red_and_blue))))
"""

POSITIONS = {
    "lines": "XX.OO....\nXXX\n# a comment\nb2 a1\n....X....\nX...O....\na1\n",
    "table": 'id,board,note\na,XX.OO....,"Zoë,\nagain"\nb,XXX,\nc,000010000,\nd,X........,ß\n',
}


def everything_stored(client):
    first = client.get("/v1/games?limit=3").json()
    rest = client.get("/v1/games", params={"before": first["next"]}).json()
    ids = [game["id"] for game in first["games"] + rest["games"]]
    return {
        "pages": [first, rest],
        "games": [client.get(f"/v1/games/{each}").json() for each in ids],
        "exports": [client.get(f"/v1/games/{each}/export").json() for each in ids],
        "tictoc": client.get("/tictoc/list").json(),
    }


def play_a_move(client, game):
    move = {"move": game["legal_moves"][0], "ply": game["ply"]}
    return client.post(f"/v1/games/{game['id']}/moves", json=move).raise_for_status().json()


def test_the_games_database(built, release, current, tmp_path):
    nim = ["--game-file", built / "source" / "examples" / "nim.py"]
    with served(release, tmp_path, *nim) as client:
        for terms in GAMES:
            game = client.post("/v1/games", json=terms).raise_for_status().json()
            if not game["over"]:
                play_a_move(client, game)
        client.post("/tictoc/startnewgame").raise_for_status()
        client.post("/tictoc/moveapi", json={"action": "11", "letter": "X"}).raise_for_status()
        stored = everything_stored(client)
    assert (len(stored["games"]), len(stored["tictoc"])) == (len(GAMES), 2)

    with served(current, tmp_path, *nim) as client:
        assert differences(stored, everything_stored(client), varying=()) == []
        for game in stored["games"][:-1]:
            assert play_a_move(client, game)["moves"][: game["ply"]] == game["moves"]
            assert client.post(f"/v1/games/{game['id']}/undo").json()["moves"] == game["moves"]
        row = client.post("/tictoc/moveapi", json={"action": "22", "letter": "X"}).json()
        assert (row["id"], row["board"][4], row["board"][8]) == (3, "1", "1")
        assert {game["clocks"] for game in everything_stored(client)["games"]} == {None}
        timed = client.post("/v1/games", json={"clock_ms": 3_600_000}).raise_for_status().json()
        assert play_a_move(client, timed)["clock_ms"] == 3_600_000


def book_answers(installation, folder):
    """The openings that are answered with no search, and their scores and moves."""
    command = ["analyze", "-", "--game", BOOK_GAME, "--solve", "--threads", 1]
    replies = json_lines(installation.plystorm(folder, *command, stdin=OPENINGS))
    return {each["board"]: (each["score"], each["move"]) for each in replies if not each["nodes"]}


def scores(answers):
    """A book that has grown may choose another of the equally good moves."""
    return {board: score for board, (score, _) in answers.items()}


def test_a_finished_book(release, current, tmp_path):
    assert not book_answers(current, tmp_path)
    release.plystorm(tmp_path, *BUILD_BOOK, "--plies", 3, "--line-plies", 0)
    known = book_answers(release, tmp_path)
    assert len(known) == OPENING_BOARDS
    assert book_answers(current, tmp_path) == known

    current.plystorm(tmp_path, *BUILD_BOOK, "--plies", 3, "--line-plies", 5)
    assert scores(book_answers(current, tmp_path)) == scores(known)


def test_a_partial_book(release, current, tmp_path):
    whole = [*BUILD_BOOK, "--plies", 3, "--line-plies", 0]
    assert release.run(tmp_path, "python", "-c", INTERRUPTED, *whole).returncode == 130
    (partial,) = (tmp_path / "home" / "books").iterdir()
    assert partial.suffix == ".partial"

    # A book of no plies adds only the start, so every other entry in it was taken over.
    known = {}
    for name, installation in [("old", release), ("new", current)]:
        shutil.copytree(tmp_path / "home", tmp_path / name / "home")
        installation.plystorm(tmp_path / name, *BUILD_BOOK, "--plies", 0, "--line-plies", 0)
        known[name] = book_answers(installation, tmp_path / name)
    assert 10 < len(known["old"]) < OPENING_BOARDS
    assert known["new"] == known["old"]

    current.plystorm(tmp_path, *whole)
    release.plystorm(tmp_path / "old", *whole)
    assert not partial.exists()
    expected = book_answers(release, tmp_path / "old")
    assert scores(book_answers(current, tmp_path)) == scores(expected)


def test_a_robot_calibration(built, release, current, tmp_path):
    release.python(tmp_path, "-c", CALIBRATE, built / "source")
    read = ["robot", "read", "game.png", "--json"]
    assert current.run(tmp_path, "plystorm", *read).returncode == 2  # not the usual colours
    release.plystorm(tmp_path, "robot", "calibrate", "--camera", "samples.png")
    file = tmp_path / "home" / "robot.json"
    arm = json.loads(file.read_text())["arm"]
    assert arm

    reply = json.loads(current.plystorm(tmp_path, *read))
    assert (reply["board"], reply["move"]) == ("XX./OO./...", "c1")
    # Sampling the colours again writes the file anew, with the arm's places as they were read.
    file.write_text(file.read_text() + "\n\n")
    current.plystorm(tmp_path, "robot", "calibrate", "--camera", "samples.png")
    assert not file.read_text().endswith("\n\n")
    assert differences(arm, json.loads(file.read_text())["arm"]) == []


@pytest.mark.parametrize("form", ["json", "csv"])
@pytest.mark.parametrize("positions", POSITIONS)
def test_half_written_results(release, current, tmp_path, positions, form):
    (tmp_path / "input").write_text(POSITIONS[positions])
    results = tmp_path / "results"
    analyze = ["plystorm", "analyze", "input", "--format", form, "--output", results]

    def rows():
        with results.open(newline="") as file:
            return list(csv.DictReader(file)) if form == "csv" else json_lines(file.read())

    release.run(tmp_path, *analyze)
    unlimited = rows()
    # A release's file does not say what its flags were. So a row's depth tells which run wrote it.
    status = release.run(tmp_path, *analyze, "--depth", 1).returncode
    shallow = rows()
    assert shallow[0]["depth"] != unlimited[0]["depth"]
    *kept, torn, _ = results.read_bytes().splitlines(keepends=True)
    results.write_bytes(b"".join(kept) + torn[: len(torn) // 2])

    resumed = current.run(tmp_path, *analyze, "--resume")
    assert resumed.returncode == status, resumed.stderr
    assert results.read_bytes().startswith(b"".join(kept))
    assert differences(shallow[:-2] + unlimited[-2:], rows()) == []
