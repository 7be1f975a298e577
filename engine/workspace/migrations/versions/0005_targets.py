"""Adds whom a case's abuse is aimed at, standings that hold the whole verdict, and merges that can be undone.

Standings follow from the other tables, so they start empty, and are worked out again after the upgrade.
"""

import json
from datetime import datetime

import sqlalchemy as sa
from alembic import op

from engine.text import fold
from engine.threads import Message
from engine.workspace.cases import fingerprint, folded_names, loose_fingerprint, new_key

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    _add_merges()
    _add_targets_and_arrivals()
    _add_pupils()
    _add_actions()
    _add_labelling()
    _forget_deleted_authors()
    _separate_namesakes()
    _refresh_lookups()
    _drop_unmeant_flags()
    _name_confirmed_targets()
    op.add_column("grades", sa.Column("target", sa.Text()))
    op.add_column("scores", sa.Column("stance", sa.Text()))
    op.add_column("scores", sa.Column("aimed_at", sa.Text()))
    op.add_column("scores", sa.Column("behaviours", sa.JSON()))
    op.create_table(
        "scenario_clusters",
        sa.Column("scenario", sa.Text(), primary_key=True),
        sa.Column("fitted", sa.JSON(), nullable=False),
    )
    op.drop_table("standings")
    op.create_table(
        "standings",
        sa.Column("case_id", sa.Text(), sa.ForeignKey("cases.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("grade", sa.Text(), nullable=False),
        sa.Column("severity", sa.Text()),
        sa.Column("priority", sa.Float()),
        sa.Column("urgent", sa.Boolean(), nullable=False),
        sa.Column("target", sa.Text()),
        sa.Column("cues", sa.Text(), nullable=False),
        sa.Column("flagged_count", sa.Integer(), nullable=False),
        sa.Column("quoted_position", sa.Integer()),
        sa.Column("probabilities", sa.JSON()),
        sa.Column("reasons", sa.JSON(), nullable=False),
        sa.Column("corrections", sa.JSON(), nullable=False),
    )


def _add_merges() -> None:
    def case(name: str, *, primary_key: bool = True) -> sa.Column[str]:
        reference = sa.ForeignKey("cases.id", ondelete="CASCADE")
        return sa.Column(name, sa.Text(), reference, primary_key=primary_key, nullable=False)

    asked = op.get_bind().execute(sa.text("SELECT case_id, earlier_id, shared FROM twins")).mappings().all()
    op.drop_table("twins")
    twins = op.create_table(
        "twins",
        case("case_id"),
        case("earlier_id"),
        *(sa.Column(name, sa.Integer(), nullable=False) for name in ("shared", "renamed", "shift")),
        sa.Column("answer", sa.Text()),
    )
    op.create_index("ix_twins_earlier_id", "twins", ["earlier_id"])
    op.bulk_insert(twins, [{**row, "renamed": 0, "shift": 0} for row in asked])
    op.create_table(
        "merges",
        sa.Column("id", sa.Integer(), primary_key=True),
        case("case_id", primary_key=False),
        sa.Column("at", sa.Float(), nullable=False),
        sa.Column("other_id", sa.Text()),
        sa.Column("file", sa.Text(), nullable=False),
        sa.Column("same_file", sa.Boolean(), nullable=False),
        sa.Column("added", sa.Integer(), nullable=False),
        sa.Column("aliases", sa.JSON(), nullable=False),
        sa.Column("snapshot", sa.LargeBinary(), nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_merges_case_id", "merges", ["case_id"])


def _add_actions() -> None:
    for name in ("group", "outcome", "bullying_kind"):
        op.add_column("cases", sa.Column(name, sa.Text()))
    op.add_column("cases", sa.Column("review_on", sa.Date()))
    op.create_table(
        "actions",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("case_id", sa.Text(), sa.ForeignKey("cases.id", ondelete="CASCADE"), nullable=False),
        sa.Column("what", sa.Text(), nullable=False),
        sa.Column("who", sa.Text(), nullable=False),
        sa.Column("due", sa.Date(), nullable=False),
        sa.Column("done_at", sa.Float()),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_actions_case_id", "actions", ["case_id"])


def _add_labelling() -> None:
    def part_of(name: str, table: str, *, primary_key: bool = False, index: bool = True) -> sa.Column[str]:
        reference = sa.ForeignKey(f"{table}.id", ondelete="CASCADE")
        return sa.Column(name, sa.Text(), reference, primary_key=primary_key, nullable=False, index=index)

    def place() -> tuple[sa.Column[str], sa.Column[int]]:
        return sa.Column("set_id", sa.Text(), primary_key=True), sa.Column(
            "position", sa.Integer(), primary_key=True
        )

    op.create_table(
        "labelling_sets",
        sa.Column("id", sa.Text(), primary_key=True),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("owner", sa.Text()),
        sa.Column("shared_with", sa.JSON(), nullable=False),
        sa.Column("sorted_by", sa.Text()),
        *(sa.Column(name, sa.Float(), nullable=False) for name in ("created", "last_activity")),
    )
    op.create_table(
        "labelling_threads",
        sa.Column("id", sa.Text(), primary_key=True),
        part_of("set_id", "labelling_sets"),
        sa.Column("platform", sa.Text()),
    )
    op.create_table(
        "labelling_cases",
        part_of("case_id", "cases", primary_key=True, index=False),
        part_of("thread_id", "labelling_threads", primary_key=True),
    )
    op.create_table(
        "labelling_messages",
        *place(),
        part_of("thread_id", "labelling_threads"),
        sa.Column("first", sa.Integer(), nullable=False),
        sa.Column("parent", sa.Integer()),
        sa.Column("certainty", sa.Float()),
        sa.Column("disclosed", sa.Boolean(), nullable=False),
        sa.Column("record", sa.JSON(), nullable=False),
    )
    op.create_table(
        "labelling_answers",
        *place(),
        sa.Column("settles", sa.Boolean(), primary_key=True),
        sa.Column("rater", sa.Text(), primary_key=True),
        sa.Column("answer", sa.Text(), nullable=False),
        sa.Column("at", sa.Float(), nullable=False),
        sa.ForeignKeyConstraint(
            ["set_id", "position"],
            ["labelling_messages.set_id", "labelling_messages.position"],
            ondelete="CASCADE",
        ),
    )


def _add_pupils() -> None:
    op.create_table(
        "pupils",
        sa.Column("person", sa.Text(), primary_key=True),
        sa.Column("names", sa.JSON(), nullable=False),
        sa.Column("summary", sa.Text(), nullable=False),
    )
    worrying = sa.text("(flagged OR cues != '')")
    op.create_index("ix_scores_worrying", "scores", ["case_id", "position"], sqlite_where=worrying)
    op.add_column("participants", sa.Column("folded", sa.Text()))
    run = op.get_bind().exec_driver_sql
    rows = run("SELECT rowid, name, author FROM participants")
    if values := [(folded_names(row.name, row.author), row.rowid) for row in rows]:
        run("UPDATE participants SET folded = ? WHERE rowid = ?", values)


def _add_targets_and_arrivals() -> None:
    def case() -> sa.Column[str]:
        return sa.Column(
            "case_id", sa.Text(), sa.ForeignKey("cases.id", ondelete="CASCADE"), primary_key=True
        )

    op.add_column("cases", sa.Column("own_title", sa.Text()))
    op.add_column("cases", sa.Column("danger_since", sa.Float()))
    op.create_table("arrivals", case(), sa.Column("subject", sa.Text(), primary_key=True))
    op.create_table(
        "targets",
        case(),
        sa.Column("author", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("code_names", sa.JSON(), nullable=False),
    )


def _forget_deleted_authors() -> None:
    """Make Reddit's "[deleted]" nobody: it stands for every account that is gone."""
    run = op.get_bind().exec_driver_sql
    query = (
        "SELECT case_id, markers FROM threads JOIN participants USING (case_id) WHERE author = '[deleted]'"
    )
    for case_id, written in run(query).all():
        markers = [
            one | {"author": None} if one["author"] == "[deleted]" else one for one in json.loads(written)
        ]
        run(
            "UPDATE threads SET markers = ? WHERE case_id = ?",
            (json.dumps(markers, ensure_ascii=False), case_id),
        )
    run("UPDATE messages SET author = NULL WHERE author = '[deleted]'")
    run("DELETE FROM participants WHERE author = '[deleted]'")
    run("DELETE FROM accounts WHERE author = '[deleted]'")


def _separate_namesakes() -> None:
    """Give each Messenger chat its own accounts. One that a worker linked to another stays that person."""
    run = op.get_bind().exec_driver_sql
    linked = {row[0] for row in run("SELECT person FROM accounts GROUP BY person HAVING count(*) > 1")}
    seen: set[str] = set()
    run("UPDATE cases SET scope = scope || ':' || thread_id WHERE platform IN ('messenger', 'instagram')")
    appearances = run(
        "SELECT case_id, cases.scope, participants.author, person FROM participants "
        "JOIN cases ON cases.id = case_id JOIN accounts ON accounts.id = account_id "
        "WHERE platform IN ('messenger', 'instagram') ORDER BY first_seen"
    ).all()
    for case_id, scope, author, person in appearances:
        own = new_key() if person in seen and person not in linked else person
        seen.add(person)
        run("INSERT OR IGNORE INTO accounts (scope, author, person) VALUES (?, ?, ?)", (scope, author, own))
        run(
            "UPDATE participants SET account_id = (SELECT id FROM accounts WHERE scope = ? AND author = ?) "
            "WHERE case_id = ? AND author = ?",
            (scope, author, case_id, author),
        )
    run("DELETE FROM accounts WHERE id NOT IN (SELECT account_id FROM participants)")


def _name_confirmed_targets() -> None:
    """Make the participant whom a worker last confirmed in the role of target their case's named target."""
    op.execute(
        """
        INSERT OR REPLACE INTO targets (case_id, author, name, code_names)
        SELECT case_id, author, name, '[]' FROM role_marks JOIN participants USING (case_id)
        WHERE kind = 'author' AND subject = author AND role = 'target' AND confirmed ORDER BY at
        """
    )


def _drop_unmeant_flags() -> None:
    """Drop the "not abusive" verdicts that were stored only because a worker changed a message's cues.

    The first release saved the flag with every change of cues. It was the worker's own verdict only if the message
    had been flagged, or if they saved it alone. The log keeps its entries.
    """
    op.execute(
        """
        DELETE FROM overrules WHERE kind = 'flag' AND value = 'not_flagged'
        AND NOT EXISTS (
            SELECT 1 FROM messages JOIN scores USING (case_id, position)
            WHERE case_id = overrules.case_id AND messages.id = overrules.subject AND scores.flagged
        )
        AND NOT EXISTS (
            SELECT 1 FROM events AS flag
            WHERE case_id = overrules.case_id AND subject = overrules.subject AND kind = 'flag'
            AND (value = 'flagged' OR NOT EXISTS (
                SELECT 1 FROM events AS cues
                WHERE cues.id = flag.id + 1 AND cues.kind = 'cues'
                AND cues.case_id = flag.case_id AND cues.subject = flag.subject
            ))
        )
        """
    )


def _refresh_lookups() -> None:
    """Work out again what search and matching look messages up by. Search now folds fancy letters too."""
    op.add_column("messages", sa.Column("loose_fingerprint", sa.Integer()))
    run = op.get_bind().exec_driver_sql
    for case_id, names in run("SELECT id, folded FROM cases").all():
        if fold(names) != names:
            run("UPDATE cases SET folded = ? WHERE id = ?", (fold(names), case_id))
        values = []
        for row in run("SELECT rowid, author, time, text FROM messages WHERE case_id = ?", (case_id,)).all():
            time = datetime.fromisoformat(row.time) if row.time else None
            message = Message(id="", text=row.text, author=row.author, time=time)
            values.append((fold(row.text), fingerprint(message), loose_fingerprint(message), row.rowid))
        if values:
            run(
                "UPDATE messages SET folded = ?, fingerprint = ?, loose_fingerprint = ? WHERE rowid = ?",
                values,
            )
    op.create_index("ix_messages_loose_fingerprint", "messages", ["loose_fingerprint"])
