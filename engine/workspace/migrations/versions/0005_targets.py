"""Whom a case's abuse is aimed at, and standings that hold the whole verdict.

Standings follow from the other tables, so they start empty, and are worked out again after the upgrade.
"""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("grades", sa.Column("target", sa.Text()))
    op.add_column("scores", sa.Column("stance", sa.Text()))
    op.add_column("scores", sa.Column("aimed_at", sa.Text()))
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
