"""Decides who may use a team's dashboard, from `sign-in.toml` in the workspace.

The file is read afresh for every page, click and download, so taking a name out works at once.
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
# For this long after a sign-in runs out, what the person was typing is still saved.
GRACE_HOURS = 1

# A running server stays locked if its file goes missing.
_SEEN: set[Path] = set()


@dataclass(frozen=True)
class Account:
    """Describes a person who uses the dashboard.

    Without sign-in there is one account, which has no name and is of every kind. `unverified` is the address
    that the lists would be searched for, if only the provider had verified it. `missing_claim` is the claim that
    the lists hold, if the provider didn't send it at all.
    """

    name: str | None
    kinds: frozenset[Kind]
    unverified: str | None = None
    missing_claim: str | None = None


SOLE_USER = Account(None, frozenset(KIND_NAMES))


class Provider(BaseModel):
    """Holds the OpenID Connect settings. This is Streamlit's `[auth]` table, so further keys pass through."""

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
        """Return the dashboard's address, as browsers know it."""
        return self.redirect_uri.removesuffix("/oauth2callback")


class Accounts(BaseModel):
    """Lists who has each kind of account, by their values of the `claim`: addresses, or names of groups."""

    model_config = ConfigDict(extra="forbid")

    workers: list[str] = []
    researchers: list[str] = []
    viewers: list[str] = []
    claim: str = "email"
    hours: Annotated[float, Field(gt=0, le=720)] = 12


class Team(BaseModel):
    """Holds the contents of `sign-in.toml`."""

    model_config = ConfigDict(extra="forbid")

    auth: Provider
    accounts: Accounts

    def account(self, claims: Mapping[str, Any], *, grace_hours: float = 0) -> Account | None:
        """Return the account for a sign-in's claims, or None if there is no sign-in or it has run out.

        Someone who is on no list gets an account of no kind.
        """
        listed = self.accounts
        ends = claims.get("iat", 0) + 3600 * (listed.hours + grace_hours)
        if claims.get("is_logged_in") is not True or time.time() > ends:
            return None
        # Some providers let anyone type any address or number, and don't say that it is unverified.
        doubted = [
            name for name in ("email", "phone_number") if claims.get(f"{name}_verified") not in (True, "true")
        ]
        known = {name: value for name, value in claims.items() if value and name not in doubted}
        claim = known.get(listed.claim, [])
        values = set(map(comparable, claim if isinstance(claim, list) else [claim]))
        lists: dict[Kind, list[str]] = {
            "worker": listed.workers,
            "researcher": listed.researchers,
            "viewer": listed.viewers,
        }
        kinds = frozenset(kind for kind, names in lists.items() if values & set(map(comparable, names)))
        name = claim if isinstance(claim, str) else known.get("email", claims["sub"])
        sent = claims.get(listed.claim)
        unverified = sent if sent and listed.claim in doubted else None
        return Account(comparable(name), kinds, unverified, listed.claim if sent in (None, "") else None)


def settings_file() -> Path:
    """Return the path of the file that sets up sign-in."""
    return database.folder() / "sign-in.toml"


def is_on() -> bool:
    """Return whether the workspace has sign-in, or has had it since this process started."""
    if settings_file().exists():
        _SEEN.add(settings_file())
    return settings_file() in _SEEN


def team() -> Team | None:
    """Read the sign-in settings, or return None if the workspace has no sign-in."""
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


def comparable(value: object) -> str:
    """Put a value's ASCII letters in lower case. Unicode's rules would make look-alike addresses equal."""
    return str(value).strip().encode().lower().decode()
