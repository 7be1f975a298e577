"""Adds a file's threads to the workspace by matching, scoring and storing them, at once or as a job."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from datetime import UTC, datetime, timedelta
from functools import cached_property
from hashlib import sha256
from typing import TYPE_CHECKING, Any

from pydantic import TypeAdapter
from sqlalchemy import Connection

from engine.assessments import Assessment
from engine.casework.decisions import group_called, save_group
from engine.casework.duplicates import Joined, join
from engine.phrases import N_, Phrase
from engine.progress import Progress, part_of
from engine.readers import ParsedFile
from engine.readers.accounts import storable
from engine.threads import EVENTS, Message, Thread
from engine.workspace import arrivals, audit, cases, jobs, matching, merges, standby, standings
from engine.workspace.alignment import Alignment, align
from engine.workspace.database import changing_evidence, reading, writing
from engine.workspace.matching import Match
from engine.workspace.models import inbox_folder
from engine.workspace.schema import FINISHED

if TYPE_CHECKING:
    from engine.workspace.job_process import Work


def store(db: Connection, case_id: str, thread: Thread, assessment: Assessment) -> None:
    """Store a case's thread with its assessment."""
    cases.save_thread(db, case_id, thread)
    rescore(db, case_id, thread, assessment)


def rescore(db: Connection, case_id: str, thread: Thread, assessment: Assessment) -> None:
    """Store a new assessment of a case, which counts as a change to it."""
    cases.update_case(db, case_id, revision=cases.case_row(db, case_id).revision + 1)
    standings.save_scored(db, case_id, thread, assessment)


def log_adjustments(db: Connection, case_id: str, alignment: Alignment, joined: Joined) -> None:
    """Log each way in which joined lines were brought into line: by names, by the clock or by dates."""
    adjustments: dict[audit.Kind, int] = {
        "renamed": len(alignment.authors),
        "shifted": alignment.shift // timedelta(minutes=1),
        "redated": joined.redated,
    }
    for kind, amount in adjustments.items():
        if amount:
            audit.append_event(db, case_id, kind, who=None, value=str(amount))


def link_doubles(db: Connection, case_id: str, alignment: Alignment) -> list[merges.Record]:
    """Make one person of stored authors whom an export shows to be one, and return their accounts as they were."""
    accounts: list[merges.Record] = []
    for double, author in alignment.doubles.items():
        people = cases.person_keys(db, case_id)
        if people[double] != people[author]:
            accounts += merges.accounts_of(db, [people[double]])
            for one in cases.merge_people(db, people[double], people[author]):
                standings.refresh(db, one)
    return accounts


def _extend(db: Connection, case_id: str, joined: Joined, assessment: Assessment) -> bool:
    """Store a longer thread, and return whether that brought a case that was handled back to the inbox."""
    store(db, case_id, joined.thread, assessment)
    case = cases.case_row(db, case_id)
    if changes := sum(one.kind in EVENTS and one.kind != "reaction" for one in joined.new_markers):
        audit.append_event(db, case_id, "group_changes", who=None, value=str(changes))
    worrying = arrivals.announce(db, case_id, joined.new_ids)
    removed = arrivals.announce_removal(db, case_id, joined.recent_markers)
    if not (worrying or removed or _may_hide_abuse(db, case_id, joined, assessment)):
        return False
    now = datetime.now(UTC)
    cases.update_case(db, case_id, new_abuse_at=now)
    if standings.load_overrules(db, case_id).grade:
        standings.refresh(db, case_id)
    if case.status in FINISHED:
        cases.update_case(db, case_id, status="new", waiting_since=now)
        audit.append_event(db, case_id, "returned", who=None, value="new")
        return True
    return case.status == "escalated" and case.danger_since != cases.case_row(db, case_id).danger_since


def _may_hide_abuse(db: Connection, case_id: str, joined: Joined, assessment: Assessment) -> bool:
    """Tell whether something new may be abuse that the model can't read.

    That is any line in a language that it doesn't know, and a picture, sticker or the like from an attacker.
    """
    if assessment.validity == "not_assessed":
        return bool(joined.new_ids or joined.new_markers)
    attackers = {one.author for one in standings.load_concerns(db, case_id) if one.score.flagged}
    return any(one.author in attackers or (one.author is None and attackers) for one in joined.recent_markers)


