"""Create the store."""

from alembic import op
from sqlalchemy import Text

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

# Text columns that say nothing about a session's subject.
_SAMPLED = {
    *("copilot", "developer_id", "installation_id", "lead_holder", "role", "kind", "model", "redaction_mode"),
    *("activity", "error_class", "dimension", "rubric_name", "parse_status", "sentiment", "enforced_policy"),
}


def upgrade() -> None:
    metadata.create_all(op.get_bind(), all_tables())
    for statement in _SEARCH_INDEX[op.get_bind().dialect.name]:
        op.execute(statement)
    if op.get_bind().dialect.name == "postgresql":
        _keep_text_out_of_statistics()


def _keep_text_out_of_statistics() -> None:
    """The planner's samples of a column outlive its rows, in a catalogue that no purge can rewrite."""
    op.execute("ALTER TABLE turn_search ALTER words SET STATISTICS 0")
    for table in all_tables():
        names = [each.name for each in table.c if isinstance(each.type, Text) and each.name not in _SAMPLED]
        if names:
            op.execute(f"ALTER TABLE {table.name} " + ", ".join(f'ALTER "{name}" SET STATISTICS 0' for name in names))
