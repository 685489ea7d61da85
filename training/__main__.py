"""The command line: python3 -m training custom|text|digits|detector, and cnocrd-train."""

import argparse
import gc
import math
import re
import sys
from dataclasses import replace
from pathlib import Path

import cv2
import torch

from .detector.course import SceneCourse
from .drawing.dice import Dice
from .drawing.fonts import font_file
from .errors import TrainingError
from .recogniser import bundled, custom
from .recogniser.tuning import CropCourse
from .train import Budget, Course, Run

MODELS = Path(__file__).resolve().parent.parent / "models"
# Times the learning rates. From random weights there is nothing to spoil; the bundled ones have
# seen much of what their own recipes draw.
BOLDNESS_FROM_RANDOM, BOLDNESS_ON_THE_SAME = 7, 0.55
# For this share of a run on crops, some are held out and then scored. The rest learns from all.
TRIAL = 0.5
HELD_OUT_EVERY, MOST_HELD_OUT = 5, 200


def _minutes(argument: str) -> float:
    if not 0 < float(argument) < math.inf:
        raise argparse.ArgumentTypeError("must be more than 0")
    return float(argument)


def _count(argument: str) -> int:
    if int(argument) < 1:
        raise argparse.ArgumentTypeError("must be 1 or more")
    return int(argument)


def _name(argument: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]*", argument):
        raise argparse.ArgumentTypeError("use letters, digits, _ and -")
    return argument


def _start(argument: str) -> Path | None:
    if argument == "random":
        return None
    is_bundled = not Path(argument).exists() and (MODELS / argument).is_dir()
    return MODELS / argument if is_bundled else Path(argument)


def _add_run_options(command: argparse.ArgumentParser, start: str, minutes: float) -> None:
    add = command.add_argument
    add("-o", "--output", type=Path, required=True, metavar="DIR", help="models go to DIR/NAME")
    add(
        "--start",
        type=_start,
        default=MODELS / start,
        metavar="MODEL",
        help=f"the folder or bundled model to learn on from, or 'random' (default: {start})",
    )
    add(
        "--minutes",
        type=_minutes,
        default=minutes,
        help=f"how long to train in all (default: {minutes})",
    )
    add("--steps", type=_count, help="train for this many steps instead, which repeats exactly")
    add(
        "--checkpoint",
        type=Path,
        metavar="FILE",
        help="saved every minute; if it exists, the run resumes from it",
    )
    add(
        "--export-only",
        action="store_true",
        help="export the checkpoint as it is, without training on",
    )
    add("--seed", type=int, default=1, help="(default: 1)")
    add("--threads", type=_count, default=1, help="for the network, on a CPU (default: 1)")
    add("--workers", type=_count, default=0, help="processes that draw (default: none apart)")
    add(
        "--device",
        choices=["cpu", "cuda"],
        default="cuda" if torch.cuda.is_available() else "cpu",
        help="(default: cuda if there is one)",
    )


def _add_custom_options(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("name", type=_name, help="the model's name")
    add(
        "--font",
        type=font_file,
        action="append",
        default=[],
        help="FILE, or FILE:N of a .ttc; repeatable",
    )
    add("--crops", type=Path, metavar="DIR", help="pictures of one line each, and labels.tsv")
    add(
        "--characters",
        default="",
        help="the characters to read; with crops alone, by default the start's and the crops'",
    )
    add(
        "--text",
        type=Path,
        metavar="FILE",
        help="example lines in UTF-8; their characters are added",
    )
    _add_run_options(command, "en", 3)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="python3 -m training", description="Trains models for cnocrd."
    )
    commands = parser.add_subparsers(dest="recipe", required=True)
    command = commands.add_parser("custom", help="a model for your own font or labelled crops")
    _add_custom_options(command)
    command = commands.add_parser(
        "text", aliases=["cjk"], help="the bundled auto and its languages"
    )
    _add_run_options(command, "en", 80)
    _add_run_options(commands.add_parser("digits", help="the bundled azur_lane"), "azur_lane", 15)
    _add_run_options(commands.add_parser("detector", help="the bundled detector"), "detector", 25)
    return parser


def _course(args: argparse.Namespace) -> Course:
    dice = Dice(f"{args.seed}/scenery")
    match args.recipe:
        case "custom":
            return custom.course(
                args.name, args.start, args.font, args.crops, args.characters, args.text, dice
            )
        case "detector":
            return SceneCourse(args.start, dice)
        case "digits":
            return bundled.digits(args.start, dice)
    return bundled.text(args.start, dice)


def _hold_trial(run: Run, course: CropCourse, budget: Budget, args: argparse.Namespace) -> None:
    """Trains for the first part of the budget, and scores the crops that it kept back."""
    crops = Dice("held out").sample(course.all_crops, len(course.all_crops))
    count = min(len(crops) // HELD_OUT_EVERY, MOST_HELD_OUT)
    course.learn_from(crops[count:], may_splice=bool(args.start))
    steps = budget.steps and math.ceil(TRIAL * budget.steps)
    run.train(replace(budget, minutes=TRIAL * budget.minutes, steps=steps), args.checkpoint)
    if not count:
        print(f"There is no figure: it takes {HELD_OUT_EVERY} crops to hold one out.")
        return
    misses = course.misreadings(crops[:count])
    print(f"{count - len(misses)} of {count} crops that were held out so far read exactly")
    if misses:
        print("  misread, for example:", ", ".join(misses[:6]))
    print("The rest of the run learns from those too.", flush=True)


def _run(args: argparse.Namespace) -> None:
    torch.set_num_threads(args.threads)
    torch.set_flush_denormal(True)
    torch.manual_seed(args.seed)
    cv2.setNumThreads(0)
    course = _course(args)
    gc.disable()  # nothing here makes cycles, and sweeping the cache of glyphs is slow
    run = Run(course, args.seed, args.device, args.workers)
    if args.checkpoint and args.checkpoint.exists():
        run.resume(args.checkpoint)
    elif args.export_only:
        raise TrainingError("--export-only needs a --checkpoint that exists")
    # Made now, so that a bad path does not cost a finished run.
    args.output.mkdir(parents=True, exist_ok=True)
    if args.checkpoint:
        args.checkpoint.parent.mkdir(parents=True, exist_ok=True)
    boldness = 1 if args.recipe == "custom" else BOLDNESS_ON_THE_SAME
    budget = Budget(args.minutes, args.steps, boldness if args.start else BOLDNESS_FROM_RANDOM)
    if isinstance(course, CropCourse):
        if run.progress.steps == 0:  # a resumed run may have learnt from every crop
            _hold_trial(run, course, budget, args)
        course.learn_from(course.all_crops, may_splice=True)
    if not args.export_only:
        run.train(budget, args.checkpoint)
    course.export(args.output)
    if not isinstance(course, CropCourse):
        course.evaluate()
    print(f"Serve with: cnocrd serve --models {args.output}")


def _main(parser: argparse.ArgumentParser, name: str) -> None:
    args = parser.parse_args()
    try:
        _run(args)
    except (TrainingError, OSError) as error:
        sys.exit(f"{name}: {error}")
    except KeyboardInterrupt:
        sys.exit(130)


def main_custom() -> None:
    parser = argparse.ArgumentParser(
        prog="cnocrd-train", description="Trains a model for your own font or labelled crops."
    )
    parser.set_defaults(recipe="custom")
    _add_custom_options(parser)
    _main(parser, parser.prog)


if __name__ == "__main__":
    _main(_parser(), "training")
