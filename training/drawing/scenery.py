"""What is not text: colours, backgrounds, icons and artwork.

A canvas is float [rows, columns, channels] from 0 to 255, with one channel or three.
"""

import re
from dataclasses import dataclass, field

import cv2
import freetype
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from .dice import Dice
from .fonts import FontFile
from .typeset import Bytes, Plane
from .vocabulary import packaged

ICONS = "/usr/share/fonts/truetype/materialdesignicons-webfont/materialdesignicons-webfont.ttf"
EMOJI = "/usr/share/fonts/truetype/noto/NotoColorEmoji.ttf"
PHOTOGRAPHS = ["astronaut.png", "coffee.png", "chelsea.png", "rocket.jpg", "brick.png"]
PHOTOGRAPHS += ["grass.png", "gravel.png", "camera.png", "hubble_deep_field.jpg"]
# Pictures that are letters or figures themselves.
LETTERED_ICONS = re.compile(
    "alpha|numeric|format|currency|language|roman|sort|percent|pound|^at$|text|file-|surround"
    "|timer-|keyboard|translate|code|function|^pi|omega|sigma|beta|^plus$|^minus$|^help$|size-"
    "|signal-|^equal$|^slash|exclamation|network-strength|decimal|counter|definition|gif"
    "|linkedin|^box|facebook|google|behance|lastfm|^vk|xda|^npm|dot-net"
)
EVERYDAY_ICONS = re.compile(
    "(magnify|magnify-plus|settings|cog|close|check|menu|home|star|heart|lock|clock|account|folder"
    "|file|delete|pencil|bell|email|refresh|download|information|play|pause|flash|square|circle"
    "|dots-horizontal|dots-vertical|help-circle|plus-circle|checkbox-blank|checkbox-marked"
    "|checkbox-blank-circle|radiobox-blank|radiobox-marked|(chevron|menu)-(left|right|up|down))"
    "(-outline)?"
)
LETTERED_EMOJI = {*range(0x1F519, 0x1F525), 0x1F4AF, 0x1F4A4, 0x1F4C5, 0x1F4C6, 0x1F3E7, 0x1F3B0}
ARTWORK_SIDE = 448


def resized(picture: Plane | Bytes, columns: int, rows: int, method: int = -1) -> Plane:
    """As float, and with the picture's own axes: OpenCV would drop a lone channel."""
    if method < 0:
        method = cv2.INTER_AREA if len(picture) > rows else cv2.INTER_LINEAR
    result = cv2.resize(picture, (columns, rows), interpolation=method)
    return np.asarray(result, np.float32).reshape(rows, columns, *picture.shape[2:])


def colour(dice: Dice, channels: int) -> Plane:
    """Mostly white, black and near greys, as interfaces have them."""
    if dice.chance(0.35):
        return np.array([dice.uniform(0, 255) for _ in range(channels)], np.float32)
    level = dice.choice([255, 255, 0, dice.uniform(220, 255), dice.uniform(10, 70)])
    level = dice.uniform(0, 255) if dice.chance(0.2) else level
    tint = 14 if dice.chance(0.5) else 0
    levels = [min(max(dice.gauss(level, tint), 0), 255) for _ in range(channels)]
    return np.array(levels, np.float32)


def lay(canvas: Plane, coverage: Plane, paint: Plane, x: int, y: int) -> None:
    """Paints a colour or a picture through a coverage, clipped to the canvas."""
    rows, columns = coverage.shape[:2]
    area = canvas[max(y, 0) : max(y + rows, 0), max(x, 0) : max(x + columns, 0)]
    if area.size:
        top, left = max(-y, 0), max(-x, 0)
        part = np.s_[top : top + len(area), left : left + area.shape[1]]
        share = coverage[part] if coverage.ndim == 3 else coverage[part][..., None]
        area += share * ((paint[part] if paint.ndim == 3 else paint) - area)


