"""Polling a screen, as raw pixels: the CPU time of a still or changed frame, against a first."""

import argparse
import time
from collections.abc import Iterator
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont
from services import ROOT, Service, cnocrd
from tables import print_table

PLACES = [(0.5, 0.5), (0.1, 0.05), (0.85, 0.9), (0.3, 0.7)]  # of the label, in shares of a side


def fine_cpu_seconds(pid: int) -> float:
    """/proc counts in ticks, which are longer than a still frame takes."""
    return time.clock_gettime(~pid << 3 | 2)  # as clock_getcpuclockid gives it


def milliseconds(daemon: Service, frame: Image.Image) -> float:
    before = fine_cpu_seconds(daemon.process.pid)
    daemon.read(frame.tobytes(), f"layout=screen&pixels={frame.width}x{frame.height}x3")
    return (fine_cpu_seconds(daemon.process.pid) - before) * 1e3


def relabelled(screen: Image.Image, rounds: int) -> Iterator[Image.Image]:
    for number in range(rounds):
        frame, (across, down) = screen.copy(), PLACES[number % len(PLACES)]
        x, y = across * frame.width, down * frame.height
        draw = ImageDraw.Draw(frame)
        draw.rectangle((x, y, x + 100, y + 22), "white")
        draw.text((x + 4, y + 2), f"Gold {1000 + number}", "black", ImageFont.load_default(16))
        yield frame


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/run frames", description=__doc__)
    parser.add_argument("screenshot", type=Path)
    parser.add_argument("--models", type=Path, default=ROOT / "models", help="as for cnocrd serve")
    parser.add_argument("--rounds", type=int, default=8)
    args = parser.parse_args()
    screen = Image.open(args.screenshot).convert("RGB")
    totals = dict.fromkeys(["First reading", "Still", "One label changed"], 0.0)
    with cnocrd(args.models, 1) as plain, cnocrd(args.models, 1, "--cache-size=16M") as cached:
        for daemon in (plain, cached):
            milliseconds(daemon, screen)
        for frame in relabelled(screen, args.rounds):
            totals["First reading"] += milliseconds(plain, frame)
            totals["One label changed"] += milliseconds(cached, frame)
            totals["Still"] += milliseconds(cached, frame)
    print_table(
        ["Frame", "CPU time, ms", "Of a first reading"],
        [
            [name, f"{total / args.rounds:.1f}", f"{total / totals['First reading']:.1%}"]
            for name, total in totals.items()
        ],
    )


if __name__ == "__main__":
    main()
