"""/openapi.json against the daemon that serves it."""

import base64
import json
import subprocess
import sys
from pathlib import Path

import pytest
import schemathesis
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_headers_conformance,
    response_schema_conformance,
    status_code_conformance,
)

SAMPLE = (Path(__file__).resolve().parents[2] / "samples/digits.png").read_bytes()
IMAGE = base64.b64encode(SAMPLE).decode()
CONFORMANCE = [
    content_type_conformance,
    response_headers_conformance,
    response_schema_conformance,
    status_code_conformance,
]


@pytest.fixture(scope="module")
def api(daemon):
    return schemathesis.openapi.from_url(f"{daemon.url}/openapi.json")


def test_is_valid_openapi(api):
    api.validate()


def test_generated_requests_get_documented_answers(daemon, tmp_path):
    # No schema can say which bytes are an image, and the daemon also takes "1" for true: so
    # neither is all valid data accepted, nor all invalid data refused.
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{daemon.url}/openapi.json"]
    options = {
        "checks": "all",
        "exclude-checks": "positive_data_acceptance,negative_data_rejection",
        "phases": "examples,coverage,fuzzing",
        "max-examples": 25,
        "seed": 1,
        "suppress-health-check": "all",
    }
    flags = [f"--{key}={value}" for key, value in options.items()]
    done = subprocess.run(command + flags, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("/ocr", {"image": IMAGE, "choices": ["47113", "5"], "preview": True}),
        ("/ocr", {"image": IMAGE, "area": [0, 0, 1, 1], "letter": [1, 2, 3]}),
        ("/ocr", {"image": IMAGE, "format": "text"}),
        ("/ocr", {"image": IMAGE, "layout": "table", "find": ["47113"]}),
        ("/ocr", {"image": IMAGE, "format": "tsv"}),
        ("/ocr", {"image": IMAGE, "format": "hocr"}),
        ("/ocr/batch", {"image": IMAGE, "items": [{}, {"model": "none"}, {"pattern": r"\d+"}]}),
    ],
    ids=["full", "blank", "text", "table", "tsv", "hocr", "batch"],
)
def test_real_replies_fit_their_schema(api, path, body):
    case = api[path]["POST"].Case(body=body | {"model": "azur_lane"}, media_type="application/json")
    assert case.call_and_validate(checks=CONFORMANCE).status_code == 200


def test_lists_the_options_that_the_daemon_knows(api):
    case = api["/ocr"]["POST"].Case(body={"image": IMAGE, "?": 1}, media_type="application/json")
    known = (
        json.loads(case.call().text)["error"]["message"].split("the options are ")[1].split(", ")
    )
    assert [row["name"] for row in api.raw_schema["paths"]["/ocr"]["post"]["parameters"]] == known
    manual = (Path(__file__).resolve().parents[2] / "docs/api.md").read_text(encoding="utf-8")
    assert [name for name in known if f"| `{name}` |" not in manual] == []
