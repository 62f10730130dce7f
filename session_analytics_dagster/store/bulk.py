"""Writes many rows at the driver's speed. Rows are tuples of plain values, in the order of `columns`."""

import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from operator import itemgetter
from typing import Any, TypeVar

from sqlalchemy import Connection, Table

T = TypeVar("T")
Row = tuple[Any, ...]
# Below this, making a temporary table costs more than it saves.
STAGED_FROM_ROWS = 100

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
    _copy(connection, table.name, columns, rows)


def upsert_rows(connection: Connection, table: Table, columns: Sequence[str], rows: list[Row]) -> None:
    """Inserts rows, or updates the named columns of those whose primary key is taken."""
    if not rows:
        return
    keys = [column.name for column in table.primary_key]
    changes = ", ".join(f'"{name}" = excluded."{name}"' for name in columns if name not in keys)
    action = f"UPDATE SET {changes}" if changes else "NOTHING"
    on_conflict = f"ON CONFLICT ({_names(keys)}) DO {action}"
    if not _is_worth_staging(connection, rows):
        connection.exec_driver_sql(f"{_insert_statement(connection, table, columns)} {on_conflict}", rows)
        return
    with _staged(connection, table, columns, rows):
        connection.exec_driver_sql(f"INSERT INTO {table.name} ({_names(columns)}) TABLE staged {on_conflict}")


def update_rows(connection: Connection, table: Table, columns: Sequence[str], rows: list[Row]) -> None:
    """Each row holds the new values of `columns`, then the primary key."""
    if not rows:
        return
    if _is_worth_staging(connection, rows):
        keys = table.primary_key.columns.keys()
        changes = ", ".join(f'"{name}" = staged."{name}"' for name in columns)
        key = " AND ".join(f'{table.name}."{name}" = staged."{name}"' for name in keys)
        with _staged(connection, table, [*columns, *keys], rows):
            connection.exec_driver_sql(f"UPDATE {table.name} SET {changes} FROM staged WHERE {key}")
        return
    mark = _placeholder(connection)
    changes = ", ".join(f'"{name}" = {mark}' for name in columns)
    key = " AND ".join(f'"{column.name}" = {mark}' for column in table.primary_key)
    connection.exec_driver_sql(f"UPDATE {table.name} SET {changes} WHERE {key}", rows)


def _is_worth_staging(connection: Connection, rows: list[Row]) -> bool:
    return connection.dialect.name == "postgresql" and len(rows) >= STAGED_FROM_ROWS


@contextmanager
def _staged(connection: Connection, table: Table, columns: Sequence[str], rows: list[Row]) -> Iterator[None]:
    """COPY only inserts, so rows that change others go through a temporary table. The last of each key wins."""
    key_of = itemgetter(*(columns.index(column.name) for column in table.primary_key))
    connection.exec_driver_sql(f"CREATE TEMP TABLE staged AS SELECT {_names(columns)} FROM {table.name} WITH NO DATA")
    _copy(connection, "staged", columns, {key_of(row): row for row in rows}.values())
    yield
    connection.exec_driver_sql("DROP TABLE staged")


def _copy(connection: Connection, table_name: str, columns: Sequence[str], rows: Iterable[Row]) -> None:
    cursor: Any = connection.connection.cursor()
    with cursor, cursor.copy(f"COPY {table_name} ({_names(columns)}) FROM STDIN") as copy:
        for row in rows:
            copy.write_row(row)


def _insert_statement(connection: Connection, table: Table, columns: Sequence[str]) -> str:
    marks = ", ".join([_placeholder(connection)] * len(columns))
    return f"INSERT INTO {table.name} ({_names(columns)}) VALUES ({marks})"


def _names(columns: Sequence[str]) -> str:
    return ", ".join(f'"{name}"' for name in columns)


def _placeholder(connection: Connection) -> str:
    return "?" if connection.dialect.name == "sqlite" else "%s"
