"""The training loop, its schedule and its checkpoints."""

import pickle
import time
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Protocol

import torch
from torch import Tensor, nn
from torch.utils.data import DataLoader, IterableDataset, get_worker_info

from .drawing.dice import Dice
from .errors import TrainingError
from .optimiser import Optimiser

REPORT_SECONDS = 60
WARM_UP_STEPS = 60
DECAYING_SHARE = 0.8

Batch = dict[str, Tensor]


class Course(Protocol):
    """A network and what it is to learn."""

    @property
    def network(self) -> nn.Module: ...

    def signature(self) -> str:
        """Equal for two courses only if one can resume the other's checkpoint."""

    def batches(self, dice: Dice) -> Iterator[Batch]: ...

    def loss(self, batch: Batch) -> Tensor: ...

    def export(self, directory: Path) -> None: ...

    def evaluate(self) -> None:
        """Prints how it does on pictures that it has not learnt from."""


@dataclass
class Progress:
    steps: int = 0
    seconds: float = 0.0
    pictures: int = 0


@dataclass(frozen=True)
class Budget:
    """The length of the whole run, resumed parts included. Only steps repeat exactly."""

    minutes: float
    steps: int | None = None
    boldness: float = 1  # multiplies the learning rates

    def share_spent(self, progress: Progress) -> float:
        return progress.steps / self.steps if self.steps else progress.seconds / (60 * self.minutes)


class _Stream(IterableDataset[Batch]):
    def __init__(self, course: Course, seed: str) -> None:
        self.course, self.seed = course, seed

    def __iter__(self) -> Iterator[Batch]:
        worker = get_worker_info()
        return self.course.batches(Dice(f"{self.seed}/{worker.id if worker else 0}"))


def _fast_type(device: torch.device) -> torch.dtype:
    """bfloat16 doubles the speed where the processor has it, and is far slower elsewhere."""
    if device.type == "cuda":
        return torch.bfloat16 if torch.cuda.is_bf16_supported() else torch.float32
    return torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else torch.float32


class Run:
    def __init__(self, course: Course, seed: int, device: str = "cpu", workers: int = 0) -> None:
        self.course, self.seed, self.workers = course, seed, workers
        self.device = torch.device(device)
        self.dtype = _fast_type(self.device)
        self.network = course.network.to(self.device)
        self.optimiser = Optimiser(self.network, self.dtype)
        self.progress = Progress()

    def save(self, path: Path) -> None:
        state = {
            "signature": self.course.signature(),
            "network": self.network.state_dict(),
            "optimiser": self.optimiser.state_dict(),
            "progress": asdict(self.progress),
        }
        partial = path.with_name(path.name + ".partial")
        torch.save(state, partial)
        partial.replace(path)

    def resume(self, path: Path) -> None:
        try:
            state = torch.load(path, self.device, weights_only=True)
            signature = state["signature"]
        except (pickle.UnpicklingError, RuntimeError, EOFError, LookupError):
            raise TrainingError(
                f"{path} is not a checkpoint of this version: name another file"
            ) from None
        if signature != self.course.signature():
            raise TrainingError(
                f"{path} is a run with other characters or another size: delete it or name another"
            )
        self.network.load_state_dict(state["network"])
        self.optimiser.load_state_dict(state["optimiser"])
        self.progress = Progress(**state["progress"])

    def train(self, budget: Budget, checkpoint: Path | None) -> None:
        # A resumed run must not see its first pictures again.
        stream = _Stream(self.course, f"{self.seed}/{self.progress.steps}")
        batches = iter(DataLoader(stream, batch_size=None, num_workers=self.workers))
        losses = []
        reported = self.progress.seconds
        while (spent := budget.share_spent(self.progress)) < 1:
            started = time.monotonic()
            losses.append(self._step(next(batches), spent, budget.boldness))
            self.progress.seconds += time.monotonic() - started
            if (
                self.progress.seconds - reported > REPORT_SECONDS
                or budget.share_spent(self.progress) >= 1
            ):
                self._report(budget, sum(losses) / len(losses))
                reported, losses = self.progress.seconds, []
                if checkpoint:
                    self.save(checkpoint)

    def _step(self, batch: Batch, spent: float, boldness: float) -> float:
        pace = min((self.progress.steps + 1) / WARM_UP_STEPS, 1, (1.005 - spent) / DECAYING_SHARE)
        with torch.autocast(self.device.type, torch.bfloat16, self.dtype == torch.bfloat16):
            loss = self.course.loss({name: part.to(self.device) for name, part in batch.items()})
        self.network.zero_grad()
        torch.autograd.backward(loss)
        torch.nn.utils.clip_grad_norm_(self.network.parameters(), 5.0, error_if_nonfinite=True)
        self.optimiser.step(pace * boldness)
        self.progress.steps += 1
        self.progress.pictures += len(batch["pixels"])
        return loss.item()

    def _report(self, budget: Budget, loss: float) -> None:
        progress = self.progress
        spent = min(budget.share_spent(progress), 1)
        print(
            f"{spent:4.0%}  {progress.seconds / 60:5.1f} min  step {progress.steps}"
            f"  {progress.pictures:,} pictures  loss {loss:.4f}",
            flush=True,
        )
