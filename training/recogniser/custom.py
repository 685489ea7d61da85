"""The course of a user's model: their fonts, their labelled crops, or both."""

import re
import unicodedata
from pathlib import Path

from .. import charsets
from ..drawing import phrases
from ..drawing.dice import Dice, Urn
from ..drawing.fonts import FontFile
from ..drawing.lettering import Lettering
from ..drawing.lines import Line, Lines
from ..drawing.scenery import Scenery
from ..drawing.typeset import MASTER_EM
from ..errors import TrainingError
from . import files
from .course import LineCourse
from .crops import read_crops, text_rows, varied
from .network import SMALL, Recogniser

HELD_OUT_EVERY = 10
FEWEST_TO_HOLD_OUT = 200


def _check_glyphs(characters: str, fonts: list[FontFile]) -> None:
    def has(character: str) -> bool:
        return character.isprintable() and any(font.glyph(character, MASTER_EM) for font in fonts)

    if missing := "".join(c for c in characters if not has(c)):
        raise TrainingError(
            f"no font has {missing[:40]!r}: add a --font that does, or leave them out"
        )


def _drawn(fonts: list[FontFile], characters: str, examples: list[str], dice: Dice) -> Lines:
    script = "cjk" if re.search("[\u3040-\ud7ff]", characters) else "figures"
    faces = Urn(dict.fromkeys(fonts, 1))
    own = Lettering(phrases.custom(characters, examples), faces, script)  # type: ignore[arg-type]
    # A few characters that the model is not to have, so that it goes on doubting them.
    mixed = Lettering(phrases.custom(characters[:60] + charsets.ASCII, []), own.faces, script)
    scenery = Scenery()
    scenery.paint_artwork(12, dice)
    known = set(characters + charsets.ASCII)

    def label(text: str) -> list[str]:
        return [c if c in known else charsets.UNKNOWN for c in text]

    return Lines(Urn({own: 24, mixed: 1}), label, scenery)


def course(
    name: str,
    start: Path | None,
    fonts: list[FontFile],
    crops_folder: Path | None,
    characters: str,
    text: Path | None,
    dice: Dice,
) -> LineCourse:
    if not fonts and not crops_folder:
        raise TrainingError("there is nothing to learn from: give a --font or --crops")
    crops = read_crops(crops_folder) if crops_folder else []
    examples = [" ".join(row.split()) for row in text_rows(text) if row.strip()] if text else []
    asked = re.sub(r"\s", " ", unicodedata.normalize("NFC", characters)) + "".join(examples)
    characters = "".join(dict.fromkeys(asked + "".join(crop.text for crop in crops)))
    if not characters.strip():
        raise TrainingError("there is nothing to learn: give --characters or --text")
    if fonts:
        _check_glyphs("".join(dict.fromkeys(asked)), fonts)
    elif unseen := set(asked) - set(
        "".join(c.text for c in crops) + (files.classes_of(start) if start else "")
    ):
        raise TrainingError(f"no crop shows {''.join(sorted(unseen))[:40]!r}: add one, or a --font")

    # The classes beyond the model's characters are what lowers its score on other text.
    classes = "".join(dict.fromkeys(characters + charsets.ASCII + charsets.UNKNOWN))
    network = files.load(start, classes) if start else Recogniser(SMALL, len(classes) + 1)
    held_out = crops[::HELD_OUT_EVERY] if len(crops) >= FEWEST_TO_HOLD_OUT else []
    shown = [crop for i, crop in enumerate(crops) if not held_out or i % HELD_OUT_EVERY]
    lines = _drawn(fonts, characters, examples, dice) if fonts else None

    def draw(dice: Dice) -> Line:
        return (
            lines.draw(dice) if lines and (not shown or dice.chance(0.5)) else varied(shown, dice)
        )

    checked = [crop.line() for crop in held_out]
    return LineCourse(network, classes, {name: characters}, draw, 3000, held_out=checked)
