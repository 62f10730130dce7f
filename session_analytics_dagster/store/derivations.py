"""What the results over all sessions were made from, so that none is made twice."""

from sqlalchemy import Connection, select

from session_analytics_dagster.store.bulk import upsert_rows
from session_analytics_dagster.store.state import WHOLE_STORE
from session_analytics_dagster.store.tables.similarity import derivation

# The stored similarity edges themselves.
EDGES = "edges"
CLUSTERS_INPUT = "clusters_input"
# Kept by installation, as teammates with different settings would otherwise undo each other's run for ever.
SIMILAR_INPUT = "similar_input"


def get_fingerprint(connection: Connection, name: str, owner: str = WHOLE_STORE) -> str | None:
    query = select(derivation.c.fingerprint).where(derivation.c.owner == owner, derivation.c.name == name)
    found: str | None = connection.scalar(query)
    return found


def set_fingerprint(connection: Connection, name: str, fingerprint: str, owner: str = WHOLE_STORE) -> None:
    upsert_rows(connection, derivation, derivation.c.keys(), [(owner, name, fingerprint)])
