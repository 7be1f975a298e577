"""What a normaliser is trained and tested on: the public sets of Vietnamese pairs, or a researcher's files."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random

from engine.errors import InputError
from engine.models.card import DataCredit
from engine.models.normalisers.pairs import Pair, Source
from engine.text import fold
from engine.text.vi_tokens import tokens_of
from engine.training import public_sets
from engine.training.pair_files import RatedFile, read_rated
from engine.training.splits import Split, split_by_key

FEWEST_LINES = 30

# The paper's validation part is the head of its training file: its Table 4 counts these lines' words.
_PAPER_VALIDATION = 219

_TEAM = "its authors' team"
_PAPER = DataCredit(
    name="lexnorm-vihsd",
    source="The pairs of “Automatic Textual Normalization for Hate Speech Detection”",
    labelled_by=_TEAM,
    terms="research only",
)
_VILEXNORM = DataCredit(
    name="vilexnorm", source="ViLexNorm (EACL 2024)", labelled_by=_TEAM, terms="CC BY-NC-SA 4.0"
)
_VIHSD = DataCredit(
    name="vihsd",
    source="ViHSD (Luu et al. 2021), as plain text",
    labelled_by="no labels used",
    terms="research only",
)


@dataclass(frozen=True)
class PairData:
    """`tests` are the parts that training never sees, by name."""

    sources: Sequence[Source]
    tests: Mapping[str, Sequence[Pair]]
    credits: tuple[DataCredit, ...]


def lexnorm_vihsd(data: Path) -> Split[Pair]:
    """The paper's own split."""
    train, test = (_pairs(data / _PAPER.name / name) for name in ("train_data.json", "test_data.json"))
    return Split(train[_PAPER_VALIDATION:], train[:_PAPER_VALIDATION], test)


def vilexnorm(data: Path) -> Split[Pair]:
    """Its development file is our test part."""
    train, test = (_pairs(data / _VILEXNORM.name / name) for name in ("train.csv", "dev.csv"))
    split = split_by_key(train, _key, validation=0.06, test=0)
    return Split(split.train, split.validation, test)


def public_pairs(data: Path, *, without: Collection[str] = ()) -> PairData:
    """As the bundled normaliser is made. The paper's pairs come from ViHSD, whose other comments add context."""
    credits = tuple(one for one in (_PAPER, _VILEXNORM, _VIHSD) if one.name not in without)
    if len(credits) + len(set(without)) != 3 or not set(credits) - {_VIHSD}:
        raise InputError("A normaliser can go without vihsd, and without lexnorm-vihsd or vilexnorm.")
    sources, tests = [], {}
    if _PAPER in credits:
        split = lexnorm_vihsd(data)
        sources.append(_source(split, _other_comments(data, split) if _VIHSD in credits else ()))
        tests["the paper's test set"] = split.test
    else:
        credits = (_VILEXNORM,)
    if _VILEXNORM in credits:
        split = vilexnorm(data)
        sources.append(_source(split))
        tests["ViLexNorm's development set"] = split.test
    return PairData(sources, tests, credits)


def own_pairs(files: Sequence[RatedFile], seed: int = 0) -> PairData:
    """Split 8:1:1 as in the paper, with the versions of one line kept together."""
    lines: dict[str, list[Pair]] = {}
    for pair in (pair for file in files for pair in file.pairs()):
        lines.setdefault(_key(pair), []).append(pair)
    names = ", ".join(file.file for file in files)
    changed = sum(any(pair.written != pair.standard for pair in own) for own in lines.values())
    if changed < FEWEST_LINES:
        raise InputError(
            "Training needs {fewest} different lines with a change, but {files} has {found}.",
            fewest=FEWEST_LINES,
            files=names,
            found=changed,
        )
    order, tenth = Random(seed).sample(list(lines.values()), len(lines)), len(lines) // 10
    parts = (order[2 * tenth :], order[tenth : 2 * tenth], order[:tenth])
    split = Split(*([pair for own in part for pair in own] for part in parts))
    credit = DataCredit(name="own", source=names, labelled_by="as in the files", terms="those of the files")
    return PairData([_source(split)], {"test lines": split.test}, (credit,))


def letters_of(text: str) -> str:
    """The same for a comment and for its tokenised copy."""
    return "".join(filter(str.isalpha, fold(text)))


def _source(split: Split[Pair], plain: Sequence[tuple[str, ...]] = ()) -> Source:
    train, validation = ([pair.in_tokens() for pair in part] for part in (split.train, split.validation))
    return Source(train=train, validation=validation, plain=plain)


def _other_comments(data: Path, split: Split[Pair]) -> list[tuple[str, ...]]:
    """Those of ViHSD's training part that have accents, and are in none of the paper's three parts."""
    paired = {_key(pair) for pair in (*split.train, *split.validation, *split.test)}
    comments = {letters_of(one.text): one.text for one in public_sets.vihsd(data).train}
    return [
        tuple(token.form.lower() for token in tokens_of(text))
        for letters, text in comments.items()
        if not letters.isascii() and letters not in paired
    ]


def _key(pair: Pair) -> str:
    return letters_of(" ".join(pair.written))


def _pairs(file: Path) -> Sequence[Pair]:
    if not file.is_file():
        raise InputError("{file} is missing: put that set in the data folder, or leave it out.", file=file)
    return read_rated(file.read_bytes(), file.name).pairs()
