"""cnocrd-mcp, through the SDK's own client."""

import asyncio
import base64
import os
import sys

import pytest
from conftest import SAMPLES, need

mcp = need("mcp")
SCREEN = SAMPLES / "screen.png"
ENCODED = base64.b64encode(SCREEN.read_bytes()).decode()


@pytest.fixture(scope="module")
def answers():
    """One session has them all, as the server takes a second to start."""
    calls = {
        "path": ("read_text", {"image": str(SCREEN)}),
        "base64": ("read_text", {"image": ENCODED}),
        "data URL": ("read_text", {"image": f"data:image/png;base64,{ENCODED}"}),
        "find": ("find_text", {"image": str(SCREEN), "text": ["Lamp oil", "Treasure"]}),
        "find a number": ("find_text", {"image": str(SCREEN), "text": "8,750"}),
        "table": ("read_table", {"image": ENCODED, "area": [170, 145, 590, 178]}),
        "URL": ("read_text", {"image": "http://example.invalid/screen.png"}),
        "share": ("read_text", {"image": r"\\example.invalid\screen.png"}),
        "absent": ("read_text", {"image": "absent.png"}),
        "device": ("read_text", {"image": "/dev/stdin"}),
        "junk": ("read_text", {"image": "anVuaw=="}),
        "model": ("read_text", {"image": str(SCREEN), "model": "fr"}),
        "after all that": ("read_text", {"image": str(SAMPLES / "timer.png")}),
    }

    async def converse():
        arguments = ["-c", "from cnocrd._extras import mcp; mcp()"]
        server = mcp.StdioServerParameters(
            command=sys.executable, args=arguments, env=dict(os.environ)
        )
        async with mcp.Client(server) as client:
            answers = {key: await client.call_tool(*call) for key, call in calls.items()}
            return {**answers, "tools": (await client.list_tools()).tools}

    return asyncio.run(converse())


def test_its_tools(answers):
    assert {tool.name for tool in answers["tools"]} == {"read_text", "find_text", "read_table"}
    assert all(t.description and t.annotations.read_only_hint for t in answers["tools"])


def test_a_picture_is_a_path_or_base64(answers, reader):
    page = answers["path"].structured_content
    assert page["text"] == reader.read(SCREEN, layout="screen").text
    assert page == answers["base64"].structured_content == answers["data URL"].structured_content


def test_where_a_text_is(answers, reader):
    places = answers["find"].structured_content
    (expected,) = reader.read(SCREEN, find="Lamp oil").found
    assert [(f["query"], f["center"]) for f in places["found"]] == [
        ("Lamp oil", [*expected.center])
    ]
    assert places["missing"] == ["Treasure"]
    assert answers["find a number"].structured_content["found"][0]["text"] == "8,750"


def test_a_table(answers):
    assert answers["table"].structured_content["rows"] == [["Ship's biscuit", "240", "15"]]


@pytest.mark.parametrize(
    ("key", "words"),
    [
        ("URL", "never opened"),
        ("share", "never opened"),
        ("absent", "there is no file"),
        ("device", "neither"),
        ("junk", "bad_image"),
        ("model", "unknown_model"),
    ],
)
def test_mistakes_are_told_to_the_agent(answers, key, words):
    assert answers[key].is_error and words in answers[key].content[0].text
    assert answers["after all that"].structured_content["text"] == "01:30:00"
