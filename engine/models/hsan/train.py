"""Trains the hierarchy: the word network, the n-grams, and the conversation and sentence levels."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from random import Random

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from tqdm import tqdm

from engine.models.base import (
    ABUSE,
    CUE_OUTPUTS,
    OUTPUTS,
    ConversationSet,
    Corpus,
    Example,
    Floats,
    Loop,
    MessageSet,
    Passage,
    Prepared,
    Task,
    prepare,
    prepare_thread,
)
from engine.models.hsan.calibration import (
    fit_calibration,
    head_targets,
    language_rows,
    memberships,
)
from engine.models.hsan.conversation import ConversationLevel
from engine.models.hsan.conversation_network import ConversationNetwork
from engine.models.hsan.conversation_training import ScoreCache, conversation_task, joint_task, set_thresholds
from engine.models.hsan.ngrams import Ngrams, fit_ngrams
from engine.models.hsan.scorer import GRAVITY, Scorer, read_passages
from engine.models.hsan.sentence_level import CrowdGrader, GradedThread, fit_crowd_context
from engine.models.hsan.sentence_network import SentenceNetwork, sentence_task
from engine.models.hsan.summary_grader import fit_summary_grader
from engine.models.hsan.word_level import Tokens
from engine.models.hsan.word_network import WordEncoder, WordNetwork
from engine.text import message_languages
from engine.threads import SEVERITIES, Thread


def message_labels(threads: Sequence[Thread]) -> list[list[bool | None]]:
    """Return each message's label. Where the threads have none at all, messages take their thread's."""
    own = [[message.abusive for message in thread.messages] for thread in threads]
    if {True, False} <= {label for labels in own for label in labels}:
        return own
    return [[thread.severity != "none"] * len(thread.messages) for thread in threads]


def examples_of(threads: Sequence[Thread]) -> list[Example]:
    """Return the threads' labelled messages as training examples."""
    examples = []
    for thread, labels in zip(threads, message_labels(threads), strict=True):
        for message, language, label in zip(thread.messages, message_languages(thread), labels, strict=True):
            if label is None:
                continue
            targets = {ABUSE: label}
            if label:
                targets |= {name: thread.severity in grades for name, grades in GRAVITY.items()}
            elif message.abusive is False:
                targets |= dict.fromkeys(CUE_OUTPUTS.values(), False)
            examples.append(Example(text=message.text, language=language, targets=targets))
    return examples


def with_guessed_marks(examples: Sequence[Example], ngrams: Ngrams) -> list[Example]:
    """Mark each abusive message where the n-grams find most evidence, for data in which nobody marked words."""
    marked = list(examples)
    for index, example in enumerate(examples):
        if example.targets.get(ABUSE) and not example.marks:
            message = prepare(example.text, example.language)
            passage = message.passages[0]
            (contributions,) = ngrams.find([passage.text]).character_contributions(
                np.ones((1, 1), dtype=np.float32)
            )
            strong = passage.start + np.flatnonzero(contributions > 0.6 * contributions.max(initial=0))
            marked[index] = replace(
                example, marks=tuple(message.cleaned.original(at, at + 1) for at in strong.tolist())
            )
    return marked


def thread_messages(corpus: Corpus, train: Sequence[Thread]) -> MessageSet:
    """Return the messages of `train` and of the corpus's validation threads as one set."""
    return MessageSet(
        name="threads",
        domain="threads",
        train=examples_of(train),
        validation=examples_of(corpus.validation),
        vary=corpus.vary,
    )


_VALIDATION_ROWS = 1000


@dataclass(frozen=True, kw_only=True)
class WordSchedule:
    """The epochs, batch size and learning rates of one stage of the word level's training."""

    epochs: int
    batch_size: int
    encoder_rate: float
    head_rate: float
    max_tokens: int = 80
    mixed_precision: bool = False
    guess_marks: bool = False


