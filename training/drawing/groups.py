"""Texts of one style, arranged as a list, a table, a paragraph or the like."""

import string
from dataclasses import replace

import numpy as np

from .lettering import Lettering
from .pen import Pen, bar, choose_pen, contrasting, dashed_rule, gauge, legend, write, write_marked
from .scenery import colour
from .screen import Box, Screen, overlap
from .typeset import Ink, Plane, Style, choose_style, phrase, slanted, typeset

# How likely each arrangement is, and the most rows and columns of texts that it has.
ARRANGEMENTS = {
    "label": (26, 1, 1),
    "badge": (28, 1, 1),
    "button": (11, 1, 3),
    "paragraph": (11, 7, 1),
    "list": (13, 8, 1),
    "menu": (10, 1, 6),
    "table": (9, 6, 4),
    "sheet": (5, 7, 4),
    "keys": (8, 3, 7),
    "title": (4, 2, 1),
}
# Alone, the first few are no more than strokes: only their neighbours tell that they are text.
LONE_HAN = [
    "日一二三四五六",
    "一二三四五六七八九十",
    "一一二二上下中大小左右人入力",
    "月火水木金土日",
]
LONE_OTHERS = [string.digits + "111", "SMTWTFS", string.ascii_uppercase, "so ne po mo we us as on"]


