"""Draws the clean lines in samples/: python3 -m training.samples DIR."""

import argparse
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

FONT = "/usr/share/fonts/opentype/noto/NotoSansCJK-Bold.ttc"
FACE_INDEX = {"jp": 0, "cnocr": 2, "tw": 3, "azur_lane": 0}
EM = 26
MARGIN = 4
SAMPLES = [
    ("jp.png", "jp", "研究開始"),
    ("tw.png", "tw", "歡迎光臨"),
    ("cnocr.png", "cnocr", "欢迎使用"),
    ("digits.png", "azur_lane", "47113"),
    ("counter.png", "azur_lane", "14/15"),
    ("timer.png", "azur_lane", "01:30:00"),
]


def draw(text: str, model: str) -> Image.Image:
    font = ImageFont.truetype(FONT, EM, FACE_INDEX[model])
    left, top, right, bottom = map(int, font.getbbox(text))
    image = Image.new("L", (right - left + 2 * MARGIN, bottom - top + 2 * MARGIN), 255)
    ImageDraw.Draw(image).text((MARGIN - left, MARGIN - top), text, 0, font)
    return image


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path)
    directory = parser.parse_args().directory
    directory.mkdir(parents=True, exist_ok=True)
    for name, model, text in SAMPLES:
        draw(text, model).save(directory / name, optimize=True)
    (directory / "expected.tsv").write_text(
        "".join("\t".join(row) + "\n" for row in SAMPLES), encoding="utf-8"
    )


if __name__ == "__main__":
    main()
