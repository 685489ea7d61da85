"""Draws a line of text, and damages it as screens, scaling and letter extraction do."""

from dataclasses import dataclass
from random import Random

import cv2
import numpy as np
from numpy.typing import NDArray

from .fonts import Face

HEIGHT = 32
EM = 40
# Each line is stretched to the nearest of these, so that a batch needs no padding. They cover every
# remainder by 4: a network that has seen only one invents a last character on the others.
WIDTHS = (15, 22, 29, 36, 45, 54, 64, 75, 89, 106, 124, 147, 173, 206, 244, 291, 346, 417)

Ink = NDArray[np.float32]


@dataclass(frozen=True)
class Look:
    """How a kind of text varies. The plain numbers are probabilities."""

    squeeze: tuple[float, float] = (0.85, 1.12)
    thickest: int = 2
    smallest_ink: int = 12
    loosely_framed: float = 0.07
    cluttered: float = 0.12


@dataclass(frozen=True)
class Line:
    """Ink from 0 to 1 at the network's height, and each character's left and right column."""

    ink: Ink
    text: str
    spans: NDArray[np.float32]


def draw(text: str, face: Face, look: Look, rng: Random) -> Line | None:
    """None when the face has none of the text, or the line comes out too long."""
    hinted = rng.random() < 0.06
    em = rng.choice([13, 14, 16, 18]) + 2 * (look.smallest_ink > 11) if hinted else EM
    thicken = 0 if hinted or rng.random() < 0.65 else rng.randint(1, look.thickest)
    line = _typeset(text, face, em, thicken, rng)
    if line is None:
        return None
    if not hinted:
        styled = _reproportion(_stroke(line.ink, thicken, rng), rng)
        line = _slant(Line(styled, line.text, line.spans), rng)
    line, ink_height = _frame(line, em, look, rng)
    scale, squeeze = 1.0, 1.0
    if not hinted:
        scale = min(1.0, rng.triangular(look.smallest_ink, 34, look.smallest_ink + 5) / ink_height)
        squeeze = rng.uniform(*look.squeeze) if rng.random() < 0.6 else 1.0
    rows, columns = line.ink.shape
    natural_width = columns * squeeze * HEIGHT / rows
    if natural_width > WIDTHS[-1] * 1.1:
        return None
    width = min(WIDTHS, key=lambda candidate: abs(candidate - natural_width))
    ink = _shrink(
        line.ink, max(2, round(columns * scale * squeeze)), max(2, round(rows * scale)), rng
    )
    ink = _tone(ink, rng)
    if rng.random() < look.cluttered:
        _add_clutter(ink, line.spans * (ink.shape[1] / columns), rng)
    ink = _resize(_add_noise(ink, rng), width, HEIGHT, cv2.INTER_LINEAR)
    return Line(ink, line.text, line.spans * np.float32(width / columns))


def _resize(ink: Ink, width: int, height: int, method: int) -> Ink:
    return np.asarray(cv2.resize(ink, (width, height), interpolation=method), np.float32)


def _blur(ink: Ink, sigma: float) -> Ink:
    return np.asarray(cv2.GaussianBlur(ink, (0, 0), sigma), np.float32)


def _dilate(ink: Ink, across: int, down: int) -> Ink:
    return np.asarray(cv2.dilate(ink, np.ones((down + 1, across + 1), np.uint8)), np.float32)


def _typeset(text: str, face: Face, em: int, thicken: int, rng: Random) -> Line | None:
    text = " ".join("".join(c for c in text if face.glyph(c, em)).split())
    glyphs = [glyph for c in text if (glyph := face.glyph(c, em))]
    if not glyphs:
        return None
    widest = 0.2 if text.isascii() else 0.6
    tracking = (
        em * (rng.uniform(-0.035, 0.07) if rng.random() < 0.9 else rng.uniform(0, widest))
        + thicken * 0.8
    )
    pen, places, spans = float(em), [], []
    for glyph in glyphs:
        places.append(max(0, round(pen) + glyph.left))
        advance = (
            glyph.advance
            if glyph.ink.size
            else glyph.advance * rng.uniform(0.9, 1.5) + max(tracking, 0)
        )
        spans.append((pen, pen + advance))
        pen += advance + tracking + rng.uniform(-0.012, 0.012) * em
    above = max(em, *(-glyph.top for glyph in glyphs)) + em // 4
    below = max(0, *(glyph.top + len(glyph.ink) for glyph in glyphs)) + em // 4
    right = max(x + glyph.ink.shape[1] for x, glyph in zip(places, glyphs, strict=True))
    canvas = np.zeros((above + below, right + em), np.uint8)
    for i, (x, glyph) in enumerate(zip(places, glyphs, strict=True)):
        rows, columns = glyph.ink.shape
        area = canvas[above + glyph.top : above + glyph.top + rows, x : x + columns]
        np.maximum(area, glyph.ink, out=area)
        if glyph.ink.size and not text[i].isalnum():
            # Full-width punctuation sits in a corner of its cell.
            left, _, inked, _ = cv2.boundingRect(glyph.ink)
            spans[i] = (x + left, x + left + inked)
    return Line(canvas.astype(np.float32) / np.float32(255), text, np.array(spans, np.float32))


