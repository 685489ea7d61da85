"""The commands that need more than this package. Each says so if that is not installed."""

import importlib
import sys


def _run(extra: str, module: str, function: str) -> None:
    if sys.version_info < (3, 10):
        sys.exit(f"cnocrd-{extra}: it needs Python 3.10 or later")
    try:
        command = getattr(importlib.import_module(module, __package__), function)
    except ImportError as cause:
        sys.exit(f"cnocrd-{extra}: {cause}; run: pip install 'cnocrd[{extra}]'")
    command()


def mcp() -> None:
    _run("mcp", "._mcp", "main")


def train() -> None:
    _run("train", ".training.__main__", "main_custom")
