"""CTC over thousands of classes, at the cost of a few."""

import torch
from torch import Tensor
from torch.nn import functional

from ..train import Batch
from .head import Head

BLANK = 0
SHORTLIST = 896
# The drawing knows each character's middle. A little loss there keeps its frame in that place.
GUIDE = 0.04
# Nats for each blank on a path. A character then takes few frames, which leaves room for the blank
# between doubled narrow letters, and gives a look-alike no frame of its own.
BLANK_BONUS = 0.6


@torch.no_grad()
def shortlist(features: Tensor, head: Head, batch: Batch) -> Tensor:
    """The batch's own classes and their likeliest rivals, in order.

    The others have next to no probability, and would cost more than the rest of the network.
    """
    if head.out_features <= SHORTLIST:
        return torch.arange(head.out_features, device=features.device)
    targets = batch["targets"]
    # Frames of frequent characters have few rivals, so each class is asked about at most once.
    frame_of = torch.full((head.out_features,), -1, device=features.device)
    frame_of[targets] = batch["middles"].clamp(min=0)
    lines = torch.arange(features.shape[1], device=features.device)[:, None].expand_as(targets)
    line_of = torch.zeros_like(frame_of)
    line_of[targets] = lines
    present = frame_of >= 0
    logits = head(features[frame_of[present], line_of[present]])
    threat = (logits - logits.amax(1, keepdim=True)).amax(0).float()
    threat += 2 * torch.randn_like(threat)
    threat[present] = threat[BLANK] = torch.inf
    rows: Tensor = threat.topk(max(SHORTLIST, int(present.sum()) + 256)).indices.sort().values
    return rows


def ctc(
    logits: Tensor, targets: Tensor, lengths: Tensor, bonus: float = 0
) -> tuple[Tensor, Tensor]:
    """The summed loss, and the log-probabilities [T,N,L] of each line's targets.

    Targets are [N,L], padded with blanks. CTC sees only a line's own classes, normalised among
    themselves; what the other classes take is a separate term, and the sum is the same.
    """
    frames, count, _ = logits.shape
    own = functional.pad(targets, (1, 0), value=BLANK)
    log_p = logits.log_softmax(2).gather(2, own.expand(frames, -1, -1))
    first = (own[:, :, None] == own[:, None, :]).byte().argmax(2)
    repeated = first != torch.arange(own.shape[1], device=own.device)
    distinct = log_p.masked_fill(repeated, -1e4)
    distinct = distinct + bonus * (own == BLANK)
    share = distinct.logsumexp(2, keepdim=True)
    loss = functional.ctc_loss(
        distinct - share, first[:, 1:], torch.full((count,), frames), lengths, reduction="sum"
    )
    return loss - share.sum() + bonus * (frames * count - lengths.sum()), log_p[:, :, 1:]


def line_loss(features: Tensor, head: Head, batch: Batch) -> Tensor:
    rows = shortlist(features, head, batch)
    logits = functional.linear(features, *head.rows(rows)).float()
    loss, log_p = ctc(
        logits, torch.searchsorted(rows, batch["targets"]), batch["lengths"], BLANK_BONUS
    )
    middles = batch["middles"]
    at_middles = log_p.gather(0, middles.clamp(min=0)[None])[0]
    return loss - GUIDE * at_middles[middles >= 0].sum()


def alphabet_loss(logits: Tensor, allowed: Tensor, batch: Batch) -> Tensor:
    """The loss when only some classes may answer, and the line's other characters are passed over.

    It makes the blank, not a look-alike, the second choice for a letter beside a number.
    """
    targets = batch["targets"]
    kept = allowed[targets] & (targets != BLANK)
    order = (~kept).byte().argsort(dim=1, stable=True)
    return ctc(logits.masked_fill(~allowed, -1e4), (targets * kept).gather(1, order), kept.sum(1))[
        0
    ]
