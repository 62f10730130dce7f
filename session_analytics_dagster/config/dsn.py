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
        return f"{driver}://{rest}"
    location, mark, query = rest.partition("?")
    if not location.startswith("/") or location in ("/", "/:memory:"):
        raise ValueError(f"the SQLite URL names no file. {_REMEDY}")
    # Absolute, so that Dagster's processes open the same file whatever folder they start in.
    return sqlite_dsn(Path(os.path.expanduser(unquote(location[1:]))).absolute()) + mark + query
