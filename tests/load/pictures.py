"""Large pictures from a seed: screenshots, and kinds that make a reader work hard for nothing.

A seed gives the same texture at every size, so that the costs of two sizes can be compared.
"""

import math
import random
from itertools import cycle, islice

from client import png

INK, PAPER = b"\0", b"\xff"

# Digits of 5 by 7 dots, a row to each character of base 32.
DIGITS = "ehhhhhe 4c4444e eh1248v eh161he 26aiv22 vgu11he 68guhhe v124888 ehhehhe ehhf12c"


def repeated(piece, length):
    return (piece * (length // len(piece) + 1))[:length]


def number_rows(digits, scale, ink=INK, paper=PAPER):
    """The rows of pixels of a line of digits and spaces."""
    for y in range(7):
        dots = "".join(f"{int(DIGITS[8 * int(d) + y], 32) if d != ' ' else 0:06b}" for d in digits)
        yield from [b"".join((ink if dot == "1" else paper) * scale for dot in dots)] * scale


def rules(width, height, rng):
    thickness, gap = rng.randint(1, 4), rng.randint(3, 40)
    return cycle([INK * width] * thickness + [PAPER * width] * gap)


def grid(width, height, rng):
    cell = rng.randint(4, 40)
    return cycle([INK * width] + [repeated(INK + PAPER * cell, width)] * cell)


def halftone(width, height, rng):
    dot, gap = rng.randint(1, 5), rng.randint(2, 5)
    even, odd = INK * dot + PAPER * gap, PAPER * gap + INK * dot
    blank = [PAPER * width] * gap
    return cycle([repeated(even, width)] * dot + blank + [repeated(odd, width)] * dot + blank)


def noise(width, height, rng):
    density = rng.randint(16, 128)
    shades = INK * density + PAPER * (256 - density)
    return cycle([rng.randbytes(width).translate(shades) for _ in range(211)])


def dense_text(width, height, rng):
    scale, rows = rng.randint(1, 3), []
    for _ in range(7):
        words = " ".join(str(rng.randrange(10 ** rng.randint(1, 8))) for _ in range(12)) + " " * 4
        rows += [repeated(row, width) for row in number_rows(words, scale)]
        rows += [PAPER * width] * 4 * scale
    return cycle(rows)


def letter_and_rules(width, height, rng):
    """One huge digit, above thin rules that might pass for lines of its size."""
    digit = number_rows(str(rng.randrange(10)), min(width, height) // 14)
    yield from (row.ljust(width, PAPER) for row in digit)
    yield from rules(width, height, rng)


def deep_colour(width, height, rng):
    """Text on transparent, as RGBA of 16 bits: the most bytes that a file can inflate to."""
    line = number_rows(str(rng.randrange(10**6)), 4, b"\x20" * 6 + PAPER * 2, bytes(8))
    yield from [bytes(8 * width)] * 20
    yield from (row.ljust(8 * width, INK)[: 8 * width] for row in line)
    yield from cycle([bytes(8 * width)])


def thread(width, height, rng):
    """Dashes down a picture that is a few pixels wide."""
    return cycle([repeated(INK * 2 + PAPER * 2, width)] * 7 + [PAPER * width] * rng.randint(2, 9))


def ribbon(width, height, rng):
    """And along one that is a few pixels high."""
    return thread(width, height, rng)


KINDS = [rules, grid, halftone, noise, dense_text, letter_and_rules, deep_colour, thread, ribbon]


def awkward(kind, megapixels, seed=0):
    """A PNG file, and its number of pixels."""
    rng = random.Random(f"{kind.__name__} {seed}")
    aspect = rng.choice([1 / 40, 1 / 4, 3 / 4, 4 / 3, 16 / 9, 4, 40])
    width = int(math.sqrt(megapixels * 1e6 * aspect))
    if kind is thread:
        width = (9, 4, 33, 1)[seed % 4]
    elif kind is ribbon:
        width = int(megapixels * 1e6 / (130, 14, 40, 1)[seed % 4])
    height = int(megapixels * 1e6 / width)
    rows = islice(kind(width, height, rng), height)
    return png(width, height, rows, *((4, 16) if kind is deep_colour else ())), width * height


def screenshot(width, height, seed=0):
    """Numbers on coloured bars."""
    rng = random.Random(seed)
    rows = []
    while len(rows) < height:
        dark, light = (bytes(rng.randrange(low, low + 70) for _ in "rgb") for low in (0, 186))
        ink, paper = rng.choice([(dark, light), (light, dark)])
        cells = "".join(" " * rng.randint(3, 12) + str(rng.randrange(10**5)) for _ in range(3))
        text = number_rows(cells, rng.randint(2, 3), ink, paper)
        margin = [paper * width] * rng.randint(15, 40)
        rows += margin + [(row + paper * width)[: 3 * width] for row in text] + margin
    return png(width, height, rows[:height], 3)
