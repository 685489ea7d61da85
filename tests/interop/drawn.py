"""Seeded pictures of text, drawn with Pillow and not by the program that made the weights."""

import io
import unicodedata

import requests
from PIL import Image, ImageDraw, ImageFont

FONTS = {
    "sans": "truetype/dejavu/DejaVuSans.ttf",
    "bold": "truetype/dejavu/DejaVuSans-Bold.ttf",
    "serif": "truetype/dejavu/DejaVuSerif.ttf",
    "mono": "truetype/dejavu/DejaVuSansMono.ttf",
    "cjk": "opentype/noto/NotoSansCJK-Regular.ttc",
}
THEMES = [("black", "white"), ("#e8e8e8", "#20242c"), ("#203050", "#dde6d0"), ("white", "#8a2f4a")]


def plain(text):
    return "".join(unicodedata.normalize("NFKC", text).split())


class Canvas:
    def __init__(self, width, height, theme=THEMES[0]):
        self.ink, self.paper = theme
        self.picture = Image.new("RGB", (width, height), self.paper)
        self.draw = ImageDraw.Draw(self.picture)

    def write(self, x, y, text, em, face="sans", anchor="ls", **style):
        """From its baseline. Returns the box of the ink."""
        font = ImageFont.truetype(f"/usr/share/fonts/{FONTS[face]}", em)
        self.draw.text((x, y), text, self.ink, font, anchor=anchor, **style)
        return self.draw.textbbox((x, y), text, font, anchor=anchor, **style)

    def write_down(self, x, y, text, em):
        for n, character in enumerate(text):
            self.write(x, y + round(n * em * 1.05), character, em, "cjk", "ma")

    def ask(self, daemon, **options):
        body = io.BytesIO()
        self.picture.save(body, "PNG", compress_level=1)
        reply = requests.post(f"{daemon.url}/ocr", body.getvalue(), params=options, timeout=120)
        assert reply.ok, reply.text
        return reply.json()

    def runs(self, daemon, **options):
        return [r["text"] for r in self.ask(daemon, layout="screen", **options)["results"]]
