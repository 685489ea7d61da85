"""Pages for a browser to set, each with the structure that a reader should find in it."""

import html
import random
import re
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import zip_longest

SUBJECTS = ["The baker", "Our driver", "A tired porter", "Every guest", "The old gardener"]
VERBS = ["carries", "counts", "forgets", "mends", "borrows", "polishes", "wraps"]
OBJECTS = ["the copper pans", "seven baskets", "a folded map", "the green shutters", "two benches"]
TIMES = ["before dawn", "on the way home", "after supper", "when the rain stops", "twice a week"]
NOUNS = ["Basket", "Candle", "Helmet", "Pepper", "Button", "Carpet", "Napkin", "Teapot", "Wrench"]
NOUNS += ["Garden", "Marble", "Ribbon", "Sponge", "Tunnel", "Magnet", "Pocket"]
GROUNDS = [("#fff", "#222"), ("#f4efe2", "#222"), ("#23262e", "#e4e4e4")]


@dataclass
class Page:
    body: str
    style: str = ""
    rows: list[str] | None = None  # in reading order; a paragraph is one, however it wraps
    cells: list[list[str]] | None = None
    code: str | None = None

    def markup(self, rng: random.Random, face: str) -> str:
        ground, ink = rng.choice(GROUNDS)
        return (
            f"<style>body{{margin:0;background:{ground};color:{ink};"
            f"font:{rng.randint(14, 19)}px/{rng.choice([1.3, 1.45, 1.6])} {face}}}"
            f"#page{{padding:24px;width:max-content}}{self.style}</style>"
            f"<div id=page>{self.body}</div>"
        )


def sentence(rng):
    return " ".join(map(rng.choice, (SUBJECTS, VERBS, OBJECTS, TIMES))) + "."


def prose(rng, count, least=2, most=4):
    return [" ".join(sentence(rng) for _ in range(rng.randint(least, most))) for _ in range(count)]


def title(rng, words=2):
    return " ".join(rng.sample(NOUNS, words))


def tags(name, texts):
    return "".join(f"<{name}>{html.escape(text)}</{name}>" for text in texts)


def columns(rng):
    """Two sections, each under a heading, between a bar and a footer."""
    body, rows = (
        "<nav><span>Harbour News</span><span>Sign in</span></nav>",
        ["Harbour News Sign in"],
    )
    for _ in range(2):
        heading, text = title(rng, rng.choice([2, 7])), prose(rng, rng.randint(3, 4))
        body += f"<h2>{heading}</h2><section>{tags('p', text)}</section>"
        rows += [heading, *text]
    style = (
        f"section{{width:960px;columns:{rng.randint(2, 3)};column-gap:{rng.choice([24, 40, 60])}px;"
        f"text-align:{rng.choice(['left', 'justify'])}}}"
        + rng.choice(["p{margin:0 0 1em}", "p{margin:0 0 .5em}", "p{margin:0;text-indent:1.5em}"])
        + "nav{display:flex;justify-content:space-between}footer{margin-top:3em}"
    )
    return Page(
        body + "<footer>Printed in the harbour</footer>", style, [*rows, "Printed in the harbour"]
    )


def sidebar(rng):
    links, heading, text = rng.sample(NOUNS, rng.randint(5, 9)), title(rng), prose(rng, 3)
    parts = [(f"<aside>{tags('div', links)}</aside>", links)]
    parts.insert(
        rng.randint(0, 1), (f"<main><h2>{heading}</h2>{tags('p', text)}</main>", [heading, *text])
    )
    style = (
        "#page{display:flex;gap:40px}main{width:560px}h2{margin:0}"
        f"aside div{{padding:{rng.choice([0, 3, 8])}px 0}}"
    )
    return Page("".join(body for body, _ in parts), style, [r for _, rows in parts for r in rows])


def windows(rng):
    body, rows = "", []
    for _ in range(2):
        name, items = title(rng), [title(rng, rng.randint(1, 3)) for _ in range(rng.randint(4, 7))]
        body += (
            f"<div class=window style='margin-top:{rng.choice([0, 0, 13, 45])}px'>"
            f"<header>{name}</header>{tags('div', items)}</div>"
        )
        rows += [name, *items]
    style = (
        f"#page{{display:flex;gap:{rng.choice([12, 30, 80])}px;"
        f"align-items:{rng.choice(['start', 'stretch'])};"
        f"background:{rng.choice(['#357', 'linear-gradient(30deg,#a53,#26a)', '#ddd'])}}}"
        ".window{width:380px;background:#fff;color:#111;overflow:hidden;"
        f"border:{rng.randint(0, 1)}px solid #666;border-radius:{rng.choice([0, 8])}px}}"
        ".window>*{padding:3px 12px}header{background:#c5d2e8}"
    )
    return Page(body, style, rows)


def rows_of(cells, style):
    body = "<table>" + "".join(f"<tr>{tags('td', row)}</tr>" for row in cells) + "</table>"
    return Page(body, style, [" ".join(row) for row in cells])


def form(rng):
    """Labels as long as lines of prose, with their values."""
    cells = [
        [sentence(rng)[:-1], rng.choice(["Enabled", "Never", f"{rng.randint(10, 99)} minutes"])]
        for _ in range(7)
    ]
    return rows_of(cells, f"td{{padding:{rng.choice([0, 2, 8])}px 24px}}")


