"""A trained hierarchy behind the model contract. A subclass only says which word encoder it has."""

from collections.abc import Mapping, Sequence
from dataclasses import fields
from typing import Any, ClassVar, Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn

from engine.models.contract import Floats, Grade, Probe, Scored, State, Stretch
from engine.models.hierarchy.calibration import Calibration
from engine.models.hierarchy.company import abuse_in_company
from engine.models.hierarchy.ngrams import Ngrams
from engine.models.hierarchy.scorer import Scorer
from engine.models.hierarchy.second_reader import SecondReader
from engine.models.hierarchy.sentence_network import SentenceNetwork
from engine.models.hierarchy.word_network import WordEncoder, WordNetwork
from engine.models.prepared import Prepared

Arrays = Mapping[str, NDArray[Any]]

_PADDED_SENTENCES = 50_000


class Hierarchy:
    encoder_class: ClassVar[type[WordEncoder]]

    def __init__(self, scorer: Scorer, sentences: SentenceNetwork, company: Floats) -> None:
        self.scorer, self.sentences, self.company = scorer, sentences, company
        self.outputs = scorer.outputs

    def score(self, messages: Sequence[Prepared], *, attention: bool = False) -> list[Scored]:
        return self.scorer.score(messages, attention=attention)

    def probe(self, message: Prepared) -> Probe:
        return self.scorer.probe(message)

    @torch.inference_mode()
    def grade(self, stretches: Sequence[Stretch]) -> list[Grade]:
        threads = [[scored.evidence for scored in stretch.scores] for stretch in stretches]
        size = max(_PADDED_SENTENCES // max((sum(map(len, thread)) for thread in threads), default=1), 1)
        grades = []
        for at in range(0, len(threads), size):
            batch = threads[at : at + size]
            logits, odds = self.sentences(batch)
            ends = np.cumsum([len(message) for thread in batch for message in thread])
            weights = iter(np.split(odds.sigmoid().numpy(), ends))
            grades += [
                Grade(
                    probabilities,
                    [next(weights) for _ in thread],
                    abuse=abuse_in_company(thread, self.company),
                )
                for probabilities, thread in zip(logits.softmax(dim=1).numpy(), batch, strict=True)
            ]
        return grades

    @torch.inference_mode()
    def embed(self, messages: Sequence[Prepared]) -> Floats:
        network = self.scorer.network
        vectors = [
            network.encoder.embed(network.ids([tokens]))[network.real([tokens])].sum(dim=0)
            for tokens in network.encoder.tokenize([message.passages[0] for message in messages])
        ]
        return nn.functional.normalize(torch.stack(vectors), dim=1).numpy()

    def state(self) -> State:
        scorer = self.scorer
        parts: dict[str, Arrays] = {
            "words": _weights(scorer.network),
            "sentences": _weights(self.sentences),
            "ngrams": {field.name: getattr(scorer.ngrams, field.name) for field in fields(Ngrams)},
            "calibration": {
                field.name: getattr(scorer.calibration, field.name) for field in fields(Calibration)
            },
        }
        config = {"outputs": self.outputs, "encoder": scorer.network.encoder.describe()}
        if scorer.second:
            parts["second"], config["second"] = (
                scorer.second.arrays(),
                scorer.second.network.encoder.describe(),
            )
        arrays = {f"{part}/{name}": array for part, own in parts.items() for name, array in own.items()}
        return State(config, arrays | {"company": self.company})

    @classmethod
    def from_state(cls, state: State) -> Self:
        def part(prefix: str) -> Arrays:
            return {
                key.partition("/")[2]: array for key, array in state.arrays.items() if key.startswith(prefix)
            }

        outputs = tuple(state.config["outputs"])
        words = WordNetwork(cls.encoder_class(**state.config["encoder"]), len(outputs))
        sentences = SentenceNetwork()
        for network, arrays in ((words, part("words/")), (sentences, part("sentences/"))):
            network.load_state_dict(
                {name: torch.from_numpy(array) for name, array in arrays.items()}, assign=True
            )
            network.eval().requires_grad_(False)
        ngrams, calibration = Ngrams(**part("ngrams/")), Calibration(**part("calibration/"))
        shape = state.config.get("second")
        second = SecondReader.restored(words, part("second/"), **shape) if shape else None
        return cls(Scorer(outputs, words, ngrams, calibration, second), sentences, state.arrays["company"])


def _weights(network: nn.Module) -> Arrays:
    return {name: tensor.numpy() for name, tensor in network.state_dict().items()}
