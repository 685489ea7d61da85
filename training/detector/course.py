"""Teaches the detector the middle band and the height of each run of text."""

import json
import math
from collections import deque
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ..drawing import lettering
from ..drawing.dice import Dice
from ..drawing.scenery import packaged_scenery
from ..drawing.scenes import Scene, Scenes
from ..drawing.typeset import Plane
from ..graph import restore, stored_tensors
from ..ranges import add_ranges
from ..train import Batch
from .network import UNIT_HEIGHT, Detector

DRAWN_SIDE = 288
SHOWN_SIDE = 256
SCENES_A_BATCH = 20
# Drawing costs more than learning, so a scene comes back, in another place and other colours.
FRESH_A_BATCH = 5
REMEMBERED = 1500
RANGE_SAMPLES = 16
# In heights of the run: how far its band reaches from its middle, and stops short of its ends.
BAND_REACH = 0.22
BAND_INSET = 0.1
SPEC = {"kind": "detector", "output": "bands", "channels": "rgb"}


def targets(boxes: list[tuple[float, ...]], side: int) -> Plane:
    """At half the picture's size: the band, the log of its run's height, and each cell's weight."""
    planes = np.zeros((3, side // 2, side // 2), np.float32)
    cells = np.arange(side // 2)

    def covered(start: float, end: float) -> Plane:
        return np.asarray(np.minimum(cells + 1, end) - np.maximum(cells, start), np.float32).clip(
            0, 1
        )

    for box in boxes:
        x1, y1, x2, y2 = (v / 2 for v in box)
        height, x, y = y2 - y1, (x1 + x2) / 2, (y1 + y2) / 2
        down, across = max(BAND_REACH * height, 0.9), max(x - x1 - BAND_INSET * height, 1)
        band = np.outer(covered(y - down, y + down), covered(x - across, x + across))
        np.maximum(planes[0], band, out=planes[0])
        planes[1][band > 0] = math.log(2 * height / UNIT_HEIGHT)
        # Small and short runs have few cells, and matter as much.
        planes[2][band > 0] = 8 / height * min(max(2.5 * height / (x2 - x1), 1), 6)
    return planes


def _shown_again(scene: Scene, dice: Dice) -> Scene:
    x, y = (dice.randint(0, DRAWN_SIDE - SHOWN_SIDE) for _ in range(2))
    levels = (np.arange(256) / 255) ** dice.spread(0.75, 1.33)
    levels = 1 - levels if dice.chance(0.3) else levels
    contrast = min(dice.uniform(0.35, 2.6), 1)
    table = (255 * (levels * contrast + dice.random() * (1 - contrast))).astype(np.uint8)
    rgb = table[scene.rgb[y : y + SHOWN_SIDE, x : x + SHOWN_SIDE]][..., dice.sample(range(3), 3)]
    return Scene(rgb, [(x1 - x, y1 - y, x2 - x, y2 - y) for x1, y1, x2, y2 in scene.boxes])


class SceneCourse:
    def __init__(self, start: Path | None, dice: Dice) -> None:
        self.network = Detector()
        if start:
            restore(self.network, stored_tensors(start / "model.onnx"), start)
        self.scenes = Scenes(lettering.all_languages(), packaged_scenery(120, dice), DRAWN_SIDE)

    def signature(self) -> str:
        return "detector"

    def batches(self, dice: Dice) -> Iterator[Batch]:
        remembered = deque((self.scenes.draw(dice) for _ in range(60)), REMEMBERED)
        while True:
            fresh = [self.scenes.draw(dice) for _ in range(FRESH_A_BATCH)]
            old = dice.sample(remembered, SCENES_A_BATCH - FRESH_A_BATCH)
            remembered += fresh
            shown = [_shown_again(scene, dice) for scene in fresh + old]
            planes = [targets(scene.boxes, SHOWN_SIDE) for scene in shown]
            yield {
                "pixels": torch.from_numpy(np.stack([scene.rgb for scene in shown])),
                "targets": torch.from_numpy(np.stack(planes)),
            }

    def _predict(self, batch: Batch) -> tuple[Tensor, ...]:
        return tuple(self.network(batch["pixels"].permute(0, 3, 1, 2) / 255).float().unbind(1))

    def loss(self, batch: Batch) -> Tensor:
        logit, height = self._predict(batch)
        band, true_height, worth = batch["targets"].unbind(1)
        weight, p = band * worth, logit.sigmoid()
        entropy = functional.binary_cross_entropy_with_logits(logit, band, 1 + weight)
        mismatch = (p - band).square().sum() / (p.square().sum() + band.square().sum() + 1)
        height_error = (weight * (height - true_height).abs()).sum() / (weight.sum() + 1)
        return 8 * entropy + mismatch + 2 * height_error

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
        batch = {k: v.to(device) for k, v in next(self.batches(Dice("evaluation"))).items()}
        found, wanted = self._predict(batch)[0] > 0, batch["targets"][:, 0] > 0.5
        both = (found & wanted).sum()
        print(
            f"On fresh scenes it finds {both / wanted.sum():.1%} of the bands' cells,"
            f" and {both / found.sum():.1%} of what it finds are such cells"
        )
