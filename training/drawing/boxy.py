"""Made-up typefaces with the boxy, narrow or heavy figures of games, which Debian's fonts lack."""

from dataclasses import dataclass
from functools import lru_cache
from random import Random

import cv2
import numpy as np
from numpy.typing import NDArray

from .fonts import Glyph, Raster

# Centre lines on a grid of 0 to 10, y downwards. "|" lifts the pen and "~" rounds a corner.
# Each face picks one of a character's forms.
FORMS = {
    "0": ["0,5 0,0~ 10,0~ 10,10~ 0,10~ 0,5"],
    "1": ["10,10 10,0 0,2", "10,10 10,0 7,0 0,1.5", "10,10 10,0 0,0.7", "10,10 10,0 0,0"],
    "2": ["0,3 0,0~ 10,0~ 10,3.5~ 0,9.5 0,10 10,10", "0,2.5 0,0~ 10,0~ 10,4.2~ 0,6.5~ 0,10 10,10"],
    "3": [
        "0,2.5 0,0~ 10,0~ 10,4.7~ 4,4.7 | 4,4.7 10,4.7~ 10,10~ 0,10~ 0,7",
        "0,2.5 0,0~ 10,0~ 10,3.6 4.5,4.8 10,6 10,10~ 0,10~ 0,7.5",
    ],
    "4": ["8,10 8,0 6.5,0 0,7.4 10,7.4", "5,0 0,7.5 10,7.5 | 8,4 8,10"],
    "5": [
        "9.5,0 0.5,0 0,4.6 | 0,4 10,4~ 10,10~ 0,10~ 0,7.3",
        "10,0 0,0 0,4.3 10,4.3~ 10,10~ 0,10~ 0,7.6",
    ],
    "6": ["10,2.3 10,0~ 0,0~ 0,10~ 10,10~ 10,4.5~ 0,4.5"] * 2
    + ["8,0 0,0~ 0,10~ 10,10~ 10,4.3~ 0,4.3"],
    "7": ["0,0 10,0 3.5,10", "0,0 10,0 10,1 1,10", "0,2 0,0 10,0 3.5,10", "0,0 10,0 10,1.5 4,10"],
    "8": [
        "5,4.7 0.3,4.7~ 0.3,0~ 9.7,0~ 9.7,4.7~ 0,4.7~ 0,10~ 10,10~ 10,4.7~ 5,4.7",
        "5,4.8 0,3.7 0,0~ 10,0~ 10,3.7 0,5.9 0,10~ 10,10~ 10,5.9 5,4.8",
    ],
    "9": ["0,7.7 0,10~ 10,10~ 10,0~ 0,0~ 0,5.5~ 10,5.5"] * 2
    + ["2,10 10,10~ 10,0~ 0,0~ 0,5.7~ 10,5.7"],
    "A": ["0,10 4.5,0 5.5,0 10,10 | 1.5,7.3 8.5,7.3"],
    "B": ["0,4.7 9.5,4.7~ 9.5,0~ 0,0 0,10 10,10~ 10,4.7~ 0,4.7"],
    "C": ["10,3 10,0~ 0,0~ 0,10~ 10,10~ 10,7"],
    "D": ["0,0 6,0 10,1~ 10,9~ 6,10 0,10 0,0"],
    "E": ["10,0 0,0 0,10 10,10 | 0,4.8 8.5,4.8"],
    "F": ["10,0 0,0 0,10 | 0,4.8 8.5,4.8"],
    "G": ["10,2.7 10,0~ 0,0~ 0,10~ 10,10~ 10,5.3 5.5,5.3"],
    "H": ["0,0 0,10 | 10,0 10,10 | 0,4.8 10,4.8"],
    "I": ["0,0 0,10"],
    "J": ["10,0 10,10~ 0,10~ 0,7"],
    "K": ["0,0 0,10 | 9.5,0 1.5,4.8 10,10"],
    "L": ["0,0 0,10 10,10"],
    "M": ["0,10 0,0 5,9 10,0 10,10"],
    "N": ["0,10 0,0 10,10 10,0"],
    "O": ["0,5 0,0~ 10,0~ 10,10~ 0,10~ 0,5"],
    "P": ["0,10 0,0 10,0~ 10,5.7~ 0,5.7"],
    "Q": [f"0,5 0,0~ 10,0~ 10,10~ 0,10~ 0,5 | {tail}" for tail in ("5.5,8 10,11.8", "5,10 6,12.5")],
    "R": ["0,10 0,0 10,0~ 10,5.3~ 0,5.3 | 4.5,5.3 10,10"],
    "S": ["10,2.5 10,0~ 0,0~ 0,3.8~ 10,6~ 10,10~ 0,10~ 0,7.4"],
    "T": ["0,0 10,0 | 5,0 5,10"],
    "U": ["0,0 0,10~ 10,10~ 10,0"],
    "V": ["0,0 5,10 10,0"],
    "W": ["0,0 2.3,10 5,0.5 7.7,10 10,0"],
    "X": ["0,0 10,10 | 10,0 0,10"],
    "Y": ["0,0 5,5.8 10,0 | 5,5.8 5,10"],
    "Z": ["0,0 10,0 0,10 10,10"],
    ":": ["0,3.5 0,3.8 | 0,9.7 0,10", "0,2.8 0,3 | 0,7.8 0,8"],
    "/": ["10,0 0,10", "10,-0.4 0,10.8"],
    "-": ["0,5.8 10,5.8"],
    ".": ["0,9.7 0,10"],
    ",": ["10,9.6 10,10.2 0,12"],
    "+": ["0,5.5 10,5.5 | 5,2.7 5,8.3"],
}
RELATIVE_WIDTHS = {"I": 0.0, ":": 0.0, ".": 0.0, ",": 0.15, "-": 0.6, "+": 1.3}
RELATIVE_WIDTHS |= {"4": 1.15, "M": 1.6, "W": 1.9, "A": 1.15, "X": 1.1}
DRAWN_EM = 40
OVERSAMPLING = 3
CAP_HEIGHT = 0.76

