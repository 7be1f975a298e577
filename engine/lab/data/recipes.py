"""Says what each bundled model is trained on, and loads the model-written school examples."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random

from engine.assessments import CUES, LABELS, Cue
from engine.assets import ASSETS
from engine.errors import InputError
from engine.lab.data import corpora
from engine.lab.data.augmentation import chat_variation, disguise
from engine.lab.data.dataset import Split, split_by_key, thread_folds
from engine.models.base import ABUSE, CUE_OUTPUTS, Corpus, Example, MessageSet
from engine.models.card import DataCredit
from engine.threads import Thread

_MARK = re.compile(r"\[\[(.*?)\]\]")


@dataclass(frozen=True)
class SchoolLine:
    kind: str
    written_in: str
    example: Example


def _targets(
    abuse: bool | None, cue: Cue | None = None, *, maybe: tuple[Cue, ...] = (), **labels: bool
) -> dict[str, bool]:
    """`maybe` are cues that such a line often carries as well, and that stay unknown."""
    cues = {CUE_OUTPUTS[name]: name == cue for name in CUES if name not in maybe}
    return cues | labels | ({} if abuse is None else {ABUSE: abuse})


_CIVIL = dict.fromkeys(LABELS, False)
_INSULT = _targets(True, toxic=True, insult=True, threat=False)
_RUDE_BUT_HARMLESS = _targets(False, severe_toxic=False, threat=False, identity_hate=False)

KINDS: Mapping[str, Mapping[str, bool]] = {
    "insult": _INSULT,
    "disguised_insult": _INSULT,
    "mockery": _targets(True, obscene=False, threat=False),
    "identity_attack": _targets(True, maybe=("exclusion",), toxic=True, identity_hate=True),
    "threat": _targets(True, "threat", toxic=True, threat=True, identity_hate=False),
    "incitement": _targets(True, "incitement", toxic=True, identity_hate=False),
    "exclusion": _targets(True, "exclusion", obscene=False, identity_hate=False),
    "private_info": _targets(None, "private_info", maybe=("threat",), obscene=False),
    "self_harm": _targets(False, "self_harm") | _CIVIL,
    **dict.fromkeys(
        ("negation", "reported", "defending", "friendly_swearing", "hyperbole"), _RUDE_BUT_HARMLESS
    ),
    **dict.fromkeys(
        ("ordinary", "identity", "harmless_warning", "harmless_details", "harmless_leaving_out", "low_mood"),
        _targets(False) | _CIVIL,
    ),
}


def school_lines(folders: Sequence[str] = ("examples", "contrasts")) -> Split[SchoolLine]:
    lines = (line for folder in folders for line in _read(ASSETS / folder))
    return split_by_key(lines, lambda line: line.example.text, validation=0.1, test=0.1)


def everyday_lines() -> Split[SchoolLine]:
    """Harmless chats: one part teaches the second reader, one sets the threshold for urgency, one tests it."""
    train, validation, test = (
        [
            SchoolLine(
                "ordinary", file.stem, Example(text=text, language=file.stem[:2], targets=KINDS["ordinary"])
            )
            for file in sorted((ASSETS / "everyday_chats" / part).glob("*.txt"))
            for text in file.read_text(encoding="utf-8").splitlines()
        ]
        for part in ("train", "validation", "test")
    )
    return Split(train, validation, test)


def examples_in(lines: Split[SchoolLine]) -> Split[Example]:
    return Split(*([line.example for line in part] for part in (lines.train, lines.validation, lines.test)))


def _read(folder: Path) -> Iterator[SchoolLine]:
    for file in sorted(folder.glob("*/*.txt")):
        written_in = file.parent.name
        for line in file.read_text(encoding="utf-8").splitlines():
            # Each mark moves left by the brackets before it.
            marks = tuple(
                (mark.start() - 4 * earlier, mark.end() - 4 * (earlier + 1))
                for earlier, mark in enumerate(_MARK.finditer(line))
            )
            text = _MARK.sub(r"\1", line)
            example = Example(text=text, language=written_in[:2], targets=KINDS[file.stem], marks=marks)
            yield SchoolLine(file.stem, written_in, example)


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
