"""A row for each large script, which tells the daemon which frames need the script's own rows."""

import bisect
import itertools
from collections.abc import Iterable

import onnx
import torch
from torch import Tensor
from torch.nn import functional

from ..train import Batch
from .network import Recogniser

KEY = "cnocrd.proxies"
LARGE_SCRIPTS = [("\u4e00", "\ua000"), ("\uac00", "\ud7a4")]  # Han and Hangul
BATCHES = 60
# Nats. A class matters from a thousandth of the best one's probability, and the more the nearer.
MATTERS, URGENCY = 6.9, 0.6
MARGIN = 2.0  # for pictures that are unlike the drawn ones


def fit_proxy(features: Tensor, own: Tensor, others: Tensor) -> Tensor:
    """Weights and a bias, whose logit passes the best of `others` where that of `own` matters."""
    nearness = (own - others).clamp(max=0) + MATTERS
    worth = torch.where(nearness > 0, (URGENCY * nearness).exp(), 1)
    inputs = functional.pad(features, (0, 1), value=1)
    row = torch.linalg.lstsq(inputs, own[:, None] + MATTERS).solution[:, 0].requires_grad_()
    search = torch.optim.LBFGS([row], max_iter=200, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        search.zero_grad()
        needed = (nearness > 0).float()
        value = functional.binary_cross_entropy_with_logits(inputs @ row - others, needed, worth)
        torch.autograd.backward(value)
        return value

    search.step(loss)  # type: ignore[no-untyped-call]
    return torch.cat([row[:-1], row[-1:] + MARGIN]).detach()


def add_proxies(
    model: onnx.ModelProto, network: Recogniser, classes: str, batches: Iterable[Batch]
) -> None:
    """The classes are sorted, and follow the blank."""
    spans = [[1 + bisect.bisect_left(classes, end) for end in ends] for ends in LARGE_SCRIPTS]
    head, features, bests = network.head.settled(), [], []
    with torch.no_grad():
        for batch in itertools.islice(batches, BATCHES):
            pixels = batch["pixels"].to(network.mix.bias.device)[:, None] / 255
            features.append(network(pixels).flatten(0, 1).cpu())
            logits = head(features[-1])
            of_scripts = [logits[:, first:end].amax(1) for first, end in spans]
            for first, end in spans:
                logits[:, first:end] = -torch.inf
            bests.append(torch.stack([logits.amax(1), *of_scripts]))
    others, *owns = torch.cat(bests, 1)
    numbers = []
    for span, own in zip(spans, owns, strict=True):
        row = fit_proxy(torch.cat(features), own, others)
        numbers += [*span, *(row * 1e6).round().long().tolist()]
    model.metadata_props.add(key=KEY, value=" ".join(map(str, numbers)))