Points = NDArray[np.float64]


@dataclass(frozen=True)
class BoxyFace:
    seed: int
    pixels: int = 0

    def glyph(self, character: str, em: int, raster: Raster = "outline") -> Glyph | None:
        glyph = _glyph(self.seed, character, DRAWN_EM)
        if glyph is None or em == DRAWN_EM:
            return glyph
        scale, ink = em / DRAWN_EM, glyph.ink
        if ink.size:
            size = [max(1, round(length * scale)) for length in ink.shape[::-1]]
            ink = np.asarray(cv2.resize(ink, size, interpolation=cv2.INTER_AREA), np.uint8)
        bottom = round((glyph.top + len(glyph.ink)) * scale)
        return Glyph(ink, round(glyph.left * scale), bottom - len(ink), glyph.advance * scale)


def _stroke(form: str, scale: Points, radius: float) -> Points:
    words = form.split()
    corners = np.array([word.rstrip("~").split(",") for word in words], float) * scale
    points = []
    for i, corner in enumerate(corners):
        if not words[i].endswith("~"):
            points.append(corner)
            continue
        arms = [corners[i - 1] - corner, corners[i + 1] - corner]
        start, end = (arm * min(0.5, radius / np.hypot(*arm)) for arm in arms)
        points += [corner + start * (1 - t) ** 2 + end * t**2 for t in np.linspace(0, 1, 7)]
    return np.array(points)


@lru_cache(maxsize=100_000)
def _glyph(seed: int, character: str, em: int) -> Glyph | None:
    if character == " ":
        return Glyph(np.zeros((0, 0), np.uint8), 0, 0, em / 4)
    if character not in FORMS:
        return None
    rng = Random(seed)
    height = CAP_HEIGHT * em * OVERSAMPLING
    width = height * (rng.uniform(0.3, 0.6) if rng.random() < 0.7 else rng.uniform(0.6, 1.1))
    stem = min(width * rng.uniform(0.11, 0.43), height * rng.uniform(0.18, 0.28))
    bar = min(stem * rng.uniform(0.7, 1), height * 0.17)
    radius, gap = (width - stem) * rng.uniform(0.15, 0.6), height * rng.uniform(0.06, 0.2)
    flag, tabular = rng.uniform(0.12, 0.55), rng.random() < 0.4
    inner_width = (width - stem) * (flag if character == "1" else RELATIVE_WIDTHS.get(character, 1))
    cell = width if character == "1" and tabular else inner_width + stem
    form = Random(f"{seed}{character}").choice(FORMS[character])

    size = (round((inner_width + stem) / OVERSAMPLING) + 4, round(1.3 * em))
    canvas = np.zeros((size[1] * OVERSAMPLING, size[0] * OVERSAMPLING), np.uint8)
    corner = np.array([stem / 2 + OVERSAMPLING, em * OVERSAMPLING - height + bar / 2])
    scale = np.array([inner_width, height - bar]) / 10
    strokes = [
        (_stroke(part, scale, radius) + corner).round().astype(np.int32) for part in form.split("|")
    ]
    cv2.polylines(canvas, strokes, False, (255,))
    nib = cv2.getStructuringElement(
        rng.choice([cv2.MORPH_RECT, cv2.MORPH_ELLIPSE]), (round(stem) + 1, round(bar) + 1)
    )
    ink = cv2.resize(cv2.dilate(canvas, nib), size, interpolation=cv2.INTER_AREA).astype(np.uint8)
    left, top, columns, rows = cv2.boundingRect(ink)
    advance = (cell + gap * (1.4 if character in "1:I.," else 1)) / OVERSAMPLING
    ink = ink[top : top + rows, left : left + columns].copy()
    return Glyph(ink, round((advance - columns) / 2), top - em, advance)
