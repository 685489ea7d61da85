"""Every kind of picture gives the answer of its file."""

import io
import random
import shutil
import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
from conftest import ROOT, SAMPLES, need, refusal, sample
from PIL import Image

# Tinted, so that with letter="none" the order of the channels matters.
RGB = (sample("digits.png") * [0.9, 1, 0.3]).astype(np.uint8)
GREY = sample("digits.png", "L")


def png(image, **options):
    file = io.BytesIO()
    image.save(file, "PNG", **options)
    return file.getvalue()


@pytest.fixture
def read(reader):
    """The preview holds every pixel that the network saw."""
    return lambda picture, **more: reader.read(picture, model="azur_lane", preview=True, **more)


def test_samples(reader):
    for row in (SAMPLES / "expected.tsv").read_text(encoding="utf-8").splitlines():
        name, model, text = row.split("\t")
        assert reader.read(SAMPLES / name, model=model).text == text


def test_paths_and_bytes(read, tmp_path):
    path = shutil.copy(SAMPLES / "digits.png", tmp_path / "数字 é.png")
    data = path.read_bytes()
    expected = read(path)
    assert expected.text == "47113"
    for same in (str(path), data, bytearray(data), memoryview(data), np.frombuffer(data, np.uint8)):
        assert read(same) == expected


@pytest.mark.parametrize("shape", [(-1, 1), (1, -1), (-1, 1, 1)])
def test_a_file_as_opencv_encodes_it(read, shape):
    data = (SAMPLES / "digits.png").read_bytes()
    assert read(np.frombuffer(data, np.uint8).reshape(shape)) == read(data)
    assert "cut off" in refusal(read, np.frombuffer(data[:99], np.uint8).reshape(shape))


def test_file_objects(read):
    path = SAMPLES / "digits.png"
    just_written = io.BytesIO()
    just_written.write(path.read_bytes())
    with open(path, "rb") as file, open(path) as text:
        assert read(file) == read(just_written) == read(path)
        assert "'rb'" in refusal(read, text)
    assert "closed file" in refusal(read, file)


def test_a_screenshot_of_mss_is_bgra(read):
    raw = bytearray(np.dstack([RGB[:, :, ::-1], 0 * GREY]).tobytes())
    shot = need("mss.screenshot").ScreenShot.from_size(raw, *GREY.shape[::-1])
    assert (
        read(shot, letter="none") == read(shot, bgr=True, letter="none") == read(RGB, letter="none")
    )


def test_masks_of_zeros_and_ones(read):
    ink = GREY < 128
    for mask in (ink, ~ink, np.dstack([ink] * 3), ink.T.copy().T):
        for area in (None, (2, 2, 99, 99)):
            expected = read(mask * np.uint8(255), area=area)
            assert expected.text == "47113"
            assert read(mask, area=area) == read(mask.astype(np.uint8), area=area) == expected


def test_a_screen_grabbers_fourth_byte_is_no_alpha(reader):
    screen = sample("screen.png")
    darkness = 255 - screen.min(2)
    left = np.arange(screen.shape[1]) < screen.shape[1] // 3
    noise = np.random.RandomState(1).randint(256, size=darkness.shape)
    expected = reader.read(screen)
    for fourth in (darkness * left, 255 * left + 0 * darkness, noise, 0 * darkness + 7):
        grab = np.dstack([screen, fourth]).astype(np.uint8)
        assert reader.read(grab) == expected
        shape = f"{grab.shape[1]}x{grab.shape[0]}x4"
        assert reader.read(grab.tobytes(), pixels=shape) == expected


def test_a_real_grab_reads_as_its_colours(reader, shared):
    grab = np.array(Image.open(shared / "grabs/stray-alpha.png"))
    for area in (None, (50, 215, 560, 360), (1100, 580, 1700, 1000), (130, 236, 300, 260)):
        assert reader.read(grab, area=area) == reader.read(grab[:, :, :3], area=area)


def test_real_transparency_in_an_array_reads_as_in_a_file(read):
    files = [*ROOT.glob("tests/images/panel-*"), *ROOT.glob("tests/images/digits-*-transparent*")]
    assert len(files) == 6
    for file in files:
        assert read(np.array(Image.open(file))).text == read(file).text != ""


