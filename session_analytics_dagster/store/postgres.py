"""What a store that many laptops share needs of its connections."""

import logging
from collections.abc import Mapping
from typing import Any

from sqlalchemy import URL, Connection, Engine, create_engine, event

WRITER_LOCK_ID = 0x53455353
# A stopped process must not keep the team's lock for good.
IDLE_WRITER_LIMIT = "5min"
# The server cannot time out a process that stopped in the middle of a statement, so those who wait for it give up.
LONGEST_WAIT = "10min"

# The server drops a machine that slept or left the network within a minute, which frees its locks.
SERVER_KEEPALIVES = {"tcp_keepalives_idle": "20", "tcp_keepalives_interval": "5", "tcp_keepalives_count": "4"}
_SESSION_SETTINGS = {
    **SERVER_KEEPALIVES,
    "tcp_user_timeout": "60000",
    # Compiling takes longer than these queries do.
    "jit": "off",
    "work_mem": "32MB",
    # Statistics lag behind a first ingest, and the default then makes a batch scan the whole team's turns.
    "random_page_cost": "1.1",
    # A server that is set to 0 rounds the costs that it sends.
    "extra_float_digits": "1",
}
_CLIENT_SETTINGS = {
    # The laptop gives up on a server that is gone.
    "connect_timeout": 10,
    "keepalives_idle": 20,
    "keepalives_interval": 5,
    "keepalives_count": 4,
    # From a database with no encoding, the driver would otherwise return bytes, and fail before we can say why.
    "client_encoding": "utf8",
}

# When a connection is lost, the driver would print its own clean-up beside our message.
logging.getLogger("psycopg").addHandler(logging.NullHandler())


def postgres_engine(url: URL) -> Engine:
    client_settings = {name: value for name, value in _CLIENT_SETTINGS.items() if name not in url.query}
    engine = create_engine(
        url,
        hide_parameters=True,
        pool_pre_ping=True,
        # Whatever the server's default: a writer has to see what was committed while it waited for the lock.
        isolation_level="READ COMMITTED",
        # A prepared statement keeps the plan that it was given while the tables were empty.
        connect_args={**client_settings, "prepare_threshold": None},
    )
    set_on_connect(engine, _SESSION_SETTINGS)
    return engine


def set_on_connect(engine: Engine, settings: Mapping[str, str]) -> None:
    @event.listens_for(engine, "connect", insert=True)
    def apply(connection: Any, _record: object) -> None:
        with connection.cursor() as cursor:
            cursor.execute("; ".join(f"SET {name} = '{value}'" for name, value in settings.items()))
        connection.commit()


def take_writer_lock(connection: Connection) -> None:
    """Until the transaction ends."""
    connection.exec_driver_sql(
        f"SET LOCAL idle_in_transaction_session_timeout = '{IDLE_WRITER_LIMIT}'; "
        f"SET LOCAL lock_timeout = '{LONGEST_WAIT}'; SELECT pg_advisory_xact_lock({WRITER_LOCK_ID})"
    )
