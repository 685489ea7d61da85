"""The courses of the bundled recognisers."""

import string
from pathlib import Path

from .. import charsets
from ..drawing import lettering
from ..drawing.dice import Dice
from ..drawing.lines import Lines
from ..drawing.scenery import packaged_scenery
from . import files, pairs
from .course import LineCourse
from .head import SpeltHead
from .network import LARGE, SMALL, Recogniser

BUNDLED = {"cnocrd.origin": "bundled"}
# What ALAS sends with its numbers; it maps I, D, S and B to digits itself.
NUMBER_ALPHABETS = tuple(
    string.digits + marks + letters for marks in ("", "/", ":", "/:-") for letters in ("", "IDSB")
)


def languages() -> dict[str, str]:
    return {
        "auto": charsets.everything(),
        "en": charsets.latin(),
        "ko": charsets.korean(),
        "ru": charsets.cyrillic(),
        "el": charsets.greek(),
        "jp": charsets.japanese(),
        "tw": charsets.traditional(),
        "cnocr": charsets.simplified(),
    }


def text(start: Path | None, dice: Dice) -> LineCourse:
    models = languages()
    classes = "".join(sorted({*"".join(models.values()), charsets.UNKNOWN}))
    network = files.load(start, classes) if start else Recogniser(LARGE, len(classes) + 1)
    if start:  # the first layers have little left to learn, and cost a quarter of a step
        for layer in (*network.stem, network.upper[0]):
            layer.requires_grad_(False)
    network.head = SpeltHead(network.head, classes)
    label = lettering.as_itself(set(classes))
    lines = Lines(lettering.all_languages(), label, packaged_scenery(60, dice))
    metadata = BUNDLED | {pairs.KEY: pairs.common_pairs()}
    return LineCourse(network, classes, models, lines.draw, 14_000, metadata)


def digits(start: Path | None, dice: Dice) -> LineCourse:
    classes = charsets.GAME_DIGITS + charsets.UNKNOWN
    network = files.load(start, classes) if start else Recogniser(SMALL, len(classes) + 1)
    scenery = packaged_scenery(60, dice)
    lines = Lines(lettering.game_figures(), lettering.as_game_figures, scenery, loose=0.22)
    return LineCourse(
        network,
        classes,
        {"azur_lane": charsets.GAME_DIGITS},
        lines.draw,
        4_000,
        BUNDLED | {"cnocrd.aliases": "azur_lane_jp"},
        NUMBER_ALPHABETS,
    )
