"""Finds the roles in a set of files or a stored scenario, with workers' corrections applied."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

import pandas as pd
from sqlalchemy import func, select

from engine.assessments import Assessment
from engine.casework.case import Case, list_cases, load_case, scenario_names
from engine.casework.inbox import Filters
from engine.casework.naming import name_target
from engine.casework.typed_names import code_names_among, names_known_in, told_apart
from engine.errors import InputError
from engine.phrases import N_, Translate
from engine.privacy.pseudonyms import Pseudonyms
from engine.progress import Progress
from engine.readers import ParsedFile
from engine.roles.analysis import Analysis, analyse
from engine.roles.clusters import Clustering
from engine.roles.definitions import TARGET
from engine.roles.lexicon import Lexicon, extended_insults
from engine.roles.messages import comment_key
from engine.roles.signals import ReadThread, read_thread
from engine.scoring import pipeline
from engine.scoring.group_names import has_group_names, with_hurtful_names
from engine.scoring.pipeline import assess_the_rest
from engine.threads import Thread
from engine.workspace import cases, scenarios
from engine.workspace.cases import author_scope
from engine.workspace.database import reading, writing
from engine.workspace.files import threads_in
from engine.workspace.scenarios import LABELS, SCENARIOS, KeyEvent, Mark, MarkSubject
from engine.workspace.schema import CaseSummary, participants
from engine.workspace.standings import apply_overrules


def scenario_labels() -> dict[str, str]:
    """Return, by each scenario's name, a label of its own in which no participant is named."""
    names = scenario_names()
    return dict(zip(names, told_apart(without_names(name, [name])[0] for name in names), strict=True))


def without_names(scenario: str, texts: Sequence[str], translate: Translate = N_) -> Sequence[str]:
    """Hide people's names in what workers typed about a scenario, such as its name and its events."""
    with reading() as db:
        names = cases.names_in_scenario(db, scenario)
        everyone = db.scalar(select(func.count()).select_from(participants))
    key, basis = (scenario, *texts, translate(N_("Person {number}"))), hash((everyone, *names.items()))
    hidden, known = LABELS.get(key, ((), None))
    if known != basis:
        pseudonyms = Pseudonyms(
            names, translate, unnumbered=names_known_in(texts), code_names=code_names_among(names)
        )
        hidden = tuple(map(pseudonyms.hide, texts))
        LABELS[key] = hidden, basis
    return hidden


@dataclass(frozen=True, kw_only=True)
class Target:
    """Describes a case's target, who may never have written. One who `is_named` was chosen by a worker."""

    person: str
    name: str
    is_named: bool
    has_code_names: bool


@dataclass(frozen=True)
class ReadCase:
    """Holds a case as the role analysis read it at one revision."""

    revision: int
    read: ReadThread
    people: dict[str, str]
    target: Target | None


@dataclass
class Remembered:
    """Holds a scenario's cached work.

    `contents` tells when to read it all again, and `basis` when to find roles again.
    """

    contents: object
    extended: Lexicon
    cases: dict[str, ReadCase] = field(default_factory=dict)
    basis: object = None
    analysis: Analysis | None = None
    suggestions: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Scenario:
    """Holds a stored scenario with its roles. In `analysis`, a thread's key is its case's id.

    `marks` are by person, and `targets` by case.
    """

    name: str
    cases: Sequence[CaseSummary]
    analysis: Analysis
    marks: Mapping[str, Mark]
    targets: Mapping[str, Target]
    events: Sequence[KeyEvent]

    def named_in(self, person: str) -> list[str]:
        """Return the cases in which a worker has named this person as the target."""
        return [case_id for case_id, one in self.targets.items() if one.is_named and one.person == person]


def analyse_scored(
    scored: Sequence[tuple[Thread, Assessment]], *, scopes: Sequence[str] | None = None, seed: int = 0
) -> Analysis:
    """Find the roles in scored threads, keyed by position. An author is one person across a scope's threads."""
    extended = extended_insults(scored, pipeline.embed)
    threads = [read_thread(str(key), *pair, extended, {}) for key, pair in enumerate(scored)]
    people = {
        read.key: {
            message.author: f"{scope}:{message.author}" for message in read.thread.messages if message.author
        }
        for read, scope in zip(threads, scopes or [""] * len(threads), strict=True)
    }
    return analyse(threads, people, seed=seed)


