from dataclasses import replace

from engine.lab.data.dataset import Split, count_seen, dataset_of
from engine.lab.training.train import Run, train_model
from engine.models.registry import DEFAULT_NORMALISER, folder_of
from engine.models.storage import load_model, save_weights
from tests.tiny_models import separable_threads


def test_without_a_test_part_the_card_says_that_its_figures_are_from_validation(tmp_path):
    data = dataset_of(separable_threads())
    split = data.split(0)
    data = replace(data, parts=Split(split.train, [*split.validation, *split.test], ()))
    card = train_model(Run(name="svm", out=tmp_path / "svm", hold_out=True), data)
    ((part, figures),) = card.figures.items()
    assert part == "validation threads, which also chose the epoch"
    assert figures["accuracy"]["count"] == len(split.validation) + len(split.test)
    assert count_seen([item.thread for item in split.test], tmp_path / "svm") == len(split.test)


def test_the_bundled_normaliser_saves_again_to_the_same_bytes(tmp_path):
    saved = load_model(folder_of(DEFAULT_NORMALISER))
    assert save_weights(saved.model, tmp_path) == saved.card.version
