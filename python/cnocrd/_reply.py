"""The reply of the HTTP API, as objects. Positions are pixels of the whole picture."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from itertools import dropwhile
from typing import Any, Sequence, Sized, Union, cast  # noqa: UP035

from ._library import Error


@dataclass
class Char:
    text: str
    score: float
    x: tuple[int, int] | None
    """Its rough left and right edges; None in vertical text."""
    y: tuple[int, int] | None = None
    """In vertical text, its rough top and bottom."""


@dataclass
class Word:
    text: str
    score: float
    box: tuple[int, int, int, int]
    """Left, top, right and bottom."""


@dataclass
class Cell:
    """An empty one has neither score nor box."""

    text: str
    score: float | None
    box: tuple[int, int, int, int] | None


@dataclass
class Candidate:
    text: str
    score: float


@dataclass
class Match:
    status: str
    """One of "matched", "ambiguous" and "none"."""
    candidates: list[Candidate]


@dataclass
class Result:
    """A row of text, or with layout="screen" a label, button or cell."""

    text: str
    score: float
    position: list[tuple[int, int]]
    """Its corners, clockwise from the top left."""
    row: int
    chars: list[Char] = field(repr=False)
    match: Match | None
    block: int = 0
    """The number of its paragraph or other group, in reading order."""
    words: list[Word] = field(default_factory=list, repr=False)
    vertical: bool = False
    ruby: list[Word] = field(default_factory=list, repr=False)
    """Its furigana, which are no part of `text`."""

    @property
    def box(self) -> tuple[int, int, int, int]:
        """Left, top, right and bottom."""
        xs, ys = zip(*self.position)
        return min(xs), min(ys), max(xs), max(ys)

    @property
    def center(self) -> tuple[int, int]:
        left, top, right, bottom = self.box
        return (left + right) // 2, (top + bottom) // 2


@dataclass
class Found:
    """A place where a text of `find` stands."""

    query: str
    text: str
    score: float
    box: tuple[int, int, int, int]
    """Left, top, right and bottom."""
    center: tuple[int, int]
    result: int | None = None
    """The index of the result that it starts in; None if `min_score` left that out."""


@dataclass
class Reply:
    model: str
    origin: str
    text: str
    score: float | None
    """That of the weakest character; None if there is no text."""
    results: list[Result]
    match: Match | None
    found: list[Found]
    warnings: list[str]
    previews: list[str] = field(repr=False)
    json: str = field(repr=False)
    """All of it, as POST /ocr gives it."""
    cells: list[list[Cell]] = field(default_factory=list)
    """With layout="table", its rows."""
    formatted: str = field(default="", repr=False)
    """In the `format` that was asked for, such as "layout", "tsv" or "hocr"."""

    def right_of(self, place: Place) -> Result | None:
        """The nearest text to the right of a place, a result or a box, on its line.

        If the place's own result goes on, as in "Total: 42", that is the rest of it.
        """
        left, top, right, bottom = _box_of(place)
        on_line = [r for r in self.results if _share(r.box[1::2], (top, bottom)) >= 0.5]
        beyond = [r if r.box[0] > (left + right) / 2 else _rest(r, right) for r in on_line]
        nearest = (r for r in beyond if r and r.center[0] > right)
        return min(nearest, key=lambda result: result.box[0], default=None)

    def below(self, place: Place) -> Result | None:
        """The nearest text under a place, a result or a box. Of a row, that most squarely under."""
        left, top, right, bottom = _box_of(place)
        reach = (left - (bottom - top), right + (bottom - top))
        under = [r for r in self.results if r.center[1] > bottom and _share(r.box[::2], reach) > 0]
        if not under:
            return None
        first = min(under, key=lambda result: result.box[1])
        row = (r for r in under if _share(r.box[1::2], first.box[1::2]) >= 0.5)
        return max(row, key=lambda result: _share(result.box[::2], (left, right)))


Place = Union[Found, Result, Word, Cell, Sequence[int]]


def _box_of(place: Place) -> Sequence[int]:
    box: Any = getattr(place, "box", place)
    if isinstance(box, str) or not isinstance(box, Sized) or len(box) != 4:
        raise Error("bad_option", f"need a found place, a result or a box, not {place!r}")
    return cast(Sequence[int], box)


def _share(a: Sequence[int], b: Sequence[int]) -> float:
    """What two spans have in common, as a share of the shorter; under 0 if they are apart."""
    return (min(a[1], b[1]) - max(a[0], b[0])) / max(min(a[1] - a[0], b[1] - b[0]), 1)


def _rest(result: Result, edge: int) -> Result | None:
    """The part to the right of an edge, without the colon that ends a label."""
    beyond = (c for c in result.chars if c.x and sum(c.x) / 2 > edge)
    chars = list(dropwhile(lambda char: char.text in " :：", beyond))
    if not chars:
        return None
    text, score = "".join(c.text for c in chars), min(c.score for c in chars)
    left, (_, top, right, bottom) = min(c.x[0] for c in chars if c.x), result.box
    corners = [(left, top), (right, top), (right, bottom), (left, bottom)]
    words = [word for word in result.words if word.box[2] > left and word.text in text]
    return Result(text, score, corners, result.row, chars, None, result.block, words)


@dataclass
class Model:
    name: str
    kind: str
    origin: str
    classes: int
    bytes: int
    alias_of: str | None


def _match(holder: dict[str, Any]) -> Match | None:
    match = holder.get("match")
    if match is None:
        return None
    return Match(match["status"], [Candidate(c["text"], c["score"]) for c in match["candidates"]])


def _tuple(numbers: list[int] | None) -> Any:
    return None if numbers is None else tuple(numbers)


def _words(words: list[dict[str, Any]]) -> list[Word]:
    return [Word(word["text"], word["score"], _tuple(word["box"])) for word in words]


def _result(r: dict[str, Any]) -> Result:
    return Result(
        text=r["text"],
        score=r["score"],
        position=[(x, y) for x, y in r["position"]],
        row=r["row"],
        chars=[
            Char(c["text"], c["score"], _tuple(c.get("x")), _tuple(c.get("y"))) for c in r["chars"]
        ],
        match=_match(r),
        block=r["block"],
        words=_words(r["words"]),
        vertical=r.get("vertical", False),
        ruby=_words(r.get("ruby", [])),
    )


def _found(f: dict[str, Any]) -> Found:
    return Found(
        f["query"], f["text"], f["score"], tuple(f["box"]), tuple(f["center"]), f["result"]
    )


def _cells(row: list[dict[str, Any]]) -> list[Cell]:
    return [Cell(cell["text"], cell["score"], _tuple(cell["box"])) for cell in row]


def parse_reply(text: str, formatted: str) -> Reply:
    reply = json.loads(text)
    return Reply(
        model=reply["model"],
        origin=reply["origin"],
        text=reply["text"],
        score=reply["score"],
        results=[_result(result) for result in reply["results"]],
        match=_match(reply),
        found=[_found(found) for found in reply.get("found", ())],
        warnings=reply.get("warnings", []),
        previews=reply.get("previews", []),
        json=text,
        cells=[_cells(row) for row in reply.get("cells", ())],
        formatted=formatted,
    )


def parse_models(text: str) -> list[Model]:
    return [
        Model(m["name"], m["kind"], m["origin"], m["classes"], m["bytes"], m.get("alias_of"))
        for m in json.loads(text)["models"]
    ]
