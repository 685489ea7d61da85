"""Paints set text on a canvas: its colours, outline or shadow, and what is drawn across it."""

from dataclasses import dataclass

import cv2
import numpy as np

from .dice import Dice
from .scenery import colour, lay
from .typeset import Ink, Plane

# The share of each neighbouring pixel that lights red, green and blue on a striped panel.
SUBPIXELS = np.array([[0.36, 0.62, 0.02], [0.12, 0.76, 0.12], [0.02, 0.62, 0.36]], np.float32)


@dataclass(frozen=True)
class Pen:
    fill: Plane
    edge: Plane
    effect: str  # "", "outline", "shadow", "relief" (a hard shadow) or "glow"
    reach: float  # of the effect, in heights of the ink
    fade: float  # from top to bottom, or the other way if negative
    subpixel: bool


def contrasting(level: float, need: float, channels: int, dice: Dice) -> Plane:
    for _ in range(12):
        paint = colour(dice, channels)
        if abs(float(paint.sum()) / channels - level) > need:
            return paint
    return np.full(channels, 255 if level < 128 else 0, np.float32)


def choose_pen(under: Plane, dice: Dice, edged: bool = False) -> Pen:
    """A pen that a person could read on this background."""
    channels = under.shape[2]
    means, deviations = cv2.meanStdDev(under)
    level, busy = float(means.mean()), float(deviations.mean())
    need = min(dice.spread(36, 160) + 2.2 * busy, max(level, 255 - level) * 0.9)
    fill = contrasting(level, need, channels, dice)
    if edged:
        effect = dice.pick({"outline": 5, "shadow": 1, "glow": 1})
    elif busy < 15:
        effect = dice.pick({"": 14, "outline": 1.3, "shadow": 1, "relief": 0.7, "glow": 0.4})
    else:
        effect = dice.pick(
            {"": 4 * (busy < 40), "outline": 3, "shadow": 1.2, "relief": 1, "glow": 1}
        )
    if effect == "outline" and dice.chance(0.4):
        fill = colour(dice, channels)  # the outline alone parts it from the background
    edge = colour(dice, channels) * 0.3 + (0 if fill.mean() > 125 else 178)
    if effect == "relief":
        edge = (edge + level) / 2
    if effect == "glow" and busy < 20:
        edge = (fill + level) / 2
    fade = dice.uniform(-0.4, 0.4) if dice.chance(0.08) else 0
    reach = dice.uniform(0.03, 0.22 if effect == "relief" else 0.12)
    return Pen(fill, edge, effect, reach, fade, not effect and dice.chance(0.2))


def _paint_effect(canvas: Plane, coverage: Plane, x: int, y: int, pen: Pen) -> None:
    reach = max(1, round(pen.reach * len(coverage)))
    room = 3 * reach
    halo: cv2.typing.MatLike = np.pad(coverage, room)
    is_cast = pen.effect in ("shadow", "relief")
    if not is_cast:
        halo = cv2.dilate(halo, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * reach + 1,) * 2))
    softness = {"outline": 0.5, "shadow": 0.6 * reach, "relief": 0.3, "glow": 1.3 * reach}[
        pen.effect
    ]
    halo = cv2.GaussianBlur(halo, (0, 0), softness) * (0.7 if pen.effect == "glow" else 1.0)
    offset = reach * is_cast - room
    lay(canvas, np.asarray(halo, np.float32), pen.edge, x + offset, y + offset)


def write(canvas: Plane, coverage: Plane, x: int, y: int, pen: Pen) -> None:
    if pen.effect:
        _paint_effect(canvas, coverage, x, y, pen)
    if pen.fade:
        ramp = np.linspace(1, 1 - abs(pen.fade), len(coverage), dtype=np.float32)[:, None]
        coverage = coverage * (ramp if pen.fade > 0 else ramp[::-1])
    if pen.subpixel:
        filters = SUBPIXELS if canvas.shape[2] == 3 else SUBPIXELS.mean(0, keepdims=True)
        padded = np.pad(coverage, ((0, 0), (1, 1)))
        lit = np.dstack([cv2.filter2D(padded, -1, taps[None]) for taps in filters])
        coverage, x = np.asarray(lit, np.float32), x - 1
    lay(canvas, coverage, pen.fill, x, y)


def bar(canvas: Plane, x1: int, y1: int, x2: int, y2: int, paint: Plane) -> None:
    canvas[max(y1, 0) : max(y2, 0), max(x1, 0) : max(x2, 0)] = paint


def legend(canvas: Plane, box: tuple[int, ...], gap: int, paint: Plane, dice: Dice) -> None:
    """A rule that runs up to both ends of a text, at the height of a dash."""
    x1, y1, x2, y2 = box
    top, width = round(y1 + (y2 - y1) * dice.uniform(0.4, 0.65)), dice.choice([1, 1, 2, 3])
    bar(canvas, x1 - gap - dice.randint(y2 - y1, 99 + y2 - y1), top, x1 - gap, top + width, paint)
    bar(canvas, x2 + gap, top, x2 + gap + 3 * (y2 - y1) + dice.randrange(200), top + width, paint)


