import json
from collections import Counter
from random import Random

import pytest

from engine.lab.data import real_text
from engine.lab.data.conversations import real_conversations, variation, written_conversations
from engine.lab.data.school import KINDS, everyday_lines, school_lines
from engine.models.base import ABUSE


@pytest.fixture(scope="module")
def corpus():
    return written_conversations()


def test_the_corpus_is_large_in_every_written_language_and_no_kind_is_in_two_parts(corpus):
    parts = (corpus.train, corpus.validation, corpus.test)
    kinds = [{chat.kind for chat in part} for part in parts]
    assert sum(map(len, kinds)) == len(set.union(*kinds)) >= 80
    by_language = Counter(chat.thread.id.split("/")[0] for chat in corpus.train)
    assert set(by_language) == {"en", "ja", "vi", "zh-Hans", "zh-Hant"}
    assert min(by_language.values()) >= 300


def test_every_chats_labels_agree_with_its_header(corpus):
    for chat in (*corpus.train, *corpus.validation, *corpus.test):
        attacked = {label.aimed_at for label in chat.labels if label.targets[ABUSE]}
        assert (chat.thread.severity == "none") == (chat.target is None), chat.thread.id
        assert chat.target is None or chat.target in attacked, chat.thread.id
        assert {message.author for message in chat.thread.messages} <= set(chat.thread.profiles), (
            chat.thread.id
        )


def test_a_varied_chat_keeps_each_line_with_its_label_and_fits_an_episode(corpus):
    vary, random = variation(everyday_lines().train, school_lines().validation), Random(0)
    for chat in corpus.train[:300]:
        varied = vary(chat, random)
        before = {
            one.id: (one.text, label) for one, label in zip(chat.thread.messages, chat.labels, strict=True)
        }
        for message, label in zip(varied.thread.messages, varied.labels, strict=True):
            assert before.get(message.id, (message.text, label)) == (message.text, label)
        assert len({message.id for message in varied.thread.messages}) == len(varied.labels) <= 121


def test_our_labels_join_real_chat_by_id_and_an_unlabelled_rude_forum_is_not_called_harmless(
    tmp_path, monkeypatch
):
    record = {
        "id": "t",
        "language": "ja",
        "messages": [{"id": id, "author": id, "text": "ほげ"} for id in "12"],
    }
    (tmp_path / "open2ch").mkdir()
    (tmp_path / "open2ch/threads.jsonl").write_text(json.dumps(record))
    monkeypatch.setattr(real_text, "own_labels", lambda _: {("t", "2"): "insult"})
    split = real_conversations(tmp_path, "open2ch")
    (chat,) = (*split.train, *split.validation, *split.test)
    assert [label.targets.get(ABUSE) for label in chat.labels] == [None, True]
    assert chat.thread.severity is None


@pytest.mark.parametrize("name", [*real_text.CHATS, "vsmec", "cssrs"])
def test_the_labels_of_real_text_hold_ids_and_kinds_and_no_text(name):
    labels = real_text.own_labels(name)
    assert labels
    assert set(labels.values()) <= set(KINDS)
    assert all(part.isascii() and " " not in part for key in labels for part in key)