def _stroke(ink: Ink, thicken: int, rng: Random) -> Ink:
    """Heavier strokes, and now and then an outline or a shadow."""
    # Thickening a face that is black already would close its counters.
    if thicken and cv2.erode(ink, np.ones((7, 7), np.uint8)).sum() < 0.03 * ink.sum():
        ink = _dilate(ink, thicken, rng.randint(0, thicken) if thicken > 2 else rng.randint(0, 1))
    elif rng.random() < 0.2:
        ink = _contrast(ink, rng)
    effect = rng.random()
    if effect < 0.035:
        reach = rng.choice([2, 3, 4])
        return _dilate(ink, reach, reach) - ink * np.float32(rng.uniform(0.45, 1))
    if effect < 0.06:
        shadow = np.roll(_blur(ink, 1.5), (rng.randint(0, 3), rng.randint(0, 3)), (0, 1))
        return np.asarray(np.maximum(ink, shadow * rng.uniform(0.2, 0.6)), np.float32)
    return ink


def _contrast(ink: Ink, rng: Random) -> Ink:
    """Thick uprights and thinner bars, as in display faces."""
    thinner = np.asarray(cv2.erode(ink, np.ones((rng.randint(2, 3), 1), np.uint8)), np.float32)
    uprights = np.asarray(cv2.erode(ink, np.ones((8, 1), np.uint8)), np.float32)
    bars = thinner if thinner.sum() > 0.72 * ink.sum() else ink
    return np.asarray(np.maximum(bars, _dilate(uprights, 2, 6) * rng.uniform(0.6, 1)), np.float32)


