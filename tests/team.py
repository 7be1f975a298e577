"""A workspace with sign-in, and its people's claims."""

import time

from engine.workspace import accounts

SECRET = "zebra" * 8


def turn_on_sign_in(
    *,
    origin="https://upstander.example.org",
    provider="https://id.example.org",
    workers=("wen@example.org", "wyn@example.org"),
    more="",
):
    path = accounts.settings_file()
    path.parent.mkdir(exist_ok=True)
    path.write_text(
        f"""
        [auth]
        redirect_uri = "{origin}/oauth2callback"
        cookie_secret = "{SECRET}"
        client_id = "upstander"
        client_secret = "shared"
        server_metadata_url = "{provider}/.well-known/openid-configuration"

        [accounts]
        workers = {list(workers)}
        researchers = ["rei@example.org", "ren@example.org"]
        viewers = ["vy@example.org"]
        {more}
        """,
        encoding="utf-8",
    )
    return path


def claims(name, **changes):
    address = {"email": f"{name}@example.org", "email_verified": True}
    return {"is_logged_in": True, "sub": name, "iat": time.time()} | address | changes