def log(rng):
    cells = [[f"12:{10 + 3 * i}:07", sentence(rng).lower()[:-1]] for i in range(8)]
    return rows_of(cells, "td{padding:0 14px}")


def glossary(rng):
    cells = [[title(rng, 1), *prose(rng, 1, 1, 3)] for _ in range(5)]
    return rows_of(cells, "table{width:640px}td{padding:6px 20px;vertical-align:top}")


def chat(rng):
    text = prose(rng, 6, 1, 3)
    body = "".join(f"<p class={rng.choice(['mine', 'theirs'])}>{line}</p>" for line in text)
    style = "#page{width:760px}p{width:300px;padding:8px;border-radius:9px;background:#8884}"
    return Page(body, style + ".mine{margin-left:auto}", text)


def cards(rng):
    rows = [text for _ in range(3) for text in (title(rng), *prose(rng, 1, 2, 3))]
    body = "".join(f"<div><b>{rows[i]}</b><p>{rows[i + 1]}</p></div>" for i in range(0, 6, 2))
    return Page(body, "#page{display:flex;gap:44px}#page>div{width:270px}p{margin:.5em 0}", rows)


def table(rng, wraps=False):
    makers = {
        "Name": lambda: title(rng, rng.randint(1, 2)),
        "Count": lambda: rng.choice(["", *(str(rng.randint(10, 9999)) for _ in range(3))]),
        "Total cost": lambda: f"{rng.uniform(10, 9000):.2f}",
        "State": lambda: rng.choice(["", "", "sent back", "paid", "on hold"]),
        "Place": lambda: rng.choice(NOUNS),
    }
    if wraps:
        makers["Remark"] = lambda: rng.choice([sentence(rng), "None", "Same"])
    headings = ["Name", *rng.sample(list(makers)[1:], len(makers) - 1)]
    cells = [headings, *([makers[name]() for name in headings] for _ in range(rng.randint(5, 8)))]
    look = rng.choice(["ruled", "lined", "striped", "bare"])
    sides = rng.choice([5, 10]) if look == "ruled" else rng.choice([11, 18])
    style = f"table{{border-collapse:collapse}}td{{padding:{rng.choice([4, 8])}px {sides}px;"
    style += (
        f"vertical-align:{rng.choice(['top', 'middle'])};max-width:260px}}"
        + {
            "ruled": "td{border:1px solid #999}",
            "lined": "td{border-bottom:1px solid #999}",
            "striped": "tr:nth-child(odd){background:#8882}",
            "bare": "",
        }[look]
    )
    for i in range(1, len(headings) + 1):
        cell, align = f"td:nth-child({i})", rng.choice(["left", "right", "center"])
        style += f"{cell}{{text-align:{align};min-width:{rng.choice([0, 110])}px}}"
        if align == "right" and rng.random() < 0.5:
            style += f"tr:first-child {cell}{{text-align:left}}"
    return Page(rows_of(cells, "").body, style, cells=cells)


def wrapped_table(rng):
    return table(rng, wraps=True)


def code(rng, face="'DejaVu Sans Mono'"):
    lines, depth, step = [], 0, rng.choice([2, 4])
    for _ in range(14):
        a, b = (word.lower() for word in rng.sample(NOUNS, 2))
        line = rng.choice([f"if {a} > {b}:", f"for {a} in {b}:", f"{a} = {b}(12)", f"return {a}"])
        lines.append(" " * (step * depth) + line)
        depth = depth + 1 if line.endswith(":") else rng.randint(max(depth - 2, 0), depth)
        lines += [] if line.endswith(":") else [""] * rng.choice([0, 0, 0, 1, 1, 2])
    text = "\n".join(lines).rstrip()
    return Page(tags("pre", [text]), f"pre{{margin:0;font-family:{face}}}", code=text)


def proportional_code(rng):
    return code(rng, "inherit")


KINDS = [columns, sidebar, windows, form, log, glossary, chat, cards]
KINDS += [table, wrapped_table, code, proportional_code]


def photograph(tab, markup, path):
    tab.set_content(markup)
    tab.screenshot(path=path, clip=tab.locator("#page").bounding_box(), full_page=True)


def likeness(read, wanted):
    """Of two texts by their words, so that a misread letter costs little and a moved line much."""
    words = (re.findall(r"\w+", text.lower()) for text in (read, wanted))
    return SequenceMatcher(None, *words, autojunk=False).ratio()


def is_like(read, wanted):
    """An empty cell must be empty, and any other mostly right."""
    return SequenceMatcher(None, read, wanted).ratio() >= 0.7


def indents(text):
    return [len(line) - len(line.lstrip()) if line else None for line in text.splitlines()]


def marks(page, read):
    """What was right and what was not. `read(**options)` gives the reply: JSON, or else text."""
    if page.cells:
        got = [[cell["text"] for cell in row] for row in read(layout="table")["cells"]]
        return [
            len(mine) == len(row) and is_like(mine[i], cell)
            for row, mine in zip(page.cells, got + [[]] * len(page.cells), strict=False)
            for i, cell in enumerate(row)
        ]
    if page.code:
        pairs = zip_longest(indents(read(format="layout")), indents(page.code), fillvalue=-1)
        return [mine == wanted for mine, wanted in pairs]
    return [likeness(read()["text"], " ".join(page.rows)) >= 0.97]
