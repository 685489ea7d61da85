"""Font faces, and their glyphs as arrays of ink."""

import ctypes
import gzip
import io
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Literal, Protocol

import cv2
import freetype
import numpy as np
from numpy.typing import NDArray

from ..errors import TrainingError

# Unhinted; by the font's own hints or bitmaps; snapped to rows of pixels only; with no grey.
Raster = Literal["outline", "hinted", "light", "mono"]
LOAD_FLAGS: dict[Raster, int] = {
    "outline": freetype.FT_LOAD_NO_HINTING | freetype.FT_LOAD_NO_BITMAP,
    "hinted": freetype.FT_LOAD_DEFAULT,
    "light": freetype.FT_LOAD_TARGET_LIGHT | freetype.FT_LOAD_NO_BITMAP,
    "mono": freetype.FT_LOAD_TARGET_MONO,
}


@dataclass(frozen=True, slots=True)
class Glyph:
    """Ink (255 is solid) whose corner lies at left, top from the pen's place on the baseline."""

    ink: NDArray[np.uint8]
    left: int
    top: int
    advance: float


class Face(Protocol):
    @property
    def pixels(self) -> int:
        """The only em that a bitmap face has; 0 for one that scales."""

    def glyph(self, character: str, em: int, raster: Raster = "outline") -> Glyph | None:
        """The character at em pixels, or None if the face lacks it."""


@dataclass(frozen=True)
class FontFile:
    path: str
    index: int = 0
    pixels: int = 0

    def glyph(self, character: str, em: int, raster: Raster = "outline") -> Glyph | None:
        return _glyph(self.path, self.index, character, self.pixels or em, raster)


@dataclass(frozen=True)
class Upright:
    """A narrow oblique face set straight and square."""

    face: Face
    shear: float
    stretch: float
    pixels: int = 0

    def glyph(self, character: str, em: int, raster: Raster = "outline") -> Glyph | None:
        glyph = self.face.glyph(character, em)
        if glyph is None or not glyph.ink.size:
            return glyph
        rows, columns = glyph.ink.shape
        matrix = np.array([[self.stretch, self.shear * self.stretch, 0], [0, 1, 0]])
        width = round((columns + rows * self.shear) * self.stretch) + 1
        ink = np.asarray(cv2.warpAffine(glyph.ink, matrix, (width, rows)), np.uint8)
        advance = glyph.advance * self.stretch
        return Glyph(ink, round((advance - width) / 2), glyph.top, advance)


def font_file(argument: str) -> FontFile:
    """PATH, or PATH:N for face N of a collection."""
    path, colon, index = argument.rpartition(":")
    return FontFile(path, int(index)) if colon and index.isdecimal() else FontFile(argument)


@lru_cache(maxsize=6000)
def _open(path: str, index: int, em: int) -> freetype.Face:
    try:
        # FreeType would inflate a compressed file anew for every glyph.
        source = (
            io.BytesIO(gzip.decompress(Path(path).read_bytes())) if path.endswith(".gz") else path
        )
        face = freetype.Face(source, index)
        face.set_pixel_sizes(0, em)
    except freetype.FT_Exception as error:
        raise TrainingError(
            f"cannot open face {index} of {path} as a scalable font: {error}"
        ) from None
    return face


def _pixels(bitmap: freetype.Bitmap) -> NDArray[np.uint8]:
    # The binding's own `buffer` makes a list, which costs more than drawing the glyph.
    packed = ctypes.string_at(bitmap._FT_Bitmap.buffer, bitmap.rows * bitmap.pitch)
    ink = np.frombuffer(packed, np.uint8).reshape(bitmap.rows, bitmap.pitch)
    if bitmap.pixel_mode == freetype.FT_PIXEL_MODE_MONO:
        ink = np.unpackbits(ink, axis=1) * np.uint8(255)
    return ink[:, : bitmap.width]


@lru_cache(maxsize=2_000_000)
def _glyph(path: str, index: int, character: str, em: int, raster: Raster) -> Glyph | None:
    face = _open(path, index, em)
    number = face.get_char_index(character)
    if not number and character != " ":
        return None
    face.load_glyph(
        number, freetype.FT_LOAD_RENDER | LOAD_FLAGS[raster if face.is_scalable else "mono"]
    )
    slot = face.glyph
    advance = slot.advance.x / 64
    if character == " ":
        return Glyph(np.zeros((0, 0), np.uint8), 0, 0, min(max(advance, em / 4), em * 0.62))
    ink = _pixels(slot.bitmap)
    return Glyph(ink, slot.bitmap_left, -slot.bitmap_top, advance) if ink.any() else None
