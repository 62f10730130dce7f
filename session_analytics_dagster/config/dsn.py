"""Store addresses. An address may hold a password, so no message repeats one."""

import os
from pathlib import Path
from urllib.parse import quote, unquote

_DRIVERS = {
    "sqlite": "sqlite",
    "sqlite+pysqlite": "sqlite",
    "postgres": "postgresql+psycopg",
    "postgresql": "postgresql+psycopg",
    "postgresql+psycopg": "postgresql+psycopg",
}
_REMEDY = "Write sqlite:////absolute/path/store.db or postgresql://user:password@host:5432/database"


def sqlite_dsn(file: Path) -> str:
    return "sqlite:///" + quote(file.as_posix(), safe="/: ")


def has_known_scheme(text: str) -> bool:
    return text.partition("://")[0].lower() in _DRIVERS


def normalise_dsn(text: str) -> str:
    """The SQLAlchemy URL for what a person wrote. Empty text stays empty, and stands for the default store."""
    text = text.strip()
    if not text:
        return ""
    scheme, separator, rest = text.partition("://")
    driver = _DRIVERS.get(scheme.lower()) if separator else None
    if driver is None:
        raise ValueError(f"it is not a SQLite or PostgreSQL URL. {_REMEDY}")
    if driver != "sqlite":
        return _checked(f"{driver}://{rest}")
    location, mark, query = rest.partition("?")
    if not location.startswith("/") or location in ("/", "/:memory:"):
        raise ValueError(f"the SQLite URL names no file. {_REMEDY}")
    # Absolute, so that Dagster's processes open the same file whatever folder they start in.
    dsn = sqlite_dsn(Path(os.path.expanduser(unquote(location[1:]))).absolute()) + mark + query
    return _checked(dsn) if query or "%00" in dsn else dsn


def _checked(dsn: str) -> str:
    """SQLAlchemy's own refusals quote the part that it could not read, which may be of the password."""
    from sqlalchemy import make_url
    from sqlalchemy.exc import ArgumentError

    try:
        url = make_url(dsn)
        url.get_dialect()().create_connect_args(url)
        is_sound = "@" not in (url.host or "") and "\0" not in (url.database or "")
    except (ValueError, TypeError, ArgumentError):
        is_sound = False
    if not is_sound:
        raise ValueError(f"it is malformed. {_REMEDY}, with an @ in the password as %40")
    return dsn
