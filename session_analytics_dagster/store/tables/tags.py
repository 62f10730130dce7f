"""The marks that people put on sessions."""

from sqlalchemy import Column, Table, Text

from session_analytics_dagster.store.tables import metadata, session_reference

session_tag = Table(
    "session_tag", metadata, session_reference(primary_key=True), Column("flag", Text, primary_key=True)
)
