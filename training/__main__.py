"""The command line: python3 -m training custom|digits|cjk."""

import argparse
import math
import re
import sys
import unicodedata
from pathlib import Path

import cv2
import torch

from . import recipes
from .errors import TrainingError
from .evaluate import evaluate
from .export import export
from .train import Budget, Run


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


def _add_run_options(command: argparse.ArgumentParser, minutes: float) -> None:
    add = command.add_argument
    add(
        "-o",
        "--output",
        type=Path,
        required=True,
        metavar="DIR",
        help="each model goes to DIR/NAME",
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
    add("--threads", type=_count, default=1, help="(default: 1)")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="python3 -m training", description="Trains models for cnocrd."
    )
    commands = parser.add_subparsers(dest="recipe", required=True)
    custom = commands.add_parser("custom", help="a model for your own font and characters")
    add = custom.add_argument
    add("name", type=_name, help="the model's name")
    add(
        "--font",
        type=recipes.font_file,
        action="append",
        required=True,
        help="FILE, or FILE:N of a .ttc; repeatable",
    )
    add("--characters", default="", help="the characters to read")
    add(
        "--text",
        type=Path,
        metavar="FILE",
        help="example lines in UTF-8; their characters are added",
    )
    _add_run_options(custom, minutes=3)
    _add_run_options(commands.add_parser("digits", help="the bundled azur_lane"), minutes=25)
    _add_run_options(commands.add_parser("cjk", help="the bundled jp, tw and cnocr"), minutes=115)
    return parser


def _examples(path: Path) -> list[str]:
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise TrainingError(f"{path} is not UTF-8: save it in that encoding") from None
    return [
        " ".join(row.split())
        for row in unicodedata.normalize("NFC", text).splitlines()
        if row.strip()
    ]


def _recipe(args: argparse.Namespace) -> recipes.Recipe:
    if args.recipe == "custom":
        characters = re.sub(r"\s", " ", unicodedata.normalize("NFC", args.characters))
        return recipes.custom(
            args.name, args.font, characters, _examples(args.text) if args.text else []
        )
    return recipes.digits() if args.recipe == "digits" else recipes.cjk()


def _run(args: argparse.Namespace) -> None:
    torch.set_num_threads(args.threads)
    torch.set_flush_denormal(True)
    cv2.setNumThreads(0)
    run = Run(_recipe(args), args.seed)
    if args.checkpoint and args.checkpoint.exists():
        run.resume(args.checkpoint)
    elif args.export_only:
        raise TrainingError("--export-only needs a --checkpoint that exists")
    # Made now, so that a bad path does not cost a finished run.
    args.output.mkdir(parents=True, exist_ok=True)
    if args.checkpoint:
        args.checkpoint.parent.mkdir(parents=True, exist_ok=True)
    if not args.export_only:
        run.train(Budget(args.minutes, args.steps), args.checkpoint)
    export(run.network, run.recipe, args.output)
    evaluate(run.network, run.recipe)
    print(f"Serve with: cnocrd serve --models {args.output}")


def main() -> None:
    args = _parser().parse_args()
    try:
        _run(args)
    except (TrainingError, OSError) as error:
        sys.exit(f"training: {error}")
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    main()
