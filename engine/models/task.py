"""How a model hands a network to the training loop, which `engine.training` owns."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol

if TYPE_CHECKING:
    from torch import Tensor, nn


@dataclass(frozen=True, kw_only=True)
class Task:
    """`batches(epoch)` must give the same batches each time; a higher `validate()` is better."""

    name: str
    network: "nn.Module"
    batches: Callable[[int], Sequence[Any]]
    loss: Callable[[Any], "Tensor"]
    validate: Callable[[], float]
    parameter_groups: Sequence[dict[str, Any]]
    epochs: int
    patience: int = 2
    mixed_precision: bool = False


class Loop(Protocol):
    seed: int

    def run(self, task: Task) -> None:
        """Train the task's network in place, and leave it with the weights of its best epoch."""
