"""The course of a model that learns a user's crops."""

import unicodedata
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import torch
from torch import Tensor

from ..drawing.dice import Dice
from ..drawing.lines import Line
from .course import LineCourse
from .crops import Crop, varied
from .splicing import Splicer, cut_apart, middles, slant_of

MOST_CUT_APART = 300  # more crops are variety enough
# The network has learnt that in this face the crops' letters are the only ones. So at the end the
# others get this many nats back, and all its odds are flattened, as it has seen so few lines.
UNSEEN_CREDIT = 3.5
TEMPERATURE = 1.25


def _kind(character: str) -> tuple[str, str]:
    script = "ASCII" if character.isascii() else unicodedata.name(character, "?").split()[0]
    return script, unicodedata.category(character)


def likely_unseen(texts: list[str], characters: str) -> set[str]:
    """The letters and digits that the texts lack, of kinds of which more texts would show more:
    capitals, say, if there are several and one of them is rare."""
    counts = Counter(c for text in texts for c in text if c.isalnum())
    kinds = Counter(map(_kind, counts))
    unfinished = {_kind(c) for c, count in counts.items() if count <= 2 < kinds[_kind(c)]}
    return {c for c in characters if c not in counts and _kind(c) in unfinished}


@dataclass
class CropLines:
    """Draws the crops, lines spliced from them, and `others` in their shares."""

    others: dict[Callable[[Dice], Line], float]
    crops: list[Crop] = field(default_factory=list)
    splicer: Splicer | None = None

    def whole(self, dice: Dice) -> Line:
        return varied(dice.choice(self.crops), dice)

    def spliced(self, dice: Dice) -> Line:
        crop = self.splicer.crop(dice) if self.splicer else None
        return varied(crop, dice) if crop and crop.fits() else self.whole(dice)

    def __call__(self, dice: Dice) -> Line:
        share = 0.6 * min(1, MOST_CUT_APART / 3 / len(self.crops))
        return dice.pick({self.whole: 1 - share, self.spliced: share, **self.others})(dice)


@dataclass
class CropCourse(LineCourse):
    draw: CropLines
    all_crops: list[Crop] = field(default_factory=list)
    unseen: set[str] = field(default_factory=set)  # that the face is likely to have

    def signature(self) -> str:
        """A run on other crops may have learnt those that this one holds out."""
        return f"{super().signature()} {[crop.text for crop in self.all_crops]}"

    @torch.no_grad()
    def _log_p(self, line: Line) -> Tensor:
        grey = torch.from_numpy(line.grey).to(self.network.head.weight.device)[None, None] / 255
        log_p: Tensor = self.network.head(self.network(grey))[:, 0].log_softmax(1).cpu()
        return log_p

    def learn_from(self, crops: list[Crop], may_splice: bool) -> None:
        """They are cut apart where the network, as it now is, sees their characters."""
        cut = [crop for crop in crops[:MOST_CUT_APART] if crop.text and may_splice]
        slant, pieces = slant_of(cut), []
        for crop in cut:
            places = middles(self._log_p(crop.line()).numpy(), [self.rows[c] for c in crop.text])
            pieces += cut_apart(crop, places, slant)
        self.draw.crops = crops
        self.draw.splicer = Splicer([crop.text for crop in cut], pieces, slant) if pieces else None

    def export(self, directory: Path) -> None:
        head = self.network.head
        with torch.no_grad():
            head.bias[[self.rows[character] for character in self.unseen]] += UNSEEN_CREDIT
            head.bias.div_(TEMPERATURE)
            head.weight.div_(TEMPERATURE)
        super().export(directory)

    def misreadings(self, crops: list[Crop]) -> list[str]:
        readings = ((crop.text, self.read(crop.line())) for crop in crops)
        return [f"{text!r} as {read!r}" for text, read in readings if read != text]
