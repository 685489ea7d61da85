"""What the training lines say: words by flattened frequency, numbers, and random characters."""

import itertools
import re
import string
from collections import Counter
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from random import Random
from typing import Generic, TypeVar

from . import charsets
from .errors import TrainingError

T = TypeVar("T")
Writer = Callable[[Random], str]

# Rime's list prefers older forms, which Big5's common characters lack or Taiwan seldom uses.
TAIWAN_FORMS = str.maketrans(
    "爲裏着羣衆啓綫麪喫牀峯僞鉢污祕脣癡竈鷄衞", "為裡著群眾啟線麵吃床峰偽缽汙秘唇痴灶雞衛"
)
PARTICLES = [*"のののををににはがとでへも", "から", "まで", "する", "します", "しました", "して"]
PARTICLES += ["した", "です", "ません", "ください", "された", "できる"]
BRACKETS = ["「」", "『』", "【】", "（）", "《》", "〈〉", "“”", "‘’", "()", "[]"]
ASCII_BRACKETS = ["()", "()", "[]", '""', "''", "<>", "{}"]


class Urn(Generic[T]):
    """Draws items in proportion to their weights."""

    def __init__(self, weights: Mapping[T, float]) -> None:
        self.items = list(weights)
        self.totals = list(itertools.accumulate(weights.values()))

    def draw(self, rng: Random) -> T:
        return rng.choices(self.items, cum_weights=self.totals)[0]


def _rows(path: str, package: str, encoding: str = "utf-8") -> list[str]:
    try:
        return Path(path).read_text(encoding=encoding, errors="replace").splitlines()
    except FileNotFoundError:
        raise TrainingError(f"{path} is missing: install the Debian package {package}") from None


@cache
def _edict() -> list[str]:
    return _rows("/usr/share/edict/edict", "edict", "euc_jp")[1:]


def japanese_words() -> dict[str, float]:
    """EDICT has no counts, but it marks common words with (P)."""
    words: dict[str, float] = {}
    for row in _edict():
        word = row.split(" ", 1)[0]
        if len(word) <= 9:
            words[word] = max(words.get(word, 0), 25 if row.endswith("(P)/") else 1)
    return words


def simplified_words() -> dict[str, float]:
    rows = (
        row.split()
        for row in _rows("/usr/lib/python3/dist-packages/jieba/dict.txt", "python3-jieba")
    )
    return {row[0]: int(row[1]) ** 0.6 for row in rows if len(row[0]) <= 5}


def traditional_words() -> dict[str, float]:
    rows = (row.split("\t") for row in _rows("/usr/share/rime-data/essay.txt", "rime-essay"))
    words: dict[str, float] = {}
    for word, count in rows:
        if len(word) <= 5:
            for form in (word, word.translate(TAIWAN_FORMS)):
                words[form] = max(words.get(form, 0), int(count) ** 0.75)
    return words


@cache
def english_words() -> Urn[str]:
    """The word list, weighted by how often EDICT's glosses use each word."""
    glosses = re.sub(r"\([^)]*\)", "", " ".join(_edict()))
    counts = Counter(re.findall("[a-z]+", glosses))
    words = [
        word for word in _rows("/usr/share/dict/american-english", "wamerican") if word.isascii()
    ]
    return Urn({word: counts[word] ** 0.6 + (0.05 if "'" in word else 0.4) for word in words})


def _digits(rng: Random, count: int) -> str:
    """Digits with more zeros, ones and repeats than chance gives, as on real screens."""
    text = ""
    for _ in range(count):
        text += text[-1] if text and rng.random() < 0.12 else rng.choice(string.digits + "01")
    return text


def _integer(rng: Random, longest: int) -> str:
    return str(int(_digits(rng, rng.randint(1, longest))))


def _capitals(rng: Random, longest: int) -> str:
    return "".join(rng.choices(string.ascii_uppercase, k=rng.randint(1, longest)))


def game_number(rng: Random) -> str:
    """An amount, counter, timer, stage name or code."""
    kind = rng.random()
    if kind < 0.33:
        return _integer(rng, rng.choice([2, 4, 6, 8]))
    if kind < 0.50:
        longest = rng.choice([2, 2, 3, 5])
        return (
            _integer(rng, longest)
            + rng.choice(["/", "/", "/", "/", " / "])
            + _integer(rng, longest)
        )
    if kind < 0.61:
        return ":".join(_digits(rng, 2) for _ in range(rng.choice([2, 3, 3])))[
            rng.random() < 0.15 :
        ]
    if kind < 0.66:
        return _integer(rng, 2) + "-" + _integer(rng, 2)
    if kind < 0.74:
        return f"{_capitals(rng, 1)}-{_digits(rng, 3)}-{_capitals(rng, 3)}"
    if kind < 0.86:
        return (
            _capitals(rng, 4)
            + rng.choice(["", "", "", " ", ": ", ":", "-"])
            + _integer(rng, rng.choice([1, 2, 5]))
        )
    if kind < 0.93:
        return " ".join(
            english_words().draw(rng).upper().replace("'", "") for _ in range(rng.randint(1, 2))
        )
    if kind < 0.95:
        return f"{int(_digits(rng, rng.randint(4, 9))):,}"
    return "".join(rng.choices(charsets.GAME_DIGITS, k=rng.choice([1, 2, 3, 5, 8, 16])))


