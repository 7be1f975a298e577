"""How a network learns a problem: its batches, its loss, and what the validation part decides."""

from random import Random
from typing import TYPE_CHECKING

import numpy as np
import torch
from torch import Tensor

from engine.models.documents.encoded import by_length
from engine.models.documents.problem import Problem
from engine.models.task import Task

if TYPE_CHECKING:
    from engine.models.documents.network import Network

_FEWEST_STEPS = 8
_TIE_BREAK = 1e-4
_TEMPERATURES = np.geomspace(1, 8, 22).tolist()


class Training:
    def __init__(self, network: "Network", problem: Problem, seed: int) -> None:
        self.network, self.problem, self.seed = network, problem, seed
        self.train = [network.encode(document) for document in problem.train.documents]
        self.validation = [network.encode(document) for document in problem.validation.documents]
        self.class_weights = torch.from_numpy(problem.class_weights(network.settings.balanced))

    def task(self) -> Task:
        network, settings = self.network, self.network.settings
        trained = [parameter for parameter in network.parameters() if parameter.requires_grad]
        return Task(
            name="network",
            network=network,
            batches=self._batches,
            loss=self._loss,
            validate=self._validate,
            parameter_groups=[{"params": trained, "lr": settings.learning_rate}],
            epochs=settings.epochs,
            patience=settings.patience,
            mixed_precision=network.wants_mixed_precision(),
        )

    @torch.no_grad()
    def best_temperature(self) -> float:
        """The divisor of the logits with the lowest validation loss. It only softens, and changes no answer."""
        logits, targets = self._validation_logits()
        return min(_TEMPERATURES, key=lambda one: self._mean_error(logits / one, targets).item())

    def _batches(self, epoch: int) -> list[list[int]]:
        count, random = len(self.train), Random(f"{self.seed}/{epoch}")
        # In full batches, an epoch of a few dozen documents would be too few steps to learn anything.
        size = min(self.network.settings.batch_size, max(count // _FEWEST_STEPS, 1))
        # Batches of like length waste less on padding, but a thread's length goes with its severity.
        span = size * (2 if self.problem.labels.of_threads else 8)
        rows = random.sample(range(count), count)
        pools = (
            sorted(rows[at : at + span], key=lambda row: len(self.train[row])) for at in range(0, count, span)
        )
        cut = [pool[at : at + size] for pool in pools for at in range(0, len(pool), size)]
        return random.sample(cut, len(cut))

    def _loss(self, rows: list[int]) -> Tensor:
        logits = self.network([self.train[row] for row in rows]).logits.float()
        return self._mean_error(logits, self.network.tensor(self.problem.train.targets[rows]))

    def _validate(self) -> float:
        """Overall F1, as in the HSAN paper, or minus the loss for labels that aren't exclusive.

        On a small set a network grows too sure of itself long before it stops improving, so its lowest loss is
        often that of its first epoch, when it knows nothing.
        """
        from sklearn.metrics import f1_score

        logits, targets = self._validation_logits()
        loss = self._mean_error(logits, targets).item()
        if not self.problem.labels.exclusive:
            return -loss
        truth, given = targets.argmax(dim=1).tolist(), (logits + self.network.offsets).argmax(dim=1).tolist()
        scores = (
            f1_score(truth, given, labels=np.unique(truth), average=way) for way in ("macro", "weighted")
        )
        return sum(scores) / 2 - _TIE_BREAK * loss

    def _validation_logits(self) -> tuple[Tensor, Tensor]:
        """With their targets."""
        batches = list(by_length(self.validation))
        logits = [self.network([self.validation[row] for row in rows]).logits.float() for rows in batches]
        return torch.cat(logits), self.network.tensor(
            self.problem.validation.targets[np.concatenate(batches)]
        )

    def _mean_error(self, logits: Tensor, targets: Tensor) -> Tensor:
        # An exclusive label sets its document's weight; otherwise every weight is 1.
        weights = self.class_weights.to(logits.device)[targets.argmax(dim=1)]
        return (weights * self.network.errors(logits, targets)).mean()
