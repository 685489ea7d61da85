"""Python's values as the texts that the library parses and checks."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from typing import Any

from ._library import Error

_LISTS = ("find", "choices")
_NUMBERS = ("area", "letter")
_to_json = json.JSONEncoder(ensure_ascii=False).encode


def texts_of(name: str, value: Any) -> list[str]:
    texts = list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]
    if not all(isinstance(text, str) and "\0" not in text for text in texts):
        raise Error("bad_option", f"option '{name}': need a str without NUL, or a list of them")
    return texts


def _as_text(name: str, value: Any) -> str:
    if name in _LISTS:  # even one text, or the library would take '["OK"]' for a list
        return _to_json(texts_of(name, value))
    if isinstance(value, str):
        return value
    if isinstance(value, (int, float)) or getattr(value, "ndim", None) == 0:
        return str(value)
    if name in _NUMBERS and isinstance(value, Iterable):
        return ",".join(map(str, value))
    raise Error("bad_option", f"option '{name}': need a str or number, not {type(value).__name__}")


def pairs_of(options: Mapping[str, Any]) -> list[bytes]:
    """None is an option that is not given."""
    pairs = []
    for name, value in options.items():
        if value is None:
            continue
        text = _as_text(name, value)
        if "\0" in text:
            raise Error("bad_option", f"option '{name}': the value holds a NUL character")
        try:
            pairs += [name.encode(), text.encode()]
        except UnicodeEncodeError:
            raise Error("bad_option", f"option '{name}': the value is not Unicode") from None
    return pairs
