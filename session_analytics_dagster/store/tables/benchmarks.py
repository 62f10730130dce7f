"""Outcomes of benchmark attempts, and people's verdicts on auto-build runs. Both outlive the folders they describe."""

from sqlalchemy import BigInteger, Boolean, Column, Double, ForeignKey, Integer, Table, Text

from session_analytics_dagster.store.tables import metadata

benchmark_result = Table(
    "benchmark_result",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("run_dir", Text, nullable=False, unique=True),
    Column("benchmark_id", Text),
    Column("task_id", Text),
    Column("backend_id", Text),
    Column("run_id", Text),
    Column("attempt", BigInteger),
    Column("result", Text),
    Column("tests_passed", Boolean),
    Column("lint_passed", Boolean),
    Column("typecheck_passed", Boolean),
    Column("elapsed_seconds", Double),
    Column("files_changed", BigInteger),
    Column("lines_added", BigInteger),
    Column("lines_removed", BigInteger),
    Column("session_ref", Integer, ForeignKey("copilot_session.id", ondelete="SET NULL"), index=True),
    Column("ingested_ms", BigInteger, nullable=False),
)

auto_build_verdict = Table(
    "auto_build_verdict",
    metadata,
    Column("run_key", Text, primary_key=True),
    Column("feature_id", Text),
    Column("verdict", Text, nullable=False),
    Column("note", Text),
    Column("set_ms", BigInteger, nullable=False),
)
