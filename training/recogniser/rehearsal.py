"""Lines of all a model's characters in plain faces, which keep them while it learns another."""

import os
import string
import unicodedata
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from itertools import islice
from pathlib import Path

import freetype
import numpy as np
from PIL import ImageFont

from .. import charsets
from ..drawing import numbers, phrases
from ..drawing.dice import Dice, Urn
from ..drawing.fonts import Face, FontFile, Glyph, Raster
from ..drawing.lettering import Lettering, as_itself
from ..drawing.lines import Line, Lines
from ..drawing.scenery import Scenery
from ..drawing.typeset import MASTER_EM
from ..errors import TrainingError

FONT_FOLDERS = [
    "/usr/share/fonts",
    "/usr/local/share/fonts",
    "/System/Library/Fonts",
    "/Library/Fonts",
    "~/.local/share/fonts",
    "$WINDIR/Fonts",
]
MOST_FACES = 30  # for each script
FEWEST_IN_A_SCRIPT = 20
SQUARE_SCRIPTS = ("CJK", "HANGUL", "HIRAGANA", "KATAKANA")


@dataclass(frozen=True)
class PillowsFace:
    """The font that comes with Pillow, so that there is one on any machine."""

    pixels: int = 0

    def glyph(self, character: str, em: int, raster: Raster = "outline") -> Glyph | None:
        return _pillows_glyph(character, em) if character in charsets.ASCII else None


@cache
def _pillows_glyph(character: str, em: int) -> Glyph:
    font = ImageFont.load_default(em)
    assert isinstance(font, ImageFont.FreeTypeFont)
    mask, (left, top) = font.getmask2(character, "L", anchor="ls")
    ink = np.array(list(mask), np.uint8).reshape(mask.size[::-1])
    return Glyph(ink if ink.any() else ink[:0, :0], left, top, font.getlength(character))


def _installed_fonts(dice: Dice) -> list[FontFile]:
    folders = (Path(os.path.expandvars(folder)).expanduser() for folder in FONT_FOLDERS)
    paths = sorted(path for folder in folders for path in folder.rglob("*.[oOtT][tT][fFcC]"))
    return [FontFile(str(path)) for path in dice.sample(paths, len(paths))]


def _has(face: Face, characters: str) -> bool:
    try:
        return all(face.glyph(character, MASTER_EM) for character in characters)
    except (TrainingError, freetype.FT_Exception):  # a font of bitmaps, or a damaged one
        return False


def _word(dice: Dice) -> str:
    letters = "".join(dice.choices(string.ascii_lowercase, k=dice.randint(2, 6)))
    return dice.pick({letters.capitalize(): 5, letters.upper(): 3, letters: 2})


def _latin(dice: Dice) -> str:
    writers = {_word: 7, numbers.number: 2, phrases.custom(charsets.ASCII, []): 1.5}
    return " ".join(dice.pick(writers)(dice) for _ in range(dice.choice([1, 1, 2])))


def _scripts(characters: str) -> list[str]:
    groups: dict[str, str] = defaultdict(str)
    for character in characters:
        if not character.isascii():
            groups[unicodedata.name(character, "?").split()[0]] += character
    return [group for group in groups.values() if len(group) >= FEWEST_IN_A_SCRIPT]


def rehearsal(classes: str, read: Callable[[Line], str], dice: Dice) -> Callable[[Dice], Line]:
    """Of the machine's fonts it takes those that `read` mostly reads: the others may be symbols."""
    label, scenery = as_itself(set(classes)), Scenery()
    scenery.paint_artwork(12, dice)
    fonts = _installed_fonts(dice)

    def is_legible(face: Face) -> bool:
        lines = Lines(Urn({Lettering(_word, Urn({face: 1}), "latin"): 1}), label, scenery)
        return any(line.text == read(line) != "" for line in (lines.draw(dice) for _ in range(2)))

    def faces_with(sample: str, is_fit: Callable[[Face], bool]) -> dict[Face, float]:
        fit = (font for font in fonts if _has(font, sample) and is_fit(font))
        return dict.fromkeys(islice(fit, MOST_FACES), 1)

    plain = faces_with("AQgz19", is_legible) | {PillowsFace(): 1}
    kinds = {Lettering(_latin, Urn(plain), "latin", PillowsFace()): 1.0}
    for group in _scripts(classes):
        if faces := faces_with("".join(dice.sample(group, 4)), lambda _: True):
            script = "cjk" if unicodedata.name(group[0]).startswith(SQUARE_SCRIPTS) else "latin"
            weight = min(len(group) / 2000, 0.7)
            kinds[Lettering(phrases.custom(group, []), Urn(faces), script)] = weight
    return Lines(Urn(kinds), label, scenery).draw
