"""Alembic migrations. Each file in `versions/` starts with its revision: 0001, 0002 and so on."""

from pathlib import Path

from sqlalchemy import Connection, inspect

from engine.errors import WorkspaceError
from engine.phrases import N_

FOLDER = Path(__file__).parent
REVISIONS = sorted(path.name[:4] for path in FOLDER.glob("versions/[0-9]*.py"))


def revision_of(db: Connection) -> str | None:
    """Return the migration that a database is at, or None if it has had none."""
    if not inspect(db).has_table("alembic_version"):
        return None
    return db.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()


def upgrade(db: Connection) -> None:
    """Migrate a database to the latest revision, and refuse one that a newer Upstander saved."""
    from alembic import command
    from alembic.config import Config

    if revision_of(db) not in (None, *REVISIONS):
        raise WorkspaceError(N_("This workspace was saved by a newer Upstander, so update Upstander first."))
    config = Config(attributes={"connection": db})
    config.set_main_option("script_location", str(FOLDER).replace("%", "%%"))
    command.upgrade(config, "head")
