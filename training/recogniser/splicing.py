"""New lines from a few crops: their characters are cut apart, and set in other orders.

A network then cannot learn the crops' words by heart, and sees a rare letter as often as any.
"""

import unicodedata
from collections import defaultdict
from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np
from numpy.typing import NDArray

from ..charsets import UNKNOWN
from ..drawing.dice import Dice, Urn
from ..drawing.typeset import Plane
from .crops import Crop
from .rehearsal import PillowsFace

# In rows of a piece: its height, its baseline, and how high a capital stands on that.
ROWS, BASELINE, CAPITAL = 64, 44, 30
SMALL_LETTER = 0.7  # of a capital's height
INK = 0.4  # of the crop's contrast
# Made-up glyphs in the crops' style are labelled unknown. Without them, a letter that no crop
# shows would be taken, with certainty, for the nearest one that a crop does.
STRANGERS = 0.08
ALIKE = 0.8  # the correlation at which a made-up glyph is a real one after all


@dataclass(frozen=True)
class Piece:
    ink: Plane  # 0 for the background, up to 1
    character: str


def middles(log_p: NDArray[np.float32], rows: list[int]) -> list[float]:
    """The frame of each character on CTC's best path through [frames, classes], in 0 to 1."""
    states = np.zeros(2 * len(rows) + 1, int)
    states[1::2] = rows
    may_skip = np.append([False, False], states[2:] != states[:-2])
    best, steps = np.append([0.0, -np.inf], np.full(len(states) - 2, -np.inf)), []
    for frame in log_p:
        before = np.append([-np.inf, -np.inf], best)
        ways = np.stack([best, before[1:-1], np.where(may_skip, before[:-2], -np.inf)])
        steps.append(ways.argmax(0))
        best = ways.max(0) + frame[states]
    state, frames = len(states) - 2 + int(best[-2:].argmax()), defaultdict(list)
    for number in reversed(range(len(log_p))):
        frames[state].append(number + 0.5)
        state -= steps[number][state]
    return [float(np.mean(frames[2 * i + 1])) / len(log_p) for i in range(len(rows))]


def _ink_of(crop: Crop) -> Plane:
    ink = crop.grey.astype(np.float32) - np.median(crop.border())
    darkest, lightest = np.percentile(ink, [1, 99])
    return np.asarray(ink / (max(lightest, 1) if lightest > -darkest else darkest), np.float32)


def _sheared(ink: Plane, slant: float) -> Plane:
    """About its middle row; a positive slant leans it to the right."""
    rows, columns = ink.shape
    matrix = np.array([[1, -slant, slant * rows / 2], [0, 1, 0]])
    return np.asarray(
        cv2.warpAffine(ink, matrix, (columns, rows), flags=cv2.INTER_CUBIC), np.float32
    )


def slant_of(crops: list[Crop]) -> float:
    """That which, undone, gathers the ink into the fewest columns."""
    inks = [_ink_of(crop).clip(0, 1) for crop in crops]
    slants = np.linspace(-0.2, 0.7, 19)
    gathered = [sum(np.square(_sheared(ink, -s).sum(0)).sum() for ink in inks) for s in slants]
    return float(slants[np.argmax(gathered)])


def _usual_width(character: str) -> float:
    glyph = PillowsFace().glyph(character, CAPITAL)
    return glyph.advance if glyph else CAPITAL * (0.6 if character < "\u2e80" else 1)


def _cuts(ink: Plane, text: str, places: list[float]) -> list[int]:
    """Between two characters, a column with little ink, near where their usual widths put it."""
    inked = np.flatnonzero(ink.max(0) > INK)
    profile, cuts = np.abs(ink).sum(0) / len(ink), [max(int(inked[0]) - 1, 0)]
    spans = pairwise(place * len(profile) for place in places)
    for (left, right), (first, second) in zip(
        spans, pairwise(map(_usual_width, text)), strict=True
    ):
        columns = np.arange(int(left), min(int(right) + 1, len(profile)))
        astray = (columns + 0.5 - left) / (right - left) - first / (first + second)
        cuts.append(int(columns[np.argmin(profile[columns] + 2 * astray**2)]))
    return [*cuts, min(int(inked[-1]) + 2, len(profile))]


def _share_of_capital(character: str) -> float | None:
    """How high it stands on the baseline, if that is known."""
    if character in "acemnorsuvwxz":
        return SMALL_LETTER
    stands = character in "bdhikl" or unicodedata.category(character) in ("Lu", "Nd", "Lo")
    return 1 if stands and character not in "JQ" else None


