import pytest
import torch
from torch import nn

from engine.lab.training import loop
from engine.lab.training.loop import TrainingLoop
from engine.models.base import Task
from tests.disks import open_files_stay


class Killed(Exception):
    pass


def line_task(*, scores=None, die_at=None, epochs=4, steps=None):
    """Fits y = 3x through dropout, so that a resumed run must also restore the random state."""
    torch.manual_seed(0)
    network = nn.Sequential(nn.Linear(1, 8), nn.Dropout(0.1), nn.Linear(8, 1))
    steps = [] if steps is None else steps
    points = torch.linspace(-1, 1, 16)[:, None]

    def loss(batch):
        steps.append(batch)
        if len(steps) == die_at:
            raise Killed
        return (network(points) - 3 * points).square().mean()

    def validate():
        return scores(network) if scores else -(network(points) - 3 * points).square().mean().item()

    return Task(
        name="line",
        network=network,
        batches=lambda epoch: [(epoch, step) for step in range(20)],
        loss=loss,
        validate=validate,
        parameter_groups=[{"params": list(network.parameters()), "lr": 0.05}],
        epochs=epochs,
    )


def prediction(task):
    return task.network(torch.ones(1, 1)).item()


def test_it_learns_and_the_same_seed_gives_the_same_weights():
    tasks = [line_task() for _ in range(3)]
    for task, seed in zip(tasks, (1, 1, 2), strict=True):
        TrainingLoop(seed=seed).run(task)
    assert prediction(tasks[0]) == pytest.approx(3, abs=0.3)
    assert prediction(tasks[0]) == prediction(tasks[1]) != prediction(tasks[2])


def test_it_stops_early_and_goes_back_to_the_best_epoch():
    seen = []

    def scores(network):
        seen.append(network(torch.ones(1, 1)).item())
        return [0.1, 0.9, 0.5, 0.4, 1.0][len(seen) - 1]

    task = line_task(scores=scores, epochs=9)
    TrainingLoop().run(task)
    assert len(seen) == 4
    assert prediction(task) == seen[1]


def test_a_killed_run_resumes_mid_epoch_and_ends_as_an_unbroken_one(tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", -1)
    TrainingLoop().run(unbroken := line_task())
    with pytest.raises(Killed):
        TrainingLoop(checkpoints=tmp_path).run(line_task(die_at=28))
    steps = []
    with open_files_stay():
        TrainingLoop(checkpoints=tmp_path).run(resumed := line_task(steps=steps))
    assert steps[0] == (1, 7)
    assert prediction(resumed) == prediction(unbroken)
