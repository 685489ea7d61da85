"""Score cnocrd on folders of labelled pictures, through the daemon, and print Markdown."""

import argparse
import contextlib
import difflib
import io
import random
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import parse_qsl

from labelled import (
    Screen,
    Verdict,
    crop_form,
    judge_screen,
    load_screens,
    png,
    records,
    runs_of,
    screen_form,
)
from PIL import Image
from rapid import rapidocr
from services import ROOT, cnocrd
from tables import print_table, share

SURE = 0.9
FINDABLE = range(2, 25)  # characters
TALLEST_LINE = 128  # pixels
NUMBERS = [r"\d+", r"\d+/\d+", r"\d\d?:\d\d:\d\d"]
OURS = "cnocrd"

Json = dict[str, Any]
Ask = Callable[[bytes, Json], Json]
Rows = dict[tuple[str, str], Verdict]  # by title and reader


class Crop(NamedTuple):
    name: str
    image: bytes
    options: Json
    text: str
    form: Callable[[str], str]
    readable: bool = True


def whole_screens(screens: list[Screen], readers: dict[str, Ask]) -> Rows:
    rows: Rows = defaultdict(Verdict)
    for screen in screens:
        for reader, ask in readers.items():
            reply = ask(screen.path.read_bytes(), {"model": screen.model, "layout": "screen"})
            verdict = judge_screen(screen, runs_of(reply))
            rows["all", reader].add(verdict)
            if screen.group:
                rows[screen.group, reader].counts.update(verdict.counts)
    print_table(
        ["Whole screens", "Reader", "Read", "Alone", "Junk a screen"],
        [
            [*key, share(n["read"], n["lines"]), share(n["alone"], n["lines"])]
            + [f"{n['junk'] / n['screens']:.1f}"]
            for key, n in sorted((key, verdict.counts) for key, verdict in rows.items())
        ],
    )
    return rows


def judge_crop(crop: Crop, reply: Json) -> Verdict:
    is_right = crop.form(reply["text"]) == crop.form(crop.text)
    is_sure = (reply["score"] or 0) >= SURE
    counts = Counter(all=1, readable=crop.readable, right=is_right and crop.readable)
    counts.update(sure=is_sure, misled=is_sure and not is_right)
    miss = f"{crop.name}: {crop.text!r} read as {reply['text']!r} at {reply['score']}"
    return Verdict(counts, [miss] if not is_right and (crop.readable or is_sure) else [])


def read_crop(crop: Crop, reader: str, ask: Ask) -> Json:
    """RapidOCR would enlarge a crop for its detector, so one line goes to its recogniser alone."""
    is_line = reader != OURS and "\n" not in crop.text
    is_line = is_line and Image.open(io.BytesIO(crop.image)).height <= TALLEST_LINE
    return ask(crop.image, crop.options | ({"layout": "line"} if is_line else {}))


def print_crops(title: str, rows: Rows) -> None:
    print_table(
        [title, "Reader", "Right", f"Score {SURE} or more", "Right of those", "Misled"],
        [
            [*key, share(n["right"], n["readable"]), share(n["sure"], n["all"])]
            + [share(n["sure"] - n["misled"], n["sure"]), n["misled"]]
            for key, n in sorted((key, verdict.counts) for key, verdict in rows.items())
        ],
    )


def true_boxes(screens: list[Screen], readers: dict[str, Ask]) -> Rows:
    rows: Rows = defaultdict(Verdict)
    for screen in screens:
        picture = Image.open(screen.path).convert("RGB")
        for box, text in screen.lines:
            name, image = f"{screen.path.name} {box}", png(picture.crop(box))
            crop = Crop(name, image, {"model": screen.model}, text, screen_form)
            for reader, ask in readers.items():
                rows["all", reader].add(judge_crop(crop, read_crop(crop, reader, ask)))
    print_crops("Lines cut by their true box", rows)
    return rows


