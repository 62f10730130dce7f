"""A throwaway PostgreSQL server on a free loopback port."""

import itertools
import os
import pwd
import shutil
import subprocess
import tempfile
from pathlib import Path

from tests.support.services import free_port

_ROLE = "analytics"
_SPEED_OVER_SAFETY = "-c fsync=off -c synchronous_commit=off -c full_page_writes=off"


def find_postgres_programs():
    """The folder that holds `initdb`, or None. Debian keeps it off the PATH."""
    if on_path := shutil.which("initdb"):
        return Path(on_path).resolve().parent
    newest = max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), key=lambda path: float(path.parts[-3]), default=None)
    return newest and newest.parent


def _is_only_user():
    """True in a namespace such as the benchmarks', where we appear as root and there is no other account."""
    mapping = Path("/proc/self/uid_map")
    return os.geteuid() == 0 and mapping.exists() and mapping.read_text().split()[2:] == ["1"]


def _unprivileged_account():
    """PostgreSQL refuses to run as root."""
    if os.geteuid() != 0 or _is_only_user():
        return {}
    try:
        account = pwd.getpwnam("postgres")
    except KeyError:
        account = pwd.getpwnam("nobody")
    return {"user": account.pw_uid, "group": account.pw_gid, "extra_groups": []}


class PostgresServer:
    """Use it in a `with` block. Inside one, `stop` and `start` keep the data and the port."""

    def __init__(self, *, is_durable=False):
        self._options = "" if is_durable else _SPEED_OVER_SAFETY
        self.port = free_port()
        self._programs = find_postgres_programs()
        self._account = _unprivileged_account()
        self._numbers = itertools.count(1)
        self._folder = None

    def __enter__(self):
        try:
            self.start()
        except BaseException:
            self.close()
            raise
        return self

    def __exit__(self, *_):
        self.close()

    def start(self):
        if self._folder is None:
            self._initialise()
        options = f"-p {self.port} -c listen_addresses=127.0.0.1 -c unix_socket_directories= {self._options}"
        self._run("pg_ctl", "start", "--wait", "-D", "data", "-l", "server.log", "-o", options)

    def stop(self):
        if self._folder and (self._folder / "data/postmaster.pid").exists():
            self._run("pg_ctl", "stop", "--wait", "-D", "data", "-m", "fast")

    def close(self):
        self.stop()
        if self._folder:
            shutil.rmtree(self._folder)
            self._folder = None

    def dsn(self, database="postgres"):
        return f"postgresql+psycopg://{_ROLE}@127.0.0.1:{self.port}/{database}"

    def create_database(self):
        """The URL of a new, empty database."""
        name = f"test_{next(self._numbers)}"
        self._execute(f"CREATE DATABASE {name}")
        return self.dsn(name)

    def drop_database(self, dsn):
        self._execute(f"DROP DATABASE IF EXISTS {dsn.rpartition('/')[2]} WITH (FORCE)")

    def _initialise(self):
        # Not pytest's folder, which the unprivileged account cannot enter.
        self._folder = Path(tempfile.mkdtemp(prefix="postgres-"))
        if self._account:
            os.chown(self._folder, self._account["user"], self._account["group"])
        self._run("initdb", "-D", "data", "-U", _ROLE, "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync")

    def _execute(self, statement):
        import psycopg

        with psycopg.connect(host="127.0.0.1", port=self.port, user=_ROLE, dbname="postgres", autocommit=True) as admin:
            admin.execute(statement)

    def _run(self, program, *arguments):
        as_other_user = ["unshare", "--map-user=1000", "--map-group=1000"] if _is_only_user() else []
        result = subprocess.run(
            [*as_other_user, self._programs / program, *arguments],
            cwd=self._folder,
            env={"PATH": os.defpath, "LC_ALL": "C"},
            capture_output=True,
            text=True,
            **self._account,
        )
        if result.returncode:
            log = self._folder / "server.log"
            raise RuntimeError(f"{program} failed:\n{result.stderr}{log.read_text() if log.exists() else ''}")