def word_task(
    name: str,
    network: WordNetwork,
    sets: Sequence[MessageSet],
    outputs: Sequence[str],
    schedule: WordSchedule,
    seed: int,
    stage: int = 0,
) -> Task:
    """Return the task of training the word network for one stage."""
    sets = [part for part in sets if part.repeats[stage]]

    def batches(epoch: int) -> list[list[Example]]:
        random = Random(f"{seed}/{epoch}")
        examples = [example for part in sets for example in _epoch_of(part, stage, epoch, seed, random)]
        random.shuffle(examples)
        return [
            examples[at : at + schedule.batch_size] for at in range(0, len(examples), schedule.batch_size)
        ]

    def loss(examples: Sequence[Example]) -> Tensor:
        messages, batch = _tokenize(network, examples, schedule.max_tokens)
        focus = [_focus(*parts) for parts in zip(examples, messages, batch, strict=True)]
        return network.loss(batch, target_matrix(examples, outputs), np.concatenate(focus))

    def validate() -> float:
        return float(np.mean([_separation(network, part.validation, schedule, seed) for part in sets]))

    encoder = [parameter for parameter in network.encoder.parameters() if parameter.requires_grad]
    heads = [*network.attend.parameters(), *network.head.parameters()]
    return Task(
        name=name,
        network=network,
        batches=batches,
        loss=loss,
        validate=validate,
        parameter_groups=[
            {"params": encoder, "lr": schedule.encoder_rate},
            {"params": heads, "lr": schedule.head_rate},
            {"params": [network.bias], "lr": 5 * schedule.head_rate, "weight_decay": 0.0},
        ],
        epochs=schedule.epochs,
        mixed_precision=schedule.mixed_precision,
    )


def target_matrix(examples: Sequence[Example], outputs: Sequence[str]) -> NDArray[np.float32]:
    """Return the examples' targets as [examples, outputs], with NaN where unknown."""
    rows = [[example.targets.get(output, np.nan) for output in outputs] for example in examples]
    return np.array(rows, dtype=np.float32).reshape(len(examples), len(outputs))


def _epoch_of(part: MessageSet, stage: int, epoch: int, seed: int, random: Random) -> list[Example]:
    """The next stretch of one endless pass through the set, so that a partial epoch repeats nothing."""
    order = Random(seed).sample(list(part.train), len(part.train))
    size = round(len(order) * part.repeats[stage])
    examples = [order[index % len(order)] for index in range(epoch * size, (epoch + 1) * size)]
    return [part.vary(example, random) for example in examples] if part.vary else examples


def _tokenize(
    network: WordNetwork, examples: Sequence[Example], limit: int
) -> tuple[list[Prepared], list[Tokens]]:
    messages = [prepare(example.text, example.language) for example in examples]
    batch = network.encoder.tokenize([message.passages[0] for message in messages])
    return messages, [_cut(tokens, limit) for tokens in batch]


def _cut(tokens: Tokens, limit: int) -> Tokens:
    ends = np.minimum(np.cumsum(tokens.runs), limit)
    runs = tuple(int(run) for run in np.diff(ends, prepend=0) if run)
    return Tokens(tokens.ids[:limit], tokens.spans[:limit], runs)


def _focus(example: Example, message: Prepared, tokens: Tokens) -> NDArray[np.float32]:
    harmless = ABUSE in example.targets and not any(example.targets.values())
    focus = np.full(len(tokens), 0.0 if harmless or example.marks else np.nan, dtype=np.float32)
    offset = message.passages[0].start
    for index, (start, end) in enumerate(tokens.spans if example.marks else ()):
        if end > start:
            first, last = message.cleaned.original(offset + start, offset + end)
            focus[index] = any(first < stop and begin < last for begin, stop in example.marks)
    return focus


@torch.no_grad()
def _separation(
    network: WordNetwork, examples: Sequence[Example], schedule: WordSchedule, seed: int
) -> float:
    """The abuse output's ROC AUC on a sample, or chance where the sample has one class."""
    from sklearn.metrics import roc_auc_score

    known = [example for example in examples if ABUSE in example.targets]
    known = Random(seed).sample(known, min(len(known), _VALIDATION_ROWS))
    labels = [example.targets[ABUSE] for example in known]
    if len(set(labels)) < 2:
        return 0.5
    logits = [
        network(_tokenize(network, known[at : at + 64], schedule.max_tokens)[1]).logits[:, 0]
        for at in range(0, len(known), 64)
    ]
    return float(roc_auc_score(labels, torch.cat(logits).cpu()))


