"""What people say of scenarios and of the roles in them."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "role_marks",
        sa.Column("case_id", sa.Text(), sa.ForeignKey("cases.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("kind", sa.Text(), primary_key=True),
        sa.Column("subject", sa.Text(), primary_key=True),
        sa.Column("role", sa.Text(), nullable=False),
        sa.Column("confirmed", sa.Boolean(), nullable=False),
        sa.Column("who", sa.Text(), nullable=False),
        sa.Column("at", sa.Float(), nullable=False),
    )
    op.create_table(
        "scenario_events",
        sa.Column("scenario", sa.Text(), primary_key=True),
        sa.Column("time", sa.DateTime(), primary_key=True),
        sa.Column("label", sa.Text(), primary_key=True),
    )
    op.create_table(
        "scenario_tags",
        sa.Column("scenario", sa.Text(), primary_key=True),
        sa.Column("factor", sa.Text(), primary_key=True),
        sa.Column("value", sa.Text(), nullable=False),
    )
