"""Muon for the rows of each layer, and Adam for the rest."""

import math
from typing import Any

import torch
from torch import Tensor, nn

MOMENTUM = 0.93
TURN = 1.4e-3  # radians a step, for each row
ADAM_RATE = 1.2e-3
# A rare class is right once in hundreds of steps, and a faint rival in between. With a short
# memory, Adam would make full steps of those faint gradients, and wear the class away.
MANY_CLASSES = 1000
FOR_MANY_CLASSES = {"betas": (0.9, 0.9998), "eps": 4e-5}
# A quintic that, repeated, takes every singular value to about 1.
NEWTON_SCHULZ = (3.4445, -4.775, 2.0315)


def _orthogonalise(matrix: Tensor, dtype: torch.dtype) -> Tensor:
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonalise(matrix.T, dtype).T
    x: Tensor = (matrix / (matrix.norm() + 1e-12)).to(dtype)
    a, b, c = NEWTON_SCHULZ
    for _ in range(5):
        gram = x @ x.T
        x = torch.addmm(x, torch.addmm(gram, gram, gram, beta=b, alpha=c), x, beta=a)
    return x.float()


class Optimiser:
    def __init__(self, network: nn.Module, dtype: torch.dtype) -> None:
        named = {name: p for name, p in network.named_parameters() if p.requires_grad}
        self.directions = [p for name, p in named.items() if name.endswith("direction")]
        self.velocities = [torch.zeros_like(p) for p in self.directions]
        others = [p for name, p in named.items() if not name.endswith("direction")]
        groups: list[dict[str, Any]] = [
            {"params": [p for p in others if len(p) <= MANY_CLASSES]},
            {"params": [p for p in others if len(p) > MANY_CLASSES], **FOR_MANY_CLASSES},
        ]
        self.adam = torch.optim.Adam(groups, betas=(0.9, 0.99), fused=True)
        self.dtype = dtype

    @torch.no_grad()
    def step(self, pace: float) -> None:
        """One update, at this share of the full learning rates."""
        for group in self.adam.param_groups:
            group["lr"] = ADAM_RATE * pace
        self.adam.step()
        for direction, velocity in zip(self.directions, self.velocities, strict=True):
            assert direction.grad is not None
            velocity.mul_(MOMENTUM).add_(direction.grad)
            ahead = torch.add(direction.grad, velocity, alpha=MOMENTUM).flatten(1)
            rows = direction.view(len(direction), -1)
            angle = TURN * pace * math.sqrt(max(1, len(rows) / rows.shape[1]))
            rows.sub_(_orthogonalise(ahead, self.dtype), alpha=angle)
            rows.div_(rows.norm(dim=1, keepdim=True))

    def state_dict(self) -> dict[str, Any]:
        return {"adam": self.adam.state_dict(), "velocities": self.velocities}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.adam.load_state_dict(state["adam"])
        self.velocities = state["velocities"]
