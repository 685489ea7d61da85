"""Puts libcnocrd and the bundled models into the wheel. pyproject.toml names it to Hatchling.

It compiles the library against this system's, unless scripts/build-wheel sets these variables:

WHEEL_LIBRARY    a libcnocrd.so or cnocrd.dll that is already built
WHEEL_PLATFORM   the platform tag that this library honours; else this machine's
WHEEL_LICENCES   a folder with the licences of what is linked into it
"""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

# Each with its package in Debian and Ubuntu.
TOOLS = {
    "autoreconf": "autoconf",
    "automake": "automake",
    os.environ.get("CC", "gcc").split()[0]: "gcc libc6-dev",
    "make": "make",
    "pkg-config": "pkgconf",
    "protoc-c": "protobuf-c-compiler",
}
LIBRARIES = {
    "jansson": "libjansson-dev",
    "libdeflate": "libdeflate-dev",
    "libjpeg": "libjpeg-dev",
    "libprotobuf-c": "libprotobuf-c-dev",
    "libwebp": "libwebp-dev",
    "libxxhash": "libxxhash-dev",
    "stb": "libstb-dev",
}


def has_library(name: str) -> bool:
    if name == "stb":  # one header, which not every system describes to pkg-config
        compiler = f"{os.environ.get('CC', 'gcc')} {os.environ.get('CPPFLAGS', '')} -E -"
        test, source = compiler.split(), b"#include <stb/stb_image.h>\n"
    else:
        test, source = ["pkg-config", "--exists", name], b""
    if not shutil.which(test[0]):
        return False
    return subprocess.run(test, input=source, capture_output=True).returncode == 0


def check_system() -> None:
    """configure would stop at the first thing that is missing. This names them all."""
    if sys.platform != "linux":
        sys.exit("cnocrd: it builds from source on Linux only. For Windows x64, install the wheel.")
    missing = {name: package for name, package in TOOLS.items() if not shutil.which(name)}
    missing.update((name, package) for name, package in LIBRARIES.items() if not has_library(name))
    if missing:
        sys.exit(
            f"cnocrd: building from source needs {', '.join(missing)}. On Debian or Ubuntu:\n\n"
            f"    sudo apt-get install {' '.join(missing.values())}\n\n"
            "The wheel for x86-64 needs none of these."
        )


def compile_library(root: Path, work: Path) -> Path:
    """In a copy, so that the checkout stays as it is."""
    check_system()
    for name in ("Makefile.am", "configure.ac"):
        shutil.copy(root / name, work)
    for name in ("include", "src"):
        shutil.copytree(root / name, work / name, ignore=shutil.ignore_patterns("*.o", ".deps"))
    jobs = os.environ.get("JOBS", len(os.sched_getaffinity(0)))
    for command in (
        ["autoreconf", "-i"],
        ["./configure", "--disable-daemon", "--disable-dependency-tracking"],
        ["make", f"-j{jobs}", "library"],
    ):
        if subprocess.run(command, cwd=work, env={"CFLAGS": "-O2", **os.environ}).returncode != 0:
            sys.exit(f"cnocrd: '{' '.join(command)}' failed; its output is above.")
    return work / "libcnocrd.so.0"


class WheelHook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        root = Path(self.root)
        self.work = tempfile.TemporaryDirectory()
        library = os.environ.get("WHEEL_LIBRARY") or compile_library(root, Path(self.work.name))
        name = "cnocrd.dll" if str(library).endswith(".dll") else "libcnocrd.so"
        if version == "editable":
            shutil.copy(library, root / "python/cnocrd" / name)
            return
        here = sysconfig.get_platform().replace("-", "_").replace(".", "_")
        build_data["tag"] = f"py3-none-{os.environ.get('WHEEL_PLATFORM') or here}"
        build_data["pure_python"] = False
        build_data["force_include"][str(library)] = f"cnocrd/{name}"
        build_data["force_include"][str(root / "models")] = "cnocrd/models"
        if os.environ.get("WHEEL_LICENCES"):
            build_data["force_include"][os.environ["WHEEL_LICENCES"]] = "cnocrd/licenses"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.work.cleanup()
