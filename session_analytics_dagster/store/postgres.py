"""What a store that many laptops share needs of its connections."""

import logging
from typing import Any

from sqlalchemy import URL, Engine, create_engine, event

_WRITER_LOCK_ID = 0x53455353
# A stopped process must not keep the team's lock for good.
TAKE_WRITER_LOCK = (
    f"SELECT set_config('idle_in_transaction_session_timeout', '5min', true), pg_advisory_xact_lock({_WRITER_LOCK_ID})"
)

_SESSION_SETTINGS = {
    # The server drops a laptop that slept or left the network within a minute, which frees its locks.
    "tcp_keepalives_idle": "20",
    "tcp_keepalives_interval": "5",
    "tcp_keepalives_count": "4",
    "tcp_user_timeout": "60000",
    # Compiling takes longer than these queries do.
    "jit": "off",
    "work_mem": "32MB",
    # Statistics lag behind a first ingest, and the default then makes a batch scan the whole team's turns.
    "random_page_cost": "1.1",
}
# And the laptop gives up on a server that is gone.
_CLIENT_SETTINGS = {"connect_timeout": 10, "keepalives_idle": 20, "keepalives_interval": 5, "keepalives_count": 4}

# When a connection is lost, the driver would print its own clean-up beside our message.
logging.getLogger("psycopg").addHandler(logging.NullHandler())


def postgres_engine(url: URL) -> Engine:
    engine = create_engine(
        url,
        hide_parameters=True,
        pool_pre_ping=True,
        # Whatever the server's default: a writer has to see what was committed while it waited for the lock.
        isolation_level="READ COMMITTED",
        connect_args={name: value for name, value in _CLIENT_SETTINGS.items() if name not in url.query},
    )
    event.listen(engine, "connect", _configure)
    return engine


def _configure(connection: Any, _record: object) -> None:
    connection.execute("; ".join(f"SET {name} = '{value}'" for name, value in _SESSION_SETTINGS.items()))
    connection.commit()
    # A prepared statement keeps the plan that it was given while the tables were empty.
    connection.prepare_threshold = None
