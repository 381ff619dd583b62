import json
import re
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import ExifTags, Image

from tests.robot.scenes import CAMERA, picture

BOARD = "XX.OO...."


def as_image(board=BOARD):
    return Image.fromarray(picture(board)[..., ::-1])


@pytest.fixture
def photo(tmp_path):
    as_image().save(tmp_path / "photo.png")
    return tmp_path / "photo.png"


def test_prints_the_board_and_the_move(plystorm, photo):
    assert "X plays c1 and wins." in plystorm("robot", "read", photo).out
    reply = json.loads(plystorm("robot", "read", photo, "--json", "--to-move", "O").out)
    assert (reply["board"], reply["move"]) == ("XX./OO./...", "c2")


def test_draws_the_move_on_its_cell(plystorm, photo, tmp_path):
    assert plystorm("robot", "read", photo, "--save", tmp_path / "drawn.png").status == 0
    rows, columns = (cv2.imread(str(tmp_path / "drawn.png")) == (200, 0, 255)).all(axis=2).nonzero()
    c1 = CAMERA.project(np.array([[50, -50, 0]]))[0]
    assert (columns.mean(), rows.mean()) == pytest.approx(c1, abs=4)


def test_does_not_overwrite_the_photo(plystorm, photo):
    before = photo.read_bytes()
    assert plystorm("robot", "read", photo, "--save", photo).status == 2
    assert photo.read_bytes() == before


@pytest.mark.parametrize(
    ("orientation", "stored"),
    [(6, Image.Transpose.ROTATE_90), (2, Image.Transpose.FLIP_LEFT_RIGHT)],
)
def test_a_large_photo_turned_by_exif(plystorm, tmp_path, orientation, stored):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    large = as_image().transpose(stored)
    path = tmp_path / "IMG 0001 é.JPG"
    large.resize((large.width * 6, large.height * 6), Image.Resampling.NEAREST).save(
        path, exif=exif
    )
    done = plystorm("robot", "read", path, "--json", "--save", tmp_path / "drawn.jpg")
    assert json.loads(done.out)["board"] == "XX./OO./..."
    assert Image.open(tmp_path / "drawn.jpg").size == (1600, 1200)


def test_heic(plystorm):
    done = plystorm("robot", "read", Path(__file__).with_name("rendered.heic"), "--json")
    assert json.loads(done.out)["board"] == "XX./OO./..."


@pytest.mark.parametrize(
    ("name", "mode"), [("a.webp", "RGB"), ("a.png", "RGBA"), ("a.jpg", "CMYK")]
)
def test_other_formats(plystorm, tmp_path, name, mode):
    as_image().convert(mode).save(tmp_path / name)
    assert "X plays c1" in plystorm("robot", "read", tmp_path / name).out


@pytest.mark.parametrize("mode", ["L", "LA", "I;16"])
def test_a_black_and_white_photo_is_refused(plystorm, tmp_path, mode):
    grey = as_image().convert("L")
    deep = Image.fromarray(np.asarray(grey) * np.uint16(257))
    (deep if mode == "I;16" else grey.convert(mode)).save(tmp_path / "a.png")
    done = plystorm("robot", "read", tmp_path / "a.png")
    assert (done.status, "black-and-white" in done.err) == (2, True)


def test_transparent_paper_is_white(plystorm, tmp_path):
    pixels = np.array(as_image().convert("RGBA"))
    pixels[pixels[..., :3].min(axis=2) > 190] = 0
    Image.fromarray(pixels).save(tmp_path / "a.png")
    assert "X plays c1" in plystorm("robot", "read", tmp_path / "a.png").out


def test_no_markers(plystorm, tmp_path):
    Image.new("RGB", (320, 200)).save(tmp_path / "night.png")
    done = plystorm("robot", "read", tmp_path / "night.png", "--json")
    assert done.status == 2
    assert "no markers in this 320x200 picture, which is nearly black" in done.err
    assert json.loads(done.out)["error"]["code"] == "bad_picture"


def test_an_impossible_board(plystorm, tmp_path):
    as_image("XX..X...O").save(tmp_path / "a.png")
    done = plystorm("robot", "read", tmp_path / "a.png")
    assert done.status == 2
    assert "3 yellow cubes (X) on a1, b1 and b2, and 1 green cube (O) on c3" in done.err
    assert "take turns" in done.err


@pytest.mark.parametrize(("kept", "message"), [(0, "not a picture"), (5000, "damaged")])
def test_a_broken_file(plystorm, photo, kept, message):
    photo.write_bytes(photo.read_bytes()[:kept])
    done = plystorm("robot", "read", photo)
    assert (done.status, message in done.err) == (2, True)


def test_the_mat_is_to_scale_and_reads_as_empty(plystorm, tmp_path):
    plystorm("robot", "mat", tmp_path / "mat.png")
    page = Image.open(tmp_path / "mat.png")
    inked = np.flatnonzero(np.asarray(page)[page.height // 2 + 150] < 128)
    assert np.ptp(inked) / page.info["dpi"][0] * 25.4 == pytest.approx(151, abs=0.2)
    done = plystorm("robot", "read", tmp_path / "mat.png", "--json")
    assert json.loads(done.out)["board"] == ".../.../..."


def test_the_pdf_is_a4(plystorm, tmp_path):
    plystorm("robot", "mat", tmp_path / "mat.pdf")
    box = re.search(rb"MediaBox \[ 0 0 (\S+) (\S+)", (tmp_path / "mat.pdf").read_bytes())
    assert [float(side) / 72 * 25.4 for side in box.groups()] == pytest.approx([297, 210])


def test_without_the_extra(tmp_path):
    script = """
import sys
sys.modules.update(dict.fromkeys(["cv2", "numpy", "PIL", "pi_heif", "pymycobot", "serial"]))
from plystorm.cli.main import main
for line in ["--help", "move", "robot mat", "robot read a", "robot calibrate", "robot play"]:
    try:
        main(line.split())
    except SystemExit as ending:
        print("status", ending.code)
"""
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, cwd=tmp_path, timeout=100
    )
    assert re.findall(r"status (\d)", done.stdout) == list("001111")
    assert done.stderr.count("pip install '.[robot]'") == 4


def test_a_file_that_is_there_is_kept(plystorm, photo, tmp_path):
    (path := tmp_path / "mine.png").write_text("mine")
    assert plystorm("robot", "mat", path).status == 0
    mat = path.read_bytes()
    assert plystorm("robot", "read", photo, "--save", path).status == 0
    assert [(tmp_path / f"mine.png.{n}").read_bytes() for n in (1, 2)] == [b"mine", mat]
