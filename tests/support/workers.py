"""Real Celery workers, each in a home of its own, as on another machine."""

import subprocess
from contextlib import contextmanager

from tests.support.product import COMMAND
from tests.support.up import Up


@contextmanager
def running_worker(home, environment, command=COMMAND):
    """It may still be starting; see `wait_until_ready`."""
    home.mkdir(parents=True, exist_ok=True)
    output_file = home / "worker.log"
    with output_file.open("w") as output:
        process = subprocess.Popen(
            [*command, "worker"], stdout=output, stderr=output, cwd=home, env={**environment, "HOME": str(home)}
        )
    try:
        yield Up(process, output_file)
    finally:
        process.kill()
        process.wait()


def wait_until_ready(*workers):
    for worker in workers:
        worker.wait_for(lambda worker=worker: "Ctrl+C stops" in worker.output)