def clouds(dice: Dice, rows: int, columns: int, cell: float, channels: int = 1) -> Plane:
    """Smooth noise from -0.5 to 0.5."""
    shape = (2 + int(rows / cell), 2 + int(columns / cell), channels)
    return resized(dice.arrays.random(shape, np.float32) - 0.5, columns, rows, cv2.INTER_CUBIC)


def scribble(canvas: Plane, count: int, dice: Dice) -> None:
    """Strokes, shapes and repeated marks: what artwork has in common with text."""
    rows, columns, channels = canvas.shape
    pixels = canvas.clip(0, 255).astype(np.uint8)  # OpenCV smooths edges only in bytes
    for _ in range(count):
        paint, size = colour(dice, channels).tolist(), dice.spread(3, 140)
        x, y = dice.randrange(columns), dice.randrange(rows)
        points = dice.arrays.normal((x, y), size, (dice.randint(3, 5), 2))
        match dice.pick({"polygon": 2, "strands": 3.5, "ellipse": 1.5, "box": 1.5, "marks": 1.5}):
            case "polygon":
                cv2.fillPoly(pixels, [points.astype(np.int32)], paint, cv2.LINE_AA)
            case "strands":
                t = np.linspace(0, 1, 12)[:, None]
                curve = (1 - t) ** 2 * points[0] + 2 * t * (1 - t) * points[1] + t**2 * points[2]
                moved = [curve + dice.arrays.normal(0, 5, 2) for _ in range(dice.choice([1, 2, 7]))]
                strands = [strand.astype(np.int32) for strand in moved]
                cv2.polylines(pixels, strands, False, paint, dice.randint(1, 3), cv2.LINE_AA)
            case "ellipse":
                axes = (int(size / 2), int(size * dice.uniform(0.15, 0.5)))
                turn, arc = dice.choice([0, dice.uniform(0, 180)]), dice.choice([360, 360, 220])
                width = dice.choice([-1, 1, 2])
                cv2.ellipse(pixels, (x, y), axes, turn, 0, arc, paint, width, cv2.LINE_AA)
            case "box":
                corner = points[0].astype(int).tolist()
                cv2.rectangle(pixels, (x, y), corner, paint, dice.choice([-1, 1, 1, 2]))
            case _:
                pitch, tall = dice.randint(4, 24), dice.randint(1, 18)
                wide, width = int(pitch * dice.uniform(0, 0.7)), dice.choice([-1, -1, 1])
                for row in range(dice.choice([1, 1, 1, 3, 6])):
                    top = y + row * (tall + pitch // 2 + 2)
                    for left in range(x, x + pitch * dice.randint(4, 14), pitch):
                        cv2.rectangle(pixels, (left, top), (left + wide, top + tall), paint, width)
    canvas[:] = pixels


@dataclass
class Scenery:
    """A stock of pictures to draw with. An empty one still gives shaded backgrounds."""

    icons: list[Bytes] = field(default_factory=list)  # coverage
    emoji: list[Bytes] = field(default_factory=list)  # RGBA
    artwork: list[Bytes] = field(default_factory=list)  # RGB

    def icon(self, canvas: Plane, x: int, y: int, side: int, paint: Plane, dice: Dice) -> None:
        side = max(side, 4)
        if self.icons and dice.chance(0.7):
            icon = dice.choice(self.icons)
            lay(canvas, resized(icon, side, side) / 255, paint, x, y)
        elif self.emoji:
            turned = np.rot90(dice.choice(self.emoji), dice.choice([0, 0, 0, 1, 2, 3]))
            tile = resized(np.ascontiguousarray(turned), side, side)
            lay(canvas, tile[..., 3] / 255, tile[..., dice.sample(range(3), len(paint))], x, y)

    def background(self, rows: int, columns: int, channels: int, dice: Dice) -> Plane:
        canvas = np.empty((rows, columns, channels), np.float32)
        canvas[:] = colour(dice, channels)
        kind = dice.pick({"flat": 52, "shaded": 20, "pictured": 28})
        if kind == "pictured" and self.artwork:
            art, zoom = dice.choice(self.artwork), dice.spread(0.4, 1.6)
            tall, wide = min(len(art), int(rows * zoom)), min(art.shape[1], int(columns * zoom))
            y, x = dice.randint(0, len(art) - tall), dice.randint(0, art.shape[1] - wide)
            patch = art[y : y + max(tall, 1), x : x + max(wide, 1), dice.sample(range(3), channels)]
            picture = resized(np.ascontiguousarray(patch), columns, rows, cv2.INTER_LINEAR)
            canvas += (picture - canvas) * (dice.spread(0.08, 0.7) if dice.chance(0.7) else 1)
        elif kind != "flat":
            shade = clouds(dice, rows, columns, dice.spread(14, 500), dice.choice([1, channels]))
            canvas += shade * dice.uniform(10, 400 if shade.shape[2] > 1 else 100)
        return canvas.clip(0, 255, out=canvas)

    def paint_artwork(self, count: int, dice: Dice) -> None:
        side = ARTWORK_SIDE
        for _ in range(count):
            canvas = (clouds(dice, side, side, dice.spread(30, 400), 3) + 0.5) * 255
            for _ in range(2):
                scribble(canvas, dice.randint(0, 70), dice)
                for _ in range(dice.randint(0, 35)):
                    size = round(dice.spread(14, 340))
                    x, y = dice.randint(-size, side), dice.randint(-size, side)
                    self.icon(canvas, x, y, size, colour(dice, 3), dice)
                canvas += clouds(dice, side, side, dice.spread(1.5, 30)) * dice.uniform(0, 45)
                cv2.GaussianBlur(canvas, (0, 0), dice.spread(0.3, 1.8), canvas)
            self.artwork.append(canvas.clip(0, 255).astype(np.uint8))


def _squared(picture: Bytes) -> Bytes:
    spare = [max(picture.shape[:2]) - length for length in picture.shape[:2]]
    return np.pad(picture, [(n // 2, n - n // 2) for n in spare] + [(0, 0)] * (picture.ndim - 2))


def _icons() -> list[Bytes]:
    path = str(packaged(ICONS, "fonts-materialdesignicons-webfont"))
    face = freetype.Face(path)
    names = {code: face.get_glyph_name(n).decode() for code, n in face.get_chars() if n}
    codes = [code for code, name in names.items() if not LETTERED_ICONS.search(name)]
    glyphs = {code: FontFile(path).glyph(chr(code), 56) for code in codes if code >= 0xE000}
    repeats = {code: 30 if EVERYDAY_ICONS.fullmatch(names[code]) else 1 for code in glyphs}
    return [icon for code, g in glyphs.items() if g for icon in [_squared(g.ink)] * repeats[code]]


def _emoji() -> list[Bytes]:
    font = ImageFont.truetype(packaged(EMOJI, "fonts-noto-color-emoji"), 109)
    pictures = []
    for code in sorted({*range(0x1F300, 0x1F700), *range(0x1F90C, 0x1FB00)} - LETTERED_EMOJI):
        tile = Image.new("RGBA", (140, 140))
        ImageDraw.Draw(tile).text((0, 0), chr(code), font=font, embedded_color=True)
        if box := tile.getbbox():
            pictures.append(_squared(np.asarray(tile.crop(box))))
    return pictures


def packaged_scenery(paintings: int, dice: Dice) -> Scenery:
    scenery = Scenery(_icons(), _emoji())
    scenery.paint_artwork(paintings, dice)
    folder = packaged("/usr/lib/python3/dist-packages/skimage/data", "python3-skimage")
    photographs = [np.asarray(Image.open(folder / name).convert("RGB")) for name in PHOTOGRAPHS]
    scenery.artwork += photographs * max(1, paintings // 40)
    return scenery
