"""ONNX's own test cases, from Debian's libonnx-testdata."""

import os
import re
from pathlib import Path

import numpy as np
import onnx
import pytest
from graphs import load_outputs
from onnx import numpy_helper

DATA = Path("/usr/share/libonnx-testdata/data")
ROOT = Path(__file__).resolve().parents[2]


def numbered(folder, kind):
    return [folder / f"{kind}_{n}.pb" for n in range(len(list(folder.glob(f"{kind}_*.pb"))))]


def passes(cnocrd, case, out):
    """False if the case is refused in words. Any other failure is an error."""
    for data in sorted(case.glob("test_data_set_*")):
        done = cnocrd("run", case / "model.onnx", *numbered(data, "input"), "-o", out, status=None)
        if done.returncode != 0:
            assert done.returncode == 1, f"{case.name}: {done.stderr}"
            assert done.stderr.startswith(f"cnocrd: {case}/") and done.stderr.count("\n") == 1
            return False
        for got, path in zip(load_outputs(out), numbered(data, "output"), strict=True):
            want = numpy_helper.to_array(onnx.load_tensor(path))
            assert (got.shape, got.dtype) == (want.shape, want.dtype), case.name
            np.testing.assert_allclose(got, want, rtol=1e-3, atol=1e-7, err_msg=case.name)
    return True


def test_each_case_passes_or_is_refused(cnocrd, tmp_path):
    if not DATA.is_dir() and not os.environ.get("CI"):
        pytest.skip("libonnx-testdata is not installed")
    cases = sorted({data.parent for data in DATA.glob("*/*/test_data_set_0")})
    passed = sum(passes(cnocrd, case, tmp_path / str(n)) for n, case in enumerate(cases))
    print(f"{passed} of {len(cases)} cases pass; the others are refused")
    claim = re.search(r"(\d+) pass through", (ROOT / "docs/operators.md").read_text())
    assert passed == int(claim[1]) >= 421


def test_the_manual_has_the_table_of_operators(cnocrd):
    assert cnocrd("run", "--operators").stdout in (ROOT / "docs/operators.md").read_text()
