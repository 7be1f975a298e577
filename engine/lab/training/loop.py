"""Runs every network's training: seeded, with warm-up and decay, early stopping and checkpoints."""

import json
import math
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path

import torch
from safetensors import safe_open
from safetensors.torch import load, save_file
from torch import Tensor
from tqdm import tqdm

from engine import open_files
from engine.models.base import Task

CHECKPOINT_SECONDS = 120
_WARM_UP = 0.06
_LOSS_POINTS = 100

# Told a task's name, the share of it that is done, and its `loss` and `validation` curves as (epoch, value).
Watch = Callable[[str, float, Mapping[str, Sequence[tuple[float, float]]]], None]


@dataclass
class _Position:
    """How far a task has got, as its checkpoint records it."""

    epoch: int = 0
    step: int = 0
    scores: list[float] = field(default_factory=list)
    losses: list[tuple[float, float]] = field(default_factory=list)
    finished: bool = False


class TrainingLoop:
    """Runs a model's tasks one after another. Given the same `checkpoints`, it goes on where it stopped."""

    def __init__(self, *, seed: int = 0, checkpoints: Path | None = None, watch: Watch | None = None) -> None:
        self.seed = seed
        self.checkpoints = checkpoints
        self.watch = watch
        self.history: dict[str, list[float]] = {}
        self.device = torch.device("cuda" if torch.cuda.is_available() else "cpu")

    def run(self, task: Task) -> None:
        """Train the task's network in place, and leave it on the processor with its best epoch's weights."""
        file = self.checkpoints and self.checkpoints / f"{task.name}.safetensors"
        run = _TaskRun(task, self.device, file, self.watch)
        torch.manual_seed(self.seed)
        run.restore()
        try:
            while not run.progress.finished:
                run.train_epoch()
                run.validate_epoch()
        except KeyboardInterrupt:
            run.save()
            raise
        task.network.load_state_dict(run.best, strict=False)
        task.network.cpu().eval()
        self.history[task.name] = run.progress.scores


class _TaskRun:
    def __init__(self, task: Task, device: torch.device, file: Path | None, watch: Watch | None) -> None:
        self.task, self.device, self.file, self.watch = task, device, file, watch
        task.network.to(device)
        self.optimizer = torch.optim.AdamW([dict(group) for group in task.parameter_groups], fused=True)
        self.rates = [group["lr"] for group in self.optimizer.param_groups]
        self.progress = _Position()
        self.best = self._weights()
        self.saved_at = time.monotonic()

    def train_epoch(self) -> None:
        task, progress = self.task, self.progress
        batches = task.batches(progress.epoch)
        task.network.train()
        label = f"{task.name}, epoch {progress.epoch + 1}/{task.epochs}"
        bar = tqdm(
            batches[progress.step :], label, len(batches), leave=False, initial=progress.step, mininterval=1
        )
        recent: list[float] = []
        for batch in bar:
            done = (progress.epoch + (progress.step + 0.5) / len(batches)) / task.epochs
            for group, rate in zip(self.optimizer.param_groups, self.rates, strict=True):
                group["lr"] = rate * min(done / _WARM_UP, (1 - done) / (1 - _WARM_UP))
            with self._precision():
                loss = task.loss(batch)
            self.optimizer.zero_grad()
            loss.backward()
            torch.nn.utils.clip_grad_norm_(task.network.parameters(), 2.0)
            self.optimizer.step()
            progress.step += 1
            recent.append(loss.item())
            if len(recent) >= task.epochs * len(batches) / _LOSS_POINTS or progress.step == len(batches):
                progress.losses.append((round(done * task.epochs, 3), round(sum(recent) / len(recent), 4)))
                bar.set_postfix(loss=f"{progress.losses[-1][1]:.3f}", refresh=False)
                recent.clear()
            self._report(done)
            self._save_now_and_then()

    def validate_epoch(self) -> None:
        progress = self.progress
        self.task.network.eval()
        with torch.no_grad(), self._precision():
            score = self.task.validate()
        # A tie goes to the later epoch: on a tiny validation set a perfect score comes early.
        if score >= max(progress.scores, default=-math.inf):
            self.best = self._weights()
        progress.scores.append(score)
        progress.epoch, progress.step = progress.epoch + 1, 0
        stalled = max(progress.scores[-self.task.patience :]) < max(progress.scores)
        progress.finished = stalled or progress.epoch == self.task.epochs
        self._report(1 if progress.finished else progress.epoch / self.task.epochs)
        self._save_now_and_then()

    def restore(self) -> None:
        if not (self.file and self.file.exists()):
            return
        with safe_open(self.file, "pt") as saved:
            self.progress = _Position(**json.loads(saved.metadata()["progress"]))
        # Mapped into memory, the file would stay open, and Windows would refuse to replace or remove it.
        tensors = load(self.file.read_bytes())
        self.best = _under("best", tensors)
        self.task.network.load_state_dict(_under("now", tensors), strict=False)
        state: dict[int, dict[str, Tensor]] = {}
        for key, tensor in _under("optimizer", tensors).items():
            index, name = key.split("/")
            state.setdefault(int(index), {})[name] = tensor
        self.optimizer.load_state_dict(self.optimizer.state_dict() | {"state": state})
        torch.set_rng_state(tensors["random"])

    def save(self) -> None:
        if not self.file:
            return
        tensors = {"random": torch.get_rng_state()}
        for prefix, weights in (("now", self._weights()), ("best", self.best)):
            tensors |= {f"{prefix}/{name}": tensor for name, tensor in weights.items()}
        for index, state in self.optimizer.state_dict()["state"].items():
            tensors |= {f"optimizer/{index}/{name}": tensor.cpu() for name, tensor in state.items()}
        self.file.parent.mkdir(parents=True, exist_ok=True)
        partial = self.file.with_suffix(".partial")
        save_file(tensors, partial, {"progress": json.dumps(asdict(self.progress))})
        open_files.move(partial, self.file)
        self.saved_at = time.monotonic()

    def _save_now_and_then(self) -> None:
        if self.progress.finished or time.monotonic() - self.saved_at > CHECKPOINT_SECONDS:
            self.save()

    def _report(self, done: float) -> None:
        if self.watch:
            curves = {"loss": self.progress.losses, "validation": enumerate(self.progress.scores, 1)}
            finite = {
                name: [(x, y) for x, y in points if math.isfinite(y)] for name, points in curves.items()
            }
            self.watch(self.task.name, done, finite)

    def _weights(self) -> dict[str, Tensor]:
        """Copy all that training changes, including buffers such as a batch norm's statistics."""
        return {
            name: value.detach().cpu().clone()
            for name, value in self.task.network.state_dict(keep_vars=True).items()
            if value.requires_grad or not isinstance(value, torch.nn.Parameter)
        }

    def _precision(self) -> torch.autocast:
        """Use bfloat16 only where the hardware has it: it doubles the speed there, and is far slower elsewhere."""
        if self.device.type == "cuda":
            native = torch.cuda.is_bf16_supported(including_emulation=False)
        else:
            native = bool(torch.cpu.get_capabilities().get("avx512_bf16"))
        return torch.autocast(self.device.type, torch.bfloat16, enabled=self.task.mixed_precision and native)


def _under(prefix: str, tensors: dict[str, Tensor]) -> dict[str, Tensor]:
    return {key.partition("/")[2]: value for key, value in tensors.items() if key.startswith(f"{prefix}/")}
