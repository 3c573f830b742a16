"""Draws the picture that turns a HUD's cube into a panel."""

import io
from functools import lru_cache

from PIL import Image, ImageColor, ImageDraw, ImageFilter, ImageFont

from service.inworld.panel import AREAS, DIE, HEIGHT, WIDTH, Area
from service.inworld.solids import Face, Point, cross, dot, minus, unit, visible_faces

Colour = tuple[int, ...]

# Drawn this many times too large and then shrunk, which smooths every edge.
_ZOOM = 2
_INK: Colour = (17, 15, 22)
_IVORY: Colour = (250, 243, 226)
_BRASS: Colour = (205, 168, 96)
_LIGHT = unit((-0.45, 0.7, 0.8))
_MARK_PIXELS = 256
_PIPS = {
    6: [(x, y) for x in (-1, 1) for y in (-1, 0, 1)],
    5: [(-1, -1), (-1, 1), (0, 0), (1, -1), (1, 1)],
    4: [(-1, -1), (-1, 1), (1, -1), (1, 1)],
}


@lru_cache(maxsize=16)
def draw(title: str, colour: str, die_sides: int) -> bytes:
    """A PNG file. `colour` is written as in CSS."""
    tint = ImageColor.getrgb(colour)[:3]
    picture = _plate(tint)
    _draw_die(picture, tint, die_sides)
    pen = ImageDraw.Draw(picture)
    for name, area in AREAS.items():
        if name != DIE:
            _draw_button(pen, name, area, tint)
    first = AREAS["menu"]
    heading = Area(first.left, 36, first.right, first.top - 8)
    _write(pen, title.upper(), heading, 46, _BRASS)
    file = io.BytesIO()
    picture.resize((WIDTH, HEIGHT), Image.Resampling.LANCZOS).save(file, "PNG")
    return file.getvalue()


def _mixed(a: Colour, b: Colour, share_of_b: float) -> Colour:
    return tuple(round(x + (y - x) * share_of_b) for x, y in zip(a, b, strict=True))


def _zoomed(area: Area) -> list[int]:
    return [edge * _ZOOM for edge in area]


