"""Teaches one network the lines of one or more models."""

import itertools
import json
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from ..drawing.dice import Dice
from ..drawing.lines import Line
from ..ranges import add_ranges
from ..train import Batch
from . import files
from .loss import BLANK, alphabet_loss, line_loss
from .network import FRAME_WIDTH, Recogniser
from .proxies import add_proxies

SHARED_FOLDER = "shared-network"
RANGE_SAMPLES = 96
# How the daemon is to frame and prepare a line, to match drawing/lines.py.
SPEC = {"ink_percent": 78, "margin_percent": 22, "dark_on_white": False, "stretch": True}


@dataclass
class LineCourse:
    network: Recogniser
    classes: str  # after the blank
    models: dict[str, str]  # the characters of each; to it, the other classes are unknown
    draw: Callable[[Dice], Line]
    batch_columns: int
    metadata: dict[str, str] = field(default_factory=dict)
    alphabets: tuple[str, ...] = ()  # under which the other characters are passed over
    held_out: list[Line] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.rows = {character: row for row, character in enumerate(self.classes, 1)}

    def signature(self) -> str:
        return f"{self.network.size} {self.classes}"

    def batches(self, dice: Dice) -> Iterator[Batch]:
        waiting: dict[int, list[Line]] = defaultdict(list)
        while True:
            line = self.draw(dice)
            width = line.grey.shape[1]
            waiting[width].append(line)
            if len(waiting[width]) >= self.batch_columns // max(width, 48):
                batch = self.collate(waiting.pop(width))
                if self.alphabets:
                    batch["allowed"] = self._allowed(dice.choice(self.alphabets))
                yield batch

    def collate(self, lines: list[Line]) -> Batch:
        """Targets are padded with blanks; a middle frame that is not known is -1."""
        shape = (len(lines), max(1, *(len(line.text) for line in lines)))
        targets, middles = np.full(shape, BLANK), np.full(shape, -1)
        last = (lines[0].grey.shape[1] - 1) // FRAME_WIDTH
        for n, line in enumerate(lines):
            targets[n, : len(line.text)] = [self.rows[character] for character in line.text]
            frames = [min(max(int(x / FRAME_WIDTH), 0), last) for x in line.middles]
            middles[n, : len(frames)] = frames
        return {
            "pixels": torch.from_numpy(np.stack([line.grey for line in lines])),
            "targets": torch.from_numpy(targets),
            "middles": torch.from_numpy(middles),
            "lengths": torch.tensor([len(line.text) for line in lines]),
        }

    def _allowed(self, alphabet: str) -> Tensor:
        return torch.tensor([True, *(character in alphabet for character in self.classes)])

    def loss(self, batch: Batch) -> Tensor:
        features = self.network(batch["pixels"][:, None] / 255)
        loss = line_loss(features, self.network.head, batch)
        if "allowed" in batch:
            logits = self.network.head(features).float()
            loss = loss + 0.3 * alphabet_loss(logits, batch["allowed"], batch)
        # By the frame: counted by the character, batches of short lines would weigh the most.
        return 5 * loss / int(features.shape[0] * features.shape[1])

    def export(self, directory: Path) -> None:
        """Writes directory/NAME for each model. Several share one more folder, with the network."""
        shared = len(self.models) > 1
        home = directory / (SHARED_FOLDER if shared else next(iter(self.models)))
        home.mkdir(parents=True, exist_ok=True)
        proto = files.to_onnx(self.network, self.metadata)
        dice = Dice("ranges")
        pictures = (self.draw(dice).grey[None, None] / np.float32(255) for _ in itertools.count())
        add_ranges(proto, itertools.islice(pictures, RANGE_SAMPLES))
        if shared:
            add_proxies(proto, self.network, self.classes, self.batches(dice))
        (home / "model.onnx").write_bytes(proto.SerializeToString())
        files.write_labels(home / "classes.txt", self.classes)
        prefix = f"../{SHARED_FOLDER}/" if shared else ""
        spec = {"network": f"{prefix}model.onnx", "classes": f"{prefix}classes.txt"} | SPEC
        for name, characters in self.models.items():
            (directory / name).mkdir(exist_ok=True)
            files.write_labels(directory / name / "label_cn.txt", characters)
            (directory / name / "model.json").write_text(json.dumps(spec, indent=2) + "\n")

    @torch.no_grad()
    def read(self, line: Line) -> str:
        grey = torch.from_numpy(line.grey).to(self.network.head.weight.device)[None, None] / 255
        best = self.network.head(self.network(grey))[:, 0].argmax(1).tolist()
        return "".join(self.classes[row - 1] for row, _ in itertools.groupby(best) if row != BLANK)

    def evaluate(self) -> None:
        dice = Dice("evaluation")
        lines = self.held_out or [self.draw(dice) for _ in range(400)]
        readings = [(line.text, self.read(line)) for line in lines]
        misses = [f"{text!r} as {read!r}" for text, read in readings if read != text]
        kind = "crops that were held out" if self.held_out else "fresh, damaged lines"
        print(f"{1 - len(misses) / len(lines):.1%} of {len(lines)} {kind} read exactly")
        if misses:
            print("  misread, for example:", ", ".join(misses[:6]))
