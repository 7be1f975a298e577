from dataclasses import replace
from itertools import product
from math import log

import numpy as np
import pytest
import torch
from scipy.sparse import csr_matrix

from engine.lab.density import classifiers
from engine.lab.density.classifiers import CLASSIFIERS
from engine.lab.density.cnn import ElementCnn
from engine.lab.density.features import Features
from tests.labelled_messages import features, planted


@pytest.mark.parametrize("name", CLASSIFIERS)
def test_a_classifier_finds_the_planted_word_without_reading_the_tested_labels(name):
    honest = features(planted(90, harmful="sad loser", harmless="dear friend"))
    sample, tested = honest.sample, honest.sample.folds == 0
    # Were the tested labels read, turning them over would turn the answers over.
    flipped = Features(
        replace(sample, harmful=sample.harmful ^ tested), [text.split() for text in sample.texts]
    )
    predicted = CLASSIFIERS[name].classify(flipped, 0)
    assert (predicted == sample.harmful[tested]).mean() >= 0.8
    assert (predicted == CLASSIFIERS[name].classify(honest, 0)).all()


@pytest.mark.parametrize("name", CLASSIFIERS)
def test_a_classifier_answers_where_messages_are_empty_or_share_nothing(name):
    sample = features(planted()).sample
    documents = [[f"only{number}"] * (number % 2) for number in range(len(sample.texts))]
    assert len(set(CLASSIFIERS[name].classify(Features(sample, documents), 0))) == 1


def test_tfidf_is_equation_1_over_the_training_messages():
    sample = features(planted()).sample
    train, test = np.flatnonzero(sample.folds != 0), np.flatnonzero(sample.folds == 0)
    documents = [["common"] for _ in sample.texts]
    documents[train[0]] = documents[train[1]] = ["common", "rare"]
    documents[test[0]] = ["rare", "rare", "rare", "common", "unseen"]
    row = Features(sample, documents).tfidf(0)[test[0]].toarray()[0]
    assert sorted(row) == pytest.approx([0, 3 * log(len(train) / 2)])


@pytest.mark.parametrize("flip", [False, True])
def test_ripper_learns_rules_with_negations_and_counts_through_noise(flip):
    def concept(rows):
        return (((rows[:, 0] > 0) & (rows[:, 1] == 0)) | (rows[:, 2] >= 3)) ^ flip

    random = np.random.default_rng(0)
    rows = random.poisson(0.9, (900, 12))
    noisy = concept(rows) ^ (random.random(len(rows)) < 0.03)
    unseen = np.array([[*start, *[0] * 9] for start in product(range(4), repeat=3)])
    assert (
        classifiers.classify_by_rules(csr_matrix(rows), noisy, csr_matrix(unseen), 0) == concept(unseen)
    ).all()


@pytest.mark.parametrize("layers", [1, 2])
def test_a_cnn_scores_a_message_the_same_beside_a_longer_one(layers):
    torch.manual_seed(0)
    network = ElementCnn(30, layers).eval()
    for length in range(1, 9):
        short = torch.arange(1, length + 1)
        alone, beside = network([short])[0], network([short, torch.arange(1, 31)])[0]
        assert alone.item() == pytest.approx(beside.item(), abs=1e-6)