def dashed_rule(canvas: Plane, box: tuple[int, ...], paint: Plane, dice: Dice) -> None:
    """Close under a text, and longer: its dashes are no underscores or points."""
    x1, y1, x2, y2 = box
    top, width = y2 + dice.randint(1, 2 + (y2 - y1) // 4), dice.randint(1, 1 + (y2 - y1) // 9)
    dash = width * dice.choice([1, 1, 3, 5])
    for x in range(x1 - dice.randint(4, 40), x2 + dice.randint(9, 99), dash + 2 * width):
        bar(canvas, x, top, x + dash, top + width, paint)


def gauge(canvas: Plane, box: tuple[int, int, int, int], dice: Dice) -> None:
    """A framed bar, lower than the figures that will lie across it."""
    x1, y1, x2, y2 = box
    rows, channels = y2 - y1, canvas.shape[2]
    height = max(3, round(rows * dice.uniform(0.35, 1.1)))
    top = y1 + round(dice.uniform(-0.1, 0.85) * rows)
    left, right = (x + round(rows * dice.uniform(*r)) for x, r in ((x1, (-6, 0.5)), (x2, (0, 2))))
    bar(canvas, left, top, right, top + height, colour(dice, channels) * 0.4)
    bar(
        canvas,
        left,
        top,
        dice.randint(left, max(left, right)),
        top + height,
        colour(dice, channels),
    )
    for inset in range(dice.choice([1, 1, 2])):
        corners = (left - inset, top - inset), (right + inset, top + height + inset)
        cv2.rectangle(canvas, *corners, colour(dice, channels).tolist())


def _baseline(coverage: Plane) -> int:
    density = coverage.sum(1)
    return int(np.flatnonzero(density > 0.4 * density.max())[-1]) + 1


def _underline_around_descenders(
    canvas: Plane, coverage: Plane, x: int, y: int, line: int, paint: Plane, dice: Dice
) -> None:
    """As browsers draw a link. The pieces between its gaps look like underscores."""
    top = _baseline(coverage) + line * dice.randint(1, 2)
    crossing = (coverage[top - 1 : top + line].sum(0, keepdims=True) > 0.3).astype(np.uint8)
    gaps = cv2.dilate(crossing, np.ones((1, 2 * line + 1), np.uint8))
    lay(canvas, np.repeat(gaps == 0, line, 0).astype(np.float32), paint, x, y + top)


def write_marked(
    canvas: Plane, ink: Ink, x: int, y: int, pen: Pen, level: float, dice: Dice, gauges: bool = True
) -> None:
    """Writes the text, now and then with a part selected, recoloured, underlined or boxed."""
    rows, columns = ink.coverage.shape
    channels, line = canvas.shape[2], max(1, rows // 14)
    marks = {"": 78, "selected": 4, "bar": 1.5 * gauges, "recoloured": 8, "under": 6, "struck": 1}
    mark = dice.pick(marks | {"caret": 2, "boxed": 1.2, "behind": 1.5, "link": 4, "key": 3})
    if not mark:
        return write(canvas, ink.coverage, x, y, pen)
    first = dice.randrange(len(ink.text))
    last = dice.choice([len(ink.text), dice.randint(first + 1, len(ink.text))])
    if mark == "key" or mark == "boxed" and dice.chance(0.5):  # an access key, or a reference
        first = 0 if dice.chance(0.4) else first
        last = first + 1
    start, end = (int(min(max(ink.edges[i], 0), columns)) for i in (first, last))
    other, pad = None, round(rows * dice.uniform(0.1, 0.4))
    if mark in ("selected", "bar"):
        if mark == "bar":  # a gauge ends anywhere, even within a character
            start, end, pad = -4 * rows, dice.randrange(columns), 2 * rows
        ground = contrasting(level, 30, channels, dice)
        bar(canvas, x + start, y - pad, x + end, y + rows + pad, ground)
        kept = abs(float(ground.mean() - pen.fill.mean())) > 70 and dice.chance(0.6)
        other = pen.fill if kept else contrasting(float(ground.mean()), 90, channels, dice)
    elif mark == "recoloured":
        faded = pen.fill + (level - pen.fill) * dice.uniform(0.3, 0.72)
        strong = abs(float(pen.fill.mean()) - level) > 100 and dice.chance(0.65)
        other = faded if strong else contrasting(level, 50, channels, dice)
    elif mark == "behind":  # a gauge or a rule that runs on behind the text
        top, shade = y + dice.randrange(rows), level + (pen.fill - level) * dice.uniform(-0.4, 0.4)
        bar(canvas, x - 3 * rows, top, x + columns + 3 * rows, top + dice.randint(1, 4), shade)
    if other is None:
        write(canvas, ink.coverage, x, y, pen)
    else:
        start, rest = max(start, 0), ink.coverage.copy()
        rest[:, start:end] = 0
        write(canvas, rest, x, y, pen)
        lay(canvas, ink.coverage[:, start:end], other, x + start, y)
    if mark == "link":
        _underline_around_descenders(canvas, ink.coverage, x, y, line, pen.fill, dice)
    elif mark == "key" and ink.text[first].isalnum():
        top = y + _baseline(ink.coverage) + line * dice.randint(1, 2)
        bar(canvas, x + start, top, x + end, top + line, pen.fill)
    elif mark in ("under", "struck"):
        top = y + round(
            rows * (dice.uniform(0.4, 0.6) if mark == "struck" else dice.uniform(0.84, 1.15))
        )
        # Under a lone space it would be an underscore.
        start = start if dice.chance(0.3) and ink.text[first:last].strip() else 0
        bar(canvas, x + start, top, x + end, top + line, pen.fill)
    elif mark == "caret":
        left = x + columns + dice.randint(1, 2) if dice.chance(0.6) else x - dice.randint(1, 3)
        bar(canvas, left, y - pad - 2, left + 1, y + rows + pad + 2, pen.fill)
    elif mark == "boxed":
        shade = ((pen.fill + level) / 2).tolist()
        cv2.rectangle(canvas, (x + start - 1, y - pad), (x + end, y + rows + pad), shade)
    return None
