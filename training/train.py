"""The training loop, its schedule and its checkpoints."""

import pickle
import time
from dataclasses import asdict, dataclass
from pathlib import Path
from random import Random

import torch

from .batches import Batch, batches
from .errors import TrainingError
from .loss import Loss
from .network import SIZES, Network
from .optimiser import Optimiser
from .recipes import Recipe

REPORT_SECONDS = 60
WARM_UP_STEPS = 40


@dataclass
class Progress:
    steps: int = 0
    seconds: float = 0.0
    characters: int = 0


@dataclass(frozen=True)
class Budget:
    """The length of the whole run, resumed parts included. Only steps repeat exactly."""

    minutes: float
    steps: int | None = None

    def share_spent(self, progress: Progress) -> float:
        return progress.steps / self.steps if self.steps else progress.seconds / (60 * self.minutes)


class Run:
    def __init__(self, recipe: Recipe, seed: int) -> None:
        torch.manual_seed(seed)
        self.recipe = recipe
        self.seed = seed
        self.network = Network(SIZES[recipe.size], len(recipe.classes()) + 1)
        self.optimiser = Optimiser(self.network)
        self.loss = Loss(recipe)
        self.progress = Progress()

    def save(self, path: Path) -> None:
        state = {
            "shape": self._shape(),
            "network": self.network.state_dict(),
            "optimiser": self.optimiser.state_dict(),
            "progress": asdict(self.progress),
        }
        partial = path.with_name(path.name + ".partial")
        torch.save(state, partial)
        partial.replace(path)

    def resume(self, path: Path) -> None:
        try:
            state = torch.load(path, weights_only=True)
            shape = state["shape"]
        except (pickle.UnpicklingError, RuntimeError, EOFError, LookupError):
            raise TrainingError(f"{path} is not a checkpoint: name another file") from None
        if shape != self._shape():
            raise TrainingError(
                f"{path} is a run with other characters or another size: delete it or name another"
            )
        self.network.load_state_dict(state["network"])
        self.optimiser.load_state_dict(state["optimiser"])
        self.progress = Progress(**state["progress"])

    def train(self, budget: Budget, checkpoint: Path | None) -> None:
        # A resumed run must not see its first lines again.
        stream = batches(self.recipe, Random(f"{self.seed}/{self.progress.steps}"))
        losses = []
        reported = self.progress.seconds
        while (spent := budget.share_spent(self.progress)) < 1:
            started = time.monotonic()
            losses.append(self._step(next(stream), spent))
            self.progress.seconds += time.monotonic() - started
            if (
                self.progress.seconds - reported > REPORT_SECONDS
                or budget.share_spent(self.progress) >= 1
            ):
                self._report(budget, sum(losses) / len(losses))
                reported, losses = self.progress.seconds, []
                if checkpoint:
                    self.save(checkpoint)

    def _step(self, batch: Batch, spent: float) -> float:
        pace = min((self.progress.steps + 1) / WARM_UP_STEPS, 1, (1.01 - spent) / 0.75)
        if spent > 0.92:
            self.network.freeze_statistics()
        loss = self.loss(self.network(batch.ink), self.network.head, batch, spent)
        self.network.zero_grad()
        torch.autograd.backward(loss)
        torch.nn.utils.clip_grad_norm_(self.network.parameters(), 5.0)
        self.optimiser.step(pace)
        self.progress.steps += 1
        self.progress.characters += len(batch.targets)
        return loss.item()

    def _report(self, budget: Budget, loss: float) -> None:
        progress = self.progress
        spent = min(budget.share_spent(progress), 1)
        print(
            f"{spent:4.0%}  {progress.seconds / 60:5.1f} min  step {progress.steps}"
            f"  {progress.characters:,} characters  loss {loss:.4f}",
            flush=True,
        )

    def _shape(self) -> list[str]:
        return [self.recipe.size, "".join(self.recipe.classes())]
