"""The reply of the HTTP API, as objects. Positions are pixels of the whole picture."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from typing import Any


@dataclass
class Char:
    text: str
    score: float
    x: tuple[int, int]
    """Its rough left and right edges."""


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


@dataclass
class Found:
    """A place where a text of `find` stands."""

    query: str
    text: str
    score: float
    box: tuple[int, int, int, int]
    """Left, top, right and bottom."""
    center: tuple[int, int]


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


def _result(r: dict[str, Any]) -> Result:
    chars = [Char(c["text"], c["score"], tuple(c["x"])) for c in r["chars"]]
    corners = [(x, y) for x, y in r["position"]]
    return Result(r["text"], r["score"], corners, r["row"], chars, _match(r))


def _found(f: dict[str, Any]) -> Found:
    return Found(f["query"], f["text"], f["score"], tuple(f["box"]), tuple(f["center"]))


def parse_reply(text: str) -> Reply:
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
    )


def parse_models(text: str) -> list[Model]:
    return [
        Model(m["name"], m["kind"], m["origin"], m["classes"], m["bytes"], m.get("alias_of"))
        for m in json.loads(text)["models"]
    ]
