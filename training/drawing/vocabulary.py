"""Words and interface strings, from Debian's packages."""

import argparse
import gettext
import math
import re
import struct
import subprocess
import unicodedata
from collections import Counter
from functools import cache
from pathlib import Path

from ..errors import TrainingError
from .dice import Urn


def packaged(path: str, package: str) -> Path:
    if not Path(path).exists():
        raise TrainingError(f"{path} is missing: install the Debian package {package}")
    return Path(path)


OFFICE_LOCALES = {"ja", "zh-CN", "zh-TW", "ko", "ru", "uk", "bg", "be", "sr", "el", "vi"}
OFFICE_LOCALES |= {"tr", "fr", "de", "es", "pl"}


def _chromium_messages(locale: str) -> list[str]:
    pak = packaged(f"/usr/lib/chromium/locales/{locale}.pak", "chromium-l10n").read_bytes()
    (count,) = struct.unpack_from("<H", pak, 8)
    offsets = [offset for _, offset in struct.iter_unpack("<HI", pak[12 : 12 + 6 * (count + 1)])]
    return [pak[a:b].decode(errors="replace") for a, b in zip(offsets, offsets[1:], strict=False)]


def _office_messages(locale: str) -> list[str]:
    folder = f"/usr/lib/libreoffice/program/resource/{locale.replace('-', '_')}/LC_MESSAGES"
    messages = []
    for path in sorted(packaged(folder, f"libreoffice-l10n-{locale.lower()}").glob("*.mo")):
        with path.open("rb") as file:
            catalogue = vars(gettext.GNUTranslations(file))["_catalog"]
        messages += [re.sub(r"[~_]|[%$]\(?[A-Z]\w*\)?", "", m) for k, m in catalogue.items() if k]
    return messages


@cache
def interface_strings(locale: str) -> list[str]:
    """What Chromium and LibreOffice show in this language, cut at placeholders and markup."""
    messages = _chromium_messages(locale) if locale != "be" else []
    messages += _office_messages(locale) if locale in OFFICE_LOCALES else []
    strings = set()
    for message in messages:
        if not re.search("[{\ufffd]", message):
            for part in re.split(r"</?\w[^>]*>|[$%]\d|\n", re.sub(r"&(?=\w)", "", message)):
                strings.add(unicodedata.normalize("NFC", " ".join(part.split())))
    return sorted(text for text in strings if len(text) > 1)


@cache
def code_lines() -> list[str]:
    """Python's own library, as an editor or a terminal would show it."""
    files = sorted(Path(argparse.__file__).parent.glob("[a-z]*.py"))[::2]
    rows = (row for file in files for row in file.read_text("utf-8", "replace").splitlines())
    return [" ".join(row.split()) for row in rows if row.strip() and row.isascii()]


@cache
def english_words() -> Urn[str]:
    """The whole word list, with more of what interfaces and programs say."""
    uses = Counter(re.findall("[a-z]+", " ".join(interface_strings("en-US") + code_lines())))
    words = packaged("/usr/share/dict/american-english", "wamerican").read_text("utf-8").split()
    return Urn({w: uses[w] ** 0.6 + (0.01 if "'" in w else 0.25) for w in words if w.isascii()})


@cache
def simplified_words() -> dict[str, float]:
    path = packaged("/usr/lib/python3/dist-packages/jieba/dict.txt", "python3-jieba")
    rows = (row.split() for row in path.read_text("utf-8").splitlines())
    return {row[0]: int(row[1]) ** 0.65 for row in rows if len(row[0]) <= 5 and int(row[1]) > 3}


def converted(words: list[str], conversion: str) -> list[str]:
    """Between the forms of Han characters, by one of OpenCC's conversions."""
    command = [str(packaged("/usr/bin/opencc", "opencc")), "-c", f"{conversion}.json"]
    return subprocess.check_output(command, input="\n".join(words), encoding="utf-8").split()


def traditional_words() -> dict[str, float]:
    words = simplified_words()
    return dict(zip(converted([*words], "s2tw"), words.values(), strict=True))


def japanese_words() -> dict[str, float]:
    """The dictionary has no counts, but a word's cost is about minus the log of its frequency."""
    path = packaged(
        "/usr/share/mecab/dic/naist-jdic-eucjp/naist-jdic.csv", "mecab-naist-jdic-eucjp"
    )
    words: dict[str, float] = {}
    for row in path.read_text("euc_jp", "replace").splitlines():
        word, _, _, cost, part, kind, *_ = row.split(",")
        if len(word) <= 9 and cost.isdigit():
            share = 0.08 if kind == "固有名詞" else 1 if part == "名詞" else 0.25
            words[word] = max(words.get(word, 0), share * math.exp(-max(int(cost), 3000) / 2200))
    return words
