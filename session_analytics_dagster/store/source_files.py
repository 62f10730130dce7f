"""The record of which files have been read, and what was skipped in them."""

from collections.abc import Collection
from typing import NamedTuple

import msgspec
from sqlalchemy import Connection, delete

from session_analytics_dagster.store.bulk import chunks, upsert_rows
from session_analytics_dagster.store.tables.bookkeeping import session_source, source_file


class ReadFile(NamedTuple):
    path_hash: str
    signature: str
    copilot: str
    path: str | None
    skipped_count: int
    skips: list[tuple[int, str]]
    session_ids: list[int]


def record_files(connection: Connection, installation_id: str, files: list[ReadFile]) -> None:
    rows = [
        (installation_id, *file[:5], msgspec.json.encode(file.skips).decode() if file.skips else None) for file in files
    ]
    upsert_rows(connection, source_file, source_file.c.keys(), rows)
    links = [(session_id, installation_id, file.path_hash) for file in files for session_id in file.session_ids]
    upsert_rows(connection, session_source, session_source.c.keys(), links)


def forget_files(connection: Connection, installation_id: str, path_hashes: Collection[str]) -> None:
    own_files = delete(source_file).where(source_file.c.installation_id == installation_id)
    for hashes in chunks(path_hashes):
        connection.execute(own_files.where(source_file.c.path_hash.in_(hashes)))
