"""Tests of the installed package, on any system and on Python 3.7 or later.

pip install . pytest numpy pillow && pytest tests/python

To compare answers with a daemon's, TEST_DAEMON_URL names one, or CNOCRD the program to start.
"""

import importlib
import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import cnocrd

ROOT = Path(__file__).resolve().parents[2]
SAMPLES = ROOT / "samples"


def sample(name, mode="RGB"):
    with Image.open(SAMPLES / name) as image:
        return np.array(image.convert(mode))


def need(module, *programs):
    """A peer's module. Without it the test is skipped, unless TEST_PEERS says that it is there."""
    if os.environ.get("TEST_PEERS"):
        return importlib.import_module(module)
    for program in programs:
        if not shutil.which(program):
            pytest.skip(f"{program} is not installed")
    return pytest.importorskip(module)


def refusal(call, *arguments, **options):
    with pytest.raises(cnocrd.Error) as caught:
        call(*arguments, **options)
    return f"{caught.value.code}: {caught.value}"


@pytest.fixture(scope="session")
def reader():
    return cnocrd.Reader()


@pytest.fixture(scope="session")
def shared():
    """Upstream's models and real pictures, which the project cannot hold."""
    folder = ROOT.parent / "shared"
    if not (folder / "screens").is_dir():
        pytest.skip("there is no ../shared with real pictures")
    return folder
