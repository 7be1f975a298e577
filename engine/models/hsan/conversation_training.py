"""Trains the conversation level: alone on cached message vectors, and together with the word level."""

from collections.abc import Sequence
from dataclasses import replace
from random import Random
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from tqdm import tqdm

from engine.assessments import STANCES
from engine.models.base import (
    ABUSE,
    Conversation,
    ConversationSet,
    EpisodeInput,
    Example,
    Prepared,
    Scored,
    Task,
    prepare,
)
from engine.models.hsan.calibration import RARITY, URGENT_MARGIN, rarely_reached
from engine.models.hsan.conversation import JUDGED
from engine.models.hsan.conversation_network import ConversationNetwork, Logits, batch_of, padded
from engine.models.hsan.scorer import Scorer
from engine.text.turns import turns_of
from engine.threads import SEVERITIES

_UNKNOWN = -100
_CHATS_AT_ONCE, _JOINT_CHATS_AT_ONCE = 16, 4
_JOINT_SHARE = 0.5
_EPISODE = 120
_FLAG_RARITY = (100, 1000)
# However quiet ordinary talk is, a cue isn't shown below these log-odds.
_LOWEST_CUE = -1.5


class ScoreCache:
    """Scores each distinct line once, so that an epoch of the conversation level takes seconds."""

    def __init__(self, scorer: Scorer) -> None:
        self.scorer = scorer
        self.lines: dict[tuple[str, str], tuple[Prepared, Scored]] = {}

    def fill(self, chats: Sequence[Conversation]) -> None:
        """Score the lines of these chats that are new."""
        keys = ((message.text, chat.language) for chat in chats for message in chat.thread.messages)
        new = [key for key in dict.fromkeys(keys) if key not in self.lines]
        for at in tqdm(range(0, len(new), 1000), "scoring chats", leave=False, disable=len(new) <= 1000):
            messages = [prepare(*key) for key in new[at : at + 1000]]
            self.lines.update(
                zip(new[at:], zip(messages, self.scorer.score(messages), strict=True), strict=False)
            )

    def episode(self, chat: Conversation) -> EpisodeInput:
        """Return a chat as the conversation level reads it."""
        self.fill([chat])
        messages, scores = zip(
            *(self.lines[one.text, chat.language] for one in chat.thread.messages), strict=True
        )
        return EpisodeInput(messages, scores, turns_of(chat.thread))


def conversation_loss(
    logits: Logits, chats: Sequence[Conversation], people: Sequence[Sequence[str]]
) -> Tensor:
    """Return the sum of the losses for abuse, cues, attention, stance, aim, target and grade, where known."""

    def classes(scores: Tensor, rows: Sequence[Sequence[int]], smoothing: float = 0) -> Tensor:
        wanted = padded([np.array(row) for row in rows], _UNKNOWN).long().to(scores.device)
        return functional.cross_entropy(
            scores.flatten(0, -2), wanted.flatten(), reduction="sum", label_smoothing=smoothing
        )

    rows = [[[one.targets.get(output, np.nan) for output in JUDGED] for one in chat.labels] for chat in chats]
    wanted = padded([np.array(row, dtype=np.float32) for row in rows], np.nan).to(logits.judged.device)
    odds = torch.cat([logits.attention[..., None], logits.judged], dim=2)
    wanted = torch.cat([wanted[..., :1], wanted], dim=2)
    errors = functional.binary_cross_entropy_with_logits(odds, wanted.nan_to_num(), reduction="none")
    errors = errors * wanted.isfinite() * odds.new_tensor([0.3, 1, *[1] * (len(JUDGED) - 1)])

    pairs = list(zip(chats, people, strict=True))
    stances = [
        [STANCES.index(one.stance) if one.stance else _UNKNOWN for one in chat.labels] for chat in chats
    ]
    aims = [
        [
            _UNKNOWN if label.aimed_at == message.author else _place(label.aimed_at, own)
            for label, message in zip(chat.labels, chat.thread.messages, strict=True)
        ]
        for chat, own in pairs
    ]
    targets = [[_place(chat.target if chat.thread.severity else None, own)] for chat, own in pairs]
    grades = [
        [SEVERITIES.index(chat.thread.severity) if chat.thread.severity else _UNKNOWN] for chat in chats
    ]
    by_message = errors.sum() + 0.7 * classes(logits.stances, stances) + 0.5 * classes(logits.aims, aims)
    by_chat = classes(logits.target, targets) + 3 * classes(logits.grades, grades, 0.05)
    return (by_message + by_chat) / (20 * len(chats))


def _place(person: str | None, people: Sequence[str]) -> int:
    return _UNKNOWN if person is None else people.index(person) + 1 if person in people else 0


def _batches(chats: Sequence[Conversation], size: int, random: Random) -> list[list[Conversation]]:
    """Group chats of about one length, which saves padding."""
    ordered = sorted(chats, key=lambda chat: len(chat.labels) * random.uniform(0.7, 1.3))
    batches = [ordered[at : at + size] for at in range(0, len(ordered), size)]
    return random.sample(batches, len(batches))