def cut_apart(crop: Crop, places: list[float], slant: float) -> list[Piece]:
    """Its characters, upright, at one size and on one baseline; none if those cannot be told."""
    ink = _sheared(_ink_of(crop), -slant)
    if ink.max() <= INK:
        return []
    spans = list(pairwise(_cuts(ink, crop.text, places)))
    bottoms, capitals = [], []
    for character, (left, right) in zip(crop.text, spans, strict=True):
        rows = np.flatnonzero((ink[:, left:right] > INK).any(1))
        if right <= left or (character != " " and not len(rows)):
            return []
        if share := _share_of_capital(character):
            bottoms.append(rows[-1] + 1)
            capitals.append((rows[-1] + 1 - rows[0]) / share)
    if not bottoms:
        return []
    scale = CAPITAL / float(np.median(capitals))
    method = cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
    scaled = cv2.resize(ink, None, fx=scale, fy=scale, interpolation=method)
    top = ROWS + round(float(np.median(bottoms)) * scale) - BASELINE
    level = np.pad(np.asarray(scaled, np.float32), ((ROWS, ROWS), (0, 2)))[top : top + ROWS]
    return [
        Piece(level[:, round(left * scale) : max(round(right * scale), round(left * scale) + 1)], c)
        for c, (left, right) in zip(crop.text, spans, strict=True)
    ]


def _outline(ink: Plane) -> Plane:
    """Coarse, of length 1, and so fit to be correlated."""
    coarse = cv2.GaussianBlur(cv2.resize(ink, (8, 16), interpolation=cv2.INTER_AREA), (3, 3), 0.6)
    centred = (coarse - coarse.mean()).ravel()
    return np.asarray(centred / (np.linalg.norm(centred) + 1e-6), np.float32)


class Splicer:
    def __init__(self, texts: list[str], pieces: list[Piece], slant: float) -> None:
        self.texts, self.slant = texts, slant
        self.pieces: dict[str, list[Plane]] = defaultdict(list)
        for piece in pieces:
            self.pieces[piece.character].append(piece.ink)
        weights: dict[str, dict[str, float]] = defaultdict(dict)
        for character, inks in self.pieces.items():
            weights[unicodedata.category(character)][character] = len(inks) ** 0.3
        self.alike = {kind: Urn(characters) for kind, characters in weights.items()}
        self.letters = [piece.ink for piece in pieces if piece.character.isalnum()]
        self.outlines = np.array([_outline(ink) for ink in self.letters])

    def _stranger(self, like: Plane, dice: Dice) -> Plane | None:
        """The glyph turned over, or with a part of another."""
        other = cv2.resize(dice.choice(self.letters), like.shape[::-1])
        inked = np.flatnonzero((like > INK).any(1))
        if not len(inked):
            return None
        top, bottom = inked[0], inked[-1] + 1
        ink = like.copy()
        way = dice.randrange(3)
        if way == 0:
            ink[top:bottom] = like[top:bottom][:: dice.choice([1, -1]), ::-1]
        elif way == 1:
            middle = round(top + (bottom - top) * dice.uniform(0.35, 0.65))
            ink[middle:] = other[middle:]
        else:
            middle = round(ink.shape[1] * dice.uniform(0.35, 0.65))
            ink[:, middle:] = other[:, middle:]
        return ink if (self.outlines @ _outline(ink)).max() < ALIKE else None

    def _piece_like(self, character: str, dice: Dice) -> Piece | None:
        """Mostly another of its kind: a capital for a capital, a digit for a digit."""
        alike = self.alike.get(unicodedata.category(character))
        if alike and (character not in self.pieces or dice.chance(0.75)):
            character = alike.draw(dice)
        if character not in self.pieces:
            return None
        ink = dice.choice(self.pieces[character])
        if character.isalnum() and dice.chance(STRANGERS * (3 if character.isupper() else 1)):
            for _ in range(5):
                if (stranger := self._stranger(ink, dice)) is not None:
                    return Piece(stranger, UNKNOWN)
        return Piece(ink, character)

    def crop(self, dice: Dice) -> Crop | None:
        """A line in the pattern of one of the texts."""
        chosen = (self._piece_like(character, dice) for character in dice.choice(self.texts))
        pieces = [piece for piece in chosen if piece]
        text = "".join(piece.character for piece in pieces)
        if not text or text != " ".join(text.split()):
            return None
        ink = np.hstack([piece.ink for piece in pieces])
        rows = np.flatnonzero((ink > INK).any(1))
        if not len(rows):
            return None
        margin = 6 + round(abs(self.slant) * CAPITAL / 2)
        ink = np.pad(ink[max(rows[0] - 6, 0) : rows[-1] + 7], ((0, 0), (margin, margin)))
        ink = _sheared(ink, self.slant)
        low, high = float(ink.min()), float(ink.max())
        return Crop(np.asarray((high - ink) * (255 / (high - low)), np.uint8), text)
