import json
from dataclasses import replace

import cv2
import pytest

from plystorm.errors import RequestError
from plystorm.robot.arm.driver import SerialLink
from plystorm.robot.calibration import Calibration, load_calibration, save_calibration
from plystorm.robot.simulation.scene import Scene, render
from plystorm.robot.simulation.table import LAYOUT
from tests.robot.scenes import CAMERA, cubes, picture

PLACES = [LAYOUT.a1, LAYOUT.c1, LAYOUT.c3, LAYOUT.bin_first, LAYOUT.bin_last, LAYOUT.rest]


@pytest.fixture
def calibrate(plystorm, table, tmp_path, monkeypatch):
    """Runs the command, while a person leads the simulated arm to these places."""

    def run(places, board="X...O...."):
        places = iter(places)

        def obey(instruction, *_, **__):
            if "cup" in instruction:
                assert table.arm.limp
                place = next(places)
                table.arm.orientation = (180, 0, 0) if place else (140, 0, 0)
                table.arm.position = place or LAYOUT.rest

        monkeypatch.setattr("typer.prompt", obey)
        cv2.imwrite(str(tmp_path / "a.png"), picture(board))
        return plystorm(
            "robot", "calibrate", "--camera", tmp_path / "a.png", "--arm", table.arm.port
        )

    return run


def test_teaches_the_arm_and_samples_the_colours(calibrate, table, home):
    leaning = None
    assert calibrate([leaning, *PLACES]).status == 0
    saved = load_calibration(None)
    assert saved.arm == LAYOUT
    assert (saved.colours.yellow, saved.colours.green) == pytest.approx((51, 142), abs=2)
    assert json.loads((home / "robot.json").read_text())["version"] == 1
    assert not table.arm.limp


def test_teaches_an_arm_with_older_firmware(calibrate, old_firmware, table, monkeypatch):
    call = SerialLink.call

    def call_and_await(link, command, *arguments):
        answer = call(link, command, *arguments)
        call(link, "get_coords")  # In place of pymycobot's wait, during which the arm obeys.
        return answer

    monkeypatch.setattr(SerialLink, "call", call_and_await)
    assert calibrate(PLACES).status == 0
    assert (load_calibration(None).arm, table.arm.limp) == (LAYOUT, False)


def test_an_arm_that_does_not_answer_is_not_taught(calibrate, old_firmware, table):
    table.arm.silent = True
    done = calibrate([])
    assert (done.status, done.err) == (1, "plystorm: the arm does not answer\n")


@pytest.mark.parametrize(
    ("places", "message"),
    [
        ([LAYOUT.c3, LAYOUT.c1, LAYOUT.a1, *PLACES[3:]], "swapped"),
        ([LAYOUT.a1, LAYOUT.cells()[1], *PLACES[2:]], "not corners"),
        ([*PLACES[:3], LAYOUT.a1, *PLACES[4:]], "bin is on the grid"),
        ([*PLACES[:2], LAYOUT.c3._replace(x=275)], "beyond the arm's reach"),
    ],
)
def test_wrong_places_save_nothing(calibrate, table, home, places, message):
    done = calibrate(places)
    assert (done.status, message in done.err) == (2, True)
    assert not home.exists()
    assert not table.arm.limp


@pytest.mark.parametrize(
    ("board", "message"),
    [("X........", "no coloured cube"), ("O...X....", "a1 is green"), ("X...X....", "too alike")],
)
def test_wrong_cubes(calibrate, board, message):
    assert message in calibrate([], board).err


def test_other_colours_can_be_sampled_and_the_arm_is_kept(plystorm, tmp_path, home):
    save_calibration(Calibration(arm=LAYOUT), home / "robot.json")
    red_and_blue = {"X": (0.1, 0.1, 0.85), "O": (0.8, 0.3, 0.1)}
    for board in ("X...O....", "XX.OO...."):
        shot = render(Scene(cubes(board, paints=red_and_blue), camera=CAMERA))
        cv2.imwrite(str(tmp_path / f"{board}.png"), shot)
    assert plystorm("robot", "read", tmp_path / "XX.OO.....png").status == 2
    assert plystorm("robot", "calibrate", "--camera", tmp_path / "X...O.....png").status == 0
    assert "X plays c1 and wins" in plystorm("robot", "read", tmp_path / "XX.OO.....png").out
    assert load_calibration(None).arm == LAYOUT


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"version": 1', '"version": 2', "has version 2"),
        ('"version": 1,', "", "no version"),
        ('"travel_z": 170.0', '"travel_z": 110', "travel and rest at z 135"),
        ('"travel_z": 170.0', '"travel_z": NaN', "arm.travel_z must be a number"),
        ('"travel_z": 170.0', '"travel_z": 250', "outside the workspace|reach"),
        ('"travel_z"', '"travel"', "arm has no field travel_z"),
        ('"yellow"', '"yelow"', "did you mean 'yellow'"),
        ('"yellow": 53.0', '"yellow": NaN', "colours: hues run from 0"),
        ('"yellow": 53.0', '"yellow": "53"', "colours.yellow must be a number"),
        ("{", "", "not JSON"),
    ],
)
def test_an_edited_file_is_checked(tmp_path, old, new, message):
    path = tmp_path / "robot.json"
    save_calibration(Calibration(arm=replace(LAYOUT, travel_z=170.0)), path)
    path.write_text(path.read_text().replace(old, new, 1))
    with pytest.raises(RequestError, match=message):
        load_calibration(path)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_by_notepad(tmp_path, encoding):
    path = tmp_path / "robot.json"
    save_calibration(Calibration(arm=LAYOUT), path)
    path.write_text(path.read_text(), encoding, newline="\r\n")
    assert load_calibration(path).arm == LAYOUT
