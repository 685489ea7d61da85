"""The last layer: a row for each class."""

import unicodedata
from collections import Counter

import torch
from torch import Tensor, nn
from torch.nn import functional

MOST_PARTS = 3


class Head(nn.Linear):
    def rows(self, classes: Tensor) -> tuple[Tensor, Tensor]:
        return self.weight[classes], self.bias[classes]

    def settled(self) -> "Head":
        """As it is exported."""
        return self


class SpeltHead(Head):
    """While it learns, a character's row is its own plus one for each letter or accent in it.

    A rare Hangul syllable then learns from all those that share its letters.
    """

    spelling: Tensor

    def __init__(self, start: Head, classes: str) -> None:
        super().__init__(start.in_features, start.out_features)
        self.load_state_dict(start.state_dict())
        spelt = ["", *(unicodedata.normalize("NFD", c)[:MOST_PARTS] for c in classes)]
        uses = Counter("".join(spelt))
        number = {part: n for n, part in enumerate((p for p in uses if uses[p] > 1), 1)}
        spelling = [[number.get(p, 0) for p in parts.ljust(MOST_PARTS, "\0")] for parts in spelt]
        self.register_buffer("spelling", torch.tensor(spelling))
        self.parts = nn.Parameter(torch.zeros(len(number) + 1, start.in_features))

    def rows(self, classes: Tensor) -> tuple[Tensor, Tensor]:
        shared = functional.embedding(self.spelling[classes], self.parts, padding_idx=0).sum(1)
        return self.weight[classes] + shared, self.bias[classes]

    def forward(self, features: Tensor) -> Tensor:
        return functional.linear(features, *self.rows(torch.arange(self.out_features)))

    @torch.no_grad()
    def settled(self) -> Head:
        head = Head(self.in_features, self.out_features)
        weight, bias = self.rows(torch.arange(self.out_features))
        head.load_state_dict({"weight": weight, "bias": bias})
        return head
