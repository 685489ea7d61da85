"""The page behind GET /, in headless Chromium."""

import base64
import csv
import io
import json
import os
import subprocess
import zipfile
from pathlib import Path

import pytest
from PIL import Image
from playwright.sync_api import expect

SAMPLES = Path(__file__).resolve().parents[2] / "samples"
expect.set_options(timeout=30_000)

# What the browser does when a file is dropped or pasted.
DELIVER = """([kind, data]) => {
  const transfer = new DataTransfer();
  transfer.items.add(new File([Uint8Array.from(atob(data), c => c.charCodeAt(0))], "a.png"));
  document.body.dispatchEvent(kind === "drop"
    ? new DragEvent(kind, {dataTransfer: transfer, bubbles: true})
    : new ClipboardEvent(kind, {clipboardData: transfer, bubbles: true}));
}"""


@pytest.fixture
def page(browser, daemon):
    """It may raise no error, and ask nothing of anyone but a daemon."""
    page = browser.new_page(viewport={"width": 1200, "height": 800})
    faults = []
    page.on("pageerror", faults.append)
    page.on("console", lambda line: "Content Security" in line.text and faults.append(line.text))
    page.on(
        "request",
        lambda sent: sent.url.startswith(("http://127.0.0.1:", "data:")) or faults.append(sent.url),
    )
    page.goto(daemon.url)
    page.select_option("[name=model]", "azur_lane")
    yield page
    page.close()
    assert not faults


@pytest.fixture
def screen(tmp_path):
    """Two lines in yellow on blue, and a swatch of that yellow."""
    screen = Image.new("RGB", (400, 160), (20, 40, 90))
    for name, corner in (("counter.png", (20, 15)), ("timer.png", (20, 90))):
        line = Image.open(SAMPLES / name).convert("L")
        background = line.getpixel((0, 0))
        ink = line.point([min(255, 2 * abs(value - background)) for value in range(256)])
        screen.paste((255, 210, 80), corner, ink)
    screen.paste((255, 210, 80), (0, 156, 400, 160))
    screen.save(tmp_path / "it's a $creen.png")
    return tmp_path / "it's a $creen.png"


def point(page, x, y):
    """Where a pixel of `screen` is shown."""
    box = page.locator("#picture").bounding_box()
    return box["x"] + box["width"] * x / 400, box["y"] + box["height"] * y / 160


@pytest.mark.parametrize("kind", ["drop", "paste"])
def test_shows_text_scores_and_the_line(page, kind):
    page.evaluate(DELIVER, [kind, base64.b64encode((SAMPLES / "digits.png").read_bytes()).decode()])
    expect(page.locator("#text")).to_have_text("47113")
    expect(page.locator("#marks .char")).to_have_count(5)
    expect(page.locator("#previews img")).to_have_js_property("naturalHeight", 32)


def test_an_area_and_a_colour_give_a_curl_command_that_works(page, screen):
    page.set_input_files("#file", screen)
    expect(page.locator("#text")).to_have_text("14/15\n01:30:00")

    page.mouse.move(*point(page, 390, 150))
    page.mouse.down()
    page.mouse.move(*point(page, 10, 80))
    page.mouse.up()
    expect(page.locator("[name=area]")).to_have_value("10,80,390,150")
    expect(page.locator("#text")).to_have_text("01:30:00")

    page.click("#pick")
    page.mouse.click(*point(page, 200, 158))
    expect(page.locator("[name=letter]")).to_have_value("255,210,80")
    page.fill("[name=pattern]", r"\d+:\d+:\d+'?")
    expect(page.locator("#curl")).to_contain_text("letter=255,210,80&pattern=")
    done = subprocess.run(
        ["sh", "-c", page.inner_text("#curl")],
        cwd=screen.parent,
        env={"PATH": os.environ["PATH"]},
        capture_output=True,
        check=True,
    )
    assert json.loads(done.stdout)["text"] == "01:30:00"


def test_errors_and_choices_are_shown_as_text(page):
    markup = "<img src=x onerror=alert(1)>"
    page.set_input_files("#file", SAMPLES / "digits.png")
    page.fill("[name=choices]", f"47113\n{markup}")
    expect(page.locator("#status")).to_have_text("matched")
    expect(page.locator("#candidates")).to_contain_text(markup)
    page.fill("[name=area]", markup)
    expect(page.locator("#error")).to_contain_text(markup)
    expect(page.locator("#answer")).to_be_hidden()
    page.click("#whole")
    expect(page.locator("#text")).to_be_visible()
    page.set_input_files("#file", SAMPLES / "expected.tsv")
    expect(page.locator("#error")).to_be_visible()


@pytest.fixture
def shop(page):
    page.select_option("[name=model]", "en")
    page.set_input_files("#file", SAMPLES / "screen.png")
    expect(page.locator("#text")).to_contain_text("Harbour Market")
    return page


def on_shop(page, x, y):
    box = page.locator("#picture").bounding_box()
    return box["x"] + box["width"] * x / 900, box["y"] + box["height"] * y / 440


def holds(box, x, y):
    return 0 < x - box["x"] < box["width"] and 0 < y - box["y"] < box["height"]


def test_each_run_has_a_box_and_its_text_shows_beside_it(shop):
    assert shop.locator("#boxes .run").count() >= 28
    assert not shop.inner_text("#stage").strip()  # no badge lies on the picture
    shop.mouse.move(*on_shop(shop, 691, 378))
    expect(shop.locator("#tip")).to_contain_text("Cancel")
    expect(shop.locator("#tip")).not_to_contain_text("Buy")
    tip, box = (shop.locator(name).bounding_box() for name in ("#tip", "#boxes .hovered"))
    assert tip["y"] + tip["height"] <= box["y"]
    shop.mouse.click(*on_shop(shop, 691, 378))
    expect(shop.locator("#marks .char")).to_have_count(len("Cancel"))
    shop.mouse.move(*on_shop(shop, 80, 400))
    expect(shop.locator("#tip")).to_be_hidden()