# Saving in steps bounds memory and lets people work meanwhile. Each step holds whole cases, so adding
# a file again finishes an import that was cut short.
_MESSAGES_PER_STEP = 5_000


@dataclass(kw_only=True)
class Added:
    """What a file changed, as case ids.

    `updated` cases got no new lines, but labels, dates or other details. `returned` ones were handled and wait
    again, `adjusted` ones were recognised under other names or on another clock, and of `doubtful` ones
    a worker is asked whether they repeat another case.
    """

    new: list[str] = field(default_factory=list)
    extended: list[str] = field(default_factory=list)
    updated: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    returned: list[str] = field(default_factory=list)
    adjusted: list[str] = field(default_factory=list)
    doubtful: list[str] = field(default_factory=list)
    new_messages: int = 0

    @property
    def case_ids(self) -> list[str]:
        """The cases that hold the file's threads."""
        return [*self.new, *self.extended, *self.updated, *self.unchanged]

    @property
    def phrases(self) -> list[Phrase]:
        """A sentence for each kind of change."""
        counts = {
            N_("New cases: {count}."): len(self.new),
            N_("Cases extended with new lines: {count}."): len(self.extended),
            N_("Cases whose dates, labels or other details were updated: {count}."): len(self.updated),
            N_("Cases that were already here: {count}."): len(self.unchanged),
            N_("New messages: {count}."): self.new_messages,
            N_("Cases recognised under other names or on another clock: {count}."): len(self.adjusted),
            N_("Cases that are back in the inbox because of new abuse: {count}."): len(self.returned),
            N_("Cases that may repeat another one: {count}."): len(self.doubtful),
        }
        return [Phrase(template, {"count": count}) for template, count in counts.items() if count]


@dataclass(frozen=True, kw_only=True)
class _Placement:
    """What to do with a thread: join it to the case that is its `match`, or else make a new one.

    A worker is then asked about the `doubts`.
    """

    incoming: Thread
    match: Match | None = None
    joined: Joined | None = None
    doubts: Sequence[Match] = ()

    @cached_property
    def whole(self) -> Thread | None:
        """The thread to score and store, or None if its case has all of it already."""
        if self.match and self.joined:
            return None if self.joined.thread == self.match.stored else self.joined.thread
        return self.incoming


def add_reading(
    file: ParsedFile,
    *,
    scenario: str | None = None,
    group: str | None = None,
    progress: Progress | None = None,
    demo: bool = False,
) -> Added:
    """Store a file's threads with their scores. `progress` gets messages scored and messages to score."""
    from engine.scoring.group_names import has_group_names, with_hurtful_names
    from engine.scoring.pipeline import assess_the_rest, open_model

    added, file = Added(), storable(file)
    if has_group_names(file.threads) and not file.assessments:
        file = replace(file, threads=tuple(with_hurtful_names(open_model(inbox_folder()), file.threads)))
    with changing_evidence(patience=None):
        with reading() as db:
            plans = list(_plan(db, file))
            scope = _scope(db, file, plans)
            group = group_called(db, group)
        threads = [plan.whole for plan in plans if plan.whole]
        model = inbox_folder()
        assessments = assess_the_rest(threads, [file], model=model, detail="attention", progress=progress)
        for step in _steps(plans):
            scored = [(plan, next(assessments) if plan.whole else None) for plan in step]
            with writing() as db:
                if file.original:
                    cases.keep_original(db, (file.extract or file.source).hash, file.original)
                for picture in file.kept_pictures:
                    cases.keep_original(db, sha256(picture).hexdigest(), picture)
                for plan, assessment in scored:
                    if plan.match and plan.joined:
                        case_id = plan.match.case_id
                        _join(db, file, plan.incoming, plan.match, plan.joined, assessment, added)
                    else:
                        assert assessment
                        case_id = _create(db, file, plan.incoming, assessment, scope, demo)
                        added.new.append(case_id)
                        added.new_messages += len(plan.incoming.messages)
                    asked = [matching.ask_about(db, case_id, doubt) for doubt in plan.doubts]
                    added.doubtful += [case_id] * any(asked)
                    if name := (scenario or "").strip():
                        cases.update_case(db, case_id, scenario=name)
                    if group:
                        save_group(db, case_id, group, who=None)
    return added


