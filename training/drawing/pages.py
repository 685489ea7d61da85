"""Pages set by Chromium: real tables, forms, code, ruby and columns, with exact boxes."""

import html
from collections.abc import Iterator

import cv2
import numpy as np

from . import numbers, phrases
from .dice import Dice, Urn
from .lettering import Lettering
from .pen import contrasting
from .scenery import colour
from .scenes import Scene
from .typeset import Bytes
from .vocabulary import packaged

SIDE = 1024
FAMILIES = ["Liberation Sans", "DejaVu Sans", "Noto Sans", "Roboto", "Inter", "Cantarell", "Lato"]
FAMILIES += ["Open Sans", "Liberation Serif", "Noto Serif CJK JP", "Noto Sans CJK SC", "Carlito"]
MONOSPACED = ["DejaVu Sans Mono", "Liberation Mono", "JetBrains Mono", "Hack"]
STYLE = """body { margin: 4px; display: flex; flex-wrap: wrap; gap: 6px; overflow: hidden }
section { padding: 9px; flex: none } table { border-collapse: collapse } p { margin: 0 0 .6em }
td, button, .one { white-space: nowrap } button { font: inherit; margin: .3em } pre { margin: 0 }
.field { border: 1px solid #888; padding: 2px 4em 2px 4px }
.ruby { font-size: .9em; line-height: 1.1 }
.bare, .bare * { visibility: hidden; background: none !important; text-decoration: none !important }
.bare q, .bare q * { visibility: visible; color: black !important } q { quotes: none }"""
# The line boxes of each run, no thicker than the pitch of its lines, and whether it runs downwards.
FIND_RUNS = """() => [...document.querySelectorAll('q')].flatMap(q => {
    const style = getComputedStyle(q), down = style.writingMode != 'horizontal-tb';
    const pitch = parseFloat(style.lineHeight) || 999;
    return [...q.getClientRects()].map(r => {
        const spare = Math.max((down ? r.width : r.height) - pitch, 0) / 2;
        const [x, y] = down ? [spare, 0] : [0, spare];
        return [r.left + x, r.top + y, r.right - x, r.bottom - y, down];
    });
})"""


def _run(text: str) -> str:
    return f"<q>{html.escape(text)}</q>"


def _css(paint: np.typing.NDArray[np.floating]) -> str:
    return "rgb({:.0f},{:.0f},{:.0f})".format(*paint)


