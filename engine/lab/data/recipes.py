"""Says what each bundled model is trained on, and under which terms."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random

from engine.errors import InputError
from engine.lab.data import corpora, real_text
from engine.lab.data.augmentation import chat_variation, disguise
from engine.lab.data.conversations import conversation_set, cue_lines
from engine.lab.data.dataset import Split, thread_folds
from engine.lab.data.school import SchoolLine, everyday_lines, examples_in, school_lines
from engine.models.base import ABUSE, CUE_OUTPUTS, Corpus, Example, MessageSet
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
    """One set in a recipe: its credit, its loader, its share of each stage and its domain."""

    credit: DataCredit
    load: Callable[[Path], Split[Example]]
    repeats: tuple[float, ...]
    domain: str = "forums"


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
_POSTS = _credit("posts", "Upstander's model-written posts and comments", "model-labelled", "Apache-2.0")
_PSYSUICIDE = _credit("psysuicide", "PsySUICIDE (Qiu et al. 2024)", "its annotators", "MIT")
_EDOS = _credit("edos", "EDOS (SemEval-2023 task 10)", "its annotators", "CC0")
_CONVABUSE = _credit("convabuse", "ConvAbuse (Cercas Curry et al. 2021)", "eight annotators", "CC BY 4.0")
_OPEN2CH = _credit("open2ch", "The Open2ch dialogue corpus", "model-labelled", "Apache-2.0")
_REAL_CHAT = _credit(
    "real-chat",
    "The multi-relational multi-party chat corpus, LCCC, the Ubuntu IRC logs and GoEmotions",
    "taken to hold no cue",
    "CC BY-SA 4.0; MIT and research only; CC BY 4.0; CC BY 4.0",
)
_ALARMS = replace(_REAL_CHAT, name="real-alarms", labelled_by="model-labelled")
_CONVERSATIONS = _credit("conversations", "Upstander's model-written chats", "model-labelled", "Apache-2.0")

_MOST_UNLABELLED = 25_000
# The sets whose short harmful lines could be said in a chat.
_REAL_LINES, _CHAT_LINE_BYTES = (
    ("vihsd", "convabuse", "open2ch", "ja-court", "jigsaw", "cold", "psysuicide"),
    80,
)


def _real_chat(data: Path) -> Split[Example]:
    """Load a sample of ordinary talk to train on, and all that is held out, since it sets the thresholds."""
    lines = real_text.chat_lines(data, real_text.HARMLESS_CHATS, labelled=False)
    return replace(lines, train=Random(0).sample(lines.train, min(len(lines.train), _MOST_UNLABELLED)))


def _posts(_data: Path) -> Split[Example]:
    """Load the posts for training alone, because harmful and harmless ones come in near pairs."""
    posts = examples_in(school_lines(["posts"]))
    return Split([*posts.train, *posts.validation, *posts.test], (), ())


# Every recipe has SCCD's threads. A model that isn't listed has those alone. The stages lean in turn to all sets,
# the forums, school chat, real chat and distress, and, beside the conversations, the lines that were misjudged.
RECIPES: Mapping[str, tuple[Ingredient, ...]] = {
    "hsan-encoder": (
        Ingredient(
            _SCHOOL, lambda _: examples_in(school_lines(["examples"])), (2.5, 1, 0.4, 0.25, 0.3), "chat"
        ),
        Ingredient(
            _CONTRASTS, lambda _: examples_in(school_lines(["contrasts"])), (0, 0, 1, 0.2, 0.3), "chat"
        ),
        Ingredient(_COLD, corpora.cold, (0.45, 1.5, 0.12, 0.35, 0.35)),
        Ingredient(_JIGSAW, corpora.jigsaw, (0.45, 0.9, 0.07, 0.06, 0.1)),
        Ingredient(_SPANS, corpora.toxic_spans, (0.3, 0.15, 0.04, 0.03, 0.03)),
        Ingredient(_VIHSD, corpora.vihsd, (0.8, 1.2, 0.2, 0.25, 0.3)),
        Ingredient(_COURT, corpora.ja_court, (1, 0.5, 0.2, 0.5, 0.5)),
        Ingredient(_EVERYDAY, lambda _: examples_in(everyday_lines()), (0, 0, 0, 0.05, 0.05), "chat"),
        Ingredient(_PSYSUICIDE, real_text.psysuicide, (0, 0, 0, 2, 1.5), "chat"),
        Ingredient(_EDOS, real_text.edos, (0, 0, 0, 0.5, 0.3)),
        Ingredient(_CONVABUSE, real_text.convabuse, (0, 0, 0, 1, 0.5), "chat"),
        Ingredient(_REAL_CHAT, _real_chat, (0, 0, 0, 0.3, 0.1), "chat"),
        Ingredient(
            _ALARMS,
            lambda data: real_text.chat_lines(data, real_text.HARMLESS_CHATS, labelled=True),
            (0, 0, 0, 0, 2),
            "chat",
        ),
        Ingredient(
            _OPEN2CH, lambda data: real_text.chat_lines(data, ["open2ch"], labelled=True), (0, 0, 0, 0, 2)
        ),
        Ingredient(_POSTS, _posts, (0, 0, 0, 0, 2)),
        Ingredient(
            replace(_CONVERSATIONS, name="cue-lines"), lambda _: cue_lines(), (0, 0, 0, 0, 1.5), "chat"
        ),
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
    """Load a model's data. One that reads conversations fits its grader on every SCCD thread, and spares none."""
    ingredients = RECIPES.get(model, ())
    names = [ingredient.credit.name for ingredient in ingredients] + [_CONVERSATIONS.name] * bool(ingredients)
    for name in set(without) - set(names):
        raise InputError(
            "{name} is not a set that {model} can leave out; those are: {names}.",
            name=name,
            model=model,
            names=", ".join(names) or "none",
        )
    ingredients = tuple(ingredient for ingredient in ingredients if ingredient.credit.name not in without)
    threads = thread_folds(corpora.sccd(data))[fold]
    variations = {
        _SCHOOL: _in_chat("examples", 0.2),
        _CONTRASTS: _in_chat("contrasts", 0.35),
        _POSTS: _in_chat("posts", 0.5, ("ordinary", "low_mood")),
    }
    sets, tests = [], {}
    for ingredient in ingredients:
        name, split = ingredient.credit.name, ingredient.load(data)
        vary = variations.get(ingredient.credit, disguise)
        sets.append(
            MessageSet(
                name=name,
                domain=ingredient.domain,
                train=split.train,
                validation=split.validation,
                repeats=ingredient.repeats,
                vary=vary,
            )
        )
        tests[name] = tuple(split.test)
    corpus = Corpus(train=threads.train, validation=threads.validation, message_sets=sets, vary=disguise)
    credits = (SCCD, *(ingredient.credit for ingredient in ingredients))
    if _CONVERSATIONS.name not in set(names) - set(without):
        return Mixture(corpus, credits, tuple(threads.test), tests)
    sources = ["ja-group-chat", "lccc", "ubuntu-irc"] * (_REAL_CHAT.name not in without)
    conversations = conversation_set(
        data, sources + ["open2ch"] * (_OPEN2CH.name not in without), _real_lines(sets)
    )
    corpus = replace(corpus, validation=[*threads.validation, *threads.test], conversations=conversations)
    return Mixture(corpus, (*credits, _CONVERSATIONS), (), tests)


def _real_lines(sets: Sequence[MessageSet]) -> list[SchoolLine]:
    """Return the real insults and statements of distress that are held out and short enough for a chat."""
    return [
        SchoolLine(kind, one.language, one)
        for part in sets
        if part.name in _REAL_LINES
        for one in part.validation
        for kind, output in (("insult", ABUSE), ("self_harm", CUE_OUTPUTS["self_harm"]))
        if one.targets.get(output) and len(one.text.encode()) < _CHAT_LINE_BYTES
    ]


def _in_chat(
    folder: str, share: float, kinds: Sequence[str] = ("ordinary",)
) -> Callable[[Example, Random], Example]:
    return chat_variation(
        [line.example for line in school_lines([folder]).train if line.kind in kinds], share
    )