def _plan(db: Connection, file: ParsedFile) -> Iterator[_Placement]:
    taken: set[str] = set()
    for thread in file.threads:
        found = matching.find_matches(
            db, thread, hash=file.source.hash, platform_wide=file.platform_ids, taken=taken
        )
        # Besides the likeliest case, one that has some of the same lines may be another part of the chat.
        others = [one for one in found[1:] if one.alignment.pairs]
        if not found or found[0].verdict != "same":
            yield _Placement(incoming=thread, doubts=[*found[:1], *others])
            continue
        taken.add(found[0].case_id)
        thread, match = _without_split_lines(db, thread, found[0])
        joined = join(match.stored, thread, match.alignment, same_file=match.same_file)
        yield _Placement(
            incoming=thread, match=match, joined=joined, doubts=() if match.same_file else others
        )


def _without_split_lines(db: Connection, thread: Thread, match: Match) -> tuple[Thread, Match]:
    """Leave out the lines that a worker has moved from the matching case to another."""
    alignment = match.alignment
    moved: set[str | None] = set()
    markers = set()
    for case_id in matching.split_from(db, match.case_id):
        other = cases.load_thread(db, case_id)
        # The names and the clock that fit one part of a case fit the other.
        adjusted = tuple(
            replace(one, author=alignment.author(one.author), time=alignment.time(one.time))
            for one in thread.messages
        )
        moved |= {theirs.id for _, theirs in align(other, replace(thread, messages=adjusted)).shared()}
        markers |= {(one.kind, one.time) for one in other.markers}
    moved -= {theirs.id for _, theirs in alignment.shared()}
    if not moved:
        return thread, match
    rest = replace(
        thread,
        messages=tuple(one for one in thread.messages if one.id not in moved),
        markers=tuple(
            one
            for one in thread.markers
            if one.after not in moved or (one.kind, alignment.time(one.time)) not in markers
        ),
    )
    writers = {one.author for one in rest.messages}
    gone = {one.author for one in thread.messages} - writers
    rest = replace(
        rest, profiles={author: one for author, one in rest.profiles.items() if author not in gone}
    )
    again = align(
        match.stored, rest, aliases=alignment.authors, same_file=match.same_file, same_post=match.same_post
    )
    return rest, replace(match, alignment=again)


def _scope(db: Connection, file: ParsedFile, plans: Iterable[_Placement]) -> str:
    """Return where a file's author ids are valid: inside it, and in the earlier export that it continues."""
    continued = (cases.case_row(db, plan.match.case_id) for plan in plans if plan.match)
    return next((case.scope for case in continued if not case.platform_wide), file.source.hash)


def _steps(plans: Iterable[_Placement]) -> Iterator[Sequence[_Placement]]:
    step: list[_Placement] = []
    size = 0
    for plan in plans:
        step.append(plan)
        size += len(plan.whole.messages) if plan.whole else 1
        if size >= _MESSAGES_PER_STEP:
            yield step
            step, size = [], 0
    if step:
        yield step


def _create(
    db: Connection, file: ParsedFile, thread: Thread, assessment: Assessment, scope: str, demo: bool
) -> str:
    # A thread file can gather several exports, whose authors stay apart.
    if thread.source and thread.source != file.source:
        scope = thread.source.hash
    case_id = cases.create_case(db, thread, scope=scope, platform_wide=file.platform_ids, demo=demo)
    store(db, case_id, thread, assessment)
    _add_sources(db, case_id, file, thread)
    return case_id


