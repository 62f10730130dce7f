"""Who uses the store, and what each of them was last seen working on."""

from sqlalchemy import BigInteger, Column, Integer, Table, Text

from session_analytics_dagster.store.tables import metadata

# Everyone who has run an ingest, with or without sessions.
developer = Table(
    "developer",
    metadata,
    Column("developer_id", Text, primary_key=True),
    Column("first_seen_ms", BigInteger, nullable=False),
)

# The last checkpoint of a Pi project. It shows that something happened then, not that a session is alive now.
local_heartbeat = Table(
    "local_heartbeat",
    metadata,
    Column("project_path", Text, primary_key=True),
    Column("developer_id", Text, primary_key=True),
    # The installation that read it, and so holds it to its own privacy policy.
    Column("installation_id", Text, nullable=False),
    # What git said about the folder, so that the policy still finds it after the folder is gone.
    Column("checkout_root", Text),
    Column("repository_root", Text),
    # The client's own id for the session.
    Column("session_id", Text),
    Column("phase", Text),
    # NULL for a `metadata-only` project.
    Column("feature_id", Text),
    Column("checkpoint_count", Integer, nullable=False),
    Column("last_heartbeat_ms", BigInteger, nullable=False),
)
