#!/usr/bin/env python3
"""Saves samples/digits.png here in awkward but ordinary ways, for tests/integration/images.bats.

Every digits-* file shows 47113, and every blank-* file shows no text. Needs Pillow and numpy.
"""

from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageOps

HERE = Path(__file__).parent
SAMPLES = HERE.parent.parent / "samples"
LINE = Image.open(SAMPLES / "digits.png").convert("L")
INK = ImageOps.invert(LINE)
RANDOM = np.random.default_rng(1)
ORIENTATION = 0x112


def save(name: str, image: Image.Image, **options: Any) -> None:
    image.save(HERE / name, **options)


def on(background: Image.Image, colour: Any) -> Image.Image:
    picture = background.convert("RGB").resize(LINE.size)
    picture.paste(colour, mask=INK)
    return picture


def noise(size: tuple[int, int], mean: int, sigma: int) -> Image.Image:
    return Image.fromarray(RANDOM.normal(mean, sigma, size[::-1]).clip(0, 255).astype(np.uint8))


def encodings() -> None:
    colour = ImageOps.colorize(LINE, "gold", "navy")
    save("digits-1-bit.png", LINE.convert("1", dither=Image.Dither.NONE))
    save("digits-16-bit.png", Image.fromarray(np.array(LINE).astype(np.uint16) * 257))
    for bits in (1, 8, 10, 12):
        levels = np.array(LINE) / 255 * (2**bits - 1) + 0.5
        save(f"digits-{bits}-bits-of-16.png", Image.fromarray(levels.astype(np.uint16)))
    save("digits-mask.png", INK.point(lambda v: v // 128))
    save("digits-palette.png", colour.quantize(16), bits=4)
    save("digits-gif-named.png", colour, format="GIF")
    save("digits-animated.gif", colour, save_all=True, append_images=[ImageOps.flip(colour)])
    save("digits-progressive.jpg", colour, progressive=True, quality=90)
    save("digits-cmyk.jpg", colour.convert("CMYK"), quality=80)
    save("digits-lossless.webp", colour, lossless=True)
    save("digits-lossy.webp", colour, quality=90)
    save("digits-animated.webp", colour, save_all=True, append_images=[ImageOps.flip(colour)])
    save("digits-1-bit.bmp", LINE.convert("1", dither=Image.Dither.NONE))
    save("digits-zero-alpha.bmp", Image.merge("RGBA", [*colour.split(), Image.new("L", LINE.size)]))
    exif = Image.Exif()
    exif[ORIENTATION] = 6
    for suffix in ("jpg", "png", "webp"):
        save(f"digits-exif-6.{suffix}", LINE.transpose(Image.Transpose.ROTATE_90), exif=exif)


def transparency() -> None:
    for name in ("white", "black"):
        picture = Image.new("RGBA", LINE.size, name)
        picture.putalpha(INK)
        save(f"digits-{name}-on-transparent.png", picture)
    outlined = INK.convert("RGBA")
    outlined.putalpha(INK.filter(ImageFilter.MaxFilter(5)))
    save("digits-outlined-on-transparent.png", outlined)
    save(
        "digits-colour-key.png", ImageOps.colorize(LINE, "white", "lime"), transparency=(0, 255, 0)
    )


def beside_panels() -> None:
    """A bare line over a panel that holds another, with little or much of the panel."""
    counter = ImageOps.invert(Image.open(SAMPLES / "counter.png").convert("L"))
    panels = [("white", "black", 200), ("black", "white", 90), ("gray", "gold", 200)]
    for name, ink, right in panels:
        sheet = Image.new("RGBA", (200, 90), name)
        sheet.putalpha(0)
        sheet.paste(name, (10, 6), INK)
        sheet.paste(name, (2, 46, right, 88))
        sheet.paste(ink, (8, 52), counter)
        save(f"panel-{name}.png", sheet)


def colours() -> None:
    ramp = Image.linear_gradient("L")
    save("digits-white-on-black.png", INK)
    save("digits-low-contrast.png", LINE.point(lambda v: 120 + v // 12))
    save("digits-equally-bright.png", ImageOps.colorize(LINE, (230, 40, 40), (20, 145, 60)))
    save("digits-gradient.png", on(ImageOps.colorize(ramp.rotate(90), "navy", "orange"), "white"))
    save("digits-noisy.png", on(noise(LINE.size, 170, 12), "black").convert("L"))


def surroundings() -> None:
    save("digits-tight.png", LINE.crop(INK.getbbox()))
    save("digits-large.png", LINE.resize((LINE.width * 8, LINE.height * 8)).quantize(4))
    save("digits-framed.png", ImageOps.expand(LINE, 2, 0))
    button = ImageOps.colorize(ImageOps.expand(LINE, 6, 255), "white", "royalblue")
    save("digits-on-button.png", ImageOps.expand(button, 12, "white"))
    sheet = ImageOps.expand(LINE, 90, 255)
    save("digits-wide-margins.png", sheet)
    pen = ImageDraw.Draw(sheet)
    pen.line((0, 70, sheet.width, 70), 0, 2)
    pen.line((30, 0, 30, sheet.height), 0)
    for x, y in ((60, 20), (200, 150), (120, 180), (220, 104)):
        pen.rectangle((x, y, x + 1, y + 1), 0)
    save("digits-rules-and-specks.png", sheet)


def page() -> None:
    rows = [Image.open(SAMPLES / f"{name}.png") for name in ("digits", "counter", "timer")]
    sheet = Image.new("RGB", (200, 120), "white")
    sheet.paste("navy", (0, 0, 200, 40))
    sheet.paste("white", (10, 6), ImageOps.invert(rows[0]))
    sheet.paste("black", (10, 48), ImageOps.invert(rows[1]))
    sheet.paste("crimson", (10, 80), ImageOps.invert(rows[2]))
    save("page.png", sheet)


def blanks() -> None:
    for width, height in ((1, 1), (1, 300), (3, 32), (5000, 1)):
        save(f"blank-{width}x{height}.png", Image.new("L", (width, height), 255))
    for name in ("black", "teal"):
        save(f"blank-{name}.png", Image.new("RGB", (120, 32), name))
    hidden = LINE.convert("RGBA")
    hidden.putalpha(0)
    save("blank-transparent.png", hidden)
    save("blank-gradient.jpg", Image.linear_gradient("L").resize((120, 40)))
    save("blank-noise.png", noise((80, 32), 128, 20))
    save("blank-grain.jpg", noise((80, 32), 230, 3))
    save("blank-frame.png", ImageOps.expand(Image.new("L", (140, 40), 255), 2, 0))


if __name__ == "__main__":
    for make in (encodings, transparency, beside_panels, colours, surroundings, page, blanks):
        make()