def analyse_files(
    parsed_files: Sequence[ParsedFile], *, model: str | None, seed: int, progress: Progress
) -> tuple[list[Thread], Analysis]:
    """Find the roles in files, storing nothing. As in the workspace, an author's scope is a platform or a file."""
    threads = threads_in(parsed_files)
    if not any(thread.messages for thread in threads):
        raise InputError(
            N_("{file} has no messages, so there are no roles."), file=parsed_files[0].source.file
        )
    files = {id(thread): file for file in parsed_files for thread in file.threads}
    scopes = [
        author_scope(thread, file.source.hash, platform_wide=file.platform_ids)
        if (file := files.get(id(thread)))
        else author_scope(thread, "", platform_wide=True)
        for thread in threads
    ]
    if has_group_names(threads):
        threads = with_hurtful_names(pipeline.open_model(model), threads)
    # A batch's scores stand, unless another model is asked for.
    label = model and pipeline.model_version(model)
    usable = [file for file in parsed_files if all(label in (None, one.model) for one in file.assessments)]
    scored = list(zip(threads, assess_the_rest(threads, usable, model=model, progress=progress), strict=True))
    return threads, analyse_scored(scored, scopes=scopes, seed=seed)


def open_scenario(name: str, progress: Progress | None = None) -> Scenario:
    """Return a stored scenario with its roles. `progress` counts the cases that must be read anew.

    Its crowd is clustered the first time, and the clusters are kept until someone asks for `recluster`.
    """
    cases = sorted(list_cases(Filters(scenario=name)), key=lambda case: (case.first_seen, case.id))
    if not any(case.message_count for case in cases):
        raise InputError(N_("There is no scenario called {name} with messages in it."), name=name)
    memory = _up_to_date(name, cases, progress)
    with reading() as db:
        stored, events = scenarios.marks_in_scenario(db, name), scenarios.events(db, name)
        fitted = scenarios.clusters(db, name)
    people = {case.id: memory.cases[case.id].people for case in cases}
    marks = {_person(mark.on, people): mark for mark in stored}
    targets = {case.id: target for case in cases if (target := memory.cases[case.id].target)}
    named = {target.person for target in targets.values() if target.is_named}
    marks = {person: mark for person, mark in marks.items() if person not in named or mark.role == TARGET}
    kept = Clustering.from_json(fitted) if fitted else None
    basis = [case.revision for case in cases]
    analysis = memory.analysis
    if analysis is None or memory.basis != basis or analysis.clustering != kept:
        read = [memory.cases[case.id].read for case in cases]
        analysis = analyse(read, people, clustering=kept)
        if analysis.clustering and not kept:
            _keep(name, analysis.clustering)
        memory.analysis, memory.basis, memory.suggestions = analysis, basis, {}
    analysis = analysis.reassigned({person: mark.role for person, mark in marks.items()})
    return Scenario(name=name, cases=cases, analysis=analysis, marks=marks, targets=targets, events=events)


def recluster(name: str) -> None:
    """Cluster a scenario's people anew, as they are now. The clusters' names go, and workers' marks stay."""
    with writing() as db:
        scenarios.set_clusters(db, name, None)
    open_scenario(name)


def _keep(name: str, clustering: Clustering) -> None:
    with writing() as db:
        if scenarios.clusters(db, name) is None:
            scenarios.set_clusters(db, name, clustering.to_json())


def suggested_role(scenario: Scenario, person: str) -> str:
    """Return the role that the model gives a person, which is the one they have without a worker's mark.

    The analysis takes a named target as given, so for one of those it is done again without the naming.
    """
    if not (named_in := scenario.named_in(person)):
        return str(scenario.analysis.people.suggested[person])
    memory = _up_to_date(scenario.name, scenario.cases, None)
    if person not in memory.suggestions:
        read = {case.id: memory.cases[case.id] for case in scenario.cases}
        for case in map(load_case, named_in):
            overrules = replace(case.overrules, target=None)
            assessment = apply_overrules(case.thread, case.machine, overrules, case.people)
            read[case.summary.id] = _read(replace(case, assessment=assessment, overrules=overrules), memory)
        people = {case_id: one.people for case_id, one in read.items()}
        unnamed = analyse(
            [one.read for one in read.values()], people, clustering=scenario.analysis.clustering
        )
        memory.suggestions[person] = unnamed.people.suggested[person]
    return memory.suggestions[person]


def participant_features(name: str) -> pd.DataFrame:
    """Return the table that is clustered, without names, keys or the columns that no file fills."""
    return open_scenario(name).analysis.features.dropna(axis=1, how="all").reset_index(drop=True)