def game_digits(rng: Random) -> str:
    """A bare stroke beside a digit is a 1 far more often than an I."""
    return re.sub(r"I(?=\d)|(?<=\d)I", "1", game_number(rng).replace("O", ""))


def number(rng: Random) -> str:
    """A number as user interfaces show it, with its signs and units."""
    value = _integer(rng, 4)
    return rng.choice(
        [
            value,
            game_number(rng),
            game_number(rng),
            f"{value}.{_digits(rng, rng.randint(1, 2))}",
            rng.choice(["+", "-", "x", "×", "$", "#", "Lv.", "No.", "v"]) + value,
            _integer(rng, 2) + rng.choice(["%", "%", "%", "s", "h", "mm", "kg", "MB", "℃", "°"]),
            rng.choice("-/.").join(
                [str(rng.randint(1950, 2060)), _digits(rng, 2), _digits(rng, 2)]
            ),
        ]
    )


def english(rng: Random) -> str:
    cases: list[Callable[[str], str]] = [str, string.capwords, str.capitalize, str.upper]
    case = rng.choices(cases, [3, 4, 3, 1.2])[0]
    words = []
    for _ in range(rng.choice([1, 1, 2, 2, 2, 3, 3, 4])):
        word, kind = english_words().draw(rng), rng.random()
        if kind < 0.16:
            word += rng.choice([*"..,,::!?;", "..", "..."])
        elif kind < 0.20:
            word = word.join(rng.choice(ASCII_BRACKETS))
        elif kind < 0.25:
            word += rng.choice("--//_@&=+*.\\|~^`") + english_words().draw(rng)
        elif kind < 0.29:
            word = "".join(rng.choices(charsets.ASCII[1:], k=rng.randint(1, 5)))
        words.append(word)
    words = case(" ".join(words)).split()
    if rng.random() < 0.3:
        words.insert(
            rng.randint(0, len(words)), number(rng) if rng.random() < 0.5 else _capitals(rng, 3)
        )
    return " ".join(words)


class Phrases:
    """Short runs of Chinese or Japanese words, with the odd mark, number or Latin tag."""

    def __init__(self, characters: str, words: Mapping[str, float], particles: list[str]) -> None:
        known = set(characters)
        words = {word: weight for word, weight in words.items() if known.issuperset(word)}
        uses = dict.fromkeys((c for c in characters if c.isalpha() and not c.isascii()), 0.0)
        for word, weight in words.items():
            for character in filter(uses.__contains__, word):
                uses[character] += weight
        mean = sum(uses.values()) / len(uses)
        # The commonest characters are soon learnt, so a word counts for more by its rarest one.
        rarity = {c: min(max(use / mean, 0.15), 8) ** -0.4 for c, use in uses.items()}
        self.words = Urn({w: n * max(rarity.get(c, 0.5) for c in w) for w, n in words.items()})
        self.letters = Urn({c: min(use / mean, 0.5) ** 0.4 + 0.5 for c, use in uses.items()})
        self.marks = [c for c in characters if not c.isalnum() and not c.isascii()]
        self.brackets = [pair for pair in BRACKETS if known.issuperset(pair)]
        self.particles = particles

    def __call__(self, rng: Random) -> str:
        length = rng.choice([1, 2, 2, 3, 4, 4, 4, 5, 6, 7, 8, 11])
        if rng.random() < 0.33:
            return "".join(self.letters.draw(rng) for _ in range(length))
        text = ""
        while len(text) < length:
            text += self._piece(rng)
        if rng.random() < 0.08:
            text += rng.choice([*"。。。！？：…:!?", "..", "..", "..."])
        return text.strip()

    def _piece(self, rng: Random) -> str:
        word, kind = self.words.draw(rng), rng.random()
        if kind < 0.025:
            return word.join(rng.choice(self.brackets))
        if kind < 0.06:
            return word + rng.choice([*"、、，，。/-+", " ", " "]) + self.words.draw(rng)
        if kind < 0.08:
            return word + rng.choice(self.marks)
        if kind < 0.16:
            tag = rng.choice(
                [
                    _integer(rng, 3),
                    number(rng),
                    _capitals(rng, 4),
                    _capitals(rng, 1) + _integer(rng, 1),
                ]
            )
            return word + tag if rng.random() < 0.6 else tag + word
        if kind < 0.38 and self.particles:
            return word + rng.choice(self.particles)
        return word


def custom(characters: str, examples: list[str]) -> Writer:
    """Random runs of a user's characters, mixed with their example lines if they gave any."""

    def write(rng: Random) -> str:
        if examples and rng.random() < 0.6:
            example = rng.choice(examples)
            start = rng.randint(0, max(0, len(example) - 24))
            return example[start : start + 24].strip()
        text = ""
        for _ in range(rng.choice([1, 2, 3, 4, 5, 6, 8, 12])):
            text += text[-1] if text and rng.random() < 0.08 else rng.choice(characters)
        return " ".join(text.split())

    return write
