"""Muon for the hidden weight matrices and AdamW for the rest."""

from typing import Any

import torch
from torch import Tensor

from .network import Network

MOMENTUM = 0.92
MATRIX_RATE = 2.5e-3
MATRIX_DECAY = 0.1
ADAM_RATE = 4e-3


def _orthogonalise(matrix: Tensor) -> Tensor:
    """The matrix with its singular values brought to 1, but for the negligible ones."""
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonalise(matrix.T).T
    matrix = matrix / (matrix.norm() + 1e-12)
    squares, vectors = torch.linalg.eigh(matrix @ matrix.T + 1e-5 * torch.eye(len(matrix)))
    whitening: Tensor = (vectors * squares.clamp(min=1e-6).rsqrt()) @ vectors.T
    return whitening @ matrix


class Optimiser:
    def __init__(self, network: Network) -> None:
        outer = ("layers.0.", "head.")
        hidden = {
            name
            for name, p in network.named_parameters()
            if p.ndim > 1 and not name.startswith(outer)
        }
        self.matrices = [p for name, p in network.named_parameters() if name in hidden]
        self.velocities = [torch.zeros(p.shape) for p in self.matrices]
        others = [p for name, p in network.named_parameters() if name not in hidden]
        self.adam = torch.optim.AdamW(others, betas=(0.9, 0.995), weight_decay=0.01, fused=True)

    @torch.no_grad()
    def step(self, pace: float) -> None:
        """One update, at this share of the full learning rates."""
        self.adam.param_groups[0]["lr"] = ADAM_RATE * pace
        self.adam.step()
        rate = MATRIX_RATE * pace
        for weights, velocity in zip(self.matrices, self.velocities, strict=True):
            assert weights.grad is not None
            velocity.mul_(MOMENTUM).add_(weights.grad)
            update = _orthogonalise(velocity.mul(MOMENTUM).add_(weights.grad).flatten(1))
            # Scaled to the size of a typical Adam update.
            scale = 0.2 * max(update.shape) ** 0.5
            weights.mul_(1 - rate * MATRIX_DECAY).sub_(
                update.reshape(weights.shape), alpha=rate * scale
            )

    def state_dict(self) -> dict[str, Any]:
        return {"adam": self.adam.state_dict(), "velocities": self.velocities}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.adam.load_state_dict(state["adam"])
        self.velocities = state["velocities"]
