"""The graph files that each installation has written."""

from sqlalchemy import Column, Table, Text

from session_analytics_dagster.store.tables import DERIVED_FROM_TEXT, metadata

# Kept through a scrub, so that a file is found and deleted even after `kuzu_path` has changed.
graph_file = Table(
    "graph_file",
    metadata,
    Column("installation_id", Text, primary_key=True),
    Column("path", Text, primary_key=True),
)

# Any scrub or purge, a teammate's too, empties this table. A file with no row here is never read, and is deleted.
graph_build = Table(
    "graph_build",
    metadata,
    Column("installation_id", Text, primary_key=True),
    Column("path", Text, primary_key=True),
    # These are NULL until the first build finishes.
    Column("input_fingerprint", Text),
    Column("signature", Text),
    # Readers accept the file before this one too, as the row is committed just before the swap.
    Column("previous_signature", Text),
    info=DERIVED_FROM_TEXT,
)
