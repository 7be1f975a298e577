"""The same checks on every model in the registry, each trained here on a tiny task."""

import shutil
from dataclasses import replace

import pytest

from engine.errors import ModelError
from engine.lab.data.dataset import dataset_of
from engine.lab.training.train import Run, train_model
from engine.models.base import Differentiable, MultiHeaded, TextDifferentiable, prepare, prepare_thread
from engine.models.card import read_card
from engine.models.registry import MODELS
from engine.scoring.pipeline import assess, open_model
from engine.scoring.priority import POLICY
from engine.workspace.models import models_learning
from tests.builders import make_thread
from tests.models.tiny_encoders import write_encoder
from tests.tiny_models import CRUEL, KIND, separable_threads, write_tiny_bert

UNSEEN = separable_threads(6, seed=1)
FAMILIES = {"bert": "bert", "distilbert": "distilbert", "longformer": "longformer", "bert-kimcnn": "bert"}
WITH_HEADS = {"hsan-encoder", "transformer", *FAMILIES}
WITHOUT_GRADIENTS = {"majority", "random-forest", "svm"}


@pytest.fixture(scope="module", params=models_learning("threads"))
def name(request):
    return request.param


@pytest.fixture(scope="module")
def folder(name, tmp_path_factory):
    root = tmp_path_factory.mktemp(name)
    base = None
    if MODELS[name].hub:
        base = (
            write_encoder(root / "base", FAMILIES[name])
            if name in FAMILIES
            else write_tiny_bert(root / "base")
        )
    run = Run(name=name, out=root / "model", preset="quick", base=base and str(base))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("UPSTANDER_WORKSPACE", str(root / "workspace"))
        train_model(run, dataset_of(separable_threads()))
    # A saved model needs nothing of what it started from.
    shutil.rmtree(root / "base", ignore_errors=True)
    return run.out


def results(folder, threads, **options):
    return list(assess(threads, model=str(folder), **options))


def test_it_learns_a_separable_task_and_survives_saving(name, folder):
    graded = [one.severity for one in results(folder, UNSEEN)]
    if name == "majority":
        assert len(set(graded)) == 1
    else:
        assert graded == [thread.severity for thread in UNSEEN]


def test_probabilities_add_up_and_the_result_names_the_version(name, folder):
    (result,) = results(folder, UNSEEN[:1])
    assert sum(result.probabilities.values()) == pytest.approx(1, abs=1e-5)
    assert result.model.startswith(f"{name}@")
    # The card names the weights; a result also names the policy that judged it.
    assert result.model == f"{read_card(folder).label}.{POLICY}"
    assert read_card(folder).label in (folder / "README.md").read_text(encoding="utf-8")


def test_without_a_test_part_its_card_says_how_training_used_the_measured_threads(name, folder):
    use = "trained its grader" if name == "hsan-encoder" else "chose the epoch"
    assert list(read_card(folder).figures) == [f"validation threads, which also {use}"]


def test_a_thread_scores_the_same_whatever_else_is_in_the_batch(folder):
    (alone,) = results(folder, UNSEEN[1:2])
    together = results(folder, [make_thread("好" + KIND[0] * 60, *KIND * 5), *UNSEEN])[2]
    assert together.probabilities == pytest.approx(alone.probabilities, abs=1e-3)
    assert [one.abuse for one in together.messages] == pytest.approx(
        [one.abuse for one in alone.messages], abs=1e-3
    )


def test_prediction_never_reads_the_labels(folder):
    thread = UNSEEN[1]
    lied = replace(
        thread, severity="none", messages=tuple(replace(one, abusive=False) for one in thread.messages)
    )
    assert results(folder, [lied]) == results(folder, [thread])


def test_it_gives_attention_exactly_if_it_says_so(name, folder):
    thread = make_thread(f"{KIND[0]}，{CRUEL[0]}", KIND[1])
    sentences = results(folder, [thread], detail="attribution")[0].messages[0].sentences
    assert (sentences is not None) == MODELS[name].attention
    if sentences:
        assert all(0 < word.attention <= 1 for sentence in sentences for word in sentence.words)
    if sentences and open_model(str(folder)).model.outputs:
        kind, cruel = (sum(word.attribution for word in sentence.words) for sentence in sentences)
        assert cruel > kind


def test_it_has_gradients_and_head_maps_exactly_if_it_says_so(name, folder):
    model = open_model(str(folder)).model
    assert isinstance(model, Differentiable | TextDifferentiable) == MODELS[name].gradients
    assert MODELS[name].gradients == (name not in WITHOUT_GRADIENTS)
    assert isinstance(model, MultiHeaded) == (name in WITH_HEADS)
    if name in WITH_HEADS:
        maps = model.head_maps(prepare(f"{KIND[0]}，{CRUEL[0]}", "zh"))
        assert maps.weights.shape[2:] == (len(maps.tokens),) * 2
        assert maps.weights.sum(axis=3) == pytest.approx(1, abs=1e-4)
    if isinstance(model, TextDifferentiable) and not model.outputs:
        probe = model.probe_text(prepare_thread(UNSEEN[1]))
        embedded = probe.embedded[None].clone().requires_grad_()
        logits = probe.forward(embedded)[0]
        (result,) = results(folder, UNSEEN[1:2])
        assert logits.softmax(0).tolist() == pytest.approx(list(result.probabilities.values()), abs=0.02)
        logits[3].backward()
        assert embedded.grad.abs().sum() > 0


def test_a_language_that_it_never_saw_is_not_passed_off_as_validated(name, folder):
    (result,) = results(folder, [make_thread("너 진짜 못생겼다", "아무도 너 안 좋아해")])
    assert result.validity == ("unvalidated" if MODELS[name].multilingual else "not_assessed")
    assert (result.severity is None) == (result.validity == "not_assessed")


def test_odd_messages_are_scored_without_an_error(folder):
    thread = make_thread("https://a.example/x", "？！", "\u200b", "😀", KIND[0])
    assert len(results(folder, [thread], detail="attribution")[0].messages) == 5


@pytest.mark.parametrize("file", ["weights.safetensors", "config.json", "card.json"])
def test_a_damaged_file_is_named_as_such(folder, tmp_path, file):
    copy = shutil.copytree(folder, tmp_path / "copy")
    (copy / file).write_bytes((copy / file).read_bytes()[:-20])
    with pytest.raises(ModelError, match="damaged"):
        results(copy, UNSEEN)
