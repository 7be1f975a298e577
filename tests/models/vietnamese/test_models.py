import pytest
import torch

from engine.errors import ModelError
from engine.lab.normalization.data import own_pairs, read_rated
from engine.lab.training.train import Run, train_model
from engine.models.registry import MODELS, SPELLING
from engine.models.vietnamese.lexicon import Pair
from engine.models.vietnamese.normalize import normalise
from engine.models.vietnamese.seq2seq import Seq2SeqNetwork
from tests.spelling_pairs import pairs, table


@pytest.mark.parametrize("name", [name for name, entry in MODELS.items() if SPELLING in entry.tasks])
def test_every_normaliser_trains_saves_and_reads(name, tmp_path):
    data = own_pairs([read_rated(table(pairs(200)).encode(), "pairs.csv")])
    changes = {"epochs": 8, "patience": 8} if "hidden" in MODELS[name].presets["quick"] else {}
    card = train_model(Run(name=name, out=tmp_path / "m", preset="quick", changes=changes), data)
    lines = ["hnay mn ko v nhà", "học dc v hả", "", "đẹp " * 400]
    home, so, empty, long = (one.text for one in normalise(lines, model=str(tmp_path / "m")))

    assert (empty, len(long.split()) >= 400) == ("", True)
    f1 = card.figures["test lines"]["sentence_f1"]["value"]
    if name == "leave-as-is":
        assert (home, so, f1) == (*lines[:2], 0)
    elif name == "most-frequent":
        assert home.startswith("hôm nay mọi người không")
        assert home.split()[-2] == so.split()[-2]
    else:
        assert (home, so) == ("hôm nay mọi người không về nhà", "học được vậy hả")
        assert f1 > 0.9
    assert "never the evidence" in (tmp_path / "m" / "README.md").read_text(encoding="utf-8")
    assert not (tmp_path / "m" / "checkpoints").exists()


def test_scheduled_sampling_decides_whether_the_decoder_reads_the_target():
    torch.manual_seed(0)
    network, line = Seq2SeqNetwork(words=9, hidden=8), [torch.tensor([4, 5, 6])]
    one, other = torch.tensor([[4, 5, 6]]), torch.tensor([[8, 7, 6]])
    assert torch.equal(network(line, one, 1.0), network(line, other, 1.0))
    assert not torch.allclose(network(line, one, 0.0)[0, 1], network(line, other, 0.0)[0, 1])


def test_padding_does_not_change_a_translation():
    torch.manual_seed(0)
    network, short = Seq2SeqNetwork(words=9, hidden=8), torch.tensor([4, 5])
    assert torch.allclose(network([short])[0], network([short, torch.tensor([6, 7, 8, 4])])[0, :2], atol=1e-6)


@pytest.mark.parametrize(
    ("written", "standard", "shares"),
    [
        ("tên gì v mn", "tên gì vậy mọi người", ("tên", "gì", "vậy", "mọi người")),
        ("hnay k bt", "hôm nay không biết", ("hôm nay", "không", "biết")),
        ("đi học", "đi đến học", ("đi đến", "học")),
        ("ờ đi học", "đi học", ("", "đi", "học")),
    ],
)
def test_unaligned_lines_are_aligned_by_word(written, standard, shares):
    assert Pair.of(written, standard).standard == shares


def test_changes_without_any_pattern_are_refused(tmp_path):
    rows = [[chr(0x4E00 + n), chr(0x4E00 + n) + " ơi"] for n in range(40)]
    data = own_pairs([read_rated(table(rows).encode(), "pairs.csv")])
    with pytest.raises(ModelError, match="nothing to learn"):
        train_model(Run(name="vi-context", out=tmp_path / "m", preset="quick"), data)
