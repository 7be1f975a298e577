"""Adds a file's threads to the workspace by matching, scoring and storing them, at once or as a job."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING, Any

from pydantic import TypeAdapter
from sqlalchemy import Connection

from engine.assessments import Assessment
from engine.casework import duplicates
from engine.phrases import N_, Phrase
from engine.progress import Progress, part_of
from engine.readers import ParsedFile
from engine.threads import Thread
from engine.workspace import audit, cases, jobs, matching, standings
from engine.workspace.database import changing_evidence, reading, writing
from engine.workspace.matching import Match
from engine.workspace.models import inbox_folder
from engine.workspace.schema import FINISHED

if TYPE_CHECKING:
    from engine.workspace.job_process import Work


def store(db: Connection, case_id: str, thread: Thread, assessment: Assessment) -> None:
    cases.save_thread(db, case_id, thread)
    rescore(db, case_id, thread, assessment)


def rescore(db: Connection, case_id: str, thread: Thread, assessment: Assessment) -> None:
    cases.update_case(db, case_id, revision=cases.case_row(db, case_id).revision + 1)
    standings.save_scored(db, case_id, thread, assessment)


def extend(
    db: Connection, case_id: str, thread: Thread, assessment: Assessment, new_ids: Collection[str]
) -> bool:
    """Store a longer thread. Returns whether that brought a finished case back to the inbox."""
    # A new line that the model can't read may be abuse too.
    unread = assessment.validity == "not_assessed"
    new_abuse = any(score.id in new_ids and (unread or score.is_worrying) for score in assessment.messages)
    returned = new_abuse and cases.case_row(db, case_id).status in FINISHED
    now = datetime.now(UTC)
    if new_abuse:
        cases.update_case(db, case_id, new_abuse_at=now)
    if returned:
        cases.update_case(db, case_id, status="new", waiting_since=now)
        audit.append_event(db, case_id, "returned", who=None, value="new")
    store(db, case_id, thread, assessment)
    return returned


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
    file: ParsedFile, *, scenario: str | None = None, progress: Progress | None = None, demo: bool = False
) -> Added:
    """Store a file's threads with their scores. `progress` gets messages scored and messages to score."""
    from engine.scoring.pipeline import assess_the_rest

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
                    cases.keep_original(db, file.source.hash, file.original)
                for plan, assessment in scored:
                    if plan.match and plan.match.clear:
                        case_id = plan.match.case_id
                    else:
                        case_id = _create(db, plan.incoming, file, scope, demo)
                    _store(db, case_id, plan, assessment, added)
                    for source in (file.source, *file.pictures):
                        cases.add_source(db, case_id, source, plan.incoming.id)
                    if name := (scenario or "").strip():
                        cases.update_case(db, case_id, scenario=name)
    return added


def _plan(db: Connection, file: ParsedFile) -> Iterator[_Plan]:
    taken: set[str] = set()
    for thread in file.threads:
        match = matching.find_match(
            db, thread, hash=file.source.hash, platform_wide=file.platform_ids, taken=taken
        )
        if match and match.clear:
            taken.add(match.case_id)
            stored = cases.load_thread(db, match.case_id)
            whole, _ = duplicates.join(stored, thread)
            new_ids = duplicates.new_ids(stored, whole)
            yield _Plan(
                incoming=thread, match=match, whole=None if whole == stored else whole, new_ids=new_ids
            )
        else:
            yield _Plan(incoming=thread, match=match, whole=thread)


def _scope(db: Connection, file: ParsedFile, plans: Iterable[_Plan]) -> str:
    """Author ids are valid inside one file, and in the longer exports that continue it."""
    continued = (plan.match.case_id for plan in plans if plan.match and plan.match.clear)
    return next((cases.case_row(db, case_id).scope for case_id in continued), file.source.hash)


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


def _create(db: Connection, thread: Thread, file: ParsedFile, scope: str, demo: bool) -> str:
    # A thread file can gather several exports, whose authors stay apart.
    if thread.source and thread.source != file.source:
        scope = thread.source.hash
    return cases.create_case(db, thread, scope=scope, platform_wide=file.platform_ids, demo=demo)


def _store(db: Connection, case_id: str, plan: _Plan, assessment: Assessment | None, added: Added) -> None:
    if plan.whole is None or assessment is None:
        added.unchanged.append(case_id)
    elif plan.match and plan.match.clear:
        added.extended.append(case_id)
        added.new_messages += len(plan.new_ids)
        if extend(db, case_id, plan.whole, assessment, plan.new_ids):
            added.returned.append(case_id)
    else:
        added.new.append(case_id)
        added.new_messages += len(plan.whole.messages)
        store(db, case_id, plan.whole, assessment)
        if plan.match:
            added.doubtful.append(case_id)
            matching.ask_about(db, case_id, plan.match)


KIND = jobs.IMPORT

_KEPT_FOR = timedelta(days=1)


def start_import(readings: Sequence[ParsedFile], scenario: str | None) -> str:
    """Start a job that adds the files. Once it runs, its record has no names or text for a deletion to miss."""
    for job in jobs.list_jobs(KIND):
        if job.state == "done" and datetime.now(UTC) - job.started > _KEPT_FOR:
            jobs.delete(job.id)
    files = {"scenario": (scenario or "").encode()}
    for number, one in enumerate(readings):
        files[f"reading-{number}"] = TypeAdapter(ParsedFile).dump_json(replace(one, original=b""))
        files[f"original-{number}"] = one.original
    return jobs.start(KIND, "Adding files", {"count": len(readings)}, files=files)


def run_import(work: "Work", *, count: int) -> list[dict[str, Any]]:
    files = work.take_files()
    readings = [
        replace(
            TypeAdapter(ParsedFile).validate_json(files[f"reading-{at}"]), original=files[f"original-{at}"]
        )
        for at in range(count)
    ]
    sizes = [reading.receipt.messages for reading in readings]

    def add_one(at: int) -> Added:
        advance = part_of(work.progress, sum(sizes[:at]), sum(sizes[: at + 1]), sum(sizes))
        return add_reading(readings[at], scenario=files["scenario"].decode(), progress=advance)

    return [asdict(add_one(at)) for at in range(count)]


def added_by(job_id: str) -> list[Added]:
    """Return what each file of a finished import changed."""
    return [Added(**record) for record in jobs.result_of(job_id)]
