"""Right-to-left text against python-bidi."""

import ctypes
import itertools
import random
import re
import subprocess

import pytest
from bidi import get_display
from conftest import ROOT

ARABIC = ["سلام", "ملف", "جديد", "،", "١٢٣", "١٢:٣٠"]
HEBREW = ["שלום", "קובץ", "חדש"]
NUMBERS = ["7", "2024-05-01", "12:30", "3.14", "50%", "$20", "1,200", "-5", "1/2"]
LATIN = ["PDF", "Google Chrome", "v2.1", "a-b"]


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    path = tmp_path_factory.mktemp("bidi") / "direction.so"
    sources = ["text/direction.c", "text/words.c", "model/lookalike.c", "base/utf8.c"]
    subprocess.run(
        ["cc", "-shared", "-fPIC", "-I.", *sources, "-o", path], cwd=ROOT / "src", check=True
    )
    return ctypes.CDLL(str(path))


def call(function, text):
    held = ctypes.create_string_buffer(text.encode())
    function(held)
    return held.value.decode()


def shown(text):
    """python-bidi leaves mirroring to the font; a pair of brackets always faces inward."""
    brackets = itertools.cycle("()")
    return re.sub("[()]", lambda _: next(brackets), get_display(text))


def lines(seed, first, others):
    rng = random.Random(seed)
    for _ in range(1000):
        script = rng.choice([ARABIC, HEBREW])
        words = [rng.choice(first or script[:3])]
        for _ in range(rng.randint(1, 5)):
            word = rng.choice(rng.choice([script, script, *others]))
            words.append(rng.choice(["{}", "{}", "{}", "({})", "{}:"]).format(word))
        yield " ".join([*words, rng.choice(first or script[:3])]) + rng.choice(["", ".", "!"])


@pytest.mark.parametrize("first", [None, LATIN])
def test_a_text_is_shown_in_the_same_order(library, first):
    for text in lines(1, first, [NUMBERS, LATIN]):
        assert call(library.direction_display, text) == shown(text), text


def test_words_with_numbers_and_brackets_come_back_as_written(library):
    for text in lines(2, None, [NUMBERS]):
        assert call(library.direction_restore, shown(text)) == text


@pytest.mark.parametrize("first", [None, LATIN])
def test_a_mixed_line_comes_back_as_a_text_that_looks_the_same(library, first):
    for text in lines(3, first, [NUMBERS, LATIN]):
        # Beside brackets, which letter a number follows cannot always be told from the screen.
        if "(" not in text or not any(number in text for number in NUMBERS):
            assert shown(call(library.direction_restore, shown(text))) == shown(text), text
