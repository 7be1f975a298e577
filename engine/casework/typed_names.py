"""Hides names in what workers type, such as the name of a scenario or a role, and numbers the workers.

Such a label belongs to no one case, so it may name anyone in the workspace.
"""

from collections.abc import Iterable, Mapping, Sequence

from sqlalchemy import and_, func, select, true

from engine.phrases import N_, Translate
from engine.workspace.database import reading
from engine.workspace.schema import accounts, among, events, participants, pupils, targets


def worker_names() -> list[str]:
    """Return everyone who has acted on a case or been given one or an action, in order of first appearance."""
    acted = select(func.min(events.c.id), events.c.who).group_by(events.c.who)
    assigned = (
        select(func.min(events.c.id), events.c.value).filter_by(kind="assignment").group_by(events.c.value)
    )
    owner = func.substr(events.c.value, func.instr(events.c.value, " ") + 1)
    given = select(func.min(events.c.id), owner).where(events.c.kind.in_(["action", "action_changed"]))
    with reading() as db:
        found = (row for query in (acted, assigned, given.group_by(owner)) for row in db.execute(query))
        rows = sorted(found, key=lambda row: row[0])
    return list(dict.fromkeys(name for _, name in rows if name))


def names_known_in(texts: Iterable[str]) -> set[str]:
    """Return the parts of participants' and workers' names that these texts use as names."""
    from engine.privacy.known_names import used_as_names

    if not (text := "\n".join(texts)):
        return set()
    typed = func.json_each(pupils.c.names).table_valued("value")
    # Each query answers with one string, which is taken apart again only once it has changed.
    queries = (
        select(func.group_concat(participants.c.name.distinct())),
        select(func.group_concat(typed.c.value, "\n")).join_from(pupils, typed, true()),
    )
    with reading() as db:
        names = [db.scalar(query) or "" for query in queries]
    return used_as_names([*names, *worker_names()], text)


def code_names_among(names: Mapping[str, str] | None = None) -> set[str]:
    """Return the code names that workers gave to these people by author, or else to anyone.

    They may have been given in any case, and under any of a person's accounts.
    """
    query = select(targets.c.code_names).distinct()
    if names:
        people, linked = {*names, *names.values()}, accounts.alias()
        theirs = (
            select(linked.c.id)
            .select_from(participants.join(accounts).join(linked, linked.c.person == accounts.c.person))
            .where(participants.c.case_id == targets.c.case_id, participants.c.author == targets.c.author)
            .where(among(linked.c.author, people))
        )
        query = query.where(among(targets.c.name, people) | theirs.exists())
    with reading() as db:
        codes = {code for own in db.scalars(query) for code in own}
    # A nickname without a capital may be an everyday word or an emoji, which no search for names would find.
    return codes | {
        name for own in _record_names_among(names).values() for name in own if not name[0].isupper()
    }


def other_names_of(names: Mapping[str, str]) -> dict[str, list[str]]:
    """Return what else these people are called, by author: on their records, and in their linked accounts."""
    if not names:
        return {}
    linked = accounts.alias()
    tables = accounts.join(linked, and_(linked.c.person == accounts.c.person, linked.c.id != accounts.c.id))
    # An outer join makes SQLite start from the few linked accounts, and not from every participant.
    query = select(accounts.c.author, linked.c.author, participants.c.name).select_from(
        tables.outerjoin(participants, participants.c.account_id == linked.c.id)
    )
    found = _record_names_among(names)
    with reading() as db:
        for author, *others in db.execute(query.where(among(accounts.c.author, names)).distinct()):
            found.setdefault(author, []).extend(filter(None, others))
    return found


def _record_names_among(names: Mapping[str, str] | None = None) -> dict[str, list[str]]:
    """Return the names that workers typed on the records of these people by author, or else on anyone's."""
    query = select(accounts.c.author, pupils.c.names).join_from(
        pupils, accounts, accounts.c.person == pupils.c.person
    )
    found: dict[str, list[str]] = {}
    with reading() as db:
        for row in db.execute(query.where(among(accounts.c.author, names)) if names else query):
            found.setdefault(row.author, []).extend(row.names)
    return found


def hide_typed_names(texts: Sequence[str], translate: Translate = N_) -> list[str]:
    """Return each text with the workspace's people, and whatever else looks like a name, replaced by a label."""
    from engine.privacy.pseudonyms import Pseudonyms

    pseudonyms = Pseudonyms({}, translate, unnumbered=names_known_in(texts), code_names=code_names_among())
    return list(map(pseudonyms.hide, texts))


def hide_people_in_groups(groups: Sequence[str], translate: Translate = N_) -> list[str]:
    """Return groups' names with the workspace's people replaced by a label. The classes and schools in them stay."""
    if not (names := names_known_in(groups)):
        return list(groups)
    from engine.privacy.identifiers import find_identifiers
    from engine.privacy.known_names import NameFinder

    finder, label, hidden = NameFinder(("", name) for name in sorted(names)), translate(N_("name")), []
    for group in groups:
        places = {at for start, end, _ in find_identifiers(group, []) for at in range(start, end)}
        for start, end, _ in reversed(finder.find(group)):
            if not places.issuperset(range(start, end)):
                group = f"{group[:start]}[{label}]{group[end:]}"
        hidden.append(group)
    return hidden


def told_apart(labels: Iterable[str]) -> list[str]:
    """Give each repeated label its place in the list, since hiding names can make two labels equal."""
    apart: list[str] = []
    for label in labels:
        apart.append(f"{label} ({len(apart) + 1})" if label in apart else label)
    return apart
