"""Renders a table as a pinhole camera sees it.

A point is one on the mat, with a third coordinate for the height above it. Colours are blue,
green and red, from 0 to 1.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache

import cv2
import numpy as np

from plystorm.robot.mat import CORNERS, CUBE_SIDE, GREEN, YELLOW, draw_mat
from plystorm.robot.pictures import Array, Picture

Colour = tuple[float, float, float]
DrawPage = Callable[[int], object]
"""Draws a mat in grey, with so many pixels to the millimetre."""

PAINTS: dict[str, Colour] = {YELLOW: (0.12, 0.8, 0.92), GREEN: (0.3, 0.62, 0.12)}
SKIN: Colour = (0.5, 0.62, 0.85)

_TEXTURE_PIXELS_PER_MM = 3
_SUBPIXEL_BITS = 4


@dataclass(frozen=True)
class Cube:
    x: float
    y: float
    colour: Colour
    turn: float = 0
    lift: float = 0

    def corners(self) -> Array:
        """The foot's four, then the top's."""
        foot = CORNERS * CUBE_SIDE / 2 @ _rotation(self.turn) + (self.x, self.y)
        return np.array([(*at, self.lift + up) for up in (0, CUBE_SIDE) for at in foot])


@dataclass(frozen=True)
class Limb:
    """A hand and forearm, or the arm: a thick line above the table."""

    start: tuple[float, float, float]
    end: tuple[float, float, float]
    radius: float
    colour: Colour


@dataclass(frozen=True)
class CameraModel:
    """Angles are in degrees."""

    distance: float = 480
    tilt: float = 0
    bearing: float = 0
    """Which way the camera stands from the mat. At 0 it is on the player's side."""
    roll: float = 0
    aim: tuple[float, float] = (0, 0)
    focal: float = 900
    size: tuple[int, int] = (960, 720)
    blur: float = 0.6
    noise: float = 2

    def position(self) -> Array:
        tilt, bearing = np.radians([self.tilt, self.bearing])
        away = [np.sin(tilt) * np.sin(bearing), np.sin(tilt) * np.cos(bearing), np.cos(tilt)]
        return np.asarray(np.array([*self.aim, 0]) + self.distance * np.array(away))

    def project(self, points: Array) -> Array:
        forward = (np.array([*self.aim, 0]) - self.position()) / self.distance
        right = np.array([np.cos(np.radians(self.bearing)), -np.sin(np.radians(self.bearing)), 0])
        seen = (points - self.position()) @ np.array([right, np.cross(right, forward), forward]).T
        flat = seen[:, :2] / seen[:, 2:] @ _rotation(self.roll)
        return np.asarray(flat * self.focal + np.array(self.size) / 2)


@dataclass(frozen=True)
class Light:
    field: Array = field(default_factory=lambda: np.full((2, 2, 3), 0.9))
    """The light's colour at a few points, spread evenly over the picture."""
    slant: tuple[float, float] = (0.4, 0.3)
    """How far a shadow falls for each unit of height."""
    shade: float = 0.7
    """The share of light that is left in a shadow."""
    shadows: Sequence[Array] = ()
    """Outlines on the table, cast by things out of view."""


@dataclass(frozen=True)
class Scene:
    cubes: Sequence[Cube] = ()
    limbs: Sequence[Limb] = ()
    camera: CameraModel = CameraModel()
    light: Light = field(default_factory=Light)
    table: Colour = (0.3, 0.42, 0.55)
    draw_page: DrawPage = draw_mat


def render(scene: Scene, seed: int = 0) -> Picture:
    """`seed` is for the sensor's noise."""
    camera = scene.camera
    picture = _table(scene)
    _cast_shadows(picture, scene)
    eye = camera.position()
    for cube in sorted(scene.cubes, key=lambda at: (at.lift, -np.hypot(*eye[:2] - (at.x, at.y)))):
        _draw_cube(picture, cube, scene)
    for limb in scene.limbs:
        rim = limb.radius * np.array([(np.cos(at), np.sin(at), 0) for at in np.arange(0, 6.2, 0.3)])
        _fill(picture, camera.project(np.vstack([limb.start + rim, limb.end + rim])), limb.colour)
    light = cv2.resize(scene.light.field.astype(np.float32), camera.size)
    lit = cv2.multiply(picture, light, dtype=cv2.CV_32F)
    cv2.setRNGSeed(seed)
    noise = cv2.randn(np.empty_like(lit), np.zeros(3), np.full(3, camera.noise))
    exposed = cv2.GaussianBlur(lit, (0, 0), camera.blur) + noise
    return np.asarray(exposed.clip(0, 255, out=exposed), np.uint8)


def _table(scene: Scene) -> Picture:
    texture = _texture(scene.draw_page)
    half = np.array(texture.shape[1::-1]) / 2
    on_table = np.column_stack([CORNERS * half / _TEXTURE_PIXELS_PER_MM, np.zeros(4)])
    homography, _ = cv2.findHomography(CORNERS * half + half - 0.5, scene.camera.project(on_table))
    table = [255 * channel for channel in scene.table]
    return cv2.warpPerspective(texture, homography, scene.camera.size, borderValue=table)


@cache
def _texture(draw_page: DrawPage) -> Picture:
    page: Array = np.asarray(draw_page(_TEXTURE_PIXELS_PER_MM))
    # Neither ink nor paper is pure.
    return cv2.cvtColor((page * 0.85 + 25).astype(np.uint8), cv2.COLOR_GRAY2BGR)


def _cast_shadows(picture: Picture, scene: Scene) -> None:
    light = scene.light
    corners = [cube.corners() for cube in scene.cubes]
    outlines = [*light.shadows, *(at[:, :2] + at[:, 2:] * light.slant for at in corners)]
    lit = np.full_like(picture, 255)
    for outline in outlines:
        on_table = np.column_stack([outline, np.zeros(len(outline))])
        _fill(lit, scene.camera.project(on_table), (light.shade,) * 3)
    cv2.multiply(picture, cv2.blur(lit, (9, 9)), picture, 1 / 255)


def _draw_cube(picture: Picture, cube: Cube, scene: Scene) -> None:
    corners = cube.corners()
    to_light = np.array([*np.negative(scene.light.slant), 1])
    to_light /= np.linalg.norm(to_light)
    sides = [[at, (at + 1) % 4, (at + 1) % 4 + 4, at + 4] for at in range(4)]
    shaded = any(
        cv2.pointPolygonTest(outline.astype(np.float32), (cube.x, cube.y), False) > 0
        for outline in scene.light.shadows
    )
    for face in [*corners[sides], corners[4:]]:
        normal = (face.mean(axis=0) - corners.mean(axis=0)) / (CUBE_SIDE / 2)
        if normal @ (scene.camera.position() - face[0]) > 0:
            lit = (0.5 + 0.5 * max(0, normal @ to_light)) * (scene.light.shade if shaded else 1)
            _fill(picture, scene.camera.project(face), [lit * channel for channel in cube.colour])


def _fill(picture: Picture, pixels: Array, colour: Sequence[float]) -> None:
    """Paints the points' convex hull."""
    hull = cv2.convexHull((pixels * 2**_SUBPIXEL_BITS).round().astype(np.int32))
    paint = [255 * channel for channel in colour]
    cv2.fillConvexPoly(picture, hull, paint, cv2.LINE_AA, _SUBPIXEL_BITS)


def _rotation(degrees: float) -> Array:
    return cv2.getRotationMatrix2D((0, 0), degrees, 1)[:, :2]
