"""The log of who saw or took a case, and whose a job is."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.add_column("jobs", sa.Column("owner", sa.Text()))
    op.create_table(
        "accesses",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("at", sa.Float(), nullable=False),
        sa.Column("who", sa.Text(), nullable=False),
        sa.Column("action", sa.Text(), nullable=False),
        sa.Column("case_id", sa.Text(), nullable=False),
    )
    op.create_index("ix_accesses_case_id", "accesses", ["case_id"])
    for change in ("UPDATE", "DELETE"):
        op.execute(
            f"CREATE TRIGGER accesses_refuse_{change.lower()} BEFORE {change} ON accesses "
            "BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END"
        )
