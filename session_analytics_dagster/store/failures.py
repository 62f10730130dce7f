"""Turns a database driver's errors into messages with a remedy. A driver's own text can quote stored rows."""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy.exc import DBAPIError

from session_analytics_dagster.domain.errors import AnalyticsError

_DAMAGED = "is damaged or is not a database. It was left untouched; restore a backup, or set CCT_SA_DB to a new file"
_FULL = "has no disk space left. Nothing was lost; free some space and run the command again"
_NOT_WRITABLE = "cannot be written. Check the permissions of the file and its folder"
# Keyed by the start of SQLite's error name or PostgreSQL's SQLSTATE.
_EXPLANATIONS = {
    "SQLITE_NOTADB": _DAMAGED,
    "SQLITE_CORRUPT": _DAMAGED,
    "SQLITE_FULL": _FULL,
    "SQLITE_READONLY": _NOT_WRITABLE,
    "SQLITE_CANTOPEN": _NOT_WRITABLE,
    "SQLITE_IOERR": "could not be read or written. Check the disk and its free space, then run the command again",
    "SQLITE_BUSY": "is locked by another program. Close that program and run the command again",
    "53100": _FULL,
    "42501": "refused this user. Grant it the right to create and write tables",
    "57P": "was shut down. Nothing was lost; start it and run the command again",
}
_UNREACHABLE = "cannot be reached. Check that the server runs, and the host, database, user and password in CCT_SA_DB"


class StoreError(AnalyticsError):
    """The database could not do what was asked."""


@contextmanager
def explained_failures(location: str, subject: str = "The store") -> Iterator[None]:
    try:
        yield
    except Exception as error:
        cause = error.orig if isinstance(error, DBAPIError) else error
        if not (hasattr(cause, "sqlite_errorname") or hasattr(cause, "sqlstate")):
            raise
        raise StoreError(f"{subject} at {location} {_explanation(cause)}.") from None


def damaged_store(location: str) -> StoreError:
    return StoreError(f"The store at {location} {_DAMAGED}.")


def is_damage(cause: object) -> bool:
    return _explanation(cause) == _DAMAGED


def _explanation(cause: object) -> str:
    code: str | None = getattr(cause, "sqlite_errorname", None) or getattr(cause, "sqlstate", None)
    if code is None:
        return _UNREACHABLE
    known = (text for prefix, text in _EXPLANATIONS.items() if code.startswith(prefix))
    return next(known, f"refused a statement ({type(cause).__name__}, {code}). Run `session-analytics doctor`")