def _plate(tint: Colour) -> Image.Image:
    """The dark ground, with a glow behind the die, a brass rim and clear corners."""
    size = WIDTH * _ZOOM, HEIGHT * _ZOOM
    glow = Image.new("L", (WIDTH // 8, HEIGHT // 8))
    ImageDraw.Draw(glow).ellipse([edge // 8 for edge in AREAS[DIE]], fill=255)
    glow = glow.filter(ImageFilter.GaussianBlur(12)).resize(size, Image.Resampling.BICUBIC)
    plate = Image.new("RGB", size, _mixed(_INK, tint, 0.08))
    plate.paste(_mixed(_INK, tint, 0.42), mask=glow)
    rim, radius = _zoomed(Area(4, 4, WIDTH - 4, HEIGHT - 4)), 56 * _ZOOM
    ImageDraw.Draw(plate).rounded_rectangle(rim, radius, outline=_BRASS, width=7 * _ZOOM)
    shape = Image.new("L", size)
    ImageDraw.Draw(shape).rounded_rectangle(rim, radius, fill=255)
    plate.putalpha(shape)
    return plate


def _draw_button(pen: ImageDraw.ImageDraw, name: str, area: Area, tint: Colour) -> None:
    fill, edge = _mixed(_INK, tint, 0.36), _mixed(tint, _IVORY, 0.3)
    pen.rounded_rectangle(_zoomed(area), 28 * _ZOOM, fill=fill, outline=edge, width=3 * _ZOOM)
    _write(pen, name.capitalize(), area, 72, _IVORY)


def _write(pen: ImageDraw.ImageDraw, text: str, area: Area, size: int, colour: Colour) -> None:
    """In the middle of the area, and smaller than `size` if it would not fit."""
    left, top, right, bottom = _zoomed(area)
    length = ImageFont.load_default(size * _ZOOM).getlength(text)
    font = ImageFont.load_default(size * _ZOOM * min(1, (right - left) / max(length, 1)))
    middle = (left + right) / 2, (top + bottom) / 2
    pen.text(middle, text, fill=colour, font=font, anchor="mm", stroke_width=_ZOOM)


def _draw_die(picture: Image.Image, tint: Colour, sides: int) -> None:
    left, top, right, bottom = _zoomed(AREAS[DIE])
    radius = (bottom - top) * 0.5

    def placed(point: Point) -> tuple[float, float]:
        return (left + right) / 2 + point[0] * radius, (top + bottom) / 2 - point[1] * radius

    faces = visible_faces(sides)
    outlines = [[placed(corner) for corner in face.corners] for face in faces]
    shadow = Image.new("L", picture.size)
    for outline in outlines:
        ImageDraw.Draw(shadow).polygon([(x + 14, y + 26) for x, y in outline], fill=190)
    picture.paste((*_INK, 255), mask=shadow.filter(ImageFilter.GaussianBlur(18)))
    pen = ImageDraw.Draw(picture)
    for face, outline in zip(faces, outlines, strict=True):
        light = max(dot(face.normal, _LIGHT), 0)
        shade = _mixed(_mixed(_INK, tint, 0.45 + 0.55 * light), _IVORY, 0.22 * light**4)
        pen.polygon(outline, fill=shade)
    edge = _mixed(tint, _IVORY, 0.62)
    for outline in outlines:
        pen.line([*outline, *outline[:2]], fill=edge, width=4 * _ZOOM, joint="curve")
    # The squarest face shows the highest number.
    for face, number in zip(faces, range(sides, 0, -1 if sides < 20 else -2), strict=False):
        if face.normal[2] > 0.25:
            centre = placed(face.centre)
            right_edge, up_edge = (minus(placed(end), centre) for end in _mark_axes(face, sides))
            _stamp(picture, _mark(number, sides), centre, right_edge, up_edge)


def _mark_axes(face: Face, sides: int) -> tuple[Point, Point]:
    """The middles of the right and top edges of the square that a face's mark fills."""
    first, second = (minus(corner, face.centre) for corner in face.corners[:2])
    if sides == 6:
        up = tuple((a + b) / 2 for a, b in zip(first, second, strict=True))
    else:
        up = tuple(a * 0.55 for a in first)
    right = cross(up, face.normal)
    ends = [tuple(a + b for a, b in zip(face.centre, way, strict=True)) for way in (right, up)]
    return ends[0], ends[1]


def _mark(number: int, sides: int) -> Image.Image:
    mark, half = Image.new("L", (_MARK_PIXELS, _MARK_PIXELS)), _MARK_PIXELS / 2
    pen = ImageDraw.Draw(mark)
    if sides == 6:
        for x, y in _PIPS[number]:
            pen.circle((half + x * half * 0.52, half + y * half * 0.54), half * 0.19, fill=255)
    else:
        font = ImageFont.load_default(half * (1.5 if sides < 10 else 1.15))
        pen.text((half, half), str(number), fill=255, font=font, anchor="mm", stroke_width=4)
    return mark


def _stamp(picture: Image.Image, mark: Image.Image, centre: Point, right: Point, up: Point) -> None:
    """Lay a square mark on a slanted face. Pillow wants the way back, from picture to mark."""
    half = _MARK_PIXELS / 2
    scale = half / (up[0] * right[1] - right[0] * up[1])
    a, b, d, e = -up[1] * scale, up[0] * scale, -right[1] * scale, right[0] * scale
    x, y = centre
    back = a, b, half - a * x - b * y, d, e, half - d * x - e * y
    mask = mark.transform(picture.size, Image.Transform.AFFINE, back, Image.Resampling.BICUBIC)
    picture.paste((*_IVORY, 255), mask=mask)