def _reproportion(ink: Ink, rng: Random) -> Ink:
    """Moves strokes a little while keeping them nearly straight, as another designer might."""
    if rng.random() > 0.45:
        return ink
    rows, columns = ink.shape
    noise, reach = np.random.default_rng(rng.getrandbits(32)), rng.uniform(0.8, 2.4)
    across = noise.uniform(-reach, reach, (3, 2 + columns // 11)).astype(np.float32)
    down = noise.uniform(-reach, reach, (rows // 10, 2 + columns // 45)).astype(np.float32)
    x = _resize(across, columns, rows, cv2.INTER_LINEAR) + np.arange(columns, dtype=np.float32)
    y = _resize(down, columns, rows, cv2.INTER_LINEAR) + np.arange(rows, dtype=np.float32)[:, None]
    return np.asarray(cv2.remap(ink, x, y, cv2.INTER_LINEAR), np.float32)


def _slant(line: Line, rng: Random) -> Line:
    if rng.random() > 0.12:
        return line
    rows, columns = line.ink.shape
    shear = rng.uniform(0.1, 0.28) if rng.random() < 0.6 else 0.0
    tilt = 0.0 if shear else rng.uniform(-4, 4) / columns
    matrix = np.array([[1, -shear, shear * rows * 0.6], [tilt, 1, -tilt * columns / 2]])
    return Line(
        np.asarray(cv2.warpAffine(line.ink, matrix, (columns, rows)), np.float32),
        line.text,
        line.spans,
    )


def _frame(line: Line, em: int, look: Look, rng: Random) -> tuple[Line, int]:
    """The line with margins from less than none to wide, and the height of its ink."""
    left, top, width, height = cv2.boundingRect((line.ink > 0.15 * line.ink.max()).astype(np.uint8))
    shortfall = max(0, em // 2 - height)
    top, height = top - shortfall // 2, height + shortfall
    loose = rng.random() < look.loosely_framed
    share = rng.uniform(0.36, 0.8) if loose else rng.triangular(0.6, 1.08, 0.94)
    rows = round(height / share)
    top -= round((rows - height) * rng.triangular(0, 1))
    wide = rng.choice([0.2, 0.2, 1, 1, 3]) if loose else 0.2
    before, after = (
        round(rows * (rng.uniform(0, wide) * rng.uniform(0.2, 1) - 0.015)) for _ in range(2)
    )
    shift = np.array([[1.0, 0, before - left], [0, 1, -top]])
    ink = cv2.warpAffine(
        line.ink, shift, (max(width + before + after, rows // 3), rows), flags=cv2.INTER_NEAREST
    )
    return Line(
        np.asarray(ink, np.float32), line.text, line.spans + np.float32(before - left)
    ), height


def _shrink(ink: Ink, width: int, height: int, rng: Random) -> Ink:
    aliased = rng.random() < 0.15 and 2 * height > len(ink)
    ink = _resize(ink, width, height, cv2.INTER_LINEAR if aliased else cv2.INTER_AREA)
    return _blur(ink, rng.uniform(0.35, 0.45 + height / 60)) if rng.random() < 0.15 else ink


def _tone(ink: Ink, rng: Random) -> Ink:
    """Cuts off faint edges and saturates strong ones, as letter extraction does; then fades."""
    ink = ink / max(float(ink.max()), 0.05)
    if rng.random() < 0.6:
        strokes = ink[ink > 0.1]
        typical = float(strokes.mean()) if strokes.size else 1.0
        floor, ceiling = (
            rng.uniform(0, 0.75) * typical,
            rng.uniform(0.75, 1.0) if rng.random() < 0.5 else 1.0,
        )
        ink = np.clip((ink - floor) / max(ceiling - floor, 0.2), 0, 1)
    elif rng.random() < 0.5:
        ink = ink ** rng.uniform(0.65, 1.4)
    if rng.random() < 0.1:
        ink = ink * (1 - _clouds(ink, rng) * rng.uniform(0.2, 0.6))
    return ink * rng.uniform(0.45, 1) if rng.random() < 0.25 else ink


def _clouds(ink: Ink, rng: Random) -> Ink:
    """Smooth noise from 0 to 1, the size of the line."""
    rows, columns = ink.shape
    cells = rng.randint(2, 5)
    coarse = np.random.default_rng(rng.getrandbits(32)).random(
        (cells, 2 + cells * columns // rows // 2), np.float32
    )
    return _resize(coarse, columns, rows, cv2.INTER_LINEAR)


def _add_clutter(ink: Ink, spans: NDArray[np.floating], rng: Random) -> None:
    """What a crop catches of its surroundings: a rule, specks, the edge of an icon."""
    rows, columns = ink.shape
    shade = (rng.uniform(0.25, 1) * float(ink.max()),)
    kind = rng.random()
    if kind < 0.3:
        y = rng.choice([0, 0, 1, rows - 2, rows - 1, rows - 1])
        start, end = (
            (0, columns) if rng.random() < 0.5 else sorted(rng.randrange(columns) for _ in range(2))
        )
        cv2.line(ink, (start, y), (end, y), shade)
    elif kind < 0.55:
        for _ in range(rng.randint(1, 4)):
            x, y = rng.choice(
                [(rng.randrange(columns), rng.choice([0, rows - 1])), (0, rng.randrange(rows))]
            )
            cv2.circle(ink, (rng.choice([x, columns - 1 - x]), y), rng.randint(0, 1), shade, -1)
    else:
        on_left = rng.random() < 0.5
        room = spans[0, 0] if on_left else columns - spans[-1, 1]
        reach = max(0.0, min(float(room) - 1, rows * 0.3))
        y, size = rng.uniform(0, rows), rng.uniform(0.1, 0.5) * rows
        if kind < 0.7:
            centre = (0 if on_left else columns - 1, round(y))
            axes = (round(rng.uniform(0, reach)), round(size))
            cv2.ellipse(ink, centre, axes, 0, rng.randrange(360), rng.randrange(360), shade)
            return
        corners = [
            (0.0, y - size),
            (rng.uniform(0, reach), y + rng.uniform(-size, size)),
            (0.0, y + size),
        ]
        points = (
            np.array([(x if on_left else columns - 1 - x, y) for x, y in corners])
            .round()
            .astype(np.int32)
        )
        cv2.fillPoly(ink, [points], shade)


def _add_noise(ink: Ink, rng: Random) -> Ink:
    if rng.random() < 0.12:
        paper = np.maximum(_clouds(ink, rng) - rng.uniform(0, 0.6), 0) * (
            rng.uniform(0.1, 0.55) * float(ink.max())
        )
        ink = ink + paper * (1 - ink)
    if rng.random() < 0.08:
        ink = ink + rng.uniform(0, 0.65) * (1 - ink)
    if rng.random() < 0.12:
        grain = np.random.default_rng(rng.getrandbits(32)).standard_normal(ink.shape, np.float32)
        ink = ink + grain * (rng.uniform(0.01, 0.1) * float(np.ptp(ink))) * (
            ink if rng.random() < 0.5 else 0.6
        )
    ink = np.clip(ink, 0, 1)
    if rng.random() < 0.08:
        _, jpeg = cv2.imencode(
            ".jpg", (ink * 255).astype(np.uint8), [cv2.IMWRITE_JPEG_QUALITY, rng.randint(35, 90)]
        )
        ink = np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_GRAYSCALE), np.float32) / np.float32(255)
    return ink.astype(np.float32)
