"""A central deployment: Dagster's records in PostgreSQL, and backfills on Celery workers."""
