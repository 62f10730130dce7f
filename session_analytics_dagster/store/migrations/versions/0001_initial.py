"""Create the store."""

from alembic import op

from session_analytics_dagster.store.tables import all_tables, metadata

revision = "0001"
down_revision = None

_SEARCH_INDEX = {
    "sqlite": ["CREATE VIRTUAL TABLE turn_search USING fts5(words, content='', tokenize='porter ascii')"],
    "postgresql": [
        # These two outlive a store whose tables were dropped.
        "DROP TEXT SEARCH CONFIGURATION IF EXISTS turn_words",
        "DROP TEXT SEARCH DICTIONARY IF EXISTS turn_stems",
        # The built-in English dictionary drops words such as `not` and `off`, which matter in a query about code.
        "CREATE TEXT SEARCH DICTIONARY turn_stems (TEMPLATE = snowball, LANGUAGE = english)",
        "CREATE TEXT SEARCH CONFIGURATION turn_words (COPY = simple)",
        "ALTER TEXT SEARCH CONFIGURATION turn_words ALTER MAPPING REPLACE simple WITH turn_stems",
        "CREATE TABLE turn_search "
        "(turn_id bigint PRIMARY KEY REFERENCES copilot_turn ON DELETE CASCADE, words tsvector NOT NULL)",
        "CREATE INDEX ix_turn_search_words ON turn_search USING gin (words)",
    ],
}


def upgrade() -> None:
    metadata.create_all(op.get_bind(), all_tables())
    for statement in _SEARCH_INDEX[op.get_bind().dialect.name]:
        op.execute(statement)
