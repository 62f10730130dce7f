"""The Redis queue between `up` and the workers. A message names a run and the code's location, and holds no text."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from typing import Any

from session_analytics_dagster.config.masking import masked_address
from session_analytics_dagster.config.settings import Settings
from session_analytics_dagster.domain.errors import AnalyticsError, ConfigError

QUEUE = "dagster"
_TIMEOUT_SECONDS = 5


def require_shared_services(settings: Settings) -> None:
    if not settings.central.broker:
        raise ConfigError("No broker is set. Set CCT_SA_BROKER to the Redis URL that `up` uses.")
    if not (settings.central.dagster_db and settings.dsn.startswith("postgresql")):
        raise ConfigError(
            "CCT_SA_BROKER is set, but workers cannot share files with `up`. "
            "Set CCT_SA_DB and CCT_SA_DAGSTER_DB to PostgreSQL URLs."
        )
    if not (find_spec("dagster_celery") and find_spec("redis")):
        raise ConfigError("CCT_SA_BROKER needs Celery. Install the extra: pip install 'session-analytics[celery]'.")


def open_broker(address: str) -> Any:
    """dagster-celery's launcher, whose `celery` is the app that workers run too."""
    from dagster_celery.launcher import CeleryRunLauncher

    # It defines its task anew for each run.
    warnings.filterwarnings("ignore", "Task name 'execute_job' is already registered")
    timeouts = dict.fromkeys(("socket_timeout", "socket_connect_timeout"), _TIMEOUT_SECONDS)
    config = {
        # Unlike `broker_url`, these do not yield to a CELERY_BROKER_URL that was meant for another program.
        **dict.fromkeys(("broker_read_url", "broker_write_url"), address),
        "broker_transport_options": {"max_retries": 0, "global_keyprefix": "session-analytics:", **timeouts},
        "broker_connection_max_retries": None,
        # A run's outcome is in Dagster's records.
        "task_ignore_result": True,
        # Or a busy worker would reserve a month that an idle one could do.
        "task_acks_late": True,
        "worker_enable_remote_control": False,
    }
    return CeleryRunLauncher(QUEUE, broker=address, config_source=config)


def waiting_messages(broker: Any) -> int:
    with explained_failures(broker), broker.celery.connection_for_write() as connection:
        count: int = connection.default_channel.queue_declare(QUEUE).message_count
    return count


@contextmanager
def explained_failures(broker: Any) -> Iterator[None]:
    from kombu.exceptions import KombuError
    from redis import RedisError

    try:
        yield
    except (KombuError, RedisError):
        raise AnalyticsError(
            f"The broker at {masked_address(broker.broker)} cannot be reached. "
            "Check that Redis runs, and the host and password in CCT_SA_BROKER."
        ) from None
