"""Clears the traces of purged text, which lingers in the search index, free pages and the write-ahead log."""

import secrets

from sqlalchemy import Connection

from session_analytics_dagster.store.database import Store
from session_analytics_dagster.store.failures import StoreError
from session_analytics_dagster.store.state import get_state, set_state
from session_analytics_dagster.store.tables import all_tables

_REQUEST = "needs_compaction"


def request_compaction(connection: Connection, installation_id: str) -> None:
    set_state(connection, installation_id, _REQUEST, secrets.token_hex(8))


def compaction_request(connection: Connection, installation_id: str) -> str | None:
    return get_state(connection, installation_id, _REQUEST)


def compact_if_requested(store: Store) -> None:
    with store.read() as connection:
        request = compaction_request(connection, store.installation_id)
    if request is None:
        return
    from session_analytics_dagster.store.search_index import INDEX_TABLE, rebuild_sqlite_index

    if not store.is_shared:
        with store.write() as connection:
            rebuild_sqlite_index(connection)
    with store.maintain() as connection:
        if store.is_shared:
            names = ", ".join([INDEX_TABLE, *(table.name for table in all_tables())])
            # The planner's statistics hold samples of text, so they are taken again.
            connection.exec_driver_sql(f"VACUUM FULL ANALYZE {names}")
        else:
            connection.exec_driver_sql("VACUUM")
            if connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").one()[0]:
                raise StoreError(
                    f"Another program is reading {store.location}, so purged text is still in its write-ahead log. "
                    "Close that program and run `session-analytics redact`."
                )
    with store.write() as connection:
        # Another purge may have come in meanwhile, and needs its own pass.
        if compaction_request(connection, store.installation_id) == request:
            set_state(connection, store.installation_id, _REQUEST, None)