def near_miss(text: str, stock: list[str], chance: random.Random) -> str:
    """Changes a digit, or else a letter, to another of its kind from the stock."""

    def kind(character: str) -> tuple[str, str]:
        return unicodedata.category(character), unicodedata.name(character, "").partition(" ")[0]

    digits = [i for i, character in enumerate(text) if character.isdigit()]
    spots = digits or [i for i, character in enumerate(text) if character.isalpha()]
    if not spots:
        return text
    at = chance.choice(spots)
    other = chance.choice([character for character in stock if kind(character) == kind(text[at])])
    return text[:at] + other + text[at + 1 :]


def absent_texts(screen: Screen, screens: list[Screen]) -> dict[str, list[str]]:
    def labels(of: Screen) -> list[str]:
        return [text for _, text in of.lines if len(text) in FINDABLE]

    akin = [text for other in screens if other.model == screen.model for text in labels(other)]
    stock, chance = sorted(set("".join(akin))), random.Random(0)
    shown = "\n".join(screen_form(text) for _, text in screen.lines).casefold()
    kinds = {
        "Absent: a label of another screen": akin,
        "Absent: a label with one character changed": [
            near_miss(text, stock, chance) for text in labels(screen)
        ],
    }
    return {
        title: sorted({text for text in texts if screen_form(text).casefold() not in shown})
        for title, texts in kinds.items()
    }


def finding(screens: list[Screen], readers: dict[str, Ask]) -> Rows:
    rows: Rows = defaultdict(Verdict)

    def note(title: str, is_found: bool, miss: str | None) -> None:
        rows[title, OURS].add(Verdict(Counter(all=1, found=is_found), [miss] if miss else []))

    for screen in screens:
        labels = [line for line in screen.lines if len(line.text) in FINDABLE]
        absent = absent_texts(screen, screens)
        queries = sorted({text for _, text in labels}.union(*absent.values()))
        options = {"model": screen.model, "find": queries}
        places = defaultdict(list)
        for place in readers[OURS](screen.path.read_bytes(), options).get("found", []):
            places[place["query"]].append(place)
        for box, text in labels:
            hit = any(box.holds(*place["center"]) for place in places[text])
            miss = None if hit else f"{screen.path.name} {box}: {text!r} is not found"
            note("A label, with the centre inside it", hit, miss)
        for title, texts in absent.items():
            for text in texts:
                wrong = [  # what stands in an ignored region is not known
                    f"{place['text']!r} at {place['score']}"
                    for place in places[text]
                    if not any(box.holds(*place["center"]) for box in screen.ignored)
                ]
                miss = f"{screen.path.name}: {text!r} finds {wrong[0]}" if wrong else None
                note(title, bool(wrong), miss)
    print_table(
        ["Text to find", "Found"],
        [[title, share(v.counts["found"], v.counts["all"])] for (title, _), v in rows.items()],
    )
    return rows


def ways_to_send(folder: Path, case: Json) -> Iterator[tuple[str, Crop]]:
    def crop(file: str, **options: Any) -> Crop:
        options |= {"model": case["model"], **dict(parse_qsl(case.get("options", "")))}
        return Crop(
            file,
            (folder / file).read_bytes(),
            options,
            case["text"],
            lambda text: crop_form(text, case["model"]),
            case.get("readable", True),
        )

    yield "as it is", crop(case["image"])
    is_number = case.get("set") == "digits"
    alphabet = case.get("alphabet") if is_number else None
    if "line" in case:
        yield "extracted", crop(case["line"] or case["image"], alphabet=alphabet)
    pattern = next((p for p in NUMBERS if re.fullmatch(p, case["text"])), None)
    if is_number and pattern and case.get("letter"):
        colour = {"letter": case["letter"], "threshold": case.get("threshold")}
        yield "colour and pattern", crop(case["image"], pattern=pattern, **colour)
    if "reference" in case:
        line = crop(case["line"], alphabet=alphabet, compat=True)
        yield "compat, as upstream reads", line._replace(text=case["reference"], form=str)


