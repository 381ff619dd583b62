from dataclasses import replace

import cv2
import numpy as np
import pytest

from benchmarks.robot.drawings import FLAWS, drawing
from benchmarks.robot.scenes import draw_kit_mat, photograph, random_scene
from plystorm.robot.errors import Unreadable
from plystorm.robot.mat import DICTIONARY, KIT_SPAN, draw_mat
from plystorm.robot.simulation.scene import PAINTS, SKIN, CameraModel, Cube, Limb, Scene, render
from plystorm.robot.vision.markers import find_mat
from plystorm.robot.vision.reading import read_board
from plystorm.robot.vision.top_view import Colours
from tests.robot.scenes import CAMERA, cubes, picture


def board_in(picture, last=None):
    return read_board(picture, Colours(), last).board


@pytest.mark.parametrize("seed", range(16))
def test_seeded_scenes(seed):
    board, scene = random_scene(seed)
    assert board_in(photograph(scene, seed)) == board


@pytest.mark.parametrize("seed", range(4))
def test_seeded_scenes_on_the_kits_mat(seed):
    board, scene = random_scene(seed, tilt=15, kit=True)
    assert board_in(photograph(scene, seed)) == board


@pytest.mark.parametrize(
    ("seed", "kit"), [(0, False), (6, False), (34, False), (1, True), (2, True)]
)
def test_pieces_drawn_on_the_page(seed, kit):
    board, drawn = drawing(seed, kit)
    assert board_in(drawn) == board


@pytest.mark.parametrize(
    ("seed", "kit"),
    [
        *((seed, False) for seed in (6, 10, 14, 15, 23, 47, 500115)),
        *((seed, True) for seed in (0, 55, 79, 500043)),
    ],
)
def test_pieces_that_have_lost_their_colour_or_are_tiny_are_not_overlooked(seed, kit):
    with pytest.raises(Unreadable, match=r"[abc][123]"):
        board_in(drawing(seed, kit, FLAWS[seed % len(FLAWS)])[1])


def test_a_yellow_sleeve_is_not_a_row_of_cubes():
    page = cv2.cvtColor(np.asarray(draw_mat(2)), cv2.COLOR_GRAY2BGR)
    page[160:, 247:347] = (0, 220, 240)
    with pytest.raises(Unreadable, match="yellow on b2 is too large"):
        board_in(page)


def test_the_camera_is_found_from_the_markers():
    assert find_mat(picture("." * 9)).camera == pytest.approx(CAMERA.position(), abs=25)


def test_flat_counters_seen_at_a_slant():
    page = cv2.cvtColor(np.asarray(draw_mat(3)), cv2.COLOR_GRAY2BGR)
    cv2.circle(page, (295, 165), 42, (0, 220, 240), cv2.FILLED)
    cv2.circle(page, (445, 465), 42, (40, 150, 0), cv2.FILLED)
    corners = np.float32([(0, 0), (891, 0), (891, 630), (0, 630)])
    slant = cv2.getPerspectiveTransform(corners, np.float32([(120, 90), (770, 90), *corners[2:]]))
    assert board_in(cv2.warpPerspective(page, slant, (891, 630))) == "X......O."


def test_two_upright_markers_show_where_the_top_is():
    page = np.full((600, 600, 3), 255, np.uint8)
    page[30:94, 30:94] = DICTIONARY.generateImageMarker(0, 64)[..., None]
    page[506:570, 506:570] = DICTIONARY.generateImageMarker(1, 64)[..., None]
    page[85:195, 245:355] = (0, 220, 240)
    assert board_in(page) == board_in(np.rot90(page).copy()) == ".X......."


def test_a_fixed_camera_remembers_the_kits_hidden_markers():
    scene = Scene(camera=CameraModel(distance=330, size=(640, 480)), draw_page=draw_kit_mat)
    over_markers = [Cube(45, -45, PAINTS["X"]), Cube(-45, 45, PAINTS["O"])]
    covered = render(replace(scene, cubes=over_markers + cubes("....X....", KIT_SPAN / 3)))
    assert board_in(covered, find_mat(render(scene))) == "..X.X.O.."


def test_spare_cubes_beside_the_grid_do_not_count():
    spares = Cube(98, 0, PAINTS["X"]), Cube(0, 98, PAINTS["O"])
    assert board_in(picture("XO.......", *spares)) == "XO......."


@pytest.mark.parametrize("bearing", [0, 90, 180, 270])
@pytest.mark.parametrize("mark", "XO")
def test_a_cube_on_a_line_is_refused(mark, bearing):
    camera = replace(CAMERA, bearing=bearing, tilt=35)
    with pytest.raises(Unreadable, match=r"cube near .*2.* is not inside one cell"):
        board_in(picture("X.......O", Cube(25, 0, PAINTS[mark]), camera=camera))


@pytest.mark.parametrize(
    "colour", [SKIN, (0.75, 0.82, 0.95), (0.15, 0.22, 0.35), (0.05,) * 3, (0.95,) * 3, (0.5,) * 3]
)
def test_a_hidden_cube_is_not_taken_for_an_empty_cell(colour):
    hand = Limb((0, 300, 35), (0, 0, 35), 36, colour)
    with pytest.raises(Unreadable, match=r"hides .*b2"):
        board_in(picture("....X....", limbs=(hand,)))


def test_a_cube_of_another_colour_is_refused():
    with pytest.raises(Unreadable, match="hides a1"):
        board_in(picture("." * 9, Cube(-50, -50, (0.1, 0.1, 0.8))))


def test_three_markers_are_enough_and_two_are_not():
    one, both = (Limb((110, 72, 0), (x, 72, 0), 15, SKIN) for x in (110, -110))
    assert board_in(picture("X........", limbs=(one,))) == "X........"
    with pytest.raises(Unreadable, match="only 2 of the mat's 4 markers"):
        board_in(picture("X........", limbs=(both,)))


def test_two_mats_are_refused():
    with pytest.raises(Unreadable, match="only one mat"):
        board_in(np.hstack([picture("X........"), picture(".X.......")]))
