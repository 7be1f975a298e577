import numpy as np
import pytest

from engine.models.hsan.calibration import head_targets, mix_heads
from engine.models.hsan.sentence_level import abuse_in_crowd, fit_crowd_context, sentence_evidence


def evidence(odds, likeness=1.0):
    return sentence_evidence(np.array([[odds, odds, likeness, 0, 0]]), [np.zeros(1)])


@pytest.fixture(scope="module")
def coefficients():
    """Learned from threads in which a doubtful message is abusive exactly when its neighbours are."""
    threads = [[evidence(0), *[evidence(sign * 3)] * 9] for sign in (1, -1) * 20]
    return fit_crowd_context(threads, [[hostile] * 10 for hostile in (True, False) * 20])


def test_a_doubtful_message_is_likelier_abuse_among_attacks(coefficients):
    among_attacks, among_friends = (
        abuse_in_crowd([evidence(0), *[evidence(odds)] * 9], coefficients)[0] for odds in (3, -3)
    )
    assert among_attacks > 0.8 > 0.2 > among_friends


@pytest.mark.parametrize("messages", [[evidence(3)] * 7, [evidence(3, likeness=-0.9)] * 20])
def test_context_is_not_used_on_few_messages_or_on_text_unlike_the_training_threads(coefficients, messages):
    assert abuse_in_crowd(messages, coefficients) is None


def test_a_domains_head_learns_from_its_own_messages_alone():
    heads = head_targets(np.array([[1.0, 0.0], [0.0, 1.0]]), np.eye(2))
    np.testing.assert_equal(heads, [[1, np.nan, 0], [np.nan, 0, 1]])


def test_abuse_heads_mix_by_likeness_and_other_outputs_pass_through():
    mixed = mix_heads(np.array([[4.0, -2.0, 7.0]]), np.array([[0.25, 0.75]]))
    np.testing.assert_allclose(mixed, [[-0.5, 7.0]])
