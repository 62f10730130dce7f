"""Locks between the processes of one installation. The system frees them when a process dies."""

from collections.abc import Iterator
from contextlib import contextmanager

from session_analytics_dagster.config.paths import DataPaths


@contextmanager
def named_lock(paths: DataPaths, name: str) -> Iterator[None]:
    """Waits for its turn. A thread that holds the lock may take it again."""
    # Importing filelock loads asyncio, which a report that only reads should not pay for.
    from filelock import FileLock

    with FileLock(paths.home / "locks" / f"{name}.lock", is_singleton=True, poll_interval=0.01):
        yield
