"""Keeps files and folders to their owner: by permission bits or, on Windows, by an access list."""

import sys
from contextlib import suppress
from pathlib import Path

# What Windows answers for FAT and exFAT disks, and for shares whose administrator alone sets permissions:
# an invalid function, access denied, not supported, and no security on the object.
_REFUSALS = (1, 5, 50, 1350)


def make_private(path: Path) -> None:
    """Shut other accounts out of a file, or out of a folder and all that it holds.

    On Windows, a disk or a share that takes no access list from us keeps its own rules.
    """
    if sys.platform != "win32":
        path.chmod(0o700 if path.is_dir() else 0o600)
        return
    _set_access_list(path)
    # Windows lets anyone through a closed folder to a file whose own list admits them.
    for inside in path.rglob("*"):
        # Locks and logs come and go.
        with suppress(FileNotFoundError):
            _set_access_list(inside)


def private_folder(path: Path) -> None:
    """Make a folder that only its owner can open. One that exists already keeps its permissions."""
    if sys.platform != "win32":
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
    elif not path.is_dir():
        # Given a mode, newer Pythons would set an access list of their own, even on a stick.
        path.mkdir(parents=True, exist_ok=True)
        _set_access_list(path)


def private_file(path: Path) -> None:
    """Make a new, empty file that only its owner can open, wherever it is moved on its disk."""
    path.touch(mode=0o600)
    if sys.platform == "win32":
        _set_access_list(path)


def _set_access_list(path: Path) -> None:
    import pywintypes
    import win32file
    import win32security as security

    # A stick is read on other computers, where the list would shut out its owner and no administrator.
    if win32file.GetDriveType(path.absolute().anchor) == win32file.DRIVE_REMOVABLE:
        return
    # In Windows' notation: full access, which a folder's new files and folders inherit, and nothing from above.
    entry = "(A;OICI;FA;;;{})" if path.is_dir() else "(A;;FA;;;{})"
    try:
        descriptor = security.ConvertStringSecurityDescriptorToSecurityDescriptor(
            "D:P" + "".join(map(entry.format, _own_accounts(path))), security.SDDL_REVISION_1
        )
        security.SetFileSecurity(str(path), security.DACL_SECURITY_INFORMATION, descriptor)
    except pywintypes.error as error:
        if error.winerror not in _REFUSALS:
            raise OSError(None, error.strerror, str(path), error.winerror) from error


def _own_accounts(path: Path) -> set[str]:
    """Return the ids of this user and of the file's owner, since a share may know the user by another account."""
    import win32api
    import win32security as security

    token = security.OpenProcessToken(win32api.GetCurrentProcess(), security.TOKEN_QUERY)
    user, _ = security.GetTokenInformation(token, security.TokenUser)
    owner = security.GetFileSecurity(
        str(path), security.OWNER_SECURITY_INFORMATION
    ).GetSecurityDescriptorOwner()
    return {security.ConvertSidToStringSid(account) for account in (user, owner) if account is not None}
