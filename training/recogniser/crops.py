"""A user's own labelled crops, and the variations that stretch a few of them to many."""

import re
import unicodedata
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageOps

from ..drawing.damage import damage
from ..drawing.dice import Dice
from ..drawing.lines import HEIGHT, Line, fit
from ..drawing.typeset import Bytes, Plane
from ..errors import TrainingError
from .network import FRAME_WIDTH

LABELS = "labels.tsv"


@dataclass(frozen=True)
class Crop:
    grey: Bytes
    text: str

    def line(self) -> Line:
        return Line(fit(self.grey), self.text, [])

    def fits(self) -> bool:
        return _fits(self.line())

    def border(self) -> Bytes:
        return _border(self.grey)


def _border(grey: Bytes) -> Bytes:
    return np.concatenate([grey[0], grey[-1], grey[:, 0], grey[:, -1]])


def text_rows(path: Path) -> list[str]:
    """In UTF-8, or in the UTF-16 that Excel calls Unicode text."""
    data = path.read_bytes()
    encoding = "utf-16" if data.startswith((BOM_UTF16_LE, BOM_UTF16_BE)) else "utf-8-sig"
    try:
        return data.decode(encoding).splitlines()
    except UnicodeDecodeError:
        raise TrainingError(f"{path} is not UTF-8: save it in that encoding") from None


def plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).split())


def _unquoted(field: str) -> str:
    """As a spreadsheet quotes it. Other quotation marks, as in `5" disk`, are text."""
    field = field.strip()
    return field[1:-1].replace('""', '"') if re.fullmatch(r'"([^"]|"")*"', field) else field


def grey_of(rgb: Bytes) -> Bytes:
    """As the daemon makes it: the brightness, unless the main axis of colour shows far more."""
    pixels = rgb.reshape(-1, 3).astype(np.float64)
    spread = np.cov(pixels.T)
    even, main = np.full(3, 3**-0.5), np.linalg.eigh(spread)[1][:, -1]
    axis = main if main @ spread @ main > 2 * (even @ spread @ even) else even
    grey = (pixels @ axis).reshape(rgb.shape[:2])
    return np.asarray((grey - grey.min()) / 3**0.5 + 0.5, np.uint8)


def _load(path: Path) -> Bytes:
    with Image.open(path) as file:
        image = ImageOps.exif_transpose(file)
        if image.mode.startswith("I"):  # converting 16 bits would clip them
            deep = np.asarray(image, np.float32)
            image = Image.fromarray((deep * (255 / max(deep.max(), 1))).astype(np.uint8))
        rgba = np.asarray(image.convert("RGBA"), np.float32)
    rgb, alpha = rgba[..., :3], rgba[..., 3:] / 255
    paper = 0 if (rgb * alpha).sum() > 3 * 128 * alpha.sum() else 255
    return grey_of((rgb * alpha + paper * (1 - alpha)).astype(np.uint8))


def _fits(line: Line) -> bool:
    repeats = sum(a == b for a, b in zip(line.text, line.text[1:], strict=False))
    return (len(line.text) + repeats) * FRAME_WIDTH <= int(line.grey.shape[1])


def read_crops(folder: Path) -> list[Crop]:
    """Each row of the labels is a file's name, a tab, and its text."""
    labels, crops = folder / LABELS, []
    if not labels.exists():
        raise TrainingError(f"{labels} is missing: give each crop a row of name, tab and text")
    for number, row in enumerate(text_rows(labels), 1):
        if not row.strip():
            continue
        name, *texts = map(_unquoted, row.split("\t"))
        if not texts or any(texts[1:]):
            raise TrainingError(f"{labels}:{number}: expected a file's name, a tab and its text")
        if number == 1 and "." not in name and not (folder / name).exists():  # the columns' titles
            continue
        try:
            crop = Crop(_load(folder / name), plain(texts[0]))
        except OSError as error:
            raise TrainingError(f"{labels}:{number}: cannot read {name}: {error}") from None
        if not crop.fits():
            raise TrainingError(
                f"{labels}:{number}: {name} is too narrow for one line of that text"
            )
        crops.append(crop)
    if not crops:
        raise TrainingError(f"{labels} names no crops")
    return crops


def _reframed(grey: Bytes, dice: Dice) -> Bytes:
    """With more or less of its plain margins, as the daemon or another crop might frame it."""
    even = 0.12 * max(int(np.ptp(grey)), 1)
    for axis in (0, 1):
        busy = np.flatnonzero(np.ptp(grey, axis=1 - axis) > even)
        if len(busy):
            first, last = int(busy[0]), grey.shape[axis] - 1 - int(busy[-1])
            start, end = dice.randint(0, first), grey.shape[axis] - dice.randint(0, last)
            grey = grey[start:end] if axis == 0 else grey[:, start:end]
    border = int(np.median(_border(grey)))
    pads = [round(len(grey) * dice.uniform(0, 0.2)) * dice.chance(0.5) for _ in range(4)]
    return np.pad(grey, (pads[:2], pads[2:]), constant_values=border)


def varied(crop: Crop, dice: Dice) -> Line:
    grey = _reframed(crop.grey, dice)
    scale = min(dice.uniform(1, 1.5), 2 * HEIGHT / len(grey))
    size = max(2, round(grey.shape[1] * scale)), max(2, round(len(grey) * scale))
    canvas: Plane = np.asarray(cv2.resize(grey, size, interpolation=cv2.INTER_AREA), np.float32)
    canvas = 255 * (canvas / 255) ** np.float32(dice.spread(0.7, 1.4))
    canvas = 255 - canvas if dice.chance(0.3) else canvas
    pixels = damage(canvas[..., None], len(grey) // 2, dice)
    line = Line(fit(pixels, dice.uniform(0.85, 1.25)), crop.text, [])
    return line if _fits(line) else crop.line()