def _join(
    db: Connection,
    file: ParsedFile,
    thread: Thread,
    match: Match,
    joined: Joined,
    assessment: Assessment | None,
    added: Added,
) -> None:
    """Store a case with a thread joined to it, and the record from which a worker can undo that."""
    case_id, alignment = match.case_id, match.alignment
    if assessment is None:
        added.unchanged.append(case_id)
        if match.same_file:
            _add_sources(db, case_id, file, thread)
            return
    before = merges.work_on(db, case_id)
    log_adjustments(db, case_id, alignment, joined)
    accounts = link_doubles(db, case_id, alignment)
    if assessment:
        (added.extended if joined.new_ids or joined.new_markers else added.updated).append(case_id)
        added.new_messages += len(joined.new_ids)
        added.returned += [case_id] * _extend(db, case_id, joined, assessment)
    added.adjusted += [case_id] * bool(alignment.authors or alignment.shift)
    _add_sources(db, case_id, file, thread)
    after = merges.work_on(db, case_id)
    snapshot = merges.Snapshot(
        before=match.stored,
        incoming=thread,
        ids=joined.ids,
        own=before,
        other=merges.new_sources(before, after),
        merged=after,
        platform_wide=file.platform_ids,
        same_post=match.same_post,
        accounts=accounts,
        last_event=merges.last_event(db),
    )
    name = file.source.file
    merges.record(db, case_id, snapshot, aliases=alignment.authors, file=name, same_file=match.same_file)


def _add_sources(db: Connection, case_id: str, file: ParsedFile, thread: Thread) -> None:
    for source in filter(None, (file.source, *file.parts, file.extract, *file.pictures)):
        cases.add_source(db, case_id, source, thread.id)


KIND = jobs.IMPORT

_KEPT_FOR = timedelta(days=1)


def start_import(parsed_files: Sequence[ParsedFile], scenario: str | None, group: str | None = None) -> str:
    """Start a job that adds the files. Once it runs, its record has no names or text for a deletion to miss."""
    for job in jobs.list_jobs(KIND):
        if job.state == "done" and datetime.now(UTC) - job.started > _KEPT_FOR:
            jobs.delete(job.id)
    files = {"scenario": (scenario or "").encode(), "group": (group or "").encode()}
    for number, one in enumerate(map(storable, parsed_files)):
        files[f"reading-{number}"] = TypeAdapter(ParsedFile).dump_json(
            replace(one, original=b"", kept_pictures=())
        )
        files |= {f"picture-{number}-{at}": picture for at, picture in enumerate(one.kept_pictures)}
        files[f"original-{number}"] = one.original
    return jobs.start(KIND, "Adding files", {"count": len(parsed_files)}, files=files)


def expect_import() -> None:
    """Get a process ready for the next `start_import`, unless one is busy with an import now."""
    if not any(job.active for job in jobs.list_jobs(KIND)):
        standby.stand_by(inbox_folder())


def warm_up(model: str) -> None:
    """Load all that scoring with this model needs, by scoring a word."""
    from engine.scoring.pipeline import assess

    list(assess([Thread(id="warm-up", messages=(Message(id="1", text="hello"),))], model=model))


def run_import(work: "Work", *, count: int) -> list[dict[str, Any]]:
    """Add the files that `start_import` left for a job, and return what each changed."""
    files = work.take_files()
    parsed_files = [
        replace(
            TypeAdapter(ParsedFile).validate_json(files[f"reading-{at}"]),
            original=files[f"original-{at}"],
            kept_pictures=tuple(data for name, data in files.items() if name.startswith(f"picture-{at}-")),
        )
        for at in range(count)
    ]
    sizes = [parsed.receipt.messages for parsed in parsed_files]

    def add_one(at: int) -> Added:
        advance = part_of(work.progress, sum(sizes[:at]), sum(sizes[: at + 1]), sum(sizes))
        scenario, group = files["scenario"].decode(), files["group"].decode()
        return add_reading(parsed_files[at], scenario=scenario, group=group, progress=advance)

    return [asdict(add_one(at)) for at in range(count)]


def added_by(job_id: str) -> list[Added]:
    """Return what each file of a finished import changed."""
    return [Added(**record) for record in jobs.result_of(job_id)]
