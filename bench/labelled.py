"""Folders of labelled pictures, and what counts as reading one right. See docs/performance.md."""

import io
import json
import unicodedata
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from PIL import Image

MODEL_OF_LANGUAGE = {"zh": "cnocr", "latin": "en"}  # any other language is a model's name
SAME_SIGNS = {"'": "‘’", '"': "“”", "-": "–—−", "·": "・•", "~": "〜"}
FOLD = {ord(form): sign for sign, forms in SAME_SIGNS.items() for form in forms}


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @staticmethod
    def around(corners: list[list[float]]) -> "Box":
        xs, ys = zip(*corners, strict=True)
        return Box(min(xs), min(ys), max(xs), max(ys))

    def holds(self, x: float, y: float) -> bool:
        return self.left <= x <= self.right and self.top <= y <= self.bottom

    def meets(self, other: "Box") -> bool:
        """By over half the height of the lower, and a third of the width of the narrower."""
        height = min(box.bottom - box.top for box in (self, other))
        width = min(box.right - box.left for box in (self, other))
        rows = min(self.bottom, other.bottom) - max(self.top, other.top)
        columns = min(self.right, other.right) - max(self.left, other.left)
        return 2 * rows > height and 3 * columns > width

    def __str__(self) -> str:
        return ",".join(str(round(edge)) for edge in self)


class Run(NamedTuple):
    box: Box
    text: str


@dataclass
class Screen:
    path: Path
    model: str
    group: str
    lines: list[Run]
    ignored: list[Box]


@dataclass
class Verdict:
    counts: Counter[str] = field(default_factory=Counter)
    misses: list[str] = field(default_factory=list)

    def add(self, other: "Verdict") -> None:
        self.counts.update(other.counts)
        self.misses += other.misses


def png(image: Image.Image) -> bytes:
    file = io.BytesIO()
    image.save(file, "PNG")
    return file.getvalue()


def records(file: Path) -> list[dict[str, Any]]:
    return [json.loads(row) for row in file.read_text("utf-8-sig").split("\n") if row.strip()]


def load_screens(folder: Path) -> list[Screen]:
    return [
        Screen(
            folder / record["image"],
            MODEL_OF_LANGUAGE.get(record["language"], record["language"]),
            record.get("group", ""),
            [Run(Box(*x["box"]), x["text"]) for x in record["lines"] if not x.get("ignore")],
            [Box(*x["box"]) for x in record["lines"] if x.get("ignore")],
        )
        for record in records(folder / "screens.jsonl")
    ]


def runs_of(reply: dict[str, Any]) -> list[Run]:
    return [Run(Box.around(result["position"]), result["text"]) for result in reply["results"]]


def screen_form(text: str) -> str:
    """What is compared of a screen's line: a label's author cannot tell like signs apart."""
    return "".join(unicodedata.normalize("NFKC", text).translate(FOLD).split())


def crop_form(text: str, model: str) -> str:
    """What is compared of a crop's text. Only Latin script has spaces that one can be sure of."""
    words = unicodedata.normalize("NFKC", text).replace("’", "'").split()
    return " ".join(words) if model == "en" else "".join(words)


def judge_screen(screen: Screen, results: list[Run]) -> Verdict:
    runs = [Run(box, form) for box, text in results if (form := screen_form(text))]
    runs.sort(key=lambda run: run.box.left)
    marked = [line.box for line in screen.lines] + screen.ignored
    boxes_met = {run: sum(map(run.box.meets, marked)) for run in runs}
    verdict = Verdict(Counter(screens=1, lines=len(screen.lines)))
    for box, text in screen.lines:
        wanted, pieces = screen_form(text), [run for run in runs if run.box.meets(box)]
        got = "".join(piece.text for piece in pieces)
        takes_in_neighbour = any(boxes_met[piece] > 1 for piece in pieces)
        if wanted in (piece.text for piece in pieces):
            verdict.counts.update(["read", "alone"])
        elif got == wanted or (takes_in_neighbour and wanted in got):
            verdict.counts.update(["read"])
            verdict.misses.append(f"{screen.path.name} {box}: {wanted!r} is not alone")
        else:
            verdict.misses.append(f"{screen.path.name} {box}: {wanted!r} read as {got!r}")
    junk = [run for run in runs if not boxes_met[run]]
    verdict.counts["junk"] = len(junk)
    verdict.misses += [f"{screen.path.name} {box}: junk {text!r}" for box, text in junk]
    return verdict
