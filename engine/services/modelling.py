"""Trains, evaluates and lists models."""

import hashlib
import shutil
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from engine.errors import InputError
from engine.models.card import CARD_FILE, Card, DataCredit, read_card, write_card
from engine.models.corpus import Corpus
from engine.models.registry import MODELS, Entry, entry_for, folder_of, settings_for
from engine.models.storage import load_model, save_weights
from engine.services.scoring import assess, assess_with
from engine.services.training_data import note_training
from engine.text import thread_language
from engine.threads import Thread
from engine.training.card_page import card_page
from engine.training.metrics import Estimate, thread_figures
from engine.training.recipes import load_recipe
from engine.training.splits import hold_out
from engine.training.variations import disguise

CHECKPOINTS = "checkpoints"
_FEWEST_PER_GRADE = 3
# A language counts as known to a model when it has this share of the threads, or of one set.
_LANGUAGE_SHARE = 0.1


@dataclass(frozen=True, kw_only=True)
class Run:
    """`base` is the pretrained encoder to start from, for a model that has one."""

    name: str
    out: Path
    preset: str = "full"
    seed: int = 0
    base: str | None = None


def bundled_models() -> list[tuple[Card, Entry]]:
    return [(read_card(folder_of(name)), entry) for name, entry in MODELS.items() if folder_of(name).exists()]


def train_on_threads(run: Run, threads: Sequence[Thread]) -> Card:
    """One thread in eight is held out to stop training, to calibrate and to give the card's figures."""
    labelled = [thread for thread in threads if thread.severity and thread.messages]
    files = ", ".join(dict.fromkeys(thread.source.file for thread in threads if thread.source))
    counts = Counter(thread.severity for thread in labelled)
    if sum(count >= _FEWEST_PER_GRADE for count in counts.values()) < 2:
        raise InputError(
            "Training needs two severities with {fewest} threads each, but {files} has {found}.",
            fewest=_FEWEST_PER_GRADE,
            files=files,
            found=", ".join(f"{count} {grade}" for grade, count in counts.items())
            or "no thread with a severity",
        )
    train, validation = hold_out(labelled, every=8, seed=run.seed)
    credit = DataCredit(name="own", source=files, labelled_by="as in the files", terms="those of the files")
    corpus = Corpus(train=train, validation=validation, vary=disguise)
    card = _train(run, corpus, (credit,), "validation threads, which also chose the epoch", validation)
    note_training(str(run.out), labelled)
    return card


def train_on_recipe(run: Run, data: Path, *, without: Collection[str] = (), fold: int = 0) -> Card:
    """As the bundled models are made. SCCD's fold `fold` of five is never seen, and gives the card's figures."""
    entry_for(run.name)
    mixture = load_recipe(run.name, data, without=without, fold=fold)
    return _train(run, mixture.corpus, mixture.credits, "SCCD test threads", mixture.test_threads)


def evaluate(
    threads: Sequence[Thread], *, model: str | None = None, progress: Callable[[int, int], None] | None = None
) -> dict[str, Estimate]:
    figures = thread_figures(
        threads, list(assess(threads, model=model, detail="attention", progress=progress))
    )
    if not figures:
        raise InputError(
            "Nothing in {files} can be measured: it needs `severity` or `abusive` labels, in a language that the "
            "model reads.",
            files=", ".join(dict.fromkeys(thread.source.file for thread in threads if thread.source)),
        )
    return figures


def _train(
    run: Run, corpus: Corpus, credits: tuple[DataCredit, ...], part: str, tested: Sequence[Thread]
) -> Card:
    from engine.training.loop import TrainingLoop

    entry = entry_for(run.name)
    settings = settings_for(run.name, run.preset, {"base": run.base} if entry.hub else {})
    _claim(run.out)
    loop = TrainingLoop(seed=run.seed, checkpoints=run.out / CHECKPOINTS / _fingerprint(run, corpus))
    model = entry.model_class().fit(corpus, loop, settings)

    graded_in = _common([thread_language(thread) for thread in corpus.train])
    scored_in = (
        _common([one.language for one in part.train]) for part in corpus.message_sets if model.outputs
    )
    card = Card(
        name=run.name,
        version=save_weights(model, run.out),
        languages=tuple(sorted({*graded_in, *(language for own in scored_in for language in own)})),
        severity_languages=graded_in,
        outputs=model.outputs,
        data=credits,
        training={
            "preset": run.preset,
            "seed": run.seed,
            "device": loop.device.type,
            "training_threads": len(corpus.train),
            "validation_threads": len(corpus.validation),
            "further_messages": {part.name: len(part.train) for part in corpus.message_sets},
            "epochs": {name: len(scores) for name, scores in loop.history.items()},
        },
    )
    write_card(card, run.out)
    figures = thread_figures(tested, list(assess_with(load_model(run.out), tested, detail="attention")))
    card = replace(card, figures={part: {name: asdict(figure) for name, figure in figures.items()}})
    write_card(card, run.out)
    (run.out / "README.md").write_text(card_page(card), encoding="utf-8")
    shutil.rmtree(run.out / CHECKPOINTS)
    return card


def _claim(out: Path) -> None:
    """Only a new or empty folder, an earlier model or an unfinished run may be written to."""
    try:
        names = {path.name for path in out.iterdir()} if out.exists() else set()
        if names and not names & {CARD_FILE, CHECKPOINTS}:
            raise InputError("{folder} holds other files: give a new or empty folder.", folder=out)
        (out / CHECKPOINTS).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError("{folder} can't be written to: {cause}.", folder=out, cause=error.strerror) from None


def _fingerprint(run: Run, corpus: Corpus) -> str:
    """A run resumes only from checkpoints of the same model, settings and data."""
    sets = [(part.name, part.repeats, part.train, part.validation) for part in corpus.message_sets]
    threads = [(thread.severity, thread.messages) for thread in (*corpus.train, *corpus.validation)]
    return hashlib.sha256(
        ascii((run.name, run.preset, run.seed, run.base, threads, sets)).encode()
    ).hexdigest()[:12]


def _common(languages: Sequence[str]) -> tuple[str, ...]:
    counts = Counter(languages)
    return tuple(sorted(name for name, count in counts.items() if count >= _LANGUAGE_SHARE * len(languages)))