class Group:
    def __init__(self, screen: Screen, kind: Lettering, figures: Lettering, em: float) -> None:
        self.screen, self.kind, self.figures, self.dice = screen, kind, figures, screen.dice
        dice = self.dice
        self.arrangement = dice.pick({name: odds[0] for name, odds in ARRANGEMENTS.items()})
        if self.arrangement == "badge":
            self.kind = figures
        style = choose_style(self.kind, dice, em)
        # Letters that stand further apart would be runs of their own.
        self.style: Style = replace(style, tracking=min(style.tracking, 0.55))
        self.iconed = self.arrangement in (
            "label",
            "button",
            "list",
            "menu",
            "table",
        ) and dice.chance(0.33)
        self.ruled = dice.chance(0.6 if self.arrangement == "table" else 0.06)
        self.pen: Pen | None = None
        self.level = self.busy = 0.0

    def draw(self) -> None:
        dice, em, side = self.dice, self.style.em, self.screen.side
        _, rows, columns = ARRANGEMENTS[self.arrangement]
        rows, columns = dice.randint(min(rows, 2), rows), dice.randint(1, columns)
        if dice.chance(0.1 if self.kind.columns else 0.012):
            return self._draw_columns()
        if self.arrangement == "sheet":
            return self._draw_sheet(rows, max(columns, 2))
        if self.arrangement == "keys":
            return self._draw_keys(rows - 1, max(columns, 3))
        if self.arrangement == "paragraph" and dice.chance(0.3):
            return self._draw_solid(rows)
        left, top = (
            dice.randint(-30, side - 16) if dice.chance(0.9) else dice.randint(8, 40),
            dice.randint(-8 - rows * 6, side - 8),
        )
        pitch = em * (
            dice.uniform(1.0, 1.6) if self.arrangement == "paragraph" else dice.uniform(1.2, 2.6)
        )
        cell = em * dice.uniform(3, 8) * (self.arrangement == "table")
        gap = em * (dice.spread(0.4, 2.4) if self.ruled else dice.uniform(1.0, 2.4))
        for row in range(rows):
            x = left
            for column in range(columns):
                if x < side and top + row * pitch < side and (ink := self._ink(column, columns)):
                    y = round(top + row * pitch + (em - len(ink.coverage)) / 2)
                    x = self._place(ink, x, y, gap)
                x = round(max(x + gap, left + (column + 1) * cell))
        return None

    def _reserve(self, width: float, height: float) -> tuple[int, int] | None:
        """The top left corner of a free place of this size, which may stick out."""
        screen, dice = self.screen, self.dice
        for _ in range(3):
            x, y = (dice.randint(-25, max(screen.side - round(n / 2), 0)) for n in (width, height))
            if screen.claim((x, y, x + round(width), y + round(height)), self.style.em):
                return x, y
        return None

    def _write(self, coverage: Plane, x: float, y: float, found: list[Box]) -> None:
        left, top = round(x), round(y)
        box = (left, top, left + coverage.shape[1], top + len(coverage))
        write(self.screen.canvas, coverage, left, top, self._pen_for(self.screen.under(box)))
        found.append(box)

    def _set(self, text: str, style: Style | None = None) -> Plane | None:
        ink = typeset(text, self.kind, style or self.style, self.dice)
        return ink.coverage if ink else None

    def _sentence(self, parts: int) -> str:
        gap = "" if self.kind.columns else " "
        return gap.join(self.kind.write(self.dice) for _ in range(parts))

    def _draw_columns(self) -> None:
        """Chinese or Japanese from the top down, or any other text on its side."""
        dice, em, upright = self.dice, self.style.em, self.kind.columns
        style = replace(self.style, shear=0, squeeze=1, tracking=min(self.style.tracking, 0.2))
        style = replace(style, column="lying") if upright else style
        count = dice.choice([1, 1, 2, 3, 5, 8]) if upright else 1
        texts = [self._sentence(dice.choice([1, 2, 3]) if upright else 1) for _ in range(count)]
        lines = [c for t in texts if (c := self._set(t, style)) is not None]
        lines = [line for line in lines if line.shape[1] > 1.7 * len(line)]
        pitch = em * dice.uniform(1.25, 2.1)
        if not lines or not (
            at := self._reserve(pitch * len(lines), max(c.shape[1] for c in lines))
        ):
            return
        turn = -1 if upright else dice.choice([-1, 1])
        for i, line in enumerate(lines):
            x = at[0] + i * pitch + (pitch - len(line)) / 2
            self._write(np.ascontiguousarray(np.rot90(line, turn)), x, at[1], self.screen.columns)

    def _draw_solid(self, rows: int) -> None:
        """Lines with no leading between them."""
        dice = self.dice
        texts = [self._sentence(dice.choice([1, 2])) for _ in range(rows)]
        lines = [c for text in texts if (c := self._set(text)) is not None]
        if lines and (
            at := self._reserve(max(c.shape[1] for c in lines), sum(map(len, lines)) + 9)
        ):
            y, leading = at[1], dice.choice([-1, 0, 0, 1, 1, 2] if len(lines[0]) > 13 else [1, 2])
            for line in lines:
                self._write(line, at[0], y, self.screen.texts)
                y += len(line) + leading

    def _draw_keys(self, rows: int, columns: int) -> None:
        """Single characters at an even pitch, as in a calendar or on a keypad."""
        dice, em = self.dice, self.style.em
        pitch, leading = em * dice.uniform(1.9, 3.2), em * dice.uniform(1.6, 2.6)
        if not (at := self._reserve(pitch * columns, leading * rows)):
            return
        for row in range(rows):
            han = self.kind.columns and (row == 0 or dice.chance(0.3))
            pool = dice.choice(LONE_HAN if han else LONE_OTHERS[:1] * 3 + LONE_OTHERS)
            keys = pool.split() if " " in pool else [*pool]
            keys = keys if han and dice.chance(0.5) else dice.choices(keys, k=columns)
            for column, key in enumerate(keys[:columns]):
                if (ink := self._set(key)) is not None:
                    x = at[0] + (column + 0.5) * pitch - ink.shape[1] / 2
                    self._write(
                        ink, x, at[1] + (row + 0.5) * leading - len(ink) / 2, self.screen.texts
                    )

    def _draw_sheet(self, rows: int, columns: int) -> None:
        """Cells that nothing but a rule parts from their neighbours."""
        dice, em, canvas = self.dice, self.style.em, self.screen.canvas
        width, height = round(em * dice.uniform(3, 7)), round(em * dice.uniform(1.25, 2))
        if not (at := self._reserve(width * columns, height * rows)):
            return
        left, top, right, bottom = *at, at[0] + width * columns, at[1] + height * rows
        fill = self._pen_for(self.screen.under((left, top, right, bottom))).fill
        shade = self.level + (fill - self.level) * dice.spread(0.12, 1)
        for rule in range(left, right + 1, width):
            bar(canvas, rule, top, rule + 1, bottom, shade)
        for rule in range(top, bottom + 1, height) if dice.chance(0.85) else []:
            bar(canvas, left, rule, right, rule + 1, shade)
        pad = dice.randint(2, 6)
        for column in range(columns):
            kind = self.figures if dice.chance(0.7) else self.kind
            flush_right = dice.chance(0.3 if column % 2 else 0.8)
            for row in range(rows):
                text = kind.write(dice)[: 3 if kind.columns else 8].strip()
                ink = self._set(dice.choice("--–01") if dice.chance(0.15) else text)
                if ink is not None and ink.shape[1] < width - 2 * pad and len(ink) < height - 1:
                    x = width - pad - ink.shape[1] if flush_right else pad + 1
                    y = top + (row + 0.5) * height - len(ink) / 2 + 0.5
                    self._write(ink, left + column * width + x, y, self.screen.texts)

    def _text(self, column: int, columns: int) -> tuple[str, Style]:
        dice, kind = self.dice, self.kind
        numeric = self.arrangement == "table" and column > 0 and dice.chance(0.6)
        if self.arrangement == "paragraph":
            return self._sentence(2), self.style
        if self.arrangement == "title":
            return self._title()
        text, style = phrase(self.figures if numeric else kind, self.style, dice)
        if self.arrangement == "badge" or (numeric or kind is self.figures) and dice.chance(0.3):
            digit = dice.choice(string.digits + "111")
            marked = dice.choice([*"x×++----.1", "+ "]) + digit
            lone = {digit: 6, marked: 4, dice.choice(string.ascii_uppercase): 2.5}
            text = dice.pick(lone | {text[:4] + " ": 3.5, "- ": 1.5 * numeric}).strip()
            is_narrow = text.isdigit() and dice.chance(0.25)
            return text, replace(self.style, squeeze=0.5) if is_narrow else self.style
        if kind.columns and self.arrangement in ("label", "button") and dice.chance(0.12):
            return text[:1], style
        if columns > 1 or dice.chance(0.2):
            return text[: dice.randint(1, 4)] if kind.script == "cjk" else text.split(" ")[0], style
        return text, style

    def _title(self) -> tuple[str, Style]:
        """Letters far apart, or words around a large number."""
        dice, text = self.dice, self.kind.write(self.dice)
        word = "".join(filter(str.isalpha, text.split(" ")[0])).upper()[:9]
        if self.kind.script == "latin" and len(word) > 3 and self.style.em < 32:
            return word, replace(self.style, tracking=dice.uniform(0.3, 1.3))
        cut, gap = (3, "") if self.kind.script == "cjk" else (6, " ")
        parts = [text[:cut].strip(), str(dice.randint(0, 99)), text[cut : 2 * cut].strip()]
        return gap.join(filter(None, parts)), replace(self.style, stands_out=True)

    def _ink(self, column: int, columns: int) -> Ink | None:
        dice, (text, style) = self.dice, self._text(column, columns)
        is_text = any(map(str.isalnum, text)) or text == "-" and self.arrangement == "table"
        ink = typeset(text, self.kind, style, dice) if is_text else None
        if ink and self.arrangement in ("label", "badge") and dice.chance(0.04):
            rows, wide = ink.coverage.shape
            if rows > 11 and rows < wide < 2.5 * rows:
                return slanted(ink, dice.uniform(-1, 1) * min(24, 45 * rows / wide))
        return ink

    def _place(self, ink: Ink, left: int, y: int, gap: float) -> int:
        """Returns where it ends."""
        dice, screen, em = self.dice, self.screen, self.style.em
        rows, columns = map(int, ink.coverage.shape)
        icon = round(em * dice.uniform(0.9, 1.6)) * self.iconed
        lead = (icon + round(em * dice.uniform(0.15, 0.7))) * self.iconed
        framed = self.arrangement == "button" or self.arrangement == "badge" and dice.chance(0.7)
        # With next to no padding, a button is what the daemon makes of a tight crop.
        pad = dice.choice([dice.randint(0, 2), round(em * dice.uniform(0.15, 0.7))]) * framed
        reach = max(pad * dice.choice([1, 2]), (rows + 2 * pad - columns) // 2 * framed)
        reach += round(em * dice.uniform(0.4, 1.4)) * (framed and dice.chance(0.25))
        x = left + reach + lead
        outer, box = (
            (left, y - pad, x + columns + reach, y + rows + pad),
            (x, y, x + columns, y + rows),
        )
        if not screen.claim(outer, min(em, gap - 1)):
            return outer[2]
        backed = framed and self.arrangement == "badge" and dice.chance(0.5)
        if backed and columns > rows and dice.chance(0.4):
            gauge(screen.canvas, box, dice)
        elif backed:
            side = round(rows * dice.uniform(1.5, 3.5))
            spot = (x + columns // 2 - side // 2, y + rows // 2 - side // 2)
            if not any(
                overlap((*spot, spot[0] + side, spot[1] + side), b)
                for b in screen.texts + screen.columns
            ):
                screen.scenery.icon(screen.canvas, *spot, side, colour(dice, 3), dice)
        elif framed and columns < 1.2 * rows and dice.chance(0.55):  # a key's cap
            cap = (outer[0], outer[1] - 1, outer[2], outer[3] + 1)
            screen.panel(
                cap, 1 + rows // 6, contrasting(float(screen.under(cap).mean()), 90, 3, dice)
            )
        elif framed:
            screen.panel(outer, dice.choice([0, pad, 3 * pad]) if pad > 2 else 0)
        pen = self._pen_for(screen.under(box))
        pen = choose_pen(screen.under(box), dice, edged=True) if backed else pen
        if icon:
            screen.scenery.icon(
                screen.canvas, x - lead, y + (rows - icon) // 2, icon, pen.fill, dice
            )
        if self.ruled:
            shade = (pen.fill + self.level) / 2 if dice.chance(0.5) else pen.fill
            rule = left - round(gap / 2)
            bar(screen.canvas, rule, y - rows // 2, rule + 1, y + rows + rows // 3, shade)
            bar(screen.canvas, rule, y + rows + 2, outer[2] + round(gap), y + rows + 3, shade)
        if self.arrangement == "label" and dice.chance(0.07):
            legend(screen.canvas, box, round(em * dice.uniform(0.15, 0.7)), pen.fill, dice)
        elif self.arrangement == "label" and dice.chance(0.06):
            dashed_rule(screen.canvas, box, dice.choice([pen.fill, colour(dice, 3)]), dice)
        if self.arrangement in ("label", "button") and em > 19 and dice.chance(0.15):
            self._caption(box, pen)
        if columns > 2 * rows and dice.chance(0.5) and self.arrangement in ("label", "menu"):
            write_marked(screen.canvas, ink, x, y, pen, self.level, dice, gauges=False)
        else:
            write(screen.canvas, ink.coverage, x, y, pen)
        screen.texts.append(box)
        return outer[2]

    def _caption(self, box: Box, pen: Pen) -> None:
        """A far smaller line, close above or below."""
        dice, screen = self.dice, self.screen
        small = replace(self.style, em=max(9, self.style.em * dice.uniform(0.3, 0.55)))
        if ink := typeset(self.kind.write(dice)[:10], self.kind, small, dice):
            (rows, columns), gap = ink.coverage.shape, dice.randint(2, 5)
            x, y = box[0], dice.choice([box[1] - gap - rows, box[3] + gap])
            if screen.claim(place := (x, y, x + columns, y + rows), 1):
                write(screen.canvas, ink.coverage, x, y, pen)
                screen.texts.append(place)

    def _pen_for(self, under: Plane) -> Pen:
        """The group keeps its pen for as long as that shows."""
        level, busy = float(under.mean()), float(under[..., 1].std())
        if not self.pen or abs(level - self.level) > 12 or busy > self.busy + 10:
            self.pen, self.level, self.busy = choose_pen(under, self.dice), level, busy
        return self.pen
