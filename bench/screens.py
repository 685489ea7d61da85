"""Whole screenshots, file to text, on one thread: CPU time, accuracy and memory beside RapidOCR."""

import argparse
import contextlib
import platform
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
from labelled import Screen, judge_screen, load_screens, runs_of
from matplotlib.ticker import LogLocator
from rapid import MODELS, RECOGNISER, Peer, rapidocr
from services import ROOT, Service, cnocrd, cpu_seconds, megabytes
from tables import print_table

YARDSTICK = "RapidOCR, ONNX Runtime"
OURS: dict[str, tuple[list[object], dict[str, str]]] = {  # settings, and options of a request
    "cnocrd": ([], {}),
    "cnocrd, isa=avx2": (["--isa", "avx2"], {}),
    "cnocrd, precision=float": (["--precision", "float"], {}),
    "cnocrd, PP-OCRv6's recogniser": (
        ["--models", MODELS],
        {"model": RECOGNISER},
    ),
}
PEERS = {
    YARDSTICK: "onnxruntime",
    "RapidOCR, OpenVINO": "openvino",
    "rapidocrlite": "rapidocrlite",
    "rapidocrlite, fast_mode": "rapidocrlite-fast",
    "faster-paddle, PP-OCRv6 tiny": "faster-paddle",
}


@dataclass
class Contestant:
    name: str
    reader: Service | Peer
    options: dict[str, str] = field(default_factory=dict)
    counts: Counter[str] = field(default_factory=Counter)
    milliseconds: float = 0
    peak_mb: float = 0

    def read(self, picture: Path, model: str) -> dict[str, Any]:
        options = {"model": model, "layout": "screen"} | self.options
        ask = self.reader.ask_plainly if isinstance(self.reader, Service) else self.reader.ask
        reply = ask(picture.read_bytes(), options)
        if "error" in reply:
            raise SystemExit(f"{self.name}, {picture}: {reply['error']['message']}")
        return reply

    def percent(self, measure: str) -> float:
        return 100 * self.counts[measure] / self.counts["lines"]


def race(contestants: list[Contestant], screens: list[Screen]) -> None:
    """They take turns at each picture, so that a slow spell of the machine hits them all."""
    for contestant in contestants:
        contestant.read(ROOT / "docs/screen.png", "en")  # the peers load their models only now
    before = [cpu_seconds(contestant.reader.process.pid) for contestant in contestants]
    for screen in screens:
        for contestant in contestants:
            runs = runs_of(contestant.read(screen.path, screen.model))
            contestant.counts.update(judge_screen(screen, runs).counts)
    for contestant, start in zip(contestants, before, strict=True):
        pid = contestant.reader.process.pid
        contestant.milliseconds = (cpu_seconds(pid) - start) * 1e3 / len(screens)
        contestant.peak_mb = megabytes(pid, "VmHWM")


def report(contestants: list[Contestant]) -> None:
    yardstick = next((c.milliseconds for c in contestants if c.name == YARDSTICK), None)
    print_table(
        ["Reader", "CPU time a screen, ms", "Speed", "Read", "Alone", "Junk a screen", "Peak, MB"],
        [
            [
                c.name,
                round(c.milliseconds),
                f"{yardstick / c.milliseconds:.1f}" if yardstick else "",
            ]
            + [f"{c.percent(measure):.1f}%" for measure in ("read", "alone")]
            + [f"{c.counts['junk'] / c.counts['screens']:.1f}", round(c.peak_mb)]
            for c in contestants
        ],
    )


def plot(contestants: list[Contestant], path: Path) -> None:
    """A legend, since the peers run one model and so lie too close for labels."""
    figure, axes = plt.subplots(figsize=(9, 4.2), layout="constrained")
    for c, marker in zip(contestants, "oPsD^v<>X", strict=False):
        label = f"{c.name}\n{c.milliseconds:,.0f} ms, {c.percent('read'):.1f}%, {c.peak_mb:.0f} MB"
        colour = "tab:blue" if c.name in OURS else "tab:orange"
        point = c.milliseconds, c.percent("read")
        axes.scatter(*point, s=70, marker=marker, color=colour, edgecolor="white", label=label)
    axes.set(xscale="log", xlabel="CPU time a screenshot, ms", ylabel="lines read exactly, %")
    axes.set_ylim(min(c.percent("read") for c in contestants) // 5 * 5 - 5, 100)
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.xaxis.set_minor_formatter("")
    axes.grid(alpha=0.3, which="both")
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside right center", frameon=False, fontsize=9, labelspacing=0.9)
    figure.savefig(path, dpi=100)


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/run screens", description=__doc__)
    parser.add_argument("folder", type=Path, help="with a screens.jsonl")
    parser.add_argument("--models", type=Path, default=ROOT / "models", help="as for cnocrd serve")
    parser.add_argument("--first", type=int, metavar="N", help="only so many screenshots")
    parser.add_argument("--without", action="append", default=[], choices=[*OURS, *PEERS])
    parser.add_argument("--plot", type=Path, help="where to draw accuracy against time, as PNG")
    args = parser.parse_args()
    screens = load_screens(args.folder)[: args.first]
    contestants = []
    if platform.machine() != "x86_64":
        args.without.append("cnocrd, isa=avx2")
    with contextlib.ExitStack() as stack:
        for name, (settings, options) in OURS.items():
            if name not in args.without:
                daemon = stack.enter_context(cnocrd(args.models, 1, *settings))
                contestants.append(Contestant(name, daemon, options))
        for name, engine in PEERS.items():
            if name not in args.without:
                contestants.append(Contestant(name, stack.enter_context(rapidocr(engine))))
        race(contestants, screens)
    report(contestants)
    if args.plot:
        plot(contestants, args.plot)


if __name__ == "__main__":
    main()
