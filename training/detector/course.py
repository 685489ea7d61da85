"""Teaches the detector the middle band, the thickness and the direction of each run of text."""

import json
from collections import deque
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ..drawing import lettering
from ..drawing.dice import Dice
from ..drawing.pages import set_pages
from ..drawing.scenery import packaged_scenery
from ..drawing.scenes import Scenes
from ..graph import restore, stored_tensors
from ..ranges import add_ranges
from ..train import Batch
from .network import Detector
from .showing import show

DRAWN_SIDE = 288
# Drawing costs more than learning, so a scene comes back, in another place and other colours.
FRESH_A_BATCH = 3
OLD_A_BATCH = 10
PAGES_A_BATCH = 3
REMEMBERED = 6000
PAGES = 64
RANGE_SAMPLES = 16
SPEC = {"kind": "detector", "output": "bands", "channels": "rgb"}


def _with_columns(tensors: dict[str, Tensor]) -> dict[str, Tensor]:
    """A detector without the third output starts by finding no columns."""
    weight, bias = tensors["head.weight"], tensors["head.bias"]
    if len(bias) == 8:
        weight, bias = torch.cat([weight, 0.1 * weight[:4]]), torch.cat([bias, bias[:4] * 0 - 4])
    return tensors | {"head.weight": weight, "head.bias": bias}


class SceneCourse:
    def __init__(self, start: Path | None, dice: Dice) -> None:
        self.network = Detector()
        if start:
            restore(self.network, _with_columns(stored_tensors(start / "model.onnx")), start)
        self.scenes = Scenes(lettering.all_languages(), packaged_scenery(120, dice), DRAWN_SIDE)

    def signature(self) -> str:
        return "detector"

    def batches(self, dice: Dice, pages: int = PAGES) -> Iterator[Batch]:
        remembered = deque((self.scenes.draw(dice) for _ in range(60)), REMEMBERED)
        browsed = list(set_pages(self.scenes.kinds, pages, dice))
        while True:
            fresh = [self.scenes.draw(dice) for _ in range(FRESH_A_BATCH)]
            old = dice.sample(remembered, OLD_A_BATCH) + dice.sample(browsed, PAGES_A_BATCH)
            remembered += fresh
            pixels, planes = zip(*(show(scene, dice) for scene in fresh + old), strict=True)
            yield {
                "pixels": torch.from_numpy(np.stack(pixels)),
                "targets": torch.from_numpy(np.stack(planes)),
            }

    def _predict(self, batch: Batch) -> tuple[Tensor, ...]:
        return tuple(self.network(batch["pixels"].permute(0, 3, 1, 2) / 255).float().unbind(1))

    def loss(self, batch: Batch) -> Tensor:
        row_logit, thickness, column_logit = self._predict(batch)
        row, true_thickness, column, worth = batch["targets"].unbind(1)
        weight = torch.maximum(row, column) * worth
        loss = 2 * (weight * (thickness - true_thickness).abs()).sum() / (weight.sum() + 1)
        for logit, band, share in ((row_logit, row, 1), (column_logit, column, 0.2)):
            p = logit.sigmoid()
            mismatch = (p - band).square().sum() / (p.square().sum() + band.square().sum() + 1)
            entropy = functional.binary_cross_entropy_with_logits(logit, band, 1 + worth)
            loss = loss + 8 * entropy + share * mismatch
        return loss

    def export(self, directory: Path) -> None:
        folder = directory / "detector"
        folder.mkdir(parents=True, exist_ok=True)
        proto = self.network.to_onnx({"cnocrd.origin": "bundled"})
        dice = Dice("ranges")
        scenes = (self.scenes.draw(dice).rgb.transpose(2, 0, 1) for _ in range(RANGE_SAMPLES))
        add_ranges(proto, (rgb[None] / np.float32(255) for rgb in scenes))
        (folder / "model.onnx").write_bytes(proto.SerializeToString())
        (folder / "model.json").write_text(json.dumps(SPEC, indent=2) + "\n")

    @torch.no_grad()
    def evaluate(self) -> None:
        device = self.network.head.bias.device
        batch = {k: v.to(device) for k, v in next(self.batches(Dice("evaluation"), 4)).items()}
        found, wanted = self._predict(batch)[0] > 0, batch["targets"][:, 0] > 0.5
        both = (found & wanted).sum()
        print(
            f"On fresh scenes it finds {both / wanted.sum():.1%} of the bands' cells,"
            f" and {both / found.sum():.1%} of what it finds are such cells"
        )
