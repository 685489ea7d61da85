"""The course of a user's model: their fonts, their labelled crops, or both."""

import re
import unicodedata
from pathlib import Path

import torch

from .. import charsets
from ..drawing import phrases
from ..drawing.dice import Dice, Urn
from ..drawing.fonts import FontFile
from ..drawing.lettering import Lettering
from ..drawing.lines import Lines
from ..drawing.scenery import Scenery
from ..drawing.typeset import MASTER_EM
from ..errors import TrainingError
from . import files
from .course import LineCourse
from .crops import plain, read_crops, text_rows
from .network import SMALL, Recogniser
from .rehearsal import rehearsal
from .tuning import CropCourse, CropLines, likely_unseen

BATCH_COLUMNS = 3000
REHEARSED = 0.45  # lines, for each one of the crops' face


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


def _repertoire(start: Path, characters: str) -> str:
    """What the start knows, and must go on knowing: its own characters, or if these go beyond
    them, all those of its network."""
    own = files.read_labels(start / "label_cn.txt")
    known = files.classes_of(start).replace(charsets.UNKNOWN, "")
    strays = set(characters) & set(known) - set(own)
    return known if sum(c.isalpha() for c in strays) > 2 else own


def _keep_rows(network: Recogniser, kept: list[bool]) -> None:
    """Adam would push the row of a class that is never the answer away at its full rate."""
    learns = ~torch.tensor(kept)
    for parameter in (network.head.weight, network.head.bias):
        parameter.register_hook(  # type: ignore[no-untyped-call]
            lambda slope: slope * learns.to(slope.device).reshape(-1, *[1] * (slope.ndim - 1))
        )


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
    examples = [plain(row) for row in text_rows(text) if row.strip()] if text else []
    asked = re.sub(r"\s", " ", unicodedata.normalize("NFC", characters)) + "".join(examples)
    shown = asked + "".join(crop.text for crop in crops)
    if not shown.strip():
        raise TrainingError("there is nothing to learn: give --characters or --text")
    if fonts:
        _check_glyphs("".join(dict.fromkeys(asked)), fonts)
    elif unseen := set(asked) - set(
        "".join(c.text for c in crops) + (files.classes_of(start) if start else "")
    ):
        raise TrainingError(f"no crop shows {''.join(sorted(unseen))[:40]!r}: add one, or a --font")

    known = _repertoire(start, shown) if start else ""
    # A few crops lack letters that their face has, so without a list the model keeps the start's.
    characters = "".join(dict.fromkeys(shown + ("" if fonts or characters else known)))
    # The classes beyond the model's characters are what lowers its score on other text.
    classes = "".join(dict.fromkeys(characters + known + charsets.ASCII + charsets.UNKNOWN))
    network = files.load(start, classes) if start else Recogniser(SMALL, len(classes) + 1)
    if start:
        absent = set(known) - set(shown) - set(charsets.ASCII if fonts else "")
        _keep_rows(network, [False, *(character in absent for character in classes)])
    drawn = _drawn(fonts, characters, examples, dice).draw if fonts else None
    if drawn and not crops:
        return LineCourse(network, classes, {name: characters}, drawn, BATCH_COLUMNS)
    lines = CropLines({drawn: 1} if drawn else {})
    tuning = CropCourse(network, classes, {name: characters}, lines, BATCH_COLUMNS, all_crops=crops)
    if start:
        lines.others[rehearsal(classes, tuning.read, dice)] = REHEARSED
        tuning.unseen = set() if fonts else likely_unseen([c.text for c in crops], characters)
    return tuning
