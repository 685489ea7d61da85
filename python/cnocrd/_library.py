"""The calls of <cnocrd.h>. Those that do any work release the GIL."""

from __future__ import annotations

import ctypes
import os
import sys
from ctypes import POINTER, c_char_p, c_int, c_size_t, c_ssize_t, c_void_p
from typing import Any

FOLDER = os.path.dirname(os.path.abspath(__file__))
_FILE = os.path.join(FOLDER, "cnocrd.dll" if sys.platform == "win32" else "libcnocrd.so")

try:
    # Winning the GIL back from a busy thread takes 5 ms, so the brief calls keep it.
    _long, _brief = ctypes.CDLL(_FILE), ctypes.PyDLL(_FILE)
except OSError as cause:
    raise ImportError(f"cnocrd cannot load its library; install it again: {cause}") from cause


class Error(Exception):
    """A failure. `code` is one of the HTTP API's, such as "bad_image"."""

    __module__ = "cnocrd"

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return self.message


def _declare(library: ctypes.CDLL, name: str, result: Any, *arguments: Any) -> Any:
    function = library[f"cnocrd_{name}"]
    function.restype, function.argtypes = result, arguments
    return function


_PAIRS, _ERROR = POINTER(c_char_p), POINTER(c_void_p)
_SHAPE = (c_size_t, c_size_t, c_int, POINTER(c_ssize_t))

reader_new = _declare(_long, "reader_new", c_void_p, _PAIRS, _ERROR)
reader_free = _declare(_long, "reader_free", None, c_void_p)
reader_models = _declare(_brief, "reader_models", c_char_p, c_void_p)
reader_isa = _declare(_brief, "reader_isa", c_char_p, c_void_p)
read_file = _declare(_long, "read_file", c_void_p, c_void_p, c_char_p, _PAIRS, _ERROR)
read_bytes = _declare(_long, "read_bytes", c_void_p, c_void_p, c_void_p, c_size_t, _PAIRS, _ERROR)
read_pixels = _declare(_long, "read_pixels", c_void_p, c_void_p, c_void_p, *_SHAPE, _PAIRS, _ERROR)
split_page = _declare(
    _long, "split_page", c_size_t, c_void_p, c_void_p, *_SHAPE, c_void_p, POINTER(c_int), _ERROR
)
reply_json = _declare(_brief, "reply_json", c_char_p, c_void_p)
reply_formatted = _declare(_brief, "reply_formatted", c_char_p, c_void_p)
reply_free = _declare(_brief, "reply_free", None, c_void_p)
SHOULD_STOP = ctypes.CFUNCTYPE(c_int, c_void_p)
interrupt_with = _declare(_brief, "interrupt_with", None, SHOULD_STOP, c_void_p)
_error_code = _declare(_brief, "error_code", c_char_p, c_void_p)
_error_message = _declare(_brief, "error_message", c_char_p, c_void_p)
_error_free = _declare(_brief, "error_free", None, c_void_p)

GREY, RGB, RGBA, BGR, BGRA = range(5)


def version() -> str:
    return str(_declare(_brief, "version", c_char_p)().decode())


def strings(pairs: list[bytes]) -> Any:
    return (c_char_p * (len(pairs) + 1))(*pairs)


def call(function: Any, *arguments: Any) -> int:
    """For a function that ends in an error, and returns nothing if there is one."""
    error = c_void_p()
    result: int | None = function(*arguments, error)
    if result:
        return result
    code, message = _error_code(error).decode(), _error_message(error).decode()
    _error_free(error)
    raise Error(code, message)


def encode_path(path: str | os.PathLike[str], code: str) -> bytes:
    """On Windows, that is UTF-8."""
    encoded = os.fsencode(path)
    if b"\0" in encoded:
        raise Error(code, "the path holds a NUL character")
    return encoded
