"""In place of the recogniser of AzurLaneAutoScript (ALAS). docs/alas.md shows the switch."""

from __future__ import annotations

import ctypes
import os
from collections.abc import Iterable
from typing import Any

from . import _library as lib
from ._library import Error
from ._pictures import source_of
from ._reader import Reader

__all__ = ["Ocr"]

_BLANK = memoryview(b"\xff").cast("B", (1, 1))


def _lines_of(reader: Reader, page: Any) -> list[memoryview]:
    height, width = page.shape[:2]
    grey, rows = ctypes.create_string_buffer(height * width), (ctypes.c_int * (2 * height))()
    handle, source = reader._open(), source_of(page, bgr=False)
    count = lib.call(lib.split_page, handle.pointer, *source.arguments, grey, rows)
    samples = memoryview(grey).cast("B")
    return [
        samples[top * width : bottom * width].cast("B", (bottom - top, width))
        for top, bottom in zip(rows[0 : 2 * count : 2], rows[1 : 2 * count : 2])
    ]


def _check_array(image: Any) -> None:
    shape: tuple[int, ...] = getattr(image, "shape", ())
    well_shaped = len(shape) == 2 or (len(shape) == 3 and shape[2] in (1, 3, 4))
    if not well_shaped or getattr(image, "dtype", None) != "uint8":
        raise Error("bad_image", "need a numpy array of uint8: (height, width[, 1, 3 or 4])")


class Ocr:
    """The methods of ALAS's AlOcr. A line that was read is a list of characters.

    `name` is a model's, such as "azur_lane". `models` is ALAS's bin/cnocr_models; without it, the
    bundled model of that name is used, whose answers are not upstream's.
    """

    def __init__(self, name: str, models: str | os.PathLike[str] | None = None) -> None:
        # A bundled model must not silently take the place of one that is missing.
        if models is not None and not os.path.isfile(os.path.join(models, name, "label_cn.txt")):
            raise Error("unknown_model", f"there is no model '{name}' in {os.fspath(models)}")
        self._reader = Reader(models, only=name)
        self._alphabet: str | None = None

    def set_cand_alphabet(self, cand_alphabet: str | None) -> None:
        """For the methods that take none. None allows every character, and "" none."""
        self.atomic_ocr_for_single_line(_BLANK, cand_alphabet)
        self._alphabet = cand_alphabet

    def ocr(self, img_fp: Any) -> list[list[str]] | str:
        return self.atomic_ocr(img_fp, self._alphabet)

    def ocr_for_single_line(self, img_fp: Any) -> list[str]:
        return self.atomic_ocr_for_single_line(img_fp, self._alphabet)

    def ocr_for_single_lines(self, img_list: Iterable[Any]) -> list[list[str]]:
        return self.atomic_ocr_for_single_lines(img_list, self._alphabet)

    def atomic_ocr(self, img_fp: Any, cand_alphabet: str | None = None) -> list[list[str]] | str:
        """Splits a page at its blank rows. Gives "" if a side is under 2 pixels."""
        _check_array(img_fp)
        if min(img_fp.shape[:2]) < 2:
            return ""
        return self.atomic_ocr_for_single_lines(_lines_of(self._reader, img_fp), cand_alphabet)

    def atomic_ocr_for_single_line(
        self, img_fp: Any, cand_alphabet: str | None = None
    ) -> list[str]:
        try:
            reply = self._reader.read(img_fp, compat=True, alphabet=cand_alphabet)
        except Error as error:
            if error.code == "unknown_character":
                raise KeyError(error.message) from error
            raise
        if cand_alphabet == "":
            return []
        return [char.text for result in reply.results for char in result.chars]

    def atomic_ocr_for_single_lines(
        self, img_list: Iterable[Any], cand_alphabet: str | None = None
    ) -> list[list[str]]:
        return [self.atomic_ocr_for_single_line(image, cand_alphabet) for image in img_list]

    def debug(self, img_list: Iterable[Any]) -> None:
        """Only checks the images, where upstream opens a viewer."""
        for image in img_list:
            _check_array(image)
