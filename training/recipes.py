"""Recipes: which models a run makes, and from what lines."""

from dataclasses import dataclass, field
from pathlib import Path

from . import charsets, faces, texts
from .errors import TrainingError
from .fonts import Face, FontFile
from .render import EM, Look
from .texts import Urn, Writer

BUNDLED = {"cnocrd.origin": "bundled"}
GAME_LOOK = Look(
    squeeze=(0.68, 1.2), thickest=4, smallest_ink=9, loosely_framed=0.5, cluttered=0.25
)
LATIN_LOOK = Look(squeeze=(0.8, 1.15), smallest_ink=10, loosely_framed=0.15)


@dataclass(frozen=True)
class Model:
    name: str
    characters: str
    metadata: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Source:
    """One kind of line, for the model with this index."""

    model: int
    write: Writer
    faces: Urn[Face]
    look: Look


@dataclass(frozen=True)
class Recipe:
    """One network learns all the models; each is exported with its own rows of the last layer."""

    models: list[Model]
    sources: Urn[Source]
    size: str
    batch_columns: int

    def classes(self) -> dict[str, int]:
        """Class 0 is CTC's blank."""
        union = sorted({character for model in self.models for character in model.characters})
        return {character: i + 1 for i, character in enumerate(union)}


def digits() -> Recipe:
    model = Model("azur_lane", charsets.GAME_DIGITS, BUNDLED | {"cnocrd.aliases": "azur_lane_jp"})
    return Recipe(
        [model],
        Urn({Source(0, texts.game_digits, faces.game_digits(), GAME_LOOK): 1}),
        "small",
        3072,
    )


def cjk() -> Recipe:
    languages = [
        (
            Model("jp", charsets.japanese(), BUNDLED),
            texts.japanese_words(),
            texts.PARTICLES,
            24,
            1.5,
        ),
        (Model("tw", charsets.traditional(), BUNDLED), texts.traditional_words(), [], 15, 1),
        (Model("cnocr", charsets.simplified(), BUNDLED), texts.simplified_words(), [], 41, 16),
    ]
    latin, game = faces.latin(), faces.game_digits()
    sources: dict[Source, float] = {}
    for i, (model, words, particles, share, english_share) in enumerate(languages):
        sources[
            Source(
                i, texts.Phrases(model.characters, words, particles), faces.cjk(model.name), Look()
            )
        ] = share
        sources[Source(i, texts.english, latin, LATIN_LOOK)] = english_share
        sources[Source(i, texts.number, latin, LATIN_LOOK)] = 1
        sources[Source(i, texts.game_digits, game, GAME_LOOK)] = 1
    return Recipe([language[0] for language in languages], Urn(sources), "large", 4608)


def custom(name: str, fonts: list[FontFile], characters: str, examples: list[str]) -> Recipe:
    """A user's model, of their characters and those of their example lines."""
    characters = "".join(dict.fromkeys(characters + "".join(examples)))
    if not characters.strip():
        raise TrainingError("there is nothing to learn: give --characters or --text")
    missing = [
        c for c in characters if not c.isprintable() or not any(font.glyph(c, EM) for font in fonts)
    ]
    if missing:
        raise TrainingError(
            f"no font has {''.join(missing[:40])!r}: add a --font that does, or leave them out"
        )
    source = Source(0, texts.custom(characters, examples), Urn(dict.fromkeys(fonts, 1)), LATIN_LOOK)
    return Recipe(
        [Model(name, characters)],
        Urn({source: 1}),
        "small" if len(characters) <= 500 else "large",
        2048,
    )


def font_file(argument: str) -> FontFile:
    """PATH, or PATH:N for face N of a collection."""
    path, colon, index = argument.rpartition(":")
    return (
        FontFile(Path(path), int(index))
        if colon and index.isdecimal()
        else FontFile(Path(argument))
    )
