"""What RapidOCR's engine returns. Pillow is needed only to look at the pictures in it."""

from __future__ import annotations

import io
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

import numpy as np

_NO_WORDS = (("", 1.0, None),)
_COLOURS = ((220, 40, 40), (30, 140, 50), (40, 80, 220))


@dataclass
class Picture:
    """What was read: a file's bytes, a PIL image, or an array in OpenCV's order."""

    given: Any
    font_path: str | None

    def rgb(self) -> Any:
        from PIL import Image, ImageOps

        image = self.given
        if isinstance(image, np.ndarray):
            pixels = image[:, :, ::-1] if image.shape[2:] == (3,) else image
            image = Image.fromarray(pixels[:, :, 0] if pixels.shape[2:] == (1,) else pixels)
        elif isinstance(image, bytes):
            image = ImageOps.exif_transpose(Image.open(io.BytesIO(image)))
        return Image.alpha_composite(
            Image.new("RGBA", image.size, "white"), image.convert("RGBA")
        ).convert("RGB")

    def bgr(self) -> Any:
        return np.array(self.rgb())[:, :, ::-1].copy()

    def font(self, size: int) -> Any:
        from PIL import ImageFont

        if self.font_path:
            return ImageFont.truetype(self.font_path, size)
        try:
            return ImageFont.load_default(size)
        except TypeError:  # before Pillow 10.1, it has one size
            return ImageFont.load_default()

    def vis(self, boxes: Any, texts: Any, save_path: Any) -> Any:
        """The picture with its boxes, and beside it the texts in their places, if there are any."""
        from PIL import Image, ImageDraw

        picture = self.rgb()
        sheet = Image.new("RGB", (picture.width * (2 if texts else 1), picture.height), "white")
        sheet.paste(picture)
        pen = ImageDraw.Draw(sheet)
        for number, box in enumerate(np.asarray(boxes, float)):
            beside = box + (picture.width, 0)
            for corners in (box, beside):
                pen.polygon(corners.ravel().tolist(), outline=_COLOURS[number % len(_COLOURS)])
            if texts:
                font = self.font(max(int(0.75 * np.ptp(box, axis=0).min()), 8))
                pen.text(tuple(beside.min(0)), texts[number], "black", font)
        if save_path is not None:
            sheet.save(save_path)
        return np.array(sheet)[:, :, ::-1].copy()


@dataclass
class TextDetOutput:
    boxes: Any = None
    scores: Any = None
    elapse: float = 0.0
    picture: Picture | None = field(default=None, repr=False)

    def __len__(self) -> int:
        return 0 if self.boxes is None else len(self.boxes)

    @property
    def img(self) -> Any:
        return self.picture and self.picture.bgr()

    def vis(self, save_path: Any = None) -> Any:
        return self.picture and self.picture.vis(self.boxes, None, save_path)


@dataclass
class RapidOCROutput(TextDetOutput):
    """With no text, `boxes`, `txts` and `scores` are None."""

    txts: Any = None
    word_results: Any = _NO_WORDS
    elapse_list: list[float | None] = field(default_factory=list)
    rows: list[int] = field(default_factory=list, repr=False)

    def to_json(self) -> list[dict[str, Any]] | None:
        if self.txts is None:
            return None
        items = zip(self.boxes.tolist(), self.txts, self.scores)
        return [{"box": box, "txt": text, "score": score} for box, text, score in items]

    def to_markdown(self) -> str:
        """A line for each row of text."""
        rows = groupby(zip(self.rows, self.txts or ()), lambda pair: pair[0])
        return "\n".join(" ".join(text for _, text in row) for _, row in rows)

    def vis(self, save_path: Any = None) -> Any:
        if self.picture is None:
            return None
        if not self.word_results:
            return self.picture.vis(self.boxes, self.txts, save_path)
        texts, _, boxes = zip(*(word for line in self.word_results for word in line))
        return self.picture.vis(boxes, texts, save_path)


@dataclass
class TextRecOutput:
    txts: tuple[str]
    scores: tuple[float]
    word_results: Any
    elapse: float
    picture: Picture = field(repr=False)

    def __len__(self) -> int:
        return len(self.txts)

    @property
    def imgs(self) -> list[Any]:
        return [self.picture.bgr()]

    def vis(self, save_path: Any = None) -> Any:
        right, bottom = (side - 1 for side in self.picture.rgb().size)
        whole = [[0, 0], [right, 0], [right, bottom], [0, bottom]]
        return self.picture.vis([whole], self.txts, save_path)
