"""In place of pytesseract: `from cnocrd import pytesseract`. No Tesseract is needed.

What cannot be honoured raises a TesseractError that names it.
"""

from __future__ import annotations

import csv
import functools
import io
import sys
from itertools import groupby
from typing import Any, NoReturn

from ._library import Error
from ._reader import Reader
from ._reply import Reply
from ._tesseract_options import MODELS, Request, request_of

# For `pytesseract.pytesseract.tesseract_cmd = ...`, which has no effect here.
pytesseract = sys.modules[__name__]
tesseract_cmd = "tesseract"


class Output:
    BYTES = "bytes"
    DATAFRAME = "data.frame"
    DICT = "dict"
    STRING = "string"


class TesseractError(RuntimeError):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(status, message)
        self.status, self.message = status, message


class TesseractNotFoundError(OSError):
    """Never raised; programs catch it."""


@functools.lru_cache(maxsize=None)
def _reader() -> Reader:
    return Reader()


def _request(lang: str | None, config: str) -> Request:
    try:
        return request_of(lang, config)
    except ValueError as cause:
        raise TesseractError(1, str(cause)) from None


def _read(image: object, request: Request, format: str, timeout: float) -> Reply:
    options = {**request.options, "format": format, "timeout": timeout or None}
    try:
        reply = _reader().read(image, **options)
        # layout="line" keeps a picture's margins, so it is only the second choice.
        if request.is_one_line and len(reply.results) > 1:
            reply = _reader().read(image, **{**options, "layout": "line"})
    except TimeoutError:
        raise RuntimeError("Tesseract process timeout") from None
    except Error as cause:
        raise TesseractError(1, cause.message) from cause
    return reply


def _as(output_type: str, text: str, **others: Any) -> Any:
    forms = {Output.STRING: lambda: text, Output.BYTES: text.encode, **others}
    if output_type not in forms:
        raise KeyError(output_type)
    return forms[output_type]()


def _columns(names: list[str], rows: list[list[str]], text_name: str) -> dict[str, list[Any]]:
    return {
        name: [cell if name == text_name else int(float(cell)) for cell in cells]
        for name, cells in zip(names, zip(*rows))
    }


def image_to_string(
    image: object,
    lang: str | None = None,
    config: str = "",
    nice: int = 0,
    output_type: str = Output.STRING,
    timeout: float = 0,
) -> Any:
    """Each line ends in a newline, and a blank line parts the blocks."""
    request = _request(lang, config)
    reply = _read(image, request, "layout" if request.keeps_spaces else "text", timeout)
    if not reply.results:
        text = ""
    elif request.keeps_spaces or request.is_one_block:
        text = reply.formatted
    elif request.options["layout"] == "screen":
        text = "\n".join(f"{result.text}\n" for result in reply.results)
    else:
        blocks = groupby(reply.results, lambda result: result.block)
        text = "\n".join("".join(f"{result.text}\n" for result in block) for _, block in blocks)
    return _as(output_type, text, dict=lambda: {"text": text})


def image_to_data(
    image: object,
    lang: str | None = None,
    config: str = "",
    nice: int = 0,
    output_type: str = Output.STRING,
    timeout: float = 0,
    pandas_config: dict[str, Any] | None = None,
) -> Any:
    """The page, its blocks, paragraphs, lines and words, in Tesseract's twelve columns."""
    tsv = _read(image, _request(lang, config), "tsv", timeout).formatted
    names, *rows = (line.split("\t") for line in tsv.split("\n")[:-1])

    def data_frame() -> Any:
        import pandas

        settings = {"sep": "\t", "quoting": csv.QUOTE_NONE, **(pandas_config or {})}
        return pandas.read_csv(io.BytesIO(tsv.encode()), **settings)

    forms = {Output.DICT: lambda: _columns(names, rows, "text"), Output.DATAFRAME: data_frame}
    return _as(output_type, tsv, **forms)


def image_to_boxes(
    image: object,
    lang: str | None = None,
    config: str = "",
    nice: int = 0,
    output_type: str = Output.STRING,
    timeout: float = 0,
) -> Any:
    """A line for each character, measured from the bottom left. Its height is its line's."""
    reply = _read(image, _request(lang, config), "tsv", timeout)
    names, page = (line.split("\t") for line in reply.formatted.split("\n")[:2])
    height, rows = int(page[names.index("height")]), []
    for result in reply.results:
        for char in (char for char in result.chars if char.text.strip()):
            (left, right), (top, bottom) = char.x or result.box[::2], char.y or result.box[1::2]
            rows.append([char.text, *map(str, (left, height - bottom, right, height - top, 0))])
    text = "".join(" ".join(row) + "\n" for row in rows)
    names = ["char", "left", "bottom", "right", "top", "page"]
    return _as(output_type, text, dict=lambda: _columns(names, rows, "char"))


def image_to_pdf_or_hocr(
    image: object,
    lang: str | None = None,
    config: str = "",
    nice: int = 0,
    extension: str = "pdf",
    timeout: float = 0,
) -> bytes:
    if extension != "hocr":
        raise TesseractError(1, f"cnocrd cannot honour extension='{extension}'; it has 'hocr'")
    return _read(image, _request(lang, config), "hocr", timeout).formatted.encode()


def get_languages(config: str = "", cached: bool = False) -> list[str]:
    installed = {model.name for model in _reader().models}
    return sorted(language for language, model in MODELS.items() if model in installed)


def get_tesseract_version(cached: bool = False) -> Any:
    """That whose formats these are. It is a Version, if the package `packaging` is installed."""
    try:
        from packaging.version import Version
    except ImportError:
        return "5.3.0"
    return Version("5.3.0")


def _refuse(name: str, *_: object, **__: object) -> NoReturn:
    raise TesseractError(1, f"cnocrd cannot honour {name}")


image_to_osd = functools.partial(_refuse, "image_to_osd")
image_to_alto_xml = functools.partial(_refuse, "image_to_alto_xml")
run_and_get_output = functools.partial(_refuse, "run_and_get_output")
run_and_get_multiple_output = functools.partial(_refuse, "run_and_get_multiple_output")
