"""Where things are for the arm, and where it may go.

Points are in millimetres from the arm's base: x forwards, y to its left, and z up.
"""

from dataclasses import dataclass
from itertools import pairwise, product
from math import atan2, cos, dist, hypot, sin
from typing import Annotated, NamedTuple

import numpy as np
from msgspec import Meta

from plystorm.robot.errors import Unsafe
from plystorm.robot.mat import KIT_SPAN, PRINTED
from plystorm.robot.pictures import Array

BIN_PLACES = 5
"""As many cubes as one side can need."""

CLEARANCE = 70.0
"""How far above the highest cube the arm travels: room for the one it carries, twice."""

# pymycobot checks each coordinate alone, and would pass a point twice as far as the arm is long.
_SHOULDER = (0, 0, 130)
_REACH = 270
_NEAREST_TARGET = 90
_NEAREST_PATH = 80
_WORKSPACE_MARGIN = 10
_GRID_TOLERANCE = 12


# In a calibration file, the bounds keep out NaN and infinity too.
Millimetres = Annotated[float, Meta(ge=-10_000, le=10_000)]


class Point(NamedTuple):
    x: Millimetres
    y: Millimetres
    z: Millimetres

    @classmethod
    def of(cls, values: Array) -> "Point":
        return cls(*(round(float(value), 1) for value in values))

    def at(self, z: float) -> "Point":
        return self._replace(z=z)

    def __str__(self) -> str:
        return f"({self.x:.0f}, {self.y:.0f}, {self.z:.0f})"


@dataclass(frozen=True)
class ArmLayout:
    """Each cell and bin point is the arm's position with its suction cup on a cube there."""

    a1: Point
    c1: Point
    c3: Point
    bin_first: Point
    bin_last: Point
    rest: Point
    travel_z: Millimetres
    workspace_min: Point
    workspace_max: Point

    @classmethod
    def taught(
        cls, a1: Point, c1: Point, c3: Point, first: Point, last: Point, rest: Point
    ) -> "ArmLayout":
        """The layout for these taught points. Its workspace is the box around all its moves."""
        draft = cls(a1, c1, c3, first, last, rest, 0, rest, rest)
        travel_z = max(point.z for point in draft.cells() + draft.bin()) + CLEARANCE
        rest = rest.at(max(rest.z, travel_z))
        stops = [*draft.cells(), *draft.bin(), rest]
        for stop in stops:
            check_reach(stop)
        waypoints = [
            point for start, end in product(stops, stops) for point in route(start, end, travel_z)
        ]
        low = Point.of(np.min(stops + waypoints, axis=0) - _WORKSPACE_MARGIN)
        high = Point.of(np.max(stops + waypoints, axis=0) + _WORKSPACE_MARGIN)
        layout = cls(a1, c1, c3, first, last, rest, travel_z, low, high)
        layout.validate()
        return layout

    def cells(self) -> list[Point]:
        across, down = self._axes()
        return [Point.of(self.a1 + cell % 3 * across + cell // 3 * down) for cell in range(9)]

    def bin(self) -> list[Point]:
        return [Point.of(place) for place in np.linspace(self.bin_first, self.bin_last, BIN_PLACES)]

    def on_mat(self, point: Point, pitch: float) -> Array:
        """The same point on a mat with cells of that size."""
        offset = np.subtract(point, self.cells()[4])
        return np.linalg.solve(np.column_stack(self._axes())[:2], offset[:2]) * pitch

    def check(self, target: Point) -> None:
        check_reach(target)
        limits = zip(self.workspace_min, target, self.workspace_max, strict=True)
        if not all(low <= value <= high for low, value, high in limits):
            raise Unsafe(
                f"{target} is outside the workspace, {self.workspace_min} to {self.workspace_max}"
            )

    def validate(self) -> None:
        """Raises Unsafe for any place that would otherwise be refused in the middle of a game."""
        sides = [dist(*ends) for ends in pairwise((self.a1, self.c1, self.c3))]
        sides.append(dist(self.a1, self.c3) / 2**0.5)
        if (
            not any(
                max(abs(side - 2 * pitch) for side in sides) <= _GRID_TOLERANCE
                for pitch in (PRINTED.pitch, KIT_SPAN / 3)
            )
            or np.ptp([self.a1.z, self.c1.z, self.c3.z]) > _GRID_TOLERANCE
        ):
            raise Unsafe(
                f"a1 {self.a1}, c1 {self.c1} and c3 {self.c3} are not corners of a level grid "
                f"with {PRINTED.pitch:.0f} mm cells"
            )
        if np.cross(*self._axes())[2] > 0:
            raise Unsafe("a1, c1 and c3 run anticlockwise, so two of them have been swapped")
        if any(dist(place[:2], cell[:2]) < 40 for place in self.bin() for cell in self.cells()):
            raise Unsafe("the bin is on the grid")
        places = self.cells() + self.bin()
        lowest = max(place.z for place in places) + CLEARANCE / 2
        if min(self.travel_z, self.rest.z) < lowest:
            raise Unsafe(f"the arm must travel and rest at z {lowest:.0f} or above, to clear cubes")
        for place in [*places, self.rest]:
            self.check(place)
            self.check(place.at(self.travel_z))

    def _axes(self) -> tuple[Array, Array]:
        """One cell to the right, and one towards the player."""
        return np.subtract(self.c1, self.a1) / 2, np.subtract(self.c3, self.c1) / 2


def check_reach(target: Point) -> None:
    if not dist(target, _SHOULDER) <= _REACH:
        raise Unsafe(f"{target} is beyond the arm's reach of {_REACH} mm")
    if hypot(target.x, target.y) < _NEAREST_TARGET:
        raise Unsafe(f"{target} is within {_NEAREST_TARGET} mm of the arm's own base")


def route(start: Point, end: Point, z: float) -> list[Point]:
    """Straight legs at one height that go round the base. Both ends must be within reach."""
    line = np.linspace(start[:2], end[:2], 50)
    if np.linalg.norm(line, axis=1).min() >= _NEAREST_PATH:
        return [end.at(z)]
    angle = (atan2(start.y, start.x) + atan2(end.y, end.x)) / 2
    radius = (hypot(start.x, start.y) + hypot(end.x, end.y)) / 2 + 1
    middle = Point.of(np.array([radius * cos(angle), radius * sin(angle), z]))
    return route(start, middle, z) + route(middle, end, z)