class _Author:
    """Writes the HTML of a page's sections."""

    def __init__(self, kind: Lettering, dice: Dice) -> None:
        self.kind, self.dice = kind, dice

    def words(self, longest: int) -> str:
        return _run(self.kind.write(self.dice)[: longest // (1 + self.kind.columns)].strip())

    def prose(self) -> str:
        dice = self.dice
        tags = dict.fromkeys(["b", "i", "u", "a href=#", "mark", "code", "small"], 1) | {"span": 25}
        parts = [(dice.pick(tags), self.kind.write(dice)) for _ in range(dice.randint(2, 12))]
        spans = (f"<{tag}>{html.escape(text)}</{tag.split()[0]}>" for tag, text in parts)
        return f"<q>{('' if self.kind.columns else ' ').join(spans)}</q>"

    def article(self) -> str:
        dice = self.dice
        style = f"columns:{dice.choice([1, 1, 2])};text-align:{dice.choice(['left', 'justify'])}"
        style += f";width:{dice.randint(16, 30)}em;column-gap:{dice.uniform(1.4, 3)}em"
        body = "".join(f"<p>{self.prose()}</p>" for _ in range(2))
        return f"<h2 style='margin:.2em 0'>{self.words(16)}</h2><div style='{style}'>{body}</div>"

    def vertical(self) -> str:
        if not self.kind.columns:
            return self.article()
        style = (
            f"writing-mode:vertical-rl;text-orientation:upright;height:{self.dice.randint(6, 22)}em"
        )
        return f"<div style='{style};line-height:{self.dice.uniform(1.3, 2)}'>{self.prose()}</div>"

    def table(self) -> str:
        dice = self.dice
        ruled, striped = dice.chance(0.6), dice.chance(0.3)
        pad = dice.uniform(0.15, 0.8) if ruled else dice.uniform(0.6, 1.2)
        style = f"padding:{dice.randint(0, 6)}px {pad}em"
        style += f";border:{int(ruled)}px solid #888{dice.choice('4f')}"
        columns = [(dice.chance(0.6), dice.choice(["left", "right", "center"])) for _ in range(4)]

        def cell(numeric: bool, align: str) -> str:
            value = dice.pick({numbers.number(dice): 5, numbers.integer(dice, 2): 4, "-": 1, "": 1})
            content = _run(value) if numeric else self.words(10)
            return f"<td style='{style};text-align:{align}'>{content}"

        rows = (
            f"<tr style='background:#888{3 * (striped and n % 2)}'>"
            + "".join(cell(*c) for c in columns)
            for n in range(dice.randint(3, 8))
        )
        return f"<table>{''.join(rows)}</table>"

    def form(self) -> str:
        dice, rows = self.dice, []
        for _ in range(dice.randint(3, 8)):
            tick = (
                f"<input type={dice.choice(['checkbox', 'radio'])} {dice.choice(['checked', ''])}>"
            )
            field = f"<span class=field>{_run(numbers.integer(dice, 3))}</span>"
            widget = dice.choice(
                [
                    "<input type=range>",
                    "<select><option></select>",
                    "<progress value=.4></progress>",
                    field,
                    field,
                ]
            )
            choices = [f"{tick} {self.words(24)}", f"{self.words(14)} &emsp; {widget}"]
            choices.append("".join(f"<button>{self.words(8)}</button>" for _ in range(3)))
            rows.append(f"<p class=one>{dice.choice(choices)}</p>")
        return "".join(rows)

    def listing(self) -> str:
        marker = self.dice.choice(
            ["disc", "square", "circle", "disclosure-closed", "disclosure-open"]
        )
        items = "".join(f"<li class=one>{self.words(30)}" for _ in range(self.dice.randint(2, 7)))
        return f"<ul style='list-style:{marker};margin:0'>{items}</ul>"

    def code(self) -> str:
        dice, rows, numbered = self.dice, [], self.dice.chance(0.4)
        for n in range(first := dice.choice([1, 1, 95]), first + dice.randint(4, 12)):
            line = (
                dice.choice(["}", "{", "});", ")", "]"])
                if dice.chance(0.15)
                else phrases.code(dice)
            )
            number = f"<span style='opacity:.6'>{' ' * (3 - len(str(n)))}{_run(str(n))}</span>  "
            rows.append(number * numbered + "    " * dice.randint(0, 2) + _run(line))
        body = "\n".join(rows)
        return f"<pre style=\"font-family:'{dice.choice(MONOSPACED)}'\">{body}</pre>"

    def ruby(self) -> str:
        if not self.kind.columns:
            return self.code()
        kana = [chr(code) for code in range(0x3042, 0x3094)]
        rows = (
            f"<div class='one ruby' style='padding-left:{self.dice.uniform(0, 3)}em'>"
            f"{_run(''.join(self.dice.choices(kana, k=3)))}</div>"
            f"<p class=one style='font-size:1.8em;line-height:1.1'>{self.words(18)}</p>"
            for _ in range(3)
        )
        return "".join(rows)

    def section(self) -> str:
        dice = self.dice
        ground = colour(dice, 3)
        paint = contrasting(float(ground.mean()), 100, 3, dice)
        style = f"background:{_css(ground)};color:{_css(paint)};"
        style += f"font:{dice.triangular(11, 24, 13):.0f}px/{dice.uniform(1.2, 1.7):.2f}"
        style += f" '{dice.choice(FAMILIES)}'"
        kinds = {self.article: 3, self.vertical: 2, self.table: 3, self.form: 3, self.listing: 1.5}
        body = dice.pick(kinds | {self.code: 2, self.ruby: 1})()
        return f'<section style="{style}">{body}</section>'


def _decoded(png: bytes) -> Bytes:
    return np.asarray(cv2.imdecode(np.frombuffer(png, np.uint8), cv2.IMREAD_COLOR), np.uint8)


def _scene(rgb: Bytes, bare: Bytes, lines: list[list[float]], zoom: float) -> Scene:
    """`bare` shows the text alone, so that each line's box can be cut down to its ink."""
    scene, inked = Scene(rgb, [], []), (bare.min(2) < 200).astype(np.uint8)
    for *corners, down in lines:
        x1, y1, x2, y2 = (max(round(zoom * v), 0) for v in corners)
        if (area := inked[y1:y2, x1:x2]).any():
            x, y, width, height = cv2.boundingRect(area)
            lack = max(0.42 * (y2 - y1) - height, 0) / 2 * (not down)  # a dash gets a letter's box
            box = (x1 + x, y1 + y - lack, x1 + x + width, y1 + y + height + lack)
            (scene.columns if down and height > 1.7 * width else scene.rows).append(box)
    return scene


def set_pages(kinds: Urn[Lettering], count: int, dice: Dice) -> Iterator[Scene]:
    from playwright.sync_api import sync_playwright  # only this recipe needs it

    with sync_playwright() as playwright:
        program = packaged("/usr/bin/chromium", "chromium")
        browser = playwright.chromium.launch(executable_path=program, args=["--disable-gpu"])
        for zoom in (1, 1, 1.25, 2):
            side = round(SIDE / zoom)
            page = browser.new_page(
                viewport={"width": side, "height": side}, device_scale_factor=zoom
            )
            for _ in range(count // 4):
                sections = (
                    _Author(kinds.draw(dice), dice).section() for _ in range(round(18 / zoom**2))
                )
                page.set_content(f"<!doctype html><style>{STYLE}</style><body>{''.join(sections)}")
                rgb, lines = _decoded(page.screenshot()), page.evaluate(FIND_RUNS)
                page.evaluate("document.body.className = 'bare'")
                yield _scene(rgb, _decoded(page.screenshot()), lines, zoom)
        browser.close()
