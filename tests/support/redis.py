"""A throwaway Redis with a password, on a free loopback port."""

import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import suppress

from tests.support.services import free_port

PASSWORD = "broker-pass-7f3a"


def find_redis():
    return shutil.which("redis-server")


class RedisServer:
    """Use it in a `with` block. Inside one, `stop` and `start` keep the port and lose the data."""

    def __init__(self, more_config=""):
        self._more_config = more_config
        self.port = free_port()
        self.url = f"redis://:{PASSWORD}@127.0.0.1:{self.port}/0"

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()

    def start(self):
        self._process = subprocess.Popen(
            [find_redis(), "-"], stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, cwd=tempfile.gettempdir()
        )
        with self._process.stdin as config:
            config.write(f'bind 127.0.0.1\nport {self.port}\nsave ""\nrequirepass {PASSWORD}\n'.encode())
            config.write(self._more_config.encode())
        while self._process.poll() is None:
            with suppress(OSError), socket.create_connection(("127.0.0.1", self.port)):
                return
            time.sleep(0.02)
        raise RuntimeError("redis-server did not start")

    def stop(self):
        self._process.kill()
        self._process.wait()
