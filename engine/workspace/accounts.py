"""Who may use a team's dashboard, as `sign-in.toml` in the workspace says.

The file is read afresh for every page and download, so taking a name out works at once.
"""

import time
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from engine.errors import WorkspaceError
from engine.phrases import N_
from engine.workspace import database

Kind = Literal["worker", "researcher", "viewer"]
KIND_NAMES: Mapping[Kind, str] = {
    "worker": N_("Worker"),
    "researcher": N_("Researcher"),
    "viewer": N_("Viewer"),
}
LOOPBACK = ("localhost", "127.0.0.1", "::1")

# A running server stays locked if its file goes missing.
_SEEN: set[Path] = set()


@dataclass(frozen=True)
class Account:
    """Without sign-in there is one account, which has no name and is of every kind."""

    name: str | None
    kinds: frozenset[Kind]


SOLE_USER = Account(None, frozenset(KIND_NAMES))


class Provider(BaseModel):
    """Streamlit's own `[auth]` table, whose further keys pass through."""

    model_config = ConfigDict(extra="allow")

    redirect_uri: str
    cookie_secret: Annotated[str, Field(min_length=32)]
    client_id: str
    client_secret: str
    server_metadata_url: str

    @field_validator("redirect_uri", "server_metadata_url")
    @classmethod
    def _is_private(cls, address: str) -> str:
        parts = urlsplit(address)
        if not parts.hostname or parts.scheme not in (
            "https",
            "http" if parts.hostname in LOOPBACK else None,
        ):
            raise ValueError("it must start with https://")
        return address

    @field_validator("redirect_uri")
    @classmethod
    def _is_the_callback(cls, address: str) -> str:
        parts = urlsplit(address)
        if parts.path != "/oauth2callback":
            raise ValueError("its path must be /oauth2callback")
        # Browsers leave out the usual port, and Streamlit compares origins letter by letter.
        usual_port = ":443" if parts.scheme == "https" else ":80"
        if parts.netloc != parts.netloc.lower().removesuffix(usual_port):
            raise ValueError(f"its host must be in lower case and without {usual_port}")
        return address

    @property
    def origin(self) -> str:
        """The dashboard's address, as browsers know it."""
        return self.redirect_uri.removesuffix("/oauth2callback")


class Accounts(BaseModel):
    """The lists hold values of the `claim`: addresses, or the names of groups."""

    model_config = ConfigDict(extra="forbid")

    workers: list[str] = []
    researchers: list[str] = []
    viewers: list[str] = []
    claim: str = "email"
    hours: Annotated[float, Field(gt=0, le=720)] = 12


class Team(BaseModel):
    model_config = ConfigDict(extra="forbid")

    auth: Provider
    accounts: Accounts

    def account(self, claims: Mapping[str, Any], *, grace_hours: float = 0) -> Account | None:
        """None unless they signed in lately enough. Someone who is on no list gets an account of no kind."""
        listed = self.accounts
        ends = claims.get("iat", 0) + 3600 * (listed.hours + grace_hours)
        if claims.get("is_logged_in") is not True or time.time() > ends:
            return None
        # Some providers let anyone type any address.
        doubted = ("email",) if claims.get("email_verified") in (False, "false") else ()
        known = {name: value for name, value in claims.items() if value and name not in doubted}
        claim = known.get(listed.claim, [])
        values = set(map(_comparable, claim if isinstance(claim, list) else [claim]))
        lists: dict[Kind, list[str]] = {
            "worker": listed.workers,
            "researcher": listed.researchers,
            "viewer": listed.viewers,
        }
        kinds = frozenset(kind for kind, names in lists.items() if values & set(map(_comparable, names)))
        name = claim if isinstance(claim, str) else known.get("email", claims["sub"])
        return Account(_comparable(name), kinds)


def settings_file() -> Path:
    return database.folder() / "sign-in.toml"


def is_on() -> bool:
    if settings_file().exists():
        _SEEN.add(settings_file())
    return settings_file() in _SEEN


def team() -> Team | None:
    """None where there is no sign-in."""
    if not is_on():
        return None
    try:
        return Team.model_validate(tomllib.loads(settings_file().read_text(encoding="utf-8-sig")))
    except ValidationError as error:
        # Only the place and the rule are told, since the value may be a secret.
        first = error.errors()[0]
        cause = f"{'.'.join(map(str, first['loc']))}: {first['msg'].removeprefix('Value error, ')}"
    except OSError as error:
        cause = str(error.strerror)
    except ValueError as error:
        cause = str(error)
    raise WorkspaceError(
        N_("Nobody can sign in until {file} is mended: {cause}."), file=settings_file().name, cause=cause
    )


def _comparable(value: object) -> str:
    """Only ASCII letters lose their case: Unicode's rules would make look-alike addresses equal."""
    return str(value).strip().encode().lower().decode()
