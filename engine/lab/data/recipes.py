"""Says what each bundled model is trained on, and loads the model-written school examples."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from random import Random

from engine.errors import InputError
from engine.lab.data import corpora
from engine.lab.data.augmentation import chat_variation, disguise
from engine.lab.data.dataset import Split, thread_folds
from engine.lab.data.school import everyday_lines, examples_in, school_lines
from engine.models.base import Corpus, Example, MessageSet
from engine.models.card import DataCredit
from engine.threads import Thread

SCCD = DataCredit(
    name="sccd",
    source="SCCD (Yang et al., COLING 2025), Weibo threads",
    labelled_by="threads: people; comments: a language model with people in the loop",
    terms="academic research, and tools that prevent cyberbullying",
)


@dataclass(frozen=True)
class Ingredient:
    credit: DataCredit
    load: Callable[[Path], Split[Example]]
    repeats: tuple[float, float, float, float]
    register: str = "forums"


def _credit(name: str, source: str, labelled_by: str, terms: str) -> DataCredit:
    return DataCredit(name=name, source=source, labelled_by=labelled_by, terms=terms)


_SCHOOL = _credit("school", "Upstander's model-written school messages", "model-labelled", "Apache-2.0")
_CONTRASTS = _credit("contrasts", "Upstander's model-written look-alikes", "model-labelled", "Apache-2.0")
_EVERYDAY = _credit("everyday", "Upstander's model-written harmless chats", "model-labelled", "Apache-2.0")
_COLD = _credit("cold", "COLD (Deng et al., EMNLP 2022)", "its authors' team", "Apache-2.0")
_JIGSAW = _credit(
    "jigsaw", "Jigsaw's Toxic Comment Classification Challenge", "crowd workers", "CC0; text CC BY-SA 3.0"
)
_SPANS = _credit("toxic-spans", "Toxic Spans (SemEval-2021 task 5)", "crowd workers", "CC0")
_VIHSD = _credit("vihsd", "ViHSD (Luu et al. 2021)", "its authors' team", "research only")
_COURT = _credit(
    "ja-court",
    "Japanese court cases (Hisada et al. 2024)",
    "court findings",
    "CC BY-NC 4.0: non-commercial only",
)

# Every recipe has SCCD's threads, the only ones with a severity. A model that isn't listed has those alone.
RECIPES: Mapping[str, tuple[Ingredient, ...]] = {
    "hsan-encoder": (
        Ingredient(_SCHOOL, lambda _: examples_in(school_lines(["examples"])), (2.5, 1, 0.4, 2), "school"),
        Ingredient(_CONTRASTS, lambda _: examples_in(school_lines(["contrasts"])), (0, 0, 1, 2), "school"),
        Ingredient(_COLD, corpora.cold, (0.45, 1.5, 0.12, 0.02)),
        Ingredient(_JIGSAW, corpora.jigsaw, (0.45, 0.9, 0.07, 0.02)),
        Ingredient(_SPANS, corpora.toxic_spans, (0.3, 0.15, 0.04, 0)),
        Ingredient(_VIHSD, corpora.vihsd, (0.8, 1.2, 0.2, 0.05)),
        Ingredient(_COURT, corpora.ja_court, (1, 0.5, 0.2, 0)),
        Ingredient(_EVERYDAY, lambda _: examples_in(everyday_lines()), (0, 0, 0, 1.5), "school"),
    ),
}


@dataclass(frozen=True)
class Mixture:
    """A recipe's data, with the test parts that training never sees."""

    corpus: Corpus
    credits: tuple[DataCredit, ...]
    test_threads: tuple[Thread, ...]
    test_messages: Mapping[str, tuple[Example, ...]]


def load_recipe(model: str, data: Path, *, without: Collection[str] = (), fold: int = 0) -> Mixture:
    ingredients = RECIPES.get(model, ())
    names = [ingredient.credit.name for ingredient in ingredients]
    for name in set(without) - set(names):
        raise InputError(
            "{name} is not a set that {model} can leave out; those are: {names}.",
            name=name,
            model=model,
            names=", ".join(names) or "none",
        )
    ingredients = tuple(ingredient for ingredient in ingredients if ingredient.credit.name not in without)
    threads = thread_folds(corpora.sccd(data))[fold]
    variations = {_SCHOOL: _in_chat("examples", 0.2), _CONTRASTS: _in_chat("contrasts", 0.35)}
    sets, tests = [], {}
    for ingredient in ingredients:
        name, split = ingredient.credit.name, ingredient.load(data)
        vary = variations.get(ingredient.credit, disguise)
        sets.append(
            MessageSet(
                name=name,
                register=ingredient.register,
                train=split.train,
                validation=split.validation,
                repeats=ingredient.repeats,
                vary=vary,
            )
        )
        tests[name] = tuple(split.test)
    corpus = Corpus(train=threads.train, validation=threads.validation, message_sets=sets, vary=disguise)
    return Mixture(
        corpus, (SCCD, *(ingredient.credit for ingredient in ingredients)), tuple(threads.test), tests
    )


def _in_chat(folder: str, share: float) -> Callable[[Example, Random], Example]:
    return chat_variation(
        [line.example for line in school_lines([folder]).train if line.kind == "ordinary"], share
    )
