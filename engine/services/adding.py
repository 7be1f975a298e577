"""Adds a file's threads to the workspace: match, score, store."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from sqlalchemy import Connection

from engine.assessments import Assessment
from engine.phrases import N_, Phrase
from engine.readers import Reading
from engine.services.own_models import inbox_folder
from engine.threads import Thread
from engine.workspace import evidence, identity, intake, matching
from engine.workspace.database import changing_evidence, reading, writing
from engine.workspace.identity import Match

Progress = Callable[[int, int], None]

# Saving in steps bounds memory and lets people work meanwhile. Each step holds whole cases, so adding
# a file again finishes an import that was cut short.
_MESSAGES_PER_STEP = 5_000


@dataclass(kw_only=True)
class Added:
    """What a file changed, as case ids. `returned` and `doubtful` are among `extended` and `new`."""

    new: list[str] = field(default_factory=list)
    extended: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    returned: list[str] = field(default_factory=list)
    doubtful: list[str] = field(default_factory=list)
    new_messages: int = 0

    @property
    def phrases(self) -> list[Phrase]:
        counts = {
            N_("New cases: {count}."): len(self.new),
            N_("Cases extended with new lines: {count}."): len(self.extended),
            N_("Cases that were already here: {count}."): len(self.unchanged),
            N_("New messages: {count}."): self.new_messages,
            N_("Finished cases that are back in the inbox because of new abuse: {count}."): len(
                self.returned
            ),
            N_("Cases that may repeat an earlier one, which their page asks about: {count}."): len(
                self.doubtful
            ),
        }
        return [Phrase(template, {"count": count}) for template, count in counts.items() if count]


@dataclass(frozen=True, kw_only=True)
class _Plan:
    """`whole` is the thread to score and store, or None if its case has every line already."""

    incoming: Thread
    match: Match | None
    whole: Thread | None
    new_ids: frozenset[str] = frozenset()


def add_reading(
    file: Reading, *, scenario: str | None = None, progress: Progress | None = None, demo: bool = False
) -> Added:
    """Store a file's threads with their scores. `progress` gets messages scored and messages to score."""
    from engine.services.known_scores import assess_the_rest

    added = Added()
    with changing_evidence(patience=None):
        with reading() as db:
            plans = list(_plan(db, file))
            scope = _scope(db, file, plans)
        threads = [plan.whole for plan in plans if plan.whole]
        model = inbox_folder()
        assessments = assess_the_rest(threads, [file], model=model, detail="attention", progress=progress)
        for step in _steps(plans):
            scored = [(plan, next(assessments) if plan.whole else None) for plan in step]
            with writing() as db:
                if file.original:
                    evidence.keep_original(db, file.source.hash, file.original)
                for plan, assessment in scored:
                    if plan.match and plan.match.clear:
                        case_id = plan.match.case_id
                    else:
                        case_id = _create(db, plan.incoming, file, scope, demo)
                    _store(db, case_id, plan, assessment, added)
                    for source in (file.source, *file.pictures):
                        evidence.add_source(db, case_id, source, plan.incoming.id)
                    if name := (scenario or "").strip():
                        evidence.update_case(db, case_id, scenario=name)
    return added


def _plan(db: Connection, file: Reading) -> Iterator[_Plan]:
    taken: set[str] = set()
    for thread in file.threads:
        match = identity.find_match(
            db, thread, hash=file.source.hash, platform_wide=file.platform_ids, taken=taken
        )
        if match and match.clear:
            taken.add(match.case_id)
            stored = evidence.load_thread(db, match.case_id)
            whole, _ = matching.join(stored, thread)
            new_ids = matching.new_ids(stored, whole)
            yield _Plan(
                incoming=thread, match=match, whole=None if whole == stored else whole, new_ids=new_ids
            )
        else:
            yield _Plan(incoming=thread, match=match, whole=thread)


def _scope(db: Connection, file: Reading, plans: Iterable[_Plan]) -> str:
    """Author ids are valid inside one file, and in the longer exports that continue it."""
    continued = (plan.match.case_id for plan in plans if plan.match and plan.match.clear)
    return next((evidence.case_row(db, case_id).scope for case_id in continued), file.source.hash)


def _steps(plans: Iterable[_Plan]) -> Iterator[Sequence[_Plan]]:
    step: list[_Plan] = []
    size = 0
    for plan in plans:
        step.append(plan)
        size += len(plan.whole.messages) if plan.whole else 1
        if size >= _MESSAGES_PER_STEP:
            yield step
            step, size = [], 0
    if step:
        yield step


def _create(db: Connection, thread: Thread, file: Reading, scope: str, demo: bool) -> str:
    # A thread file can gather several exports, whose authors stay apart.
    if thread.source and thread.source != file.source:
        scope = thread.source.hash
    return evidence.create_case(db, thread, scope=scope, platform_wide=file.platform_ids, demo=demo)


def _store(db: Connection, case_id: str, plan: _Plan, assessment: Assessment | None, added: Added) -> None:
    if plan.whole is None or assessment is None:
        added.unchanged.append(case_id)
    elif plan.match and plan.match.clear:
        added.extended.append(case_id)
        added.new_messages += len(plan.new_ids)
        if intake.extend(db, case_id, plan.whole, assessment, plan.new_ids):
            added.returned.append(case_id)
    else:
        added.new.append(case_id)
        added.new_messages += len(plan.whole.messages)
        intake.store(db, case_id, plan.whole, assessment)
        if plan.match:
            added.doubtful.append(case_id)
            identity.ask_about(db, case_id, plan.match)