def test_arrays_with_any_strides(read):
    chance = random.Random(1)
    rgba = np.dstack([RGB // 32, 255 - GREY])
    for _ in range(60):
        pixels = chance.choice([GREY[:, :, None], RGB, rgba])
        area = chance.choice([None, (3, 1, 50, 999)])
        expected = read(png(Image.fromarray(pixels.squeeze())), area=area, letter="none")
        bgr = pixels.shape[2] > 1 and chance.random() < 0.5
        if bgr:
            pixels = pixels[:, :, [2, 1, 0, 3][: pixels.shape[2]]]
        steps = [chance.choice([1, 1, 1, -1, 2, -3]) for _ in range(3)]
        room = [abs(step) * length for step, length in zip(steps, pixels.shape)]
        view = np.zeros(room, np.uint8, order=chance.choice("CCF"))
        view = view[tuple(slice(None, None, step) for step in steps)]
        view[...] = pixels
        view.flags.writeable = chance.random() < 0.5
        assert read(view, bgr=bgr, area=area, letter="none") == expected, (steps, bgr, area)
        assert (view == pixels).all()


def test_other_holders_of_pixels(read):
    class Grab:
        """As a screen grabber gives it: BGRA in a bytearray, with the alpha left zero."""

        __array_interface__ = {
            "typestr": "|u1",
            "shape": (*GREY.shape, 4),
            "data": bytearray(np.dstack([RGB[:, :, ::-1], 0 * GREY]).tobytes()),
        }

    assert read(Grab(), bgr=True).text == "47113"
    assert read(memoryview(RGB.tobytes()).cast("B", RGB.shape)) == read(RGB)
    assert read(memoryview(RGB[:, ::-1])) == read(RGB[:, ::-1])
    assert read(np.broadcast_to(GREY[:, :, None], RGB.shape)).text == "47113"
    assert read(RGB, bgr=True, letter="none") != read(RGB, letter="none")
    Grab.__array_interface__["shape"] = (999, 999, 4)
    assert "not packed pixels" in refusal(read, Grab())


def test_python_makes_no_copy_of_an_array(reader):
    screen = np.full((1080, 1920, 3), 255, np.uint8)
    screen[500 : 500 + RGB.shape[0], 900 : 900 + RGB.shape[1]] = RGB
    area = (900, 500, 900 + RGB.shape[1], 500 + RGB.shape[0])
    tracemalloc.start()
    reply = reader.read(screen[:, :, ::-1], bgr=True, model="azur_lane", area=area)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert reply.text == "47113"
    assert peak < screen.nbytes / 100


@pytest.mark.parametrize("mode", ["1", "L", "LA", "P", "RGB", "RGBA", "CMYK", "YCbCr", "I"])
def test_pillows_modes(read, mode):
    image = Image.fromarray(np.where(GREY < 128, 0, 255).astype(np.uint8))
    assert read(image.convert(mode)).text == "47113"


def test_pillows_16_bits_and_transparency(read):
    for scale, base in ((200, 9000), (4, 0), (1, 0)):
        deep = (GREY.astype("<u2") * scale + base).tobytes()
        assert read(Image.frombytes("I;16", GREY.shape[::-1], deep)).text == "47113"
    black = Image.frombytes("P", GREY.shape[::-1], (GREY < 128).astype(np.uint8).tobytes())
    black.putpalette([0] * 6)
    assert read(Image.open(io.BytesIO(png(black, transparency=0)))).text == "47113"


@pytest.mark.parametrize(
    ("picture", "words"),
    [
        (None, "bad_image: need a path"),
        ([[0, 255]], "not list"),
        (b"", "bad_image: "),
        (bytearray(), "bad_image: "),
        ("absent.png", "system_error: absent.png"),
        ("a\0.png", "NUL"),
        (GREY / 255, "holds float64"),
        (GREY.astype("i8"), "holds int64"),
        (memoryview(GREY.astype("f4")), "format 'f'"),
        (GREY[:0], "has no pixels"),
        (RGB[:, :, :2], "the shape is"),
        (RGB.transpose(2, 0, 1), "the shape is (3, "),
        (RGB[None], "the shape is (1, "),
        (np.broadcast_to(GREY[0, 0], (9000, 9000)), "too_large: "),
        (Image.new("F", (9, 9)), "floats"),
        (Image.new("I", (9, 9), 70000), "over 16 bits"),
        (Image.open(io.BytesIO(png(Image.fromarray(RGB))[:200])), "bad_image: Pillow"),
    ],
    ids=lambda value: value.strip("\0:. ").replace("\0", "") if isinstance(value, str) else "",
)
def test_what_is_no_picture(read, picture, words):
    assert words in refusal(read, picture)


def test_bgr_is_only_for_arrays(read):
    for picture in (SAMPLES / "digits.png", b"...", Image.fromarray(RGB)):
        assert "bad_option: option 'bgr'" in refusal(read, picture, bgr=True)


def test_it_needs_neither_numpy_nor_pillow():
    code = """import sys, cnocrd, cnocrd.alas, cnocrd.pytesseract
assert cnocrd.Reader().read(sys.argv[1], model="azur_lane").text == "47113"
assert not {"numpy", "PIL"} & set(sys.modules)"""
    subprocess.run([sys.executable, "-c", code, str(SAMPLES / "digits.png")], check=True)
