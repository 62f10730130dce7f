"""Reads many rows at the driver's speed."""

from contextlib import closing
from typing import Any

from sqlalchemy import Connection, Executable


def plain_rows(connection: Connection, query: Executable) -> list[tuple[Any, ...]]:
    """Tuples as the driver gives them, so a boolean from SQLite is 0 or 1."""
    with closing(connection.execute(query)) as result:
        return list(result.cursor.fetchall())