def cases_to_target(scenario: Scenario, person: str) -> list[CaseSummary]:
    """Return the cases whose target a person becomes on being confirmed as one.

    These are the cases that already show them as the target, since they may be a bystander in the others, or else
    all those in which they write.
    """
    shown = {case_id for case_id, target in scenario.targets.items() if target.person == person}
    chosen = shown or {on.case_id for on in _subjects(scenario, [person]) if on.kind == "author"}
    return [case for case in scenario.cases if case.id in chosen]


def confirm_role(scenario: Scenario, person: str, role: str, *, who: str) -> None:
    """Confirm a person's role, which Triage and reports then show beside their name.

    A target is named in their cases, just as on a case's page, and another role takes that naming back.
    """
    subjects = _subjects(scenario, [person])
    with reading() as db:
        authors = {
            case.id: next(author for author, own in cases.person_keys(db, case.id).items() if own == person)
            for case in (cases_to_target(scenario, person) if role == TARGET else ())
        }
    if authors:
        named = scenario.named_in(person)
        _rename_targets(scenario, {key: one for key, one in authors.items() if key not in named}, who)
    else:
        _rename_targets(scenario, dict.fromkeys(scenario.named_in(person)), who)
    with writing() as db:
        scenarios.clear_marks(db, subjects)
        marked = [on for on in subjects if not authors or on.case_id in authors]
        scenarios.set_marks(db, marked, role, confirmed=True, who=who)


def _rename_targets(scenario: Scenario, authors: Mapping[str, str | None], who: str) -> None:
    """Name a target in each of these cases, where None goes back to the model's."""
    if any(target.has_code_names for case_id, target in scenario.targets.items() if case_id in authors):
        raise InputError(N_("This would drop a target's code names. Change the target on the case's page."))
    for case in scenario.cases:
        if case.id in authors:
            name_target(case.id, authors[case.id], who=who, seen=case.revision)


def reassign_cluster(scenario: Scenario, cluster: int, role: str, *, who: str) -> None:
    """Give a cluster another role. Nobody has looked at each member, so this confirms and overrides no one's."""
    people = scenario.analysis.people
    confirmed = [person for person, mark in scenario.marks.items() if mark.confirmed]
    members = people.index[people.cluster == cluster].difference(confirmed)
    with writing() as db:
        scenarios.set_marks(db, _subjects(scenario, members), role, confirmed=False, who=who)


def restore_roles(scenario: Scenario, people: Collection[str], *, who: str) -> None:
    """Give these people the machine's suggested roles again, and their cases the machine's target."""
    _rename_targets(scenario, {case_id: None for one in people for case_id in scenario.named_in(one)}, who)
    with writing() as db:
        scenarios.clear_marks(db, _subjects(scenario, people))


def _up_to_date(name: str, cases: Sequence[CaseSummary], progress: Progress | None) -> Remembered:
    for gone in SCENARIOS.keys() - set(scenario_names()):
        SCENARIOS.pop(gone, None)
    contents = [(case.id, case.message_count, case.model) for case in cases]
    memory = SCENARIOS.get(name)
    known = memory.cases if memory and memory.contents == contents else {}
    stale = [case for case in cases if case.id not in known or known[case.id].revision != case.revision]
    loaded = []
    for done, case in enumerate(stale):
        if progress:
            progress(done, len(stale))
        loaded.append(load_case(case.id))
    if not (memory and known):
        scored = [(case.thread, case.assessment) for case in loaded]
        memory = Remembered(contents, extended_insults(scored, pipeline.embed))
    memory.cases |= {case.summary.id: _read(case, memory) for case in loaded}
    SCENARIOS[name] = memory
    return memory


def _read(case: Case, memory: Remembered) -> ReadCase:
    read = read_thread(case.summary.id, case.thread, case.assessment, memory.extended, case.overrules.flags)
    author, named, target = case.assessment.target, case.overrules.target, None
    if author:
        target = Target(
            person=case.people[author],
            name=case.names[author],
            is_named=named is not None,
            has_code_names=bool(named and named.code_names),
        )
    return ReadCase(case.summary.revision, read, dict(case.people), target)


def _person(on: MarkSubject, people: Mapping[str, Mapping[str, str]]) -> str:
    return (
        people[on.case_id].get(on.subject, "") if on.kind == "author" else comment_key(on.case_id, on.subject)
    )


def _subjects(scenario: Scenario, people: Collection[str]) -> list[MarkSubject]:
    messages = scenario.analysis.messages
    rows = messages.loc[messages.person.isin(people), ["thread", "author", "id"]].itertuples(index=False)
    subjects = (
        MarkSubject(case_id, "author", author) if author else MarkSubject(case_id, "comment", message_id)
        for case_id, author, message_id in rows
    )
    return list(dict.fromkeys(subjects))
