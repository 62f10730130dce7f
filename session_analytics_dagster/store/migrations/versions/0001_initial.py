"""Create the store."""

import sqlalchemy as sa
from alembic import op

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
    _create_tables()
    for statement in _SEARCH_INDEX[op.get_bind().dialect.name]:
        op.execute(statement)
    if op.get_bind().dialect.name == "postgresql":
        _keep_text_out_of_statistics()


def _keep_text_out_of_statistics() -> None:
    """The planner's samples of a column outlive its rows, in a catalogue that no purge can rewrite."""
    op.execute("ALTER TABLE turn_search ALTER words SET STATISTICS 0")
    for (_, table), columns in sa.inspect(op.get_bind()).get_multi_columns().items():
        names = [each["name"] for each in columns if isinstance(each["type"], sa.Text) and each["name"] not in _SAMPLED]
        if names:
            op.execute(f"ALTER TABLE {table} " + ", ".join(f'ALTER "{name}" SET STATISTICS 0' for name in names))


def _create_tables() -> None:
    op.create_table(
        "auto_build_verdict",
        sa.Column("run_key", sa.Text, nullable=False),
        sa.Column("feature_id", sa.Text),
        sa.Column("verdict", sa.Text, nullable=False),
        sa.Column("note", sa.Text),
        sa.Column("set_ms", sa.BigInteger, nullable=False),
        sa.PrimaryKeyConstraint("run_key", name="pk_auto_build_verdict"),
    )
    op.create_table(
        "copilot_session",
        sa.Column("id", sa.Integer, nullable=False),
        sa.Column("copilot", sa.Text, nullable=False),
        sa.Column("native_id", sa.Text, nullable=False),
        sa.Column("developer_id", sa.Text, nullable=False),
        sa.Column("lead_holder", sa.Text),
        sa.Column("client_version", sa.Text),
        sa.Column("phase", sa.Text),
        sa.Column("details", sa.Text),
        sa.Column("directory", sa.Text),
        sa.Column("project", sa.Text),
        sa.Column("project_path", sa.Text),
        sa.Column("title", sa.Text),
        sa.Column("title_mode", sa.Text),
        sa.Column("is_title_given", sa.Boolean, server_default=sa.false(), nullable=False),
        sa.Column("redaction_mode", sa.Text, nullable=False),
        sa.Column("benchmark_run_dir", sa.Text),
        sa.Column("created_ms", sa.BigInteger),
        sa.Column("last_written_ms", sa.BigInteger),
        sa.Column("revision", sa.Integer, server_default=sa.text("0"), nullable=False),
        sa.Column("needs_pricing", sa.Boolean, server_default=sa.false(), nullable=False),
        sa.Column("started_ms", sa.BigInteger),
        sa.Column("ended_ms", sa.BigInteger),
        sa.Column("model", sa.Text),
        sa.Column("branch", sa.Text),
        sa.Column("turn_count", sa.Integer, server_default=sa.text("0"), nullable=False),
        sa.Column("prompt_count", sa.Integer, server_default=sa.text("0"), nullable=False),
        sa.Column("request_count", sa.Integer, server_default=sa.text("0"), nullable=False),
        sa.Column("unpriced_count", sa.Integer, server_default=sa.text("0"), nullable=False),
        sa.Column("tool_call_count", sa.Integer, server_default=sa.text("0"), nullable=False),
        sa.Column("error_count", sa.Integer, server_default=sa.text("0"), nullable=False),
        sa.Column("refusal_count", sa.Integer, server_default=sa.text("0"), nullable=False),
        sa.Column("cost_usd", sa.Double),
        sa.PrimaryKeyConstraint("id", name="pk_copilot_session"),
        sa.UniqueConstraint("native_id", "copilot", name="uq_copilot_session_native_id"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_copilot_session_started_ms", "copilot_session", ["started_ms"])
    op.create_table(
        "derivation",
        sa.Column("owner", sa.Text, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("fingerprint", sa.Text, nullable=False),
        sa.PrimaryKeyConstraint("owner", "name", name="pk_derivation"),
    )
    op.create_table(
        "developer",
        sa.Column("developer_id", sa.Text, nullable=False),
        sa.Column("first_seen_ms", sa.BigInteger, nullable=False),
        sa.PrimaryKeyConstraint("developer_id", name="pk_developer"),
    )
    op.create_table(
        "finding",
        sa.Column("id", sa.Text, nullable=False),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("project", sa.Text),
        sa.Column("title", sa.Text, nullable=False),
        sa.Column("suggestion", sa.Text, nullable=False),
        sa.Column("paste", sa.Text),
        sa.Column("paste_into", sa.Text),
        sa.Column("method", sa.Text, nullable=False),
        sa.Column("is_routine", sa.Boolean, nullable=False),
        sa.Column("trend", sa.Text, nullable=False),
        sa.Column("opportunity", sa.Text, nullable=False),
        sa.Column("opportunity_label", sa.Text, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_finding"),
    )
    op.create_table(
        "findings_input",
        sa.Column("fingerprint", sa.Text, nullable=False),
        sa.PrimaryKeyConstraint("fingerprint", name="pk_findings_input"),
    )
    op.create_table(
        "forgotten",
        sa.Column("mark", sa.BigInteger, autoincrement=False, nullable=False),
        sa.Column("subject", sa.BigInteger, nullable=False),
        sa.Column("last_ms", sa.BigInteger),
        sa.PrimaryKeyConstraint("mark", name="pk_forgotten"),
    )
    op.create_table(
        "graph_build",
        sa.Column("installation_id", sa.Text, nullable=False),
        sa.Column("path", sa.Text, nullable=False),
        sa.Column("input_fingerprint", sa.Text),
        sa.Column("signature", sa.Text),
        sa.Column("previous_signature", sa.Text),
        sa.PrimaryKeyConstraint("installation_id", "path", name="pk_graph_build"),
    )
    op.create_table(
        "graph_file",
        sa.Column("installation_id", sa.Text, nullable=False),
        sa.Column("path", sa.Text, nullable=False),
        sa.PrimaryKeyConstraint("installation_id", "path", name="pk_graph_file"),
    )
    op.create_table(
        "judge_run",
        sa.Column("id", sa.Integer, nullable=False),
        sa.Column("rubric_name", sa.Text, nullable=False),
        sa.Column("judges", sa.Text, nullable=False),
        sa.Column("started_ms", sa.BigInteger, nullable=False),
        sa.Column("updated_ms", sa.BigInteger, nullable=False),
        sa.Column("turns_planned", sa.Integer, nullable=False),
        sa.Column("turns_labelled", sa.Integer, nullable=False),
        sa.Column("turns_failed", sa.Integer, nullable=False),
        sa.Column("problem", sa.Text),
        sa.PrimaryKeyConstraint("id", name="pk_judge_run"),
    )
    op.create_table(
        "local_heartbeat",
        sa.Column("project_path", sa.Text, nullable=False),
        sa.Column("developer_id", sa.Text, nullable=False),
        sa.Column("installation_id", sa.Text, nullable=False),
        sa.Column("checkout_root", sa.Text),
        sa.Column("repository_root", sa.Text),
        sa.Column("session_id", sa.Text),
        sa.Column("phase", sa.Text),
        sa.Column("feature_id", sa.Text),
        sa.Column("checkpoint_count", sa.Integer, nullable=False),
        sa.Column("last_heartbeat_ms", sa.BigInteger, nullable=False),
        sa.PrimaryKeyConstraint("project_path", "developer_id", name="pk_local_heartbeat"),
    )
    op.create_table(
        "source_file",
        sa.Column("installation_id", sa.Text, nullable=False),
        sa.Column("path_hash", sa.Text, nullable=False),
        sa.Column("signature", sa.Text, nullable=False),
        sa.Column("copilot", sa.Text, nullable=False),
        sa.Column("path", sa.Text),
        sa.Column("skipped_count", sa.Integer, nullable=False),
        sa.Column("skips", sa.Text),
        sa.PrimaryKeyConstraint("installation_id", "path_hash", name="pk_source_file"),
    )
    op.create_table(
        "state",
        sa.Column("owner", sa.Text, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("value", sa.Text, nullable=False),
        sa.PrimaryKeyConstraint("owner", "name", name="pk_state"),
    )
    op.create_table(
        "benchmark_result",
        sa.Column("id", sa.Integer, nullable=False),
        sa.Column("run_dir", sa.Text, nullable=False),
        sa.Column("benchmark_id", sa.Text),
        sa.Column("task_id", sa.Text),
        sa.Column("backend_id", sa.Text),
        sa.Column("run_id", sa.Text),
        sa.Column("attempt", sa.BigInteger),
        sa.Column("result", sa.Text),
        sa.Column("tests_passed", sa.Boolean),
        sa.Column("lint_passed", sa.Boolean),
        sa.Column("typecheck_passed", sa.Boolean),
        sa.Column("elapsed_seconds", sa.Double),
        sa.Column("files_changed", sa.BigInteger),
        sa.Column("lines_added", sa.BigInteger),
        sa.Column("lines_removed", sa.BigInteger),
        sa.Column("session_ref", sa.Integer),
        sa.Column("ingested_ms", sa.BigInteger, nullable=False),
        sa.ForeignKeyConstraint(
            ["session_ref"], ["copilot_session.id"], name="fk_benchmark_result_session_ref", ondelete="SET NULL"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_benchmark_result"),
        sa.UniqueConstraint("run_dir", name="uq_benchmark_result_run_dir"),
    )
    op.create_index("ix_benchmark_result_session_ref", "benchmark_result", ["session_ref"])
    op.create_table(
        "compared_session",
        sa.Column("session_id", sa.Integer, autoincrement=False, nullable=False),
        sa.ForeignKeyConstraint(
            ["session_id"], ["copilot_session.id"], name="fk_compared_session_session_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("session_id", name="pk_compared_session"),
    )
    op.create_table(
        "copilot_turn",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer, "sqlite"), autoincrement=False, nullable=False),
        sa.Column("session_id", sa.Integer, autoincrement=False, nullable=False),
        sa.Column("sequence_num", sa.Integer, nullable=False),
        sa.Column("is_counted", sa.Boolean, nullable=False),
        sa.Column("latency_ms", sa.BigInteger),
        sa.Column("tool_call_count", sa.Integer, nullable=False),
        sa.Column("tool_error_count", sa.Integer, nullable=False),
        sa.Column("tool_refusal_count", sa.Integer, nullable=False),
        sa.Column("turn_key", sa.BigInteger, nullable=False),
        sa.Column("role", sa.Text, nullable=False),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("at_ms", sa.BigInteger),
        sa.Column("agent_id", sa.Text, nullable=False),
        sa.Column("branch", sa.Text),
        sa.Column("slash_command", sa.Text),
        sa.Column("is_copy", sa.Boolean, nullable=False),
        sa.Column("is_interrupted", sa.Boolean, nullable=False),
        sa.Column("follows_compaction", sa.Boolean, nullable=False),
        sa.Column("error_class", sa.Text),
        sa.Column("content_length", sa.Integer, nullable=False),
        sa.Column("redaction_mode", sa.Text, nullable=False),
        sa.Column("model", sa.Text),
        sa.Column("input_tokens", sa.BigInteger),
        sa.Column("output_tokens", sa.BigInteger),
        sa.Column("cache_read_tokens", sa.BigInteger),
        sa.Column("cache_write_tokens", sa.BigInteger),
        sa.Column("cache_write_1h_tokens", sa.BigInteger),
        sa.Column("web_searches", sa.BigInteger),
        sa.Column("service_tier", sa.Text),
        sa.Column("region", sa.Text),
        sa.Column("provider", sa.Text),
        sa.Column("reported_cost_usd", sa.Double),
        sa.Column("is_approximate", sa.Boolean),
        sa.Column("cost_usd", sa.Double),
        sa.Column("cost_price_version", sa.Text),
        sa.Column("content_preview", sa.Text, nullable=False),
        sa.ForeignKeyConstraint(
            ["session_id"], ["copilot_session.id"], name="fk_copilot_turn_session_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_copilot_turn"),
        sa.UniqueConstraint("session_id", "sequence_num", name="uq_copilot_turn_session_id"),
    )
    op.create_index("ix_copilot_turn_turn_key", "copilot_turn", ["turn_key"])
    op.create_table(
        "embedding_attempt",
        sa.Column("session_id", sa.Integer, autoincrement=False, nullable=False),
        sa.Column("revision", sa.Integer, nullable=False),
        sa.Column("failed_ms", sa.BigInteger),
        sa.ForeignKeyConstraint(
            ["session_id"], ["copilot_session.id"], name="fk_embedding_attempt_session_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("session_id", name="pk_embedding_attempt"),
    )
    op.create_table(
        "failed_call",
        sa.Column("session_id", sa.Integer, autoincrement=False, nullable=False),
        sa.Column("sequence_num", sa.Integer, nullable=False),
        sa.Column("position", sa.Integer, nullable=False),
        sa.Column("at_ms", sa.BigInteger),
        sa.Column("tool_name", sa.Text, nullable=False),
        sa.Column("error_class", sa.Text),
        sa.ForeignKeyConstraint(
            ["session_id"], ["copilot_session.id"], name="fk_failed_call_session_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("session_id", "sequence_num", "position", name="pk_failed_call"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "incident",
        sa.Column("finding_id", sa.Text, nullable=False),
        sa.Column("session_id", sa.Integer, autoincrement=False, nullable=False),
        sa.Column("sequence_num", sa.Integer, nullable=False),
        sa.Column("at_ms", sa.BigInteger),
        sa.Column("cost_usd", sa.Double),
        sa.Column("duration_ms", sa.BigInteger, nullable=False),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("subject", sa.Text, nullable=False),
        sa.Column("cause", sa.Text, nullable=False),
        sa.Column("opportunity", sa.Text, nullable=False),
        sa.Column("example", sa.Text),
        sa.ForeignKeyConstraint(
            ["session_id"], ["copilot_session.id"], name="fk_incident_session_id", ondelete="CASCADE"
        ),
    )
    op.create_index(
        "ix_incident_finding_id",
        "incident",
        ["finding_id", "session_id", "at_ms", "cost_usd", "duration_ms", "sequence_num"],
    )
    op.create_index("ix_incident_session_id", "incident", ["session_id"])
    op.create_table(
        "instruction_edit",
        sa.Column("session_id", sa.Integer, autoincrement=False, nullable=False),
        sa.Column("sequence_num", sa.Integer, nullable=False),
        sa.Column("at_ms", sa.BigInteger, nullable=False),
        sa.Column("file", sa.Text, nullable=False),
        sa.ForeignKeyConstraint(
            ["session_id"], ["copilot_session.id"], name="fk_instruction_edit_session_id", ondelete="CASCADE"
        ),
    )
    op.create_index("ix_instruction_edit_session_id", "instruction_edit", ["session_id"])
    op.create_table(
        "judged_session",
        sa.Column("session_id", sa.Integer, autoincrement=False, nullable=False),
        sa.Column("rubric_name", sa.Text, nullable=False),
        sa.Column("revision", sa.Integer),
        sa.Column("rubric_version", sa.Text),
        sa.Column("retry_ms", sa.BigInteger),
        sa.Column("kpi_revision", sa.Integer),
        sa.ForeignKeyConstraint(
            ["session_id"], ["copilot_session.id"], name="fk_judged_session_session_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("session_id", "rubric_name", name="pk_judged_session"),
    )
    op.create_table(
        "label_rollup",
        sa.Column("session_id", sa.Integer, autoincrement=False, nullable=False),
        sa.Column("rubric_name", sa.Text, nullable=False),
        sa.Column("sentiment", sa.Text),
        sa.Column("at_ms", sa.BigInteger),
        sa.Column("turns", sa.Integer, nullable=False),
        sa.Column("priced_turns", sa.Integer, nullable=False),
        sa.Column("cost_usd", sa.Double),
        sa.Column("quality_turns", sa.Integer, nullable=False),
        sa.Column("quality_sum", sa.Integer, nullable=False),
        sa.Column("user_corrects_agent_true", sa.Integer, nullable=False),
        sa.Column("user_corrects_agent_total", sa.Integer, nullable=False),
        sa.Column("user_corrects_agent_priced", sa.Integer, nullable=False),
        sa.Column("user_asks_question_true", sa.Integer, nullable=False),
        sa.Column("user_asks_question_total", sa.Integer, nullable=False),
        sa.Column("user_asks_question_priced", sa.Integer, nullable=False),
        sa.Column("user_gives_command_true", sa.Integer, nullable=False),
        sa.Column("user_gives_command_total", sa.Integer, nullable=False),
        sa.Column("user_gives_command_priced", sa.Integer, nullable=False),
        sa.Column("agent_asks_clarification_true", sa.Integer, nullable=False),
        sa.Column("agent_asks_clarification_total", sa.Integer, nullable=False),
        sa.Column("agent_asks_clarification_priced", sa.Integer, nullable=False),
        sa.Column("user_changes_approach_true", sa.Integer, nullable=False),
        sa.Column("user_changes_approach_total", sa.Integer, nullable=False),
        sa.Column("user_changes_approach_priced", sa.Integer, nullable=False),
        sa.Column("agent_changes_approach_true", sa.Integer, nullable=False),
        sa.Column("agent_changes_approach_total", sa.Integer, nullable=False),
        sa.Column("agent_changes_approach_priced", sa.Integer, nullable=False),
        sa.Column("has_misunderstanding_true", sa.Integer, nullable=False),
        sa.Column("has_misunderstanding_total", sa.Integer, nullable=False),
        sa.Column("has_misunderstanding_priced", sa.Integer, nullable=False),
        sa.Column("response_helpful_true", sa.Integer, nullable=False),
        sa.Column("response_helpful_total", sa.Integer, nullable=False),
        sa.Column("response_helpful_priced", sa.Integer, nullable=False),
        sa.Column("rework_detected_true", sa.Integer, nullable=False),
        sa.Column("rework_detected_total", sa.Integer, nullable=False),
        sa.Column("rework_detected_priced", sa.Integer, nullable=False),
        sa.Column("user_corrects_agent_usd", sa.Double),
        sa.Column("user_asks_question_usd", sa.Double),
        sa.Column("user_gives_command_usd", sa.Double),
        sa.Column("agent_asks_clarification_usd", sa.Double),
        sa.Column("user_changes_approach_usd", sa.Double),
        sa.Column("agent_changes_approach_usd", sa.Double),
        sa.Column("has_misunderstanding_usd", sa.Double),
        sa.Column("response_helpful_usd", sa.Double),
        sa.Column("rework_detected_usd", sa.Double),
        sa.ForeignKeyConstraint(
            ["session_id"], ["copilot_session.id"], name="fk_label_rollup_session_id", ondelete="CASCADE"
        ),
    )
    op.create_index("ix_label_rollup_session_id", "label_rollup", ["session_id"])
    op.create_table(
        "mined_session",
        sa.Column("session_id", sa.Integer, autoincrement=False, nullable=False),
        sa.Column("revision", sa.Integer, nullable=False),
        sa.Column("project", sa.Text),
        sa.Column("rules_version", sa.Text, nullable=False),
        sa.ForeignKeyConstraint(
            ["session_id"], ["copilot_session.id"], name="fk_mined_session_session_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("session_id", name="pk_mined_session"),
    )
    op.create_table(
        "opportunity",
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("session_id", sa.Integer, autoincrement=False, nullable=False),
        sa.Column("times", sa.Integer, nullable=False),
        sa.ForeignKeyConstraint(
            ["session_id"], ["copilot_session.id"], name="fk_opportunity_session_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("name", "session_id", name="pk_opportunity"),
        sqlite_with_rowid=False,
    )
    op.create_index("ix_opportunity_session_id", "opportunity", ["session_id"])
    op.create_table(
        "process_case",
        sa.Column("session_id", sa.Integer, autoincrement=False, nullable=False),
        sa.Column("case_num", sa.Integer, nullable=False),
        sa.Column("started_ms", sa.BigInteger),
        sa.Column("model", sa.Text),
        sa.Column("requests", sa.Integer, nullable=False),
        sa.Column("duration_ms", sa.BigInteger, nullable=False),
        sa.Column("cost_usd", sa.Double),
        sa.Column("follows", sa.Text),
        sa.Column("path", sa.Text, nullable=False),
        sa.Column("steps", sa.LargeBinary, nullable=False),
        sa.ForeignKeyConstraint(
            ["session_id"], ["copilot_session.id"], name="fk_process_case_session_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("session_id", "case_num", name="pk_process_case"),
    )
    op.create_table(
        "process_loop",
        sa.Column("session_id", sa.Integer, autoincrement=False, nullable=False),
        sa.Column("case_num", sa.Integer, nullable=False),
        sa.Column("path", sa.Text, nullable=False),
        sa.Column("sequence_num", sa.Integer, nullable=False),
        sa.Column("duration_ms", sa.BigInteger, nullable=False),
        sa.Column("cost_usd", sa.Double, nullable=False),
        sa.ForeignKeyConstraint(
            ["session_id"], ["copilot_session.id"], name="fk_process_loop_session_id", ondelete="CASCADE"
        ),
    )
    op.create_index("ix_process_loop_session_id", "process_loop", ["session_id"])
    op.create_table(
        "process_verdict",
        sa.Column("session_id", sa.Integer, autoincrement=False, nullable=False),
        sa.Column("case_num", sa.Integer, nullable=False),
        sa.Column("rule", sa.Text, nullable=False),
        sa.Column("is_violated", sa.Boolean, nullable=False),
        sa.Column("sequence_num", sa.Integer, nullable=False),
        sa.ForeignKeyConstraint(
            ["session_id"], ["copilot_session.id"], name="fk_process_verdict_session_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("session_id", "case_num", "rule", name="pk_process_verdict"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "remark",
        sa.Column("session_id", sa.Integer, autoincrement=False, nullable=False),
        sa.Column("sequence_num", sa.Integer, nullable=False),
        sa.Column("at_ms", sa.BigInteger),
        sa.Column("sentence", sa.Text, nullable=False),
        sa.Column("words", sa.Text, nullable=False),
        sa.Column("cost_usd", sa.Double),
        sa.Column("duration_ms", sa.BigInteger, nullable=False),
        sa.ForeignKeyConstraint(
            ["session_id"], ["copilot_session.id"], name="fk_remark_session_id", ondelete="CASCADE"
        ),
    )
    op.create_index("ix_remark_session_id", "remark", ["session_id"])
    op.create_table(
        "session_analysis",
        sa.Column("session_id", sa.Integer, autoincrement=False, nullable=False),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("judge_id", sa.Text, nullable=False),
        sa.Column("judge_model", sa.Text, nullable=False),
        sa.Column("prompt_version", sa.Text, nullable=False),
        sa.Column("transcript_source", sa.Text, nullable=False),
        sa.Column("transcript_chars", sa.Integer, nullable=False),
        sa.Column("truncated", sa.Boolean, nullable=False),
        sa.Column("parse_status", sa.Text, nullable=False),
        sa.Column("result", sa.Text),
        sa.Column("error", sa.Text),
        sa.Column("created_ms", sa.BigInteger, nullable=False),
        sa.ForeignKeyConstraint(
            ["session_id"], ["copilot_session.id"], name="fk_session_analysis_session_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("session_id", "kind", name="pk_session_analysis"),
    )
    op.create_table(
        "session_cluster",
        sa.Column("session_id", sa.Integer, autoincrement=False, nullable=False),
        sa.Column("cluster_number", sa.Integer),
        sa.Column("outgoing_edges", sa.Integer, nullable=False),
        sa.ForeignKeyConstraint(
            ["session_id"], ["copilot_session.id"], name="fk_session_cluster_session_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("session_id", name="pk_session_cluster"),
    )
    op.create_table(
        "session_directory",
        sa.Column("session_id", sa.Integer, autoincrement=False, nullable=False),
        sa.Column("position", sa.Integer, autoincrement=False, nullable=False),
        sa.Column("path", sa.Text, nullable=False),
        sa.Column("checkout_root", sa.Text),
        sa.Column("repository_root", sa.Text),
        sa.Column("remote", sa.Text),
        sa.ForeignKeyConstraint(
            ["session_id"], ["copilot_session.id"], name="fk_session_directory_session_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("session_id", "position", name="pk_session_directory"),
    )
    op.create_table(
        "session_embedding",
        sa.Column("session_id", sa.Integer, autoincrement=False, nullable=False),
        sa.Column("schema_version", sa.Integer, nullable=False),
        sa.Column("provider", sa.Text, nullable=False),
        sa.Column("model", sa.Text, nullable=False),
        sa.Column("model_digest", sa.Text),
        sa.Column("dim", sa.Integer, nullable=False),
        sa.Column("embedded_ms", sa.BigInteger, nullable=False),
        sa.Column("input_fingerprint", sa.Text, nullable=False),
        sa.Column("vector", sa.LargeBinary, nullable=False),
        sa.ForeignKeyConstraint(
            ["session_id"], ["copilot_session.id"], name="fk_session_embedding_session_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("session_id", name="pk_session_embedding"),
    )
    op.create_index("ix_session_embedding_embedded_ms", "session_embedding", ["embedded_ms"])
    op.create_table(
        "session_holder",
        sa.Column("session_id", sa.Integer, autoincrement=False, nullable=False),
        sa.Column("installation_id", sa.Text, nullable=False),
        sa.Column("allowed_mode", sa.Text, nullable=False),
        sa.Column("chosen_mode", sa.Text),
        sa.Column("choice_overrides_projects", sa.Boolean),
        sa.Column("choice_made_under", sa.Text),
        sa.Column("enforced_policy", sa.Text),
        sa.ForeignKeyConstraint(
            ["session_id"], ["copilot_session.id"], name="fk_session_holder_session_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("session_id", "installation_id", name="pk_session_holder"),
    )
    op.create_table(
        "session_kpi",
        sa.Column("session_id", sa.Integer, autoincrement=False, nullable=False),
        sa.Column("rubric_name", sa.Text, nullable=False),
        sa.Column("labeled_turn_count", sa.Integer, nullable=False),
        sa.Column("correction_rate", sa.Double),
        sa.Column("rework_rate", sa.Double),
        sa.Column("first_attempt_success_rate", sa.Double),
        sa.Column("autonomy_score", sa.Double),
        sa.Column("avg_interaction_quality", sa.Double),
        sa.Column("computed_ms", sa.BigInteger, nullable=False),
        sa.ForeignKeyConstraint(
            ["session_id"], ["copilot_session.id"], name="fk_session_kpi_session_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("session_id", "rubric_name", name="pk_session_kpi"),
    )
    op.create_table(
        "session_similarity",
        sa.Column("session_id", sa.Integer, autoincrement=False, nullable=False),
        sa.Column("neighbor_id", sa.Integer, autoincrement=False, nullable=False),
        sa.Column("score", sa.Double, nullable=False),
        sa.ForeignKeyConstraint(
            ["neighbor_id"], ["copilot_session.id"], name="fk_session_similarity_neighbor_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["session_id"], ["copilot_session.id"], name="fk_session_similarity_session_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("session_id", "neighbor_id", name="pk_session_similarity"),
        sqlite_with_rowid=False,
    )
    op.create_index("ix_session_similarity_neighbor_id", "session_similarity", ["neighbor_id"])
    op.create_table(
        "session_source",
        sa.Column("session_id", sa.Integer, autoincrement=False, nullable=False),
        sa.Column("installation_id", sa.Text, nullable=False),
        sa.Column("path_hash", sa.Text, nullable=False),
        sa.ForeignKeyConstraint(
            ["installation_id", "path_hash"],
            ["source_file.installation_id", "source_file.path_hash"],
            name="fk_session_source_installation_id",
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["session_id"], ["copilot_session.id"], name="fk_session_source_session_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("session_id", "installation_id", "path_hash", name="pk_session_source"),
    )
    op.create_index("ix_session_source_installation_id", "session_source", ["installation_id", "path_hash"])
    op.create_table(
        "session_tag",
        sa.Column("session_id", sa.Integer, autoincrement=False, nullable=False),
        sa.Column("flag", sa.Text, nullable=False),
        sa.ForeignKeyConstraint(
            ["session_id"], ["copilot_session.id"], name="fk_session_tag_session_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("session_id", "flag", name="pk_session_tag"),
    )
    op.create_table(
        "subagent",
        sa.Column("session_id", sa.Integer, autoincrement=False, nullable=False),
        sa.Column("agent_id", sa.Text, nullable=False),
        sa.Column("agent_type", sa.Text),
        sa.Column("parent_call_id", sa.Text),
        sa.ForeignKeyConstraint(
            ["session_id"], ["copilot_session.id"], name="fk_subagent_session_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("session_id", "agent_id", name="pk_subagent"),
    )
    op.create_table(
        "tool_rollup",
        sa.Column("session_id", sa.Integer, autoincrement=False, nullable=False),
        sa.Column("slot_ms", sa.BigInteger),
        sa.Column("tool_name", sa.Text, nullable=False),
        sa.Column("calls", sa.Integer, nullable=False),
        sa.Column("errors", sa.Integer, nullable=False),
        sa.Column("refusals", sa.Integer, nullable=False),
        sa.ForeignKeyConstraint(
            ["session_id"], ["copilot_session.id"], name="fk_tool_rollup_session_id", ondelete="CASCADE"
        ),
    )
    op.create_index("ix_tool_rollup_session_id", "tool_rollup", ["session_id"])
    op.create_table(
        "tool_total",
        sa.Column("session_id", sa.Integer, autoincrement=False, nullable=False),
        sa.Column("tool_name", sa.Text, nullable=False),
        sa.Column("calls", sa.Integer, nullable=False),
        sa.Column("errors", sa.Integer, nullable=False),
        sa.Column("refusals", sa.Integer, nullable=False),
        sa.ForeignKeyConstraint(
            ["session_id"], ["copilot_session.id"], name="fk_tool_total_session_id", ondelete="CASCADE"
        ),
    )
    op.create_index("ix_tool_total_session_id", "tool_total", ["session_id"])
    op.create_table(
        "turn_activity",
        sa.Column("session_id", sa.Integer, autoincrement=False, nullable=False),
        sa.Column("sequence_num", sa.Integer, nullable=False),
        sa.Column("activity", sa.Text, nullable=False),
        sa.Column("phase", sa.Text, nullable=False),
        sa.ForeignKeyConstraint(
            ["session_id"], ["copilot_session.id"], name="fk_turn_activity_session_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("session_id", "sequence_num", name="pk_turn_activity"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "usage_rollup",
        sa.Column("session_id", sa.Integer, autoincrement=False, nullable=False),
        sa.Column("slot_ms", sa.BigInteger),
        sa.Column("model", sa.Text),
        sa.Column("branch", sa.Text),
        sa.Column("agent_type", sa.Text),
        sa.Column("turns", sa.Integer, nullable=False),
        sa.Column("prompts", sa.Integer, nullable=False),
        sa.Column("requests", sa.Integer, nullable=False),
        sa.Column("unpriced_requests", sa.Integer, nullable=False),
        sa.Column("approximate_requests", sa.Integer, nullable=False),
        sa.Column("input_tokens", sa.BigInteger, nullable=False),
        sa.Column("output_tokens", sa.BigInteger, nullable=False),
        sa.Column("cache_read_tokens", sa.BigInteger, nullable=False),
        sa.Column("cache_write_tokens", sa.BigInteger, nullable=False),
        sa.Column("tool_calls", sa.Integer, nullable=False),
        sa.Column("tool_errors", sa.Integer, nullable=False),
        sa.Column("tool_refusals", sa.Integer, nullable=False),
        sa.Column("cost_usd", sa.Double),
        sa.Column("latencies_ms", sa.Text),
        sa.ForeignKeyConstraint(
            ["session_id"], ["copilot_session.id"], name="fk_usage_rollup_session_id", ondelete="CASCADE"
        ),
    )
    op.create_index("ix_usage_rollup_session_id", "usage_rollup", ["session_id"])
    op.create_index(
        "ix_usage_rollup_undated",
        "usage_rollup",
        ["session_id"],
        sqlite_where=sa.text("slot_ms IS NULL"),
        postgresql_where=sa.text("slot_ms IS NULL"),
    )
    op.create_table(
        "work_rollup",
        sa.Column("dimension", sa.Text, nullable=False),
        sa.Column("name", sa.Text),
        sa.Column("session_id", sa.Integer, autoincrement=False, nullable=False),
        sa.Column("slot_ms", sa.BigInteger),
        sa.Column("turns", sa.BigInteger, nullable=False),
        sa.Column("prompts", sa.BigInteger, nullable=False),
        sa.Column("requests", sa.BigInteger, nullable=False),
        sa.Column("unpriced_requests", sa.BigInteger, nullable=False),
        sa.Column("approximate_requests", sa.BigInteger, nullable=False),
        sa.Column("input_tokens", sa.BigInteger, nullable=False),
        sa.Column("output_tokens", sa.BigInteger, nullable=False),
        sa.Column("cache_read_tokens", sa.BigInteger, nullable=False),
        sa.Column("cache_write_tokens", sa.BigInteger, nullable=False),
        sa.Column("tool_calls", sa.BigInteger, nullable=False),
        sa.Column("tool_errors", sa.BigInteger, nullable=False),
        sa.Column("tool_refusals", sa.BigInteger, nullable=False),
        sa.Column("cost_usd", sa.Double),
        sa.ForeignKeyConstraint(
            ["session_id"], ["copilot_session.id"], name="fk_work_rollup_session_id", ondelete="CASCADE"
        ),
    )
    op.create_index(
        "ix_work_rollup_dimension", "work_rollup", ["dimension", "name", "session_id", "slot_ms", "cost_usd"]
    )
    op.create_index("ix_work_rollup_session_id", "work_rollup", ["session_id"])
    op.create_table(
        "archive_queue",
        sa.Column("session_id", sa.Integer, nullable=False),
        sa.Column("installation_id", sa.Text, nullable=False),
        sa.Column("ticket", sa.Text, nullable=False),
        sa.ForeignKeyConstraint(
            ["session_id", "installation_id"],
            ["session_holder.session_id", "session_holder.installation_id"],
            name="fk_archive_queue_session_id",
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("session_id", "installation_id", name="pk_archive_queue"),
    )
    op.create_table(
        "heuristic_label",
        sa.Column("session_id", sa.Integer, nullable=False),
        sa.Column("sequence_num", sa.Integer, nullable=False),
        sa.Column("rubric_name", sa.Text, nullable=False),
        sa.Column("user_corrects_agent", sa.Boolean),
        sa.Column("user_asks_question", sa.Boolean),
        sa.Column("user_gives_command", sa.Boolean),
        sa.Column("agent_asks_clarification", sa.Boolean),
        sa.Column("user_changes_approach", sa.Boolean),
        sa.Column("agent_changes_approach", sa.Boolean),
        sa.Column("has_misunderstanding", sa.Boolean),
        sa.Column("response_helpful", sa.Boolean),
        sa.Column("rework_detected", sa.Boolean),
        sa.Column("sentiment", sa.Text),
        sa.Column("interaction_quality", sa.Integer),
        sa.Column("created_ms", sa.BigInteger, nullable=False),
        sa.Column("judge_id", sa.Text, nullable=False),
        sa.Column("judge_model", sa.Text, nullable=False),
        sa.Column("parse_status", sa.Text, nullable=False),
        sa.Column("input_fingerprint", sa.Text),
        sa.Column("failure_count", sa.Integer, server_default=sa.text("0"), nullable=False),
        sa.ForeignKeyConstraint(
            ["session_id", "sequence_num"],
            ["copilot_turn.session_id", "copilot_turn.sequence_num"],
            name="fk_heuristic_label_session_id",
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("session_id", "sequence_num", "rubric_name", name="pk_heuristic_label"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "human_label",
        sa.Column("session_id", sa.Integer, nullable=False),
        sa.Column("sequence_num", sa.Integer, nullable=False),
        sa.Column("labeler", sa.Text, nullable=False),
        sa.Column("user_corrects_agent", sa.Boolean),
        sa.Column("user_asks_question", sa.Boolean),
        sa.Column("user_gives_command", sa.Boolean),
        sa.Column("agent_asks_clarification", sa.Boolean),
        sa.Column("user_changes_approach", sa.Boolean),
        sa.Column("agent_changes_approach", sa.Boolean),
        sa.Column("has_misunderstanding", sa.Boolean),
        sa.Column("response_helpful", sa.Boolean),
        sa.Column("rework_detected", sa.Boolean),
        sa.Column("sentiment", sa.Text),
        sa.Column("interaction_quality", sa.Integer),
        sa.Column("created_ms", sa.BigInteger, nullable=False),
        sa.ForeignKeyConstraint(
            ["session_id", "sequence_num"],
            ["copilot_turn.session_id", "copilot_turn.sequence_num"],
            name="fk_human_label_session_id",
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("session_id", "sequence_num", "labeler", name="pk_human_label"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "tool_call",
        sa.Column("session_id", sa.Integer, nullable=False),
        sa.Column("sequence_num", sa.Integer, nullable=False),
        sa.Column("position", sa.Integer, nullable=False),
        sa.Column("call_id", sa.Text, nullable=False),
        sa.Column("tool_name", sa.Text, nullable=False),
        sa.Column("tool_name_raw", sa.Text, nullable=False),
        sa.Column("activity", sa.Text, nullable=False),
        sa.Column("mcp_server", sa.Text),
        sa.Column("skill", sa.Text),
        sa.Column("subagent_type", sa.Text),
        sa.Column("file_path", sa.Text),
        sa.Column("language", sa.Text),
        sa.Column("access_type", sa.Text),
        sa.Column("command_heads", sa.Text),
        sa.Column("command_head", sa.Text),
        sa.Column("activities", sa.Text),
        sa.Column("command_hash", sa.Text),
        sa.Column("old_text_hash", sa.Text),
        sa.Column("new_text_hash", sa.Text),
        sa.Column("range_hash", sa.Text),
        sa.Column("input_length", sa.Integer, nullable=False),
        sa.Column("input_hash", sa.Text),
        sa.Column("input_preview", sa.Text),
        sa.Column("output_length", sa.Integer),
        sa.Column("output_hash", sa.Text),
        sa.Column("output_preview", sa.Text),
        sa.Column("finished_ms", sa.BigInteger),
        sa.Column("is_error", sa.Boolean, nullable=False),
        sa.Column("error_class", sa.Text),
        sa.Column("error_hash", sa.Text),
        sa.Column("exit_code", sa.BigInteger),
        sa.Column("refusal_text", sa.Text),
        sa.Column("other_file_paths", sa.Text),
        sa.ForeignKeyConstraint(
            ["session_id", "sequence_num"],
            ["copilot_turn.session_id", "copilot_turn.sequence_num"],
            name="fk_tool_call_session_id",
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("session_id", "sequence_num", "position", name="pk_tool_call"),
        sqlite_with_rowid=False,
    )
    op.create_index(
        "ix_tool_call_failed",
        "tool_call",
        ["session_id", "sequence_num", "tool_name", "error_class", "is_error"],
        sqlite_where=sa.text("is_error IS 1"),
        postgresql_where=sa.text("is_error IS true"),
    )
    op.create_table(
        "trace_document",
        sa.Column("session_id", sa.Integer, nullable=False),
        sa.Column("sequence_num", sa.Integer, nullable=False),
        sa.Column("installation_id", sa.Text, nullable=False),
        sa.Column("redaction_mode", sa.Text, nullable=False),
        sa.Column("content_length", sa.Integer, nullable=False),
        sa.Column("content_hash", sa.Text, nullable=False),
        sa.Column("source_path", sa.Text, nullable=False),
        sa.Column("archived_ms", sa.BigInteger, nullable=False),
        sa.Column("content", sa.Text, nullable=False),
        sa.ForeignKeyConstraint(
            ["session_id", "sequence_num"],
            ["copilot_turn.session_id", "copilot_turn.sequence_num"],
            name="fk_trace_document_session_id",
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("session_id", "sequence_num", name="pk_trace_document"),
    )
