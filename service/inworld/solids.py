"""The shapes of dice, turned to show a player their best side."""

import math
from itertools import combinations, product
from typing import NamedTuple

Point = tuple[float, ...]

_GOLDEN = (1 + math.sqrt(5)) / 2
_TOLERANCE = 1e-6


class Face(NamedTuple):
    # x is to the right, y up and z toward the viewer. The first corner is above the face's number.
    corners: list[Point]
    centre: Point
    normal: Point


def dot(a: Point, b: Point) -> float:
    return sum(x * y for x, y in zip(a, b, strict=True))


def cross(a: Point, b: Point) -> Point:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


def minus(a: Point, b: Point) -> Point:
    return tuple(x - y for x, y in zip(a, b, strict=True))


def unit(a: Point) -> Point:
    return tuple(x / math.hypot(*a) for x in a)


def _corners(sides: int) -> list[Point]:
    signs = (-1.0, 1.0)
    if sides == 6:
        return list(product(signs, repeat=3))
    if sides == 8:
        return [corner for s in signs for corner in ((s, 0, 0), (0, s, 0), (0, 0, s))]
    if sides == 10:
        # The waist zigzags by just enough to keep each kite flat.
        step = math.pi / 5
        rise = (1 - math.cos(step)) / (1 + math.cos(step))
        waist = [(math.sin(n * step), -rise * (-1) ** n, math.cos(n * step)) for n in range(10)]
        return [(0, 1, 0), (0, -1, 0), *waist]
    pairs = product(signs, (-_GOLDEN, _GOLDEN))
    return [corner for a, b in pairs for corner in ((0, a, b), (a, b, 0), (b, 0, a))]


def _turned(point: Point, degrees: tuple[int, int, int]) -> Point:
    """About the upright axis, then tipped toward the viewer, then leant to one side."""
    x, y, z = point
    spin, tip, lean = map(math.radians, degrees)
    x, z = x * math.cos(spin) + z * math.sin(spin), z * math.cos(spin) - x * math.sin(spin)
    y, z = y * math.cos(tip) - z * math.sin(tip), z * math.cos(tip) + y * math.sin(tip)
    return x * math.cos(lean) - y * math.sin(lean), y * math.cos(lean) + x * math.sin(lean), z


_POSES = {6: (-32, 26, 8), 8: (36, 22, -8), 10: (6, 24, 8), 20: (4, -62, -6)}


def visible_faces(sides: int) -> list[Face]:
    """The faces that a viewer sees of a die of radius 1, squarest first. Odd sizes get a d20."""
    sides = sides if sides in _POSES else 20
    radius = max(math.hypot(*corner) for corner in _corners(sides))
    corners = [_turned(tuple(x / radius for x in each), _POSES[sides]) for each in _corners(sides)]
    faces = {}
    for a, b, c in combinations(corners, 3):
        normal = unit(cross(minus(b, a), minus(c, a)))
        normal = normal if dot(normal, a) > 0 else minus((0, 0, 0), normal)
        heights = [dot(normal, minus(corner, a)) for corner in corners]
        if normal[2] > 0 and max(heights) < _TOLERANCE:
            on_it = [p for p, height in zip(corners, heights, strict=True) if height > -_TOLERANCE]
            faces[frozenset(on_it)] = _face(on_it, normal)
    return sorted(faces.values(), key=lambda face: -face.normal[2])


def _face(corners: list[Point], normal: Point) -> Face:
    centre = tuple(sum(axis) / len(corners) for axis in zip(*corners, strict=True))
    top = max(corners, key=lambda corner: (round(math.dist(corner, centre), 3), corner[1]))
    up = unit(minus(top, centre))
    right = cross(up, normal)

    def bearing(corner: Point) -> float:
        offset = minus(corner, centre)
        return (math.atan2(dot(offset, right), dot(offset, up)) + _TOLERANCE) % math.tau

    return Face(sorted(corners, key=bearing), centre, normal)
