"""cnocrd-mcp: lets an agent read a picture, and ask where a text is."""

import argparse
import base64
import binascii
import os
import re
import sys
from typing import Annotated, Any

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import BaseModel, Field

from . import Error, Reader, Reply, __version__

INSTRUCTIONS = (
    "OCR for screenshots, on this machine. Positions are pixels of the picture as it was given, "
    "from its top left corner. A score is the chance that the weakest character is right."
)
# Two slashes start a network path on Windows.
_REMOTE = re.compile(r"\s*([a-z][a-z0-9+.-]+://|[/\\]{2})", re.IGNORECASE)
_DATA_URL = re.compile(r"data:[^,]{0,99};base64,")
_LONGEST_PATH = 4096

Image = Annotated[
    str,
    Field(description="A PNG, JPEG, BMP, GIF or WebP file: its path, or its bytes as base64."),
]
Area = Annotated[
    list[int] | None,
    Field(description="The part to read: left, top, right, bottom.", min_length=4, max_length=4),
]
Model = Annotated[
    str | None,
    Field(description="Keeps to one model's characters, such as en or jp. Rarely needed."),
]


class Text(BaseModel):
    text: str
    score: float
    box: list[int] = Field(description="Left, top, right, bottom.")
    center: list[int] = Field(description="x and y: where to click.")


class Place(Text):
    query: str


class Page(BaseModel):
    text: str = Field(description="All of it, in reading order.")
    results: list[Text] = Field(description="Each label, button, cell or line.")
    warnings: list[str]


class Places(BaseModel):
    found: list[Place]
    missing: list[str] = Field(description="The texts that are nowhere in the picture.")
    warnings: list[str]


class Table(BaseModel):
    rows: list[list[str]]
    scores: list[list[float | None]] = Field(description="For each cell; null for an empty one.")
    warnings: list[str]


def _picture(image: str) -> str | bytes:
    if _REMOTE.match(image):
        raise ToolError("a URL or network path is never opened; give a local path, or base64")
    path = os.path.expanduser(image)
    if os.path.isfile(path):  # and no device, such as the standard input that carries the protocol
        return path
    if len(image) < _LONGEST_PATH and re.search(r"[.\\]", image) and not _DATA_URL.match(image):
        raise ToolError(f"there is no file {os.path.abspath(path)}")
    try:
        return base64.b64decode("".join(_DATA_URL.sub("", image, 1).split()), validate=True)
    except (binascii.Error, ValueError):
        raise ToolError("the image is neither the path of a file nor base64") from None


def _where(item: Any) -> dict[str, Any]:
    return {name: getattr(item, name) for name in Text.model_fields}


def make_server(reader: Reader) -> MCPServer[None]:
    server: MCPServer[None] = MCPServer("cnocrd", version=__version__, instructions=INSTRUCTIONS)
    tool = server.tool(annotations=ToolAnnotations(read_only_hint=True, open_world_hint=False))

    def read(image: str, **options: Any) -> Reply:
        try:
            return reader.read(_picture(image), **options)
        except Error as error:
            raise ToolError(f"{error.code}: {error}") from None

    @tool
    def read_text(image: Image, area: Area = None, model: Model = None) -> Page:
        """Reads all the text in a picture, with the place of each piece."""
        reply = read(image, area=area, model=model, layout="screen")
        results = [Text(**_where(result)) for result in reply.results]
        return Page(text=reply.text, results=results, warnings=reply.warnings)

    @tool
    def find_text(
        image: Image,
        text: Annotated[str | list[str], Field(description="A text to look for, or several.")],
        area: Area = None,
        model: Model = None,
    ) -> Places:
        """Finds every place where a text stands in a picture, such as a button to click."""
        queries = [text] if isinstance(text, str) else text
        reply = read(image, area=area, model=model, find=queries)
        found = [Place(query=place.query, **_where(place)) for place in reply.found]
        missing = [query for query in queries if all(place.query != query for place in found)]
        return Places(found=found, missing=missing, warnings=reply.warnings)

    @tool
    def read_table(image: Image, area: Area = None, model: Model = None) -> Table:
        """Reads a picture, or the area of it, as one table. Every row has the same length."""
        reply = read(image, area=area, model=model, layout="table")
        return Table(
            rows=[[cell.text for cell in row] for row in reply.cells],
            scores=[[cell.score for cell in row] for row in reply.cells],
            warnings=reply.warnings,
        )

    return server


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="cnocrd-mcp",
        description="An MCP server on standard input and output: read_text, find_text, read_table.",
    )
    parser.add_argument(
        "--models", action="append", metavar="DIR", help="searched before the bundled ones"
    )
    parser.add_argument("--default-model", metavar="NAME", help="for calls that name none")
    try:
        reader = Reader(threads=0, **vars(parser.parse_args()))
    except Error as error:
        sys.exit(f"cnocrd-mcp: {error}")
    make_server(reader).run("stdio")
