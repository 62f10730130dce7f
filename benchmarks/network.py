"""Keeps the benchmark on loopback, because agentsview looks for prices and updates online."""

import os
import subprocess
from collections.abc import Sequence
from typing import NoReturn

from benchmarks.errors import BenchmarkError

_ISOLATE = [
    "unshare",
    "--net",
    "--map-root-user",
    "sh",
    "-c",
    'PATH=$PATH:/usr/sbin:/sbin ip link set lo up && exec "$@"',
    "sh",
]


def restart_on_loopback(command: Sequence[str]) -> NoReturn:
    """The whole benchmark moves, so that entering the namespace is in nobody's time."""
    try:
        subprocess.run([*_ISOLATE, "true"], check=True)
    except (OSError, subprocess.CalledProcessError) as error:
        raise BenchmarkError(
            "Cannot make a network namespace, which needs Linux with `unshare` and `ip`. "
            "Pass --keep-network to let the peers reach the network."
        ) from error
    os.execvp(_ISOLATE[0], [*_ISOLATE, *command])
