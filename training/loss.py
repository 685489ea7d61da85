"""The loss: CTC, guided at first by where the renderer put each character."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from .batches import BLANK, UNDECIDED, Batch
from .recipes import Recipe

SHORTLIST = 768
FOREIGN = -50.0


class Loss:
    def __init__(self, recipe: Recipe) -> None:
        # A line's classes compete only with those of its own model, as they will once exported.
        classes = recipe.classes()
        self.handicaps = torch.full((len(recipe.models), len(classes) + 1), FOREIGN)
        for handicap, model in zip(self.handicaps, recipe.models, strict=True):
            handicap[[BLANK, *(classes[character] for character in model.characters)]] = 0

    def __call__(self, features: Tensor, head: nn.Linear, batch: Batch, spent: float) -> Tensor:
        """The loss when this share of the run is spent.

        Broad frame labels teach from the first step, where CTC would stall. Narrow ones then keep
        each character to a frame or two, at its place in the line.
        """
        ctc_share = 0.0 if spent < 0.08 else 0.75
        frames = (batch.frames if spent < 0.45 else batch.spikes).flatten()
        rows = self._shortlist(features, head, batch)
        logits = (
            functional.linear(features, head.weight[rows], head.bias[rows])
            + self.handicaps[:, rows][batch.models]
        )
        log_p = logits.log_softmax(2)
        frames = torch.where(frames == UNDECIDED, frames, torch.searchsorted(rows, frames))
        loss = (1 - ctc_share) * functional.nll_loss(log_p.flatten(0, 1), frames, reduction="sum")
        if ctc_share:
            targets = torch.searchsorted(rows, batch.targets)
            frame_counts = torch.full_like(batch.lengths, len(log_p))
            ctc = functional.ctc_loss(
                log_p, targets, frame_counts, batch.lengths, reduction="sum", zero_infinity=True
            )
            loss = loss + ctc_share * ctc
        return loss / max(len(batch.targets), 1)

    @torch.no_grad()
    def _shortlist(self, features: Tensor, head: nn.Linear, batch: Batch) -> Tensor:
        """The batch's own classes and their likeliest rivals, in order.

        The others have next to no probability, and would cost more than the rest of the network.
        """
        if head.out_features <= SHORTLIST:
            return torch.arange(head.out_features)
        logits = head(features.flatten(0, 1)[batch.centres])
        logits += self.handicaps[batch.models.repeat_interleave(batch.lengths)]
        threat = logits.softmax(1).sum(0)
        threat[torch.randint(len(threat), (SHORTLIST // 12,))] += 1
        threat[batch.targets] = threat[BLANK] = torch.inf
        rows: Tensor = threat.topk(max(SHORTLIST, int(threat.isinf().sum()))).indices.sort().values
        return rows
