"""docs/recipes.md, run as typed. A line that starts with `# →` is what its block must print.

After `# ≈` the numbers are pixels, which other weights may move a little.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
TEXT = (ROOT / "docs/recipes.md").read_text(encoding="utf-8")
BLOCKS = re.findall(r"```(sh|python)\n(.*?)```", TEXT, re.DOTALL)
CLIENT = next(code for language, code in BLOCKS if language == "python")
RECIPES = [block for block in BLOCKS if block[1] != CLIENT]


def numbers(line):
    return [int(number) for number in re.findall(r"\d+", line)]


@pytest.mark.parametrize(("language", "code"), RECIPES, ids=range(len(RECIPES)))
def test_recipe(daemon, language, code):
    shell = ["bash", "-eo", "pipefail"] if language == "sh" else [sys.executable]
    source = code if language == "sh" else CLIENT + code
    assert "http://127.0.0.1:8501" in source
    done = subprocess.run(
        [*shell, "-c", source.replace("http://127.0.0.1:8501", daemon.url)],
        cwd=ROOT,
        env={"PATH": os.environ["PATH"], "PYTHONUTF8": "1"},
        capture_output=True,
        encoding="utf-8",
    )
    assert done.returncode == 0, done.stderr
    expected = re.findall(r"^# ([→≈]) (.*)", code, re.MULTILINE)
    for printed, (mark, line) in zip(done.stdout.splitlines(), expected, strict=True):
        if mark == "→":
            assert printed == line
        else:
            assert re.split(r"\d+", printed) == re.split(r"\d+", line)
            assert numbers(printed) == pytest.approx(numbers(line), abs=4)
