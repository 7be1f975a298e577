import numpy as np
import pytest
import torch
from scipy.special import expit, logit

from engine.lab.explain.faithfulness import Faithfulness, Falls, falls_by, random_falls
from engine.lab.explain.methods import METHODS
from engine.lab.explain.subject import Subject
from engine.models.base import EpisodeInput, Grade, Scored, prepare
from engine.progress import UNCOUNTED
from engine.scoring.pipeline import open_model

PUSHES = {"idiot": 3.0, "ugly": 1.0, "thanks": -1.0}
TEN_WORDS = "you idiot a1 b2 c3 d4 e5 f6 g7 ugly"


class Lexicon:
    """Abuse log-odds of −2 plus the words' pushes. The thread is serious with the mean probability, else none."""

    outputs = ("abuse",)

    def score(self, messages, *, attention=False):
        scores = []
        for message in messages:
            contribution = np.zeros(len(message.cleaned.text), dtype=np.float32)
            for word, push in PUSHES.items():
                if word in message.cleaned.text:
                    contribution[message.cleaned.text.index(word)] = push
            chance = float(expit(contribution.sum() - 2))
            scores.append(Scored({"abuse": chance}, {}, np.zeros(0), np.abs(contribution) / 4, contribution))
        return scores

    def grade(self, episodes):
        grades = []
        for episode in episodes:
            chances = [scored.probabilities["abuse"] for scored in episode.scores]
            mean = np.mean(chances)
            grades.append(Grade(np.array([1 - mean, 0, 0, mean]), [np.array([one]) for one in chances]))
        return grades


def subject(*texts, positions=(0,), output=None):
    model, messages = Lexicon(), [prepare(text, "en") for text in texts]
    return Subject(model, EpisodeInput(messages, model.score(messages)), positions, output)


def weigh(method, about):
    return METHODS[method].weigh(about, UNCOUNTED)


@pytest.mark.parametrize("method", ["occlusion", "contribution"])
def test_a_messages_words_get_their_push_on_its_log_odds(method):
    about = subject("hello", "thanks ＵＧＬＹ idiot you", positions=[1], output="abuse")
    assert [word.span for word in about.words] == [(0, 6), (7, 11), (12, 17), (18, 21)]
    assert weigh(method, about).values == pytest.approx([-1, 1, 3, 0], abs=1e-4)


def test_occlusion_of_the_grade_leaves_the_other_messages_in_place():
    about = subject("idiot", "you ugly", positions=[1])
    assert about.score == pytest.approx(1.5 * (expit(1) + expit(-1)))
    assert weigh("occlusion", about).values == pytest.approx([0, 1.5 * (expit(-1) - expit(-2))], abs=1e-6)


def test_what_a_message_adds_to_the_grade_is_shared_among_its_words():
    added = expit(2) - expit(-2)
    values = weigh("contribution", subject("hello", "?", "ugly idiot", positions=[2, 1, 0])).values
    assert values == pytest.approx([added / 4, 3 * added / 4, 0], abs=1e-6)


def test_attention_ranks_a_word_for_the_grade_with_its_sentences_weight():
    weights = weigh("attention", subject("ugly", "ugly idiot", positions=[0, 1]))
    assert weights.values == pytest.approx([0.25, 0.25, 0.75])
    assert weights.ranks == pytest.approx([0.25 * expit(-1), 0.25 * expit(2), 0.75 * expit(2)])


def test_dropping_a_message_grades_the_rest():
    assert subject("idiot", "hi", positions=[1, 0]).without_messages([1, 0]) == pytest.approx(
        3 * expit([1, -2])
    )


def test_comprehensiveness_and_sufficiency_are_mean_falls_over_three_shares():
    about = subject(TEN_WORDS, output="abuse")
    falls = falls_by(about, weigh("contribution", about).ranks)
    # One, two and five words of the ten.
    assert falls.comprehensiveness == pytest.approx(expit(2) - np.mean(expit([-1, -2, -2])), abs=1e-6)
    assert falls.sufficiency == pytest.approx(expit(2) - np.mean(expit([1, 2, 2])), abs=1e-6)


def test_a_true_explanation_beats_random_deletion_and_its_reverse_does_not():
    about = subject(TEN_WORDS, output="abuse")
    ranks, random = weigh("occlusion", about).ranks, random_falls(about)
    assert random == random_falls(about)
    assert Faithfulness(falls_by(about, ranks), random).verdict == "better"
    assert Faithfulness(falls_by(about, -ranks), random).verdict == "no better"


def test_a_lead_on_one_test_is_mixed_and_a_score_that_never_moves_is_untested():
    assert Faithfulness(Falls([0.5], [0.4]), Falls([0.1], [0.3])).verdict == "mixed"
    assert Faithfulness(Falls([0.5], [0.313]), Falls([0.1], [0.316])).verdict == "mixed"
    assert Faithfulness(Falls([-0.05], [0.313]), Falls([-0.097], [0.316])).verdict == "no better"
    assert Faithfulness(Falls([0.004], [0.0]), Falls([0.0], [0.001])).verdict == "untested"


@pytest.mark.parametrize("name", ["hsan", "hsan-encoder"])
def test_contributions_are_the_networks_and_the_ngrams_own_terms(name):
    """Beside them, the log-odds hold only a constant for the language and the kind of text."""
    scorer = open_model(name).model.scorer
    message = prepare("今天天氣不錯，你這個噁心的白痴", "zh")
    (scored,) = scorer.score([message], attention=True)
    blended = scorer._blend(message.passages)
    shares = blended.signals.shares[0]
    blend = scorer.calibration.blend[scorer.calibration.rows(["zh"])[0], : len(shares)]
    biases = blend[:, 0] * scorer.words.weights["bias"][0] + blend[:, 1] * scorer.ngrams.biases[: len(shares)]
    constant = shares @ (biases + blend[:, 3])
    assert scored.contribution.sum() + constant == pytest.approx(
        logit(scored.probabilities["abuse"]), abs=0.01
    )


def test_the_default_models_head_maps_are_those_that_its_layers_mix_with():
    layer = open_model().model.scorer.words.network.encoder.layers[0]
    states = torch.randn(5, layer.mix.in_features, generator=torch.Generator().manual_seed(0))
    reference = torch.nn.MultiheadAttention(layer.mix.in_features, layer.heads)
    reference.in_proj_weight, reference.in_proj_bias = (
        layer.query_key_value.weight,
        layer.query_key_value.bias,
    )
    _, expected = reference(states, states, states, average_attn_weights=False)
    assert torch.allclose(layer.weights(states), expected, atol=1e-5)
