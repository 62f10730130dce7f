"""Alembic's entry point. Migrations run inside the caller's transaction, under the writer lock."""

from alembic import context

from session_analytics_dagster.store.schema import VERSION_TABLE

context.configure(connection=context.config.attributes["connection"], version_table=VERSION_TABLE)
context.run_migrations()
