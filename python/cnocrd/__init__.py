"""Reads the text in pictures, in this process.

>>> reply = cnocrd.Reader().read("screen.png", model="en", find="Cancel")
>>> reply.text, reply.found[0].center
"""

from ._library import Error, version
from ._reader import Reader
from ._reply import Candidate, Cell, Char, Found, Match, Model, Reply, Result, Word

__all__ = [
    "Candidate",
    "Cell",
    "Char",
    "Error",
    "Found",
    "Match",
    "Model",
    "Reader",
    "Reply",
    "Result",
    "Word",
]
__version__ = version()