NewEncoder = Callable[[Sequence[Passage]], WordEncoder]

# Which of a set's `repeats` is for the joint stage.
_JOINT_STAGE = 4
# Chats make the word level forget some of what forums taught it. So after each round of the joint stage, its
# weights go this far back to what they were before.
_PULLED_BACK = (0.4, 0.2)


@dataclass(frozen=True, kw_only=True)
class Plan:
    """How a hierarchy is trained. The folds' word networks exist only to score the threads that they didn't see.

    Stages after the first shift the balance between sets, so threads alone train without them. The `joint`
    stage follows them where there are conversations. Without `sentence_steps`, a `SummaryGrader` grades crowds.
    """

    stages: tuple[WordSchedule, ...]
    fold_encoder: NewEncoder
    fold_words: WordSchedule
    folds: int
    sentence_steps: int = 0
    joint: WordSchedule | None = None


def fit_hierarchy(
    corpus: Corpus,
    loop: Loop,
    plan: Plan,
    new_encoder: NewEncoder,
    outputs: Sequence[str],
) -> tuple[Scorer, CrowdGrader, Floats, ConversationLevel | None]:
    """Train every part of a hierarchy. Of `outputs`, it gets those that the corpus has both kinds of example for."""
    sets = [thread_messages(corpus, corpus.train), *corpus.message_sets]
    targets = target_matrix([example for part in sets for example in part.train], outputs)
    learnable = tuple(
        name for name, column in zip(outputs, targets.T, strict=True) if name == ABUSE or 1 in column
    )
    scorer = fit_scorer("words", sets, learnable, new_encoder, loop, plan.stages)
    conversation = None
    if corpus.conversations and plan.joint and learnable == OUTPUTS:
        words = word_task("words", scorer.words.network, sets, OUTPUTS, plan.joint, loop.seed, _JOINT_STAGE)
        scorer, conversation = fit_conversation_level(scorer, words, sets, corpus.conversations, loop)

    unseen = score_out_of_fold(corpus, loop, plan)
    validation = graded_threads(scorer, corpus.validation)
    context = fit_crowd_context([one.messages for one in validation], [one.labels for one in validation])
    if not plan.sentence_steps:
        return scorer, fit_summary_grader([*unseen, *validation], context), context, conversation
    torch.manual_seed(loop.seed)
    sentences = SentenceNetwork()
    loop.run(sentence_task(sentences, unseen, validation, plan.sentence_steps, loop.seed))
    return scorer, sentences, context, conversation


def score_out_of_fold(corpus: Corpus, loop: Loop, plan: Plan) -> list[GradedThread]:
    """Score each training thread with a word level that trained on the other folds.

    Scores of threads that a word level has seen are too good, and a grader would learn to trust them.
    """
    ordered = sorted(corpus.train, key=lambda thread: SEVERITIES.index(thread.severity))
    unseen: list[GradedThread] = []
    for fold in range(plan.folds):
        others = [thread for index, thread in enumerate(ordered) if index % plan.folds != fold]
        fold_sets = [thread_messages(corpus, others)]
        fold_scorer = fit_scorer(
            f"fold-{fold + 1}", fold_sets, (ABUSE,), plan.fold_encoder, loop, [plan.fold_words]
        )
        unseen += graded_threads(fold_scorer, ordered[fold :: plan.folds])
    return unseen


def fit_conversation_level(
    scorer: Scorer, words: Task, sets: Sequence[MessageSet], chats: ConversationSet, loop: Loop
) -> tuple[Scorer, ConversationLevel]:
    """Train the conversation level alone, then with the word level, whose task is `words`, then alone again."""
    torch.manual_seed(loop.seed)
    lower = scorer.words.network
    network, cache = ConversationNetwork(vector=lower.encoder.width), ScoreCache(scorer)
    loop.run(
        conversation_task(
            "conversations, warm-up", network, chats, cache, epochs=3, rate=1.5e-3, seed=loop.seed
        )
    )
    earlier = {name: weights.clone() for name, weights in lower.state_dict().items()}
    for number, share in enumerate(_PULLED_BACK, 1):
        task = joint_task(words, network, chats, cache, loop.seed, number)
        loop.run(replace(task, name=f"{task.name}, round {number}"))
        trained = lower.state_dict()
        lower.load_state_dict({name: trained[name].lerp(earlier[name], share) for name in earlier})
    scorer = calibrated(lower, scorer.ngrams, sets, scorer.outputs)
    cache = ScoreCache(scorer)
    loop.run(
        conversation_task("conversations", network, chats, cache, epochs=8, rate=1e-3, seed=loop.seed + 1)
    )
    set_thresholds(network, chats.ordinary, cache)
    return scorer, network.for_scoring()