def _by_source(chats: Sequence[Conversation], count: int, random: Random) -> list[Conversation]:
    """Draw as many chats of each source, or all that it has."""
    sources: dict[str, list[Conversation]] = {}
    for chat in chats:
        sources.setdefault(chat.kind, []).append(chat)
    return [chat for own in sources.values() for chat in random.sample(own, min(count, len(own)))]


def conversation_task(
    name: str,
    network: ConversationNetwork,
    chats: ConversationSet,
    cache: ScoreCache,
    *,
    epochs: int,
    rate: float,
    seed: int,
) -> Task:
    """Return the task of training the conversation level while the word level stays as it is."""

    def batches(epoch: int) -> list[list[Conversation]]:
        random = Random(f"{seed}/{epoch}")
        drawn = [*chats.train, *_by_source(chats.plain, len(chats.train) // 12, random)]
        varied = [chats.vary(chat, random) for chat in drawn]
        cache.fill(varied)
        return _batches(varied, _CHATS_AT_ONCE, random)

    def loss(batch: Sequence[Conversation]) -> Tensor:
        episodes, people = batch_of([cache.episode(chat) for chat in batch])
        return conversation_loss(network(episodes.to(network.shown.device)), batch, people)

    cache.fill(chats.validation)
    held_out = _batches(chats.validation, _CHATS_AT_ONCE, Random(seed))
    return Task(
        name=name,
        network=network,
        batches=batches,
        loss=loss,
        validate=lambda: -float(np.mean([loss(batch).item() for batch in held_out])),
        parameter_groups=[{"params": [*network.parameters()], "lr": rate, "weight_decay": 0.05}],
        epochs=epochs,
        patience=epochs,
    )


def joint_task(
    words: Task,
    network: ConversationNetwork,
    chats: ConversationSet,
    cache: ScoreCache,
    seed: int,
    number: int,
) -> Task:
    """Return round `number` of training both levels together: twice through the chats, amid an epoch of `words`.

    Each pass leaves some chats out, since an encoder that knows them by heart would teach the conversation level
    to trust a message's own vector too much.
    """
    lower = cache.scorer.words.network
    size = round(_JOINT_SHARE * len(chats.train))
    taught = (chats.train[:size], chats.train[-size:])

    def batches(epoch: int) -> list[Sequence[Conversation | Example]]:
        random = Random(f"{seed + number}/{epoch}")
        passes = [batch for some in taught for batch in _batches(some, _JOINT_CHATS_AT_ONCE, random)]
        placed = [
            (at / len(own), batch)
            for own in (passes, words.batches(number - 1))
            for at, batch in enumerate(own)
        ]
        return [batch for _, batch in sorted(placed, key=lambda pair: pair[0])]

    def loss(batch: Sequence[Any]) -> Tensor:
        if isinstance(batch[0], Example):
            return words.loss(batch)
        inputs = [cache.episode(chat) for chat in batch]
        episodes, people = batch_of(inputs)
        episodes = episodes.to(network.shown.device)
        tokens = lower.encoder.tokenize([one.passages[0] for episode in inputs for one in episode.messages])
        order = torch.tensor([len(one) for one in tokens]).argsort(stable=True)
        fresh = lower([tokens[at] for at in order.tolist()]).vectors[order.argsort()]
        vectors = episodes.vectors.index_put((episodes.real.bool(),), fresh)
        return conversation_loss(network(replace(episodes, vectors=vectors)), batch, people) / 2

    cache.fill(chats.train)
    return Task(
        name="words and conversations",
        network=nn.ModuleList([lower, network]),
        batches=batches,
        loss=loss,
        validate=words.validate,
        parameter_groups=[*words.parameter_groups, {"params": [*network.parameters()], "lr": 3e-4}],
        epochs=1,
    )


@torch.no_grad()
def set_thresholds(network: ConversationNetwork, ordinary: Sequence[Conversation], cache: ScoreCache) -> None:
    """Raise each threshold until real, ordinary talk seldom reaches it."""
    if not ordinary:
        return
    cache.fill(ordinary)
    wholes = (cache.episode(chat) for chat in ordinary)
    pieces = [
        whole.only(places.tolist())
        for whole in wholes
        for places in np.array_split(np.arange(len(whole.turns)), -(-len(whole.turns) // _EPISODE))
    ]
    logits = np.concatenate([network(batch_of([piece])[0]).judged[0].numpy() for piece in pieces])
    for at, output in enumerate(JUDGED):
        to_show, to_urge = RARITY.get(output, _FLAG_RARITY)
        shown = max(rarely_reached(logits[:, at], to_show), 0 if output == ABUSE else _LOWEST_CUE)
        network.shown[at] = shown
        network.urgent[at] = max(rarely_reached(logits[:, at], to_urge), shown + URGENT_MARGIN)