def crops(folder: Path, readers: dict[str, Ask]) -> Rows:
    rows: Rows = defaultdict(Verdict)
    pages: Rows = defaultdict(Verdict)
    for case in records(folder / "cases.jsonl"):
        for way, crop in ways_to_send(folder, case):
            for reader, ask in readers.items():
                if case.get("set") == "pages":
                    if way == "as it is":
                        pages["all", reader].add(judge_page(crop, read_crop(crop, reader, ask)))
                elif reader == OURS or way == "as it is":
                    reply = read_crop(crop, reader, ask)
                    if "compat" in way and reply["origin"] == "bundled":
                        continue  # the references are of other weights
                    verdict = judge_crop(crop, reply)
                    rows[f"{way}: all", reader].add(verdict)
                    if "set" in case and way in ("as it is", "extracted"):
                        rows[f"{way}: {case['set']}", reader].counts.update(verdict.counts)
    print_crops(f"Crops of {folder.resolve().name}", rows)
    if pages:
        print_table(
            ["Pages", "With the right number of lines", "Characters"],
            [
                [reader, share(n["lines"], n["all"]), share(n["same"], n["characters"])]
                for (_, reader), n in ((key, verdict.counts) for key, verdict in pages.items())
            ],
        )
    return rows | pages


def judge_page(page: Crop, reply: Json) -> Verdict:
    """The characters that both texts have in order, out of those of the longer."""
    wanted, got = page.form(page.text), page.form(reply["text"])
    blocks = difflib.SequenceMatcher(None, wanted, got, autojunk=False).get_matching_blocks()
    counts = Counter(all=1, lines=page.text.count("\n") == reply["text"].count("\n"))
    counts.update(same=sum(block.size for block in blocks), characters=max(len(wanted), len(got)))
    return Verdict(counts, judge_crop(page, reply).misses)


def parse_arguments(parts: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench/run accuracy", description=__doc__)
    add = parser.add_argument
    add("folders", nargs="+", type=Path, help="each with a screens.jsonl or a cases.jsonl")
    add("--models", type=Path, default=ROOT / "models", help="as for cnocrd serve")
    add("--precision", default="auto", help="likewise")
    add("--option", action="append", default=[], metavar="KEY=VALUE", help="for every request")
    add("--only", action="append", choices=parts, help="which measures of screens to take")
    add("--rapidocr", action="store_true", help="score RapidOCR too, which takes minutes")
    add("--misses", action="store_true", help="list each miss")
    args = parser.parse_args()
    for folder in args.folders:
        if not any((folder / name).is_file() for name in ("screens.jsonl", "cases.jsonl")):
            parser.error(f"{folder} has neither a screens.jsonl nor a cases.jsonl")
    if not all("=" in option for option in args.option):
        parser.error("an --option is KEY=VALUE")
    return args


def main() -> None:
    parts = {"screens": whole_screens, "lines": true_boxes, "find": finding}
    args = parse_arguments(list(parts))
    extra = dict(option.split("=", 1) for option in args.option)

    def list_misses(rows: Rows) -> None:
        for (title, reader), verdict in rows.items() if args.misses else ():
            for miss in verdict.misses:
                print(f"{reader}, {title}: {miss}")

    with contextlib.ExitStack() as stack:
        daemon = stack.enter_context(cnocrd(args.models, 1, "--precision", args.precision))

        def ask_daemon(image: bytes, options: Json) -> Json:
            reply = daemon.ask(image, options | extra)
            if "error" in reply:
                raise SystemExit(f"cnocrd refused a request: {reply['error']['message']}")
            return reply

        readers: dict[str, Ask] = {OURS: ask_daemon}
        if args.rapidocr:
            readers["RapidOCR"] = stack.enter_context(rapidocr()).ask
        for folder in args.folders:
            if (folder / "screens.jsonl").is_file():
                for name in args.only or parts:
                    list_misses(parts[name](load_screens(folder), readers))
            if (folder / "cases.jsonl").is_file():
                list_misses(crops(folder, readers))


if __name__ == "__main__":
    main()
