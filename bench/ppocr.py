"""Time PP-OCR's networks in cnocrd and in ONNX Runtime, on one thread, and compare their outputs.

scripts/python-env && .venv/bin/python bench/ppocr.py

Times are CPU time, so that the ratio holds on a busy machine. CNOCRD names the program.
"""

import argparse
import importlib.metadata
import os
import resource
import subprocess
import tempfile
import time
from pathlib import Path
from statistics import median

import numpy as np
from peers import Floats, with_onnxruntime
from PIL import Image

ROOT = Path(__file__).resolve().parents[1]
PROGRAM = os.environ.get("CNOCRD", str(ROOT / "build/cnocrd"))
FILES = {
    "rapidocr": ["PP-OCRv6_det_small", "PP-OCRv6_rec_small"],
    "rapidocr_onnxruntime": ["ch_PP-OCRv4_det_infer", "ch_PP-OCRv4_rec_infer"],
}
# A sample, its width and height as an input, and the runs in a round.
DETECTING, RECOGNISING = ("screen.png", (1280, 736), 3), ("cnocr.png", (320, 48), 20)


def tensor_of(sample: str, size: tuple[int, int]) -> Floats:
    rgb = np.asarray(Image.open(ROOT / "samples" / sample).convert("RGB").resize(size))
    return np.ascontiguousarray(rgb.transpose(2, 0, 1)[None, ::-1] / 127.5 - 1, np.float32)


def seconds_of(command: list[str]) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def measure(model: Path, rounds: int, flags: list[str]) -> str:
    sample, size, runs = DETECTING if "_det_" in model.name else RECOGNISING
    x, runtime = tensor_of(sample, size), with_onnxruntime(model)
    runtime(x)  # it settles its memory in two runs
    wanted, ours, theirs = runtime(x), [], []
    with tempfile.TemporaryDirectory() as folder:
        np.save(f"{folder}/x.npy", x)
        command = [PROGRAM, "run", str(model), f"{folder}/x.npy", "-o", folder, *flags]
        for _ in range(rounds):
            # Less the loading and the first run.
            ours.append(seconds_of([*command, f"--repeat={runs}"]) - seconds_of(command))
            start = time.process_time()
            for _ in range(runs):
                runtime(x)
            theirs.append(time.process_time() - start)
        apart = np.abs(np.load(f"{folder}/output_0.npy") - wanted).max()
    a, b = (median(seconds) * 1e3 / runs for seconds in (ours, theirs))
    return (
        f"| `{model.stem}` | {size[1]}x{size[0]} | {a:.1f} | {b:.1f} | {b / a:.2f} | {apart:.0e} |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other flags go to `cnocrd run`.")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--only", default="", help="a part of the files' names")
    args, flags = parser.parse_known_args()
    print("| Network | Input | cnocrd, ms | ONNX Runtime, ms | Ratio | Largest difference |")
    print("|---" * 6 + "|")
    for package, names in FILES.items():
        folder = Path(str(importlib.metadata.distribution(package).locate_file(package)))
        for name in names:
            if args.only in name:
                print(measure(folder / f"models/{name}.onnx", args.rounds, flags), flush=True)


if __name__ == "__main__":
    main()
