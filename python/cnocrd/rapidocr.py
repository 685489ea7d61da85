"""In place of RapidOCR 3: `from cnocrd.rapidocr import RapidOCR`. It needs numpy.

What cannot be honoured raises a ValueError that names it. As in RapidOCR, a score is the mean of
its characters'; `cnocrd.Reader` gives the weakest, which is the safer guide.
"""

from __future__ import annotations

import os
import re
import time
from collections.abc import Sequence
from enum import Enum
from typing import Any

import numpy as np

from ._library import Error
from ._rapidocr_output import Picture, RapidOCROutput, TextDetOutput, TextRecOutput
from ._reader import Reader
from ._reply import Reply, Result

__all__ = [
    "EngineType",
    "LangCls",
    "LangDet",
    "LangRec",
    "LoadImageError",
    "ModelType",
    "OCRVersion",
    "RapidOCR",
    "RapidOCROutput",
]

_MODELS = {
    "ch": None,
    "ch_doc": None,
    "chinese_cht": "tw",
    "cyrillic": "ru",
    "el": "el",
    "en": "en",
    "eslav": "ru",
    "japan": "jp",
    "korean": "ko",
    "latin": "en",
}
_SWITCHES = {
    "use_det": True,
    "use_cls": True,
    "use_rec": True,
    "return_word_box": False,
    "return_single_char_box": False,
    "text_score": 0.5,
}
# These choose or tune RapidOCR's own machinery, and say nothing of the answer.
_IDLE = re.compile(
    r"Global\.log_level|EngineConfig\..*|(Det|Cls)\.lang_type"
    r"|(Det|Cls|Rec)\.(engine_type|model_type|ocr_version|\w+_batch_num)"
)
_WITHOUT_SPACES = re.compile("[\u3040-\u30ff\u3400-\u9fff]")


def _names(title: str, values: str) -> Any:
    return Enum(title, {value.replace("-", "").upper(): value for value in values.split()})


EngineType = _names("EngineType", "onnxruntime openvino paddle torch tensorrt mnn")
LangCls = _names("LangCls", "ch")
LangDet = _names("LangDet", "ch en multi")
LangRec = _names("LangRec", " ".join(_MODELS) + " arabic devanagari ka ta te th")
ModelType = _names("ModelType", "mobile server tiny small medium")
OCRVersion = _names("OCRVersion", "PP-OCRv4 PP-OCRv5 PP-OCRv6")


class LoadImageError(Exception):
    pass


def _mean_score(result: Result) -> float:
    return round(sum(char.score for char in result.chars) / len(result.chars), 5)


def _corners(box: Sequence[int]) -> list[list[int]]:
    left, top, right, bottom = box
    return [[left, top], [right, top], [right, bottom], [left, bottom]]


def _words(result: Result, by_character: bool) -> tuple[tuple[str, float, list[list[int]]], ...]:
    """Of a line in Chinese or Japanese, each character is a word."""
    if not by_character and not _WITHOUT_SPACES.search(result.text):
        return tuple((word.text, word.score, _corners(word.box)) for word in result.words)
    spans = [(c, c.x or result.box[::2], c.y or result.box[1::2]) for c in result.chars]
    return tuple(
        (c.text, c.score, _corners((x[0], y[0], x[1], y[1]))) for c, x, y in spans if c.text.strip()
    )


def _content(image: Any) -> Any:
    if not isinstance(image, (str, os.PathLike)):
        return image
    if re.match(r"https?://", str(image)):
        raise LoadImageError("cnocrd opens no URL; download the picture, and give its bytes")
    try:
        with open(image, "rb") as file:
            return file.read()
    except OSError as cause:
        raise LoadImageError(f"{image}: {cause.strerror}") from cause


class RapidOCR:
    use_det: bool
    use_rec: bool
    return_word_box: bool
    return_single_char_box: bool
    text_score: float

    def __init__(
        self, config_path: str | None = None, params: dict[str, Any] | None = None
    ) -> None:
        if config_path is not None:
            raise ValueError("cnocrd cannot honour config_path; give the settings as params")
        left = dict(params or {})
        for name, default in _SWITCHES.items():
            setattr(self, name, left.pop(f"Global.{name}", default))
        self._font_path = left.pop("Global.font_path", None)
        language = left.pop("Rec.lang_type", "ch")
        language = getattr(language, "value", language)
        if language not in _MODELS:
            raise ValueError(f"cnocrd cannot honour Rec.lang_type '{language}'")
        threads = left.get("EngineConfig.onnxruntime.intra_op_num_threads", 0)
        for name in left:
            if not _IDLE.fullmatch(name):
                raise ValueError(f"cnocrd cannot honour the parameter {name}")
        self._reader = Reader(threads=max(threads, 0), default_model=_MODELS[language])

    def update_params(self, **changes: Any) -> None:
        given = {name: value for name, value in changes.items() if value is not None}
        for name in given:
            if name not in _SWITCHES:
                raise ValueError(f"cnocrd cannot honour {name}")
        vars(self).update(given)

    def __call__(
        self,
        img_content: Any,
        use_det: bool | None = None,
        use_cls: bool | None = None,
        use_rec: bool | None = None,
        return_word_box: bool | None = None,
        return_single_char_box: bool | None = None,
        text_score: float | None = None,
        box_thresh: float | None = None,
        unclip_ratio: float | None = None,
    ) -> Any:
        """As in RapidOCR, what a call sets holds for the later ones too."""
        self.update_params(
            use_det=use_det,
            use_cls=use_cls,
            use_rec=use_rec,
            return_word_box=return_word_box,
            return_single_char_box=return_single_char_box,
            text_score=text_score,
            box_thresh=box_thresh,
            unclip_ratio=unclip_ratio,
        )
        if not self.use_det and not self.use_rec:
            raise ValueError("cnocrd cannot honour use_cls alone")
        started, picture = time.perf_counter(), Picture(_content(img_content), self._font_path)
        reply = self._read(picture.given)
        seconds = time.perf_counter() - started
        if self.use_det:
            return self._located(reply, picture, seconds)
        score = _mean_score(reply.results[0]) if reply.results else 0.0
        return TextRecOutput((reply.text,), (score,), (None,), seconds, picture)

    def _read(self, image: Any) -> Reply:
        bgr = isinstance(image, np.ndarray) and image.shape[2:] == (3,)
        try:
            return self._reader.read(image, bgr=bgr, layout="screen" if self.use_det else "line")
        except Error as cause:
            raise LoadImageError(cause.message) from cause

    def _located(self, reply: Reply, picture: Picture, seconds: float) -> TextDetOutput:
        least = self.text_score if self.use_rec else 0
        results = [result for result in reply.results if _mean_score(result) >= least]
        if not results:
            return RapidOCROutput()
        boxes = np.array([result.position for result in results], np.float32)
        scores = [_mean_score(result) for result in results]
        if not self.use_rec:
            return TextDetOutput(boxes, scores, seconds, picture)
        wordy = results if self.return_word_box else []
        return RapidOCROutput(
            boxes=boxes,
            scores=tuple(scores),
            elapse=seconds,
            picture=picture,
            txts=tuple(result.text for result in results),
            word_results=tuple(_words(result, self.return_single_char_box) for result in wordy),
            elapse_list=[0.0, 0.0, seconds],  # the stages are not timed apart
            rows=[result.row for result in results],
        )
