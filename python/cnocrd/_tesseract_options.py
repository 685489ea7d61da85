"""Tesseract's languages and command line, as options of a reading."""

from __future__ import annotations

import re
import shlex
import sys
from dataclasses import dataclass, field
from typing import Any

_LANGUAGES = {
    "en": "afr cat ces cym dan deu eng est eus fin fra gle glg hrv hun ind isl ita lat lav lit mlt "
    "msa nld nor pol por ron slk slv spa sqi srp_latn swa swe tur vie",
    "cnocr": "chi_sim chi_sim_vert",
    "tw": "chi_tra chi_tra_vert",
    "jp": "jpn jpn_vert",
    "ko": "kor kor_vert",
    "ru": "bel bul rus srp ukr",
    "el": "ell",
}
MODELS = {language: model for model, names in _LANGUAGES.items() for language in names.split()}

_PAGE, _BLOCK, _LINE, _SPARSE = ("1", "3", "4"), ("5", "6"), ("7", "8", "10"), ("11", "12")
_RAW_LINE = "13"
# These choose or tune Tesseract's own machinery, and say nothing of the answer.
_IDLE_FLAGS = ("--oem", "--dpi", "--tessdata-dir", "--loglevel")
_IDLE_WORDS = ("nobatch", "outputbase", "quiet")
_IDLE_VARIABLES = re.compile(r"load_\w+_dawg|tessedit_do_invert|user_defined_dpi|debug_file")


@dataclass
class Request:
    options: dict[str, Any] = field(default_factory=dict)
    is_one_line: bool = False
    is_one_block: bool = False
    keeps_spaces: bool = False


def _model_of(lang: str) -> str:
    names = lang.split("+")
    for name in names:
        if name not in MODELS:
            raise ValueError(f"cnocrd has no language '{name}'; get_languages() lists them")
    # Every model has the letters of English.
    models = {MODELS[name] for name in names if name != "eng"} or {"en"}
    return models.pop() if len(models) == 1 else "auto"


def _split(config: str) -> tuple[dict[str, str], dict[str, str]]:
    """The flags, and the variables of -c."""
    flags, variables = {}, {}
    words = iter(shlex.split(config, posix=sys.platform != "win32"))
    for word in words:
        if word == "digits":
            variables["tessedit_char_whitelist"] = "0123456789-."
        elif word in ("-c", "-l", "--psm", *_IDLE_FLAGS):
            value = next(words, None)
            if value is None:
                raise ValueError(f"{word} needs a value")
            name, _, setting = value.partition("=")
            variables.update({name: setting} if word == "-c" else {})
            flags[word] = value
        elif word not in _IDLE_WORDS:
            raise ValueError(f"cnocrd cannot honour '{word}' in the config")
    return flags, variables


def request_of(lang: str | None, config: str) -> Request:
    """Raises ValueError with the name of what it cannot honour."""
    flags, variables = _split(config)
    mode = variables.pop("tessedit_pageseg_mode", flags.get("--psm", "3"))
    if mode not in (*_PAGE, *_BLOCK, *_LINE, *_SPARSE, _RAW_LINE):
        raise ValueError(f"cnocrd cannot honour --psm {mode}; it has 1, 3 to 8 and 10 to 13")
    layout = "screen" if mode in _SPARSE else "line" if mode == _RAW_LINE else "auto"
    options = {"model": _model_of(flags.get("-l", lang or "eng")), "layout": layout}

    allowed = variables.pop("tessedit_char_whitelist", "")
    barred = variables.pop("tessedit_char_blacklist", "")
    if allowed:
        options["alphabet"] = "".join(c for c in allowed if c not in barred) or " "
    elif barred and mode in _SPARSE:
        raise ValueError(f"cnocrd cannot honour tessedit_char_blacklist with --psm {mode}")
    elif barred:
        options["pattern"] = "[^" + re.sub(r"([\[\]\\^-])", r"\\\1", barred) + "]*"

    keeps_spaces = variables.pop("preserve_interword_spaces", "0")[:1] in ("1", "T", "t")
    for name in variables:
        if not _IDLE_VARIABLES.fullmatch(name):
            raise ValueError(f"cnocrd cannot honour the variable {name}")
    return Request(options, mode in _LINE, mode in _BLOCK, keeps_spaces)
