"""Turns a recipe into an endless stream of labelled batches."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from random import Random

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from . import render
from .network import FRAME_WIDTH
from .recipes import Recipe

BLANK = 0
UNDECIDED = -100


@dataclass(frozen=True)
class Batch:
    ink: Tensor  # [N,1,32,W]
    models: Tensor  # [N], the model that each line belongs to
    targets: Tensor  # the classes of all lines, end to end
    lengths: Tensor  # [N], how many of those each line has
    centres: Tensor  # for each target, its middle frame as an index into [T*N]
    frames: Tensor  # [T,N], a class, BLANK or UNDECIDED
    spikes: Tensor  # [T,N], the same with only a character's middle frame bearing its class


def lines(recipe: Recipe, rng: Random) -> Iterator[tuple[int, render.Line]]:
    """Drawn lines, each with its model's index. Characters that it lacks are drawn unlabelled."""
    alphabets = [set(model.characters) for model in recipe.models]
    while True:
        source = recipe.sources.draw(rng)
        if line := render.draw(source.write(rng), source.faces.draw(rng), source.look, rng):
            kept = [
                i for i, character in enumerate(line.text) if character in alphabets[source.model]
            ]
            yield (
                source.model,
                render.Line(line.ink, "".join(line.text[i] for i in kept), line.spans[kept]),
            )


def batches(recipe: Recipe, rng: Random) -> Iterator[Batch]:
    classes = recipe.classes()
    waiting: dict[int, list[tuple[int, render.Line]]] = defaultdict(list)
    for model, line in lines(recipe, rng):
        width = line.ink.shape[1]
        waiting[width].append((model, line))
        if len(waiting[width]) >= min(recipe.batch_columns // width, 96):
            yield _collate(waiting.pop(width), classes)


def label_frames(
    spans: NDArray[np.float32], targets: list[int], count: int
) -> tuple[list[int], list[int]]:
    """Each frame's label, and each character's middle frame.

    A character's middle bears its class, its edges are blank, and the rest is left to CTC.
    """
    frames, centres = [BLANK] * count, []
    cells = [
        ((left + right) / 2 / FRAME_WIDTH, (right - left) / FRAME_WIDTH)
        for left, right in spans.tolist()
    ]
    for (middle, width), target in zip(cells, targets, strict=True):
        centres.append(min(max(int(middle), 0), count - 1))
        for frame in range(max(0, int(middle - width)), min(count, int(middle + width) + 2)):
            distance = abs(frame + 0.5 - middle)
            if distance < width * 0.15:
                frames[frame] = target
            elif distance < max(width * 0.33, 0.75) and frames[frame] == BLANK:
                frames[frame] = UNDECIDED
    for centre, target in zip(centres, targets, strict=True):
        frames[centre] = target
    for i in range(1, len(targets)):
        if targets[i] == targets[i - 1]:
            gap = centres[i] - centres[i - 1]
            if gap > 1:
                frames[centres[i - 1] + gap // 2] = BLANK
            else:
                frames[centres[i - 1]] = frames[centres[i]] = UNDECIDED
    return frames, centres


def label_spikes(spans: NDArray[np.float32], frames: list[int], centres: list[int]) -> list[int]:
    """Frame labels narrowed to one a character. Every further frame could say a look-alike."""
    spikes = [BLANK] * len(frames)
    for middle in (spans.mean(1) / FRAME_WIDTH).tolist():
        for frame in range(max(0, int(middle) - 1), min(len(frames), int(middle) + 2)):
            if abs(frame + 0.5 - middle) < 0.9 and frames[frame] != BLANK:
                spikes[frame] = UNDECIDED
    for centre in centres:
        spikes[centre] = frames[centre]
    return spikes


def _collate(members: list[tuple[int, render.Line]], classes: dict[str, int]) -> Batch:
    count = -(-members[0][1].ink.shape[1] // FRAME_WIDTH)
    targets, centres, frames, spikes = [], [], [], []
    for n, (_, line) in enumerate(members):
        line_targets = [classes[character] for character in line.text]
        line_frames, line_centres = label_frames(line.spans, line_targets, count)
        targets += line_targets
        centres += [centre * len(members) + n for centre in line_centres]
        frames.append(line_frames)
        spikes.append(label_spikes(line.spans, line_frames, line_centres))
    return Batch(
        ink=torch.from_numpy(np.stack([line.ink for _, line in members])).unsqueeze(1),
        models=torch.tensor([model for model, _ in members]),
        targets=torch.tensor(targets, dtype=torch.long),
        lengths=torch.tensor([len(line.text) for _, line in members]),
        centres=torch.tensor(centres, dtype=torch.long),
        frames=torch.tensor(frames).T,
        spikes=torch.tensor(spikes).T,
    )
