"""Runs the real `up` in a child process, and talks to its Dagster as the UI does."""

import re
import signal
import subprocess
import time
from contextlib import contextmanager, suppress

import httpx
import psutil

from tests.support.product import COMMAND

PATIENCE_SECONDS = 180
READY = "Ctrl+C stops"
# Loading certificates for each poll would take more CPU than the server does.
_PLAIN_HTTP = {"trust_env": False, "verify": False}
_BACKFILL = """mutation ($params: LaunchBackfillParams!) {
  launchPartitionBackfill(backfillParams: $params) {
    ... on LaunchBackfillSuccess { backfillId } ... on Error { message }
  }
}"""
_BACKFILL_STATUS = (
    "query ($id: String!) { partitionBackfillOrError(backfillId: $id) { ... on PartitionBackfill { status } } }"
)


class Up:
    def __init__(self, process, output_file):
        self.process, self._output_file = process, output_file

    @property
    def output(self):
        return self._output_file.read_text()

    @property
    def api_url(self):
        return re.search(r"Studio and API +(\S+)", self.output)[1]

    @property
    def dagster_url(self):
        return re.search(r"Dagster UI +(\S+)", self.output)[1]

    def wait_for(self, condition):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not (found := condition()):
            assert self.process.poll() is None and time.monotonic() < deadline, self.output
            time.sleep(0.2)
        return found

    def graphql(self, query, **variables):
        body = {"query": query, "variables": variables}
        answer = httpx.post(f"{self.dagster_url}/graphql", json=body, timeout=PATIENCE_SECONDS, **_PLAIN_HTTP).json()
        assert "errors" not in answer, answer
        return answer["data"]

    def backfill(self, assets, months):
        """Returns the status that it ends in."""
        return self.end_of_backfill(self.launch_backfill(assets, months))

    def launch_backfill(self, assets, months):
        params = {"assetSelection": [{"path": [name]} for name in assets], "partitionNames": months}
        launched = self.graphql(_BACKFILL, params=params)["launchPartitionBackfill"]
        assert "backfillId" in launched, launched
        return launched["backfillId"]

    def end_of_backfill(self, backfill_id):
        def final_status():
            status = self.graphql(_BACKFILL_STATUS, id=backfill_id)["partitionBackfillOrError"]["status"]
            return status not in ("REQUESTED", "CANCELING") and status

        return self.wait_for(final_status)

    def descendants(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    def stop(self, how=signal.SIGINT):
        self.process.send_signal(how)
        return self.process.wait(PATIENCE_SECONDS)


def survivors(processes):
    """Those still at work after a generous wait."""

    def is_working(process):
        with suppress(psutil.NoSuchProcess):
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE

    deadline = time.monotonic() + 60
    while (left := list(filter(is_working, processes))) and time.monotonic() < deadline:
        time.sleep(0.1)
    return left


@contextmanager
def running_up(folder, environment=None, command=COMMAND):
    with starting_up(folder, environment, command) as up:
        up.wait_for(lambda: READY in up.output)
        yield up


@contextmanager
def starting_up(folder, environment=None, command=COMMAND):
    output_file = folder / "up.log"
    with output_file.open("w") as output:
        arguments = ["up", "--api-port", "0", "--dagster-port", "0", "--no-browser"]
        process = subprocess.Popen([*command, *arguments], stdout=output, stderr=output, cwd=folder, env=environment)
    up = Up(process, output_file)
    try:
        yield up
    finally:
        if process.poll() is None:
            up.stop()
