"""Reads seeded rendered scenes, and counts those read correctly, refused and misread.

python -m benchmarks.robot.scenes [--first SEED] [--count N] [--tilt DEGREES] [--kit] [--keep DIR]
"""

import colorsys
from dataclasses import replace
from itertools import combinations

import cv2
import numpy as np

from benchmarks.robot.accuracy import arguments, measure_accuracy
from plystorm.robot.mat import CORNERS, DICTIONARY, KIT_SPAN, PRINTED, draw_mat
from plystorm.robot.pictures import Picture
from plystorm.robot.simulation.scene import CameraModel, Colour, Cube, Light, Scene, render

Random = np.random.Generator

HUES = {"X": (45, 60), "O": (105, 155)}
TABLES = [
    (0.3, 0.42, 0.55),
    (0.45, 0.68, 0.8),
    (0.08, 0.08, 0.08),
    (0.9, 0.9, 0.9),
    (0.2, 0.4, 0.1),
]


def random_scene(seed: int, tilt: float = 35, kit: bool = False) -> tuple[str, Scene]:
    """A board, and a scene that shows it."""
    random = np.random.default_rng(seed)
    # On the kit's mat, cubes on c1 and a3 would cover the markers.
    free = [0, 1, 3, 4, 5, 7, 8] if kit else list(range(9))
    cells = random.permutation(free)[: random.integers(len(free) + 1)]
    first = random.integers(2)
    marks = {int(cell): "XO"[(first + turn) % 2] for turn, cell in enumerate(cells)}
    scene = Scene(
        cubes=_cubes(random, marks, kit),
        camera=_camera(random, tilt, kit),
        light=_light(random),
        table=TABLES[random.integers(len(TABLES))],
        draw_page=draw_kit_mat if kit else draw_mat,
    )
    return "".join(marks.get(cell, ".") for cell in range(9)), scene


def draw_kit_mat(scale: int) -> Picture:
    """As in photos of the kit: blank, with marker 1 at the top right and 2 at the bottom left."""
    page = np.full((156 * scale,) * 2, 255, np.uint8)
    side = 22 * scale
    near = round((len(page) - KIT_SPAN * scale - side) / 2)
    start, end = slice(near, near + side), slice(-near - side, -near)
    page[start, end] = np.rot90(DICTIONARY.generateImageMarker(1, side), -1)
    page[end, start] = np.rot90(DICTIONARY.generateImageMarker(2, side), 1)
    return page


def photograph(scene: Scene, seed: int) -> Picture:
    """Rendered, and then compressed as a webcam would."""
    _, jpeg = cv2.imencode(".jpg", render(scene, seed), [cv2.IMWRITE_JPEG_QUALITY, 80])
    return cv2.imdecode(jpeg, cv2.IMREAD_COLOR)


def _cubes(random: Random, marks: dict[int, str], kit: bool) -> list[Cube]:
    pitch, off_centre, turn = (KIT_SPAN / 3, 3, 10) if kit else (PRINTED.pitch, 10, 45)
    paints = {mark: _paint(random, mark) for mark in "XO"}
    while True:
        cubes = [
            Cube(
                (cell % 3 - 1) * pitch + random.uniform(-off_centre, off_centre),
                (cell // 3 - 1) * pitch + random.uniform(-off_centre, off_centre),
                paints[mark],
                random.uniform(-turn, turn),
            )
            for cell, mark in marks.items()
        ]
        feet = [cube.corners()[:4, :2].astype(np.float32) for cube in cubes]
        if not any(cv2.intersectConvexConvex(*pair)[0] > 0 for pair in combinations(feet, 2)):
            return cubes


def _paint(random: Random, mark: str) -> Colour:
    brightness = random.uniform(0.8, 0.97) if mark == "X" else random.uniform(0.45, 0.8)
    hue, saturation = random.uniform(*HUES[mark]) / 360, random.uniform(0.6, 0.95)
    return colorsys.hsv_to_rgb(hue, saturation, brightness)[::-1]


def _camera(random: Random, tilt: float, kit: bool) -> CameraModel:
    camera = CameraModel(
        distance=250,
        tilt=random.uniform(0, tilt),
        bearing=random.uniform(0, 360),
        roll=random.uniform(0, 360),
        aim=(random.uniform(-15, 15), random.uniform(-15, 15)),
        focal=random.uniform(700, 1400),
        blur=random.uniform(0.4, 1.8),
        noise=random.uniform(1, 8),
    )
    extent = np.column_stack([CORNERS * ((78, 78) if kit else (132, 94)), np.zeros(4)])
    while (np.abs(camera.project(extent) / camera.size - 0.5) > 0.5).any():
        camera = replace(camera, distance=camera.distance * 1.03)
    return replace(camera, distance=camera.distance * random.uniform(1, 1.2))


def _light(random: Random) -> Light:
    warmth = random.uniform(-0.2, 0.2)
    tint = np.array([1 - warmth, random.uniform(0.93, 1.07), 1 + warmth])
    uneven = random.uniform(0.55, 1, (3, 3, 1)) * random.uniform(0.96, 1.04, (3, 3, 3))
    shadows = [
        cv2.convexHull(
            (random.uniform(-120, 120, 2) + random.uniform(-110, 110, (5, 2))).astype(np.float32)
        )[:, 0]
        for _ in range(random.integers(3))
    ]
    return Light(
        field=uneven * tint / tint.max() * random.uniform(0.6, 1.15),
        slant=(random.uniform(-0.9, 0.9), random.uniform(-0.9, 0.9)),
        shade=random.uniform(0.45, 0.85),
        shadows=shadows,
    )


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--tilt", type=float, default=35)
    options = parser.parse_args()

    def example(seed: int) -> tuple[str, Picture]:
        board, scene = random_scene(seed, options.tilt, options.kit)
        return board, photograph(scene, seed)

    measure_accuracy(example, options, least_correct=0.99)


if __name__ == "__main__":
    main()
