"""Every model that learns labels of messages, on labels that its user names."""

from dataclasses import replace

import pytest

from engine.errors import ModelError
from engine.lab.training.loop import TrainingLoop
from engine.models.base import Corpus, Example, MessageSet, prepare
from engine.models.card import Card, write_card
from engine.models.registry import MODELS, settings_for
from engine.models.storage import load_model, save_weights
from engine.scoring.pipeline import assess
from tests.builders import make_thread
from tests.models.tiny_encoders import write_encoder

WORDS = {"insult": "白痴", "weather": "天氣", "film": "電影"}
# The ablations share `gru`'s and `han`'s code, and the other hub models `bert-kimcnn`'s.
NAMES = [
    "gru",
    "han",
    "textcnn",
    "textrcnn",
    "dpcnn",
    "transformer",
    "capsule",
    "bert-kimcnn",
    "svm",
    "random-forest",
]


def corpus_of(kinds, *, exclusive, repeats=16):
    examples = [
        Example(
            text=" ".join([("今天", "明天", "週末")[number % 3], *(WORDS[label] for label in labels)]),
            language="zh",
            targets=dict.fromkeys(labels, True),
        )
        for number in range(repeats)
        for labels in kinds
    ]
    part = MessageSet(name="own", train=examples, validation=examples[: 3 * len(kinds)])
    return Corpus(train=(), validation=(), message_sets=[part], labels=tuple(WORDS), exclusive=exclusive)


def fit(name, corpus, **changes):
    return MODELS[name].model_class().fit(corpus, TrainingLoop(), settings_for(name, "quick", changes))


def saved(name, model, folder):
    version = save_weights(model, folder)
    write_card(
        Card(name=name, version=version, languages=("zh",), severity_languages=(), outputs=model.outputs),
        folder,
    )
    return folder


def given(model, *texts):
    return [set(scored.strengths) for scored in model.score([prepare(text, "zh") for text in texts])]


@pytest.mark.parametrize("name", NAMES)
def test_it_learns_several_labels_at_once_and_never_gives_one_without_examples(name, tmp_path):
    corpus = corpus_of([(), ("insult",), ("weather",), ("insult", "weather")], exclusive=False)
    changes = (
        {"base": str(write_encoder(tmp_path / "base", "bert")), "epochs": 10} if MODELS[name].hub else {}
    )
    model = load_model(saved(name, fit(name, corpus, **changes), tmp_path / "model")).model
    assert given(model, "今天", "明天 白痴", "週末 白痴 天氣") == [set(), {"insult"}, {"insult", "weather"}]


@pytest.mark.parametrize(
    ("name", "changes"),
    [
        ("textcnn", {}),
        ("random-forest", {}),
        *(("svm", {"kernel": one}) for one in MODELS["svm"].grid["kernel"]),
    ],
)
def test_exclusive_labels_come_through_score_with_no_severity(name, changes, tmp_path):
    corpus = corpus_of([(label,) for label in WORDS], exclusive=True)
    folder = saved(name, fit(name, corpus, **changes), tmp_path / "model")
    (result,) = assess([make_thread("今天 電影", "明天 白痴")], model=str(folder))
    assert (result.severity, result.priority, result.messages[0].abuse) == (None, None, None)
    assert [max(one.labels, key=one.labels.get) for one in result.messages] == ["film", "insult"]
    assert sum(result.messages[0].labels.values()) == pytest.approx(1, abs=1e-5)


def test_the_score_table_counts_a_message_models_labels(upstander, tmp_path):
    folder = saved(
        "svm", fit("svm", corpus_of([(label,) for label in WORDS], exclusive=True)), tmp_path / "model"
    )
    (tmp_path / "t.jsonl").write_text('{"id": "t", "messages": [{"text": "今天 電影"}]}', encoding="utf-8")
    table = upstander("score", tmp_path / "t.jsonl", "--model", folder).out
    assert "not graded" in table and "of 1: insult 0, weather 0, film 1." in table


def test_an_encoders_top_layer_trains_on_the_remembered_states_of_the_frozen_ones(tmp_path):
    corpus = corpus_of([("film",), ("insult",)], exclusive=True)
    model = fit("bert", corpus, base=str(write_encoder(tmp_path, "bert")), layers=1, epochs=3)
    assert given(model, "今天 電影", "明天 白痴") == [{"film"}, {"insult"}]


def test_the_majority_baseline_gives_the_labels_shares():
    model = fit("majority", corpus_of([("film",), ("film",), ("film",), ("insult",)], exclusive=True))
    assert model.score([prepare("白痴", "zh")])[0].probabilities == {
        "insult": 0.25,
        "weather": 0,
        "film": 0.75,
    }


def test_one_class_or_too_few_examples_is_refused_with_the_counts():
    with pytest.raises(ModelError, match="16 examples have: 0 insult, 0 weather, 16 film"):
        fit("svm", corpus_of([("film",)], exclusive=True))
    with pytest.raises(ModelError, match="at least 2 examples"):
        fit("svm", corpus_of([("film",), ("insult",)], exclusive=True, repeats=1))


def test_examples_without_words_are_refused():
    corpus = corpus_of([("film",), ("insult",)], exclusive=True)
    (part,) = corpus.message_sets
    silent = replace(part, train=[replace(example, text="？！") for example in part.train])
    with pytest.raises(ModelError, match="no words"):
        fit("svm", replace(corpus, message_sets=[silent]))


def test_word_vectors_start_from_a_word2vec_file_in_either_script(tmp_path):
    file, corpus = tmp_path / "words.vec", corpus_of([("film",), ("insult",)], exclusive=True)
    file.write_text("2 4\n電影 1 2 3 4 \nunused 0 0 0 0\n", encoding="utf-8")
    network = fit("textcnn", corpus, base=str(file), hidden=4, epochs=1, learning_rate=1e-9).classifier
    assert network.embedding.weight[network.ids["电影"]].tolist() == pytest.approx([1, 2, 3, 4])
    with pytest.raises(ModelError, match="vectors of 4: set hidden"):
        fit("textcnn", corpus, base=str(file))
    file.write_bytes(b"\x80\x03binary")
    with pytest.raises(ModelError, match="word2vec's text format"):
        fit("textcnn", corpus, base=str(file))