def fit_scorer(
    name: str,
    sets: Sequence[MessageSet],
    outputs: tuple[str, ...],
    new_encoder: NewEncoder,
    loop: Loop,
    stages: Sequence[WordSchedule],
) -> Scorer:
    """Train and calibrate a word level.

    The first of `sets` is the threads' own messages.
    """
    ngrams = fit_domain_ngrams(sets, outputs, loop.seed)
    if stages[0].guess_marks:
        sets = [replace(part, train=with_guessed_marks(part.train, ngrams)) for part in sets]
    torch.manual_seed(loop.seed)
    first = [part for part in sets if part.repeats[0]]
    network = WordNetwork(new_encoder(_passages([one for part in first for one in part.train])), len(outputs))
    for stage, schedule in enumerate(stages if len(sets) > 1 else stages[:1]):
        label = f"{name}, stage {stage + 1}" if stage else name
        loop.run(word_task(label, network, sets, outputs, schedule, loop.seed + stage, stage))

    return calibrated(network, ngrams, sets, outputs)


def fit_domain_ngrams(sets: Sequence[MessageSet], outputs: Sequence[str], seed: int) -> Ngrams:
    """Fit the n-grams, with an abuse head for each domain.

    A set with no harmless message, such as one of marked insults, would only teach them its topics.
    """
    trains = [
        part.train if any(part.repeats) and any(not one.targets.get(ABUSE) for one in part.train) else ()
        for part in sets
    ]
    examples = [example for train in trains for example in train]
    members = memberships(sets)[np.repeat(range(len(sets)), [len(train) for train in trains])]
    heads = head_targets(target_matrix(examples, (*outputs, *GRAVITY)), members)
    return fit_ngrams([passage.text for passage in _passages(examples)], np.hstack([heads, members]), seed)


def calibrated(
    network: WordNetwork, ngrams: Ngrams, sets: Sequence[MessageSet], outputs: tuple[str, ...]
) -> Scorer:
    """Return a scorer whose calibration is fitted on the sets' validation parts."""
    words = network.for_scoring()
    examples = [example for part in sets for example in part.validation]
    numbers = np.repeat(range(len(sets)), [len(part.validation) for part in sets])
    passages, values, shares = _passages(examples), [], []
    for at in tqdm(range(0, len(examples), 1000), "calibrating", leave=False):
        signals = read_passages(words, ngrams, passages[at : at + 1000], outputs)
        values.append(signals.values)
        shares.append(signals.shares)
    calibration = fit_calibration(
        np.concatenate(values),
        np.concatenate(shares),
        rows=language_rows([example.language for example in examples]),
        targets=target_matrix(examples, outputs),
        sets=numbers,
        members=memberships(sets)[numbers],
        texts=[passage.text for passage in passages],
        outputs=outputs,
    )
    return Scorer(outputs, words, ngrams, calibration)


def graded_threads(scorer: Scorer, threads: Sequence[Thread]) -> list[GradedThread]:
    """Score labelled threads, so that a grader can learn from them."""
    pairs = zip(threads, message_labels(threads), strict=True)
    return [
        GradedThread(
            [scored.evidence for scored in scorer.score(prepare_thread(thread))],
            labels,
            SEVERITIES.index(thread.severity),
        )
        for thread, labels in tqdm(pairs, "scoring unseen threads", len(threads), leave=False)
    ]


def _passages(examples: Sequence[Example]) -> list[Passage]:
    return [prepare(example.text, example.language).passages[0] for example in examples]
