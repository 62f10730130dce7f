"""The whole redacted text of turns, for projects that opted in."""

from sqlalchemy import BigInteger, Column, ForeignKeyConstraint, Integer, Table, Text

from session_analytics_dagster.store.tables import metadata
from session_analytics_dagster.store.tables.bookkeeping import session_holder
from session_analytics_dagster.store.tables.sessions import turn

# Not marked as derived from text: it may be the last copy, so a scrub tightens it in place.
trace_document = Table(
    "trace_document",
    metadata,
    Column("session_id", Integer, primary_key=True),
    Column("sequence_num", Integer, primary_key=True),
    # The holder whose opt-in keeps this row.
    Column("installation_id", Text, nullable=False),
    Column("redaction_mode", Text, nullable=False),
    # Characters before redaction, as on the turn.
    Column("content_length", Integer, nullable=False),
    Column("content_hash", Text, nullable=False),
    Column("source_path", Text, nullable=False),
    Column("archived_ms", BigInteger, nullable=False),
    Column("content", Text, nullable=False),
    ForeignKeyConstraint(["session_id", "sequence_num"], [turn.c.session_id, turn.c.sequence_num], ondelete="CASCADE"),
)

# Sessions that `redaction` has cleared for archiving, and that `archive` has not looked at since.
archive_queue = Table(
    "archive_queue",
    metadata,
    Column("session_id", Integer, primary_key=True),
    Column("installation_id", Text, primary_key=True),
    # New each time the session is queued, so that a run cannot tick off a later request than the one it served.
    Column("ticket", Text, nullable=False),
    ForeignKeyConstraint(
        ["session_id", "installation_id"],
        [session_holder.c.session_id, session_holder.c.installation_id],
        ondelete="CASCADE",
    ),
)

document_of_turn = (trace_document.c.session_id == turn.c.session_id) & (
    trace_document.c.sequence_num == turn.c.sequence_num
)
