"""bench/accuracy.py, on folders with known faults in their labels."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def measure(program, folder, listing, records):
    shutil.copytree(ROOT / "samples", folder, dirs_exist_ok=True)
    (folder / listing).write_text("".join(json.dumps(record) + "\n" for record in records))
    command = [sys.executable, ROOT / "bench/accuracy.py", folder, "--misses", "--option"]
    command.append("area=630,340,880,420" if listing == "screens.jsonl" else "layout=auto")
    command += ["--only", "screens", "--only", "find"]
    environment = os.environ | {"CNOCRD": str(program)}
    return subprocess.check_output(command, env=environment, text=True, timeout=120)


def test_screens(program, tmp_path):
    lines = [
        {"box": [663, 369, 720, 388], "text": "Cancel"},
        {"box": [200, 100, 260, 120], "text": "Absent"},
        {"box": [0, 0, 900, 60], "text": "", "ignore": True},
    ]
    screen = {"image": "screen.png", "language": "en", "lines": lines}
    report = measure(program, tmp_path, "screens.jsonl", [screen])
    assert "| all | cnocrd | 1/2 = 50.0% | 1/2 = 50.0% | 1.0 |" in report
    assert "junk 'Buy'" in report
    assert "| A label, with the centre inside it | 1/2 = 50.0% |" in report
    assert "'Absent' is not found" in report


def test_crops(program, tmp_path):
    cases = [
        {"image": "jp.png", "model": "jp", "text": "研究 開始"},
        {"image": "digits.png", "model": "azur_lane", "text": "47118"},
        {"image": "counter.png", "model": "azur_lane", "text": "1.4/15", "readable": False},
    ]
    report = measure(program, tmp_path, "cases.jsonl", cases)
    assert "| as it is: all | cnocrd | 1/2 = 50.0% | 3/3 = 100.0% | 1/3 = 33.3% | 2 |" in report
    assert "'47118' read as '47113'" in report