def test_finds_a_text_and_keeps_its_mark_in_place_when_zoomed(shop):
    markup = "<img src=x onerror=alert(1)>"
    shop.fill("[name=find]", f"Cancel\n{markup}")
    expect(shop.locator("#found li")).to_contain_text(["Cancel at", f"{markup}: not found"])
    expect(shop.locator("#curl")).to_contain_text("find=Cancel")
    mark = shop.locator("#boxes .found")
    fitted = mark.bounding_box()
    assert holds(fitted, *on_shop(shop, 691, 378))

    for _ in range(3):
        shop.click("#larger")
    shop.click("#found button")
    assert mark.bounding_box()["width"] > 2.5 * fitted["width"]
    assert holds(mark.bounding_box(), *on_shop(shop, 691, 378))
    expect(mark).to_be_in_viewport(ratio=0.9)
    assert shop.evaluate("document.documentElement.scrollWidth") <= 1200
    shop.click("#fit")
    assert mark.bounding_box()["width"] == pytest.approx(fitted["width"])


def test_the_wheel_zooms_about_the_pointer(shop):
    pointer = on_shop(shop, 691, 378)
    fitted = shop.inner_text("#fit")
    shop.mouse.move(*pointer)
    shop.keyboard.down("Control")
    shop.mouse.wheel(0, -100)
    expect(shop.locator("#fit")).not_to_have_text(fitted)
    assert on_shop(shop, 691, 378)[0] == pytest.approx(pointer[0], abs=2)


def copied(page):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.click("#copy-text")
    expect(page.locator("#copy-text")).to_have_text("Copied")
    return page.evaluate("navigator.clipboard.readText()")


@pytest.mark.parametrize("window", [(1920, 1080), (1280, 720)])
def test_the_text_is_in_view_beside_a_whole_screen(page, tmp_path, window):
    screen = Image.new("RGB", (1920, 1080), "white")
    screen.paste(Image.open(SAMPLES / "screen.png"), (500, 300))
    screen.save(tmp_path / "screen.png")
    page.set_viewport_size({"width": window[0], "height": window[1]})
    page.select_option("[name=model]", "en")
    page.set_input_files("#file", tmp_path / "screen.png")
    expect(page.locator("#text")).to_contain_text("Harbour Market")
    page.evaluate("scrollTo(0, 0)")
    for shown in ("#picture", "#text", "#copy-text"):
        expect(page.locator(shown)).to_be_in_viewport(ratio=0.99)
    reply = json.loads(page.text_content("#json"))
    expect(page.locator("#text .block")).to_have_count(reply["results"][-1]["block"] + 1)
    assert page.locator("#boxes .block").count() > 0
    assert copied(page) == reply["text"]


def test_shows_a_table_and_copies_it_for_a_spreadsheet(shop):
    shop.fill("[name=area]", "170,95,590,410")
    shop.select_option("[name=layout]", "table")
    expect(shop.locator("#cells tr")).to_have_count(6)
    expect(shop.locator("#boxes .cell")).to_have_count(18)
    assert copied(shop).splitlines()[:4:3] == ["Item\tStock\tPrice", "Lamp oil\t78\t120"]
    shop.click("#cells td:text('Lamp oil')")
    expect(shop.locator("#label")).to_have_value("Lamp oil")


def test_corrections_are_saved_as_crops_for_training(shop):
    labels = {(691, 378): '"Can<b>cel" 取消', (70, 33): "Harbor Market"}
    for place, label in [((70, 33), "a slip"), *labels.items()]:
        shop.evaluate("scrollTo(0, 0)")
        shop.mouse.click(*on_shop(shop, *place))
        shop.fill("#label", label)
        shop.keyboard.press("Enter")
    expect(shop.locator("#save")).to_have_text("Save 2 crops")
    with shop.expect_download() as download:
        shop.click("#save")
    saved = zipfile.ZipFile(download.value.path())
    assert saved.testzip() is None
    rows = csv.reader(saved.read("crops/labels.tsv").decode().splitlines(), delimiter="\t")
    names = {label: name for name, label in rows}
    assert set(names) == set(labels.values())
    results = json.loads(shop.text_content("#json"))["results"]
    corners = next(line["position"] for line in results if line["text"] == "Cancel")
    crop = Image.open(io.BytesIO(saved.read(f"crops/{names[labels[691, 378]]}")))
    wanted = Image.open(SAMPLES / "screen.png").crop((*corners[0], *corners[2]))
    assert crop.convert("RGB").tobytes() == wanted.convert("RGB").tobytes()


def test_offers_only_recognisers_as_models(page):
    expect(page.locator("[name=model]")).not_to_contain_text("detector")


def test_fits_a_phone(page, screen):
    page.set_viewport_size({"width": 360, "height": 700})
    page.set_input_files("#file", screen)
    expect(page.locator("#text")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_asks_for_the_token(page, serve, tmp_path):
    (tmp_path / "token").write_text("open-sesame")
    page.goto(serve("--token-file", tmp_path / "token", "--default-model", "azur_lane").url)
    page.set_input_files("#file", SAMPLES / "digits.png")
    expect(page.locator("#error")).to_contain_text("token")
    page.fill("#token", "open-sesame")
    expect(page.locator("#text")).to_have_text("47113")
    assert "open-sesame" not in page.inner_text("#curl")
