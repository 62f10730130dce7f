"""What `forget` removed, as hashes that every installation can make, so that none of them ingests it again."""

from sqlalchemy import BigInteger, Column, Table

from session_analytics_dagster.store.tables import metadata

forgotten = Table(
    "forgotten",
    metadata,
    # A turn's key, or the hash of a session's.
    Column("mark", BigInteger, primary_key=True, autoincrement=False),
    # The mark of the session or project that the person named.
    Column("subject", BigInteger, nullable=False),
    # Set on a session: when its last stored turn was.
    Column("last_ms", BigInteger),
)
