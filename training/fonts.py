"""Font faces, and their glyphs as arrays of ink."""

from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Protocol

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import ImageFont

from .errors import TrainingError

UNASSIGNED = "\U0010fffe"


@dataclass(frozen=True, slots=True)
class Glyph:
    """Ink (255 is solid) whose corner lies at left, top from the pen's place on the baseline."""

    ink: NDArray[np.uint8]
    left: int
    top: int
    advance: float


class Face(Protocol):
    def glyph(self, character: str, em: int) -> Glyph | None:
        """The character at em pixels, or None if the face lacks it."""


@dataclass(frozen=True)
class FontFile:
    path: Path
    index: int = 0

    def glyph(self, character: str, em: int) -> Glyph | None:
        return _glyph(self, character, em)


@dataclass(frozen=True)
class Upright:
    """A narrow oblique face set straight and square."""

    face: Face
    shear: float
    stretch: float

    def glyph(self, character: str, em: int) -> Glyph | None:
        glyph = self.face.glyph(character, em)
        if glyph is None or not glyph.ink.size:
            return glyph
        rows, columns = glyph.ink.shape
        matrix = np.array([[self.stretch, self.shear * self.stretch, 0], [0, 1, 0]])
        width = round((columns + rows * self.shear) * self.stretch) + 1
        ink = np.asarray(cv2.warpAffine(glyph.ink, matrix, (width, rows)), np.uint8)
        advance = glyph.advance * self.stretch
        return Glyph(ink, round((advance - width) / 2), glyph.top, advance)


@cache
def _open(face: FontFile, em: int) -> ImageFont.FreeTypeFont:
    try:
        return ImageFont.FreeTypeFont(
            face.path, em, face.index, layout_engine=ImageFont.Layout.BASIC
        )
    except OSError as error:
        raise TrainingError(
            f"cannot open face {face.index} of {face.path} as a scalable font: {error}"
        ) from None


def _rasterise(font: ImageFont.FreeTypeFont, character: str) -> Glyph:
    mask, (left, top) = font.getmask2(character, "L", anchor="ls")
    ink = np.frombuffer(bytes(mask), np.uint8).reshape(mask.size[::-1])
    return Glyph(ink, left, top, font.getlength(character))


@cache
def _missing_glyph(face: FontFile, em: int) -> Glyph:
    return _rasterise(_open(face, em), UNASSIGNED)


@lru_cache(maxsize=500_000)
def _glyph(face: FontFile, character: str, em: int) -> Glyph | None:
    if character == " ":
        return Glyph(
            np.zeros((0, 0), np.uint8),
            0,
            0,
            min(max(_open(face, em).getlength(" "), em / 4), em * 0.6),
        )
    glyph = _rasterise(_open(face, em), character)
    if not glyph.ink.any() or np.array_equal(glyph.ink, _missing_glyph(face, em).ink):
        return None
    return glyph
