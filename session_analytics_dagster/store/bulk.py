"""Writes many rows at the driver's speed. Rows are tuples of plain values, in the order of `columns`."""

import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, TypeVar

from sqlalchemy import Connection, Table

T = TypeVar("T")
Row = tuple[Any, ...]

# Without an adapter, sqlite3 searches for one each time it binds None or a bool, which doubles the time of an insert.
sqlite3.register_adapter(bool, bool)
sqlite3.register_adapter(type(None), {None: None}.get)


def chunks(items: Iterable[T], size: int = 5000) -> Iterator[list[T]]:
    """The default size keeps an `IN` list under both databases' limits on parameters."""
    remaining = iter(items)
    while chunk := list(islice(remaining, size)):
        yield chunk


def insert_rows(connection: Connection, table: Table, columns: Sequence[str], rows: list[Row]) -> None:
    if not rows:
        return
    if connection.dialect.name == "sqlite":
        connection.exec_driver_sql(_insert_statement(connection, table, columns), rows)
        return
    cursor: Any = connection.connection.cursor()
    with cursor, cursor.copy(f"COPY {table.name} ({_names(columns)}) FROM STDIN") as copy:
        for row in rows:
            copy.write_row(row)


def upsert_rows(connection: Connection, table: Table, columns: Sequence[str], rows: list[Row]) -> None:
    """Inserts rows, or updates the named columns of those whose primary key is taken."""
    if not rows:
        return
    keys = [column.name for column in table.primary_key]
    changes = ", ".join(f'"{name}" = excluded."{name}"' for name in columns if name not in keys)
    action = f"UPDATE SET {changes}" if changes else "NOTHING"
    statement = f"{_insert_statement(connection, table, columns)} ON CONFLICT ({_names(keys)}) DO {action}"
    connection.exec_driver_sql(statement, rows)


def update_rows(connection: Connection, table: Table, columns: Sequence[str], rows: list[Row]) -> None:
    """Each row holds the new values of `columns`, then the primary key."""
    if not rows:
        return
    mark = _placeholder(connection)
    changes = ", ".join(f'"{name}" = {mark}' for name in columns)
    key = " AND ".join(f'"{column.name}" = {mark}' for column in table.primary_key)
    connection.exec_driver_sql(f"UPDATE {table.name} SET {changes} WHERE {key}", rows)


def _insert_statement(connection: Connection, table: Table, columns: Sequence[str]) -> str:
    marks = ", ".join([_placeholder(connection)] * len(columns))
    return f"INSERT INTO {table.name} ({_names(columns)}) VALUES ({marks})"


def _names(columns: Sequence[str]) -> str:
    return ", ".join(f'"{name}"' for name in columns)


def _placeholder(connection: Connection) -> str:
    return "?" if connection.dialect.name == "sqlite" else "%s"
