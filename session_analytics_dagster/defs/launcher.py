"""Starts each run as a plain child process, so that no code server has to stay in memory between runs."""

import subprocess
import sys
from collections.abc import Mapping
from contextlib import suppress
from threading import Thread
from typing import Any, Self

import psutil
from dagster import DagsterRun, RunRecord
from dagster._core.events import EngineEventData
from dagster._core.launcher import LaunchRunContext, RunLauncher
from dagster._grpc.types import ExecuteRunArgs
from dagster._serdes import ConfigurableClass, ConfigurableClassData, serialize_value

from session_analytics_dagster.defs.run_log import log_outcome
from session_analytics_dagster.defs.runs import end_abandoned, has_process, process_of

# -P keeps the current folder, which may be any project, off the import path.
_WORKER = (sys.executable, "-P", "-m", f"{__package__}.worker")
_GRACE_SECONDS = 5


class ProcessRunLauncher(RunLauncher[Any], ConfigurableClass):
    def __init__(self, inst_data: ConfigurableClassData | None = None) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self._inst_data = inst_data
        self._watchers: dict[str, Thread] = {}

    @property
    def inst_data(self) -> ConfigurableClassData | None:
        return self._inst_data

    @classmethod
    def config_type(cls) -> dict[str, Any]:
        return {}

    @classmethod
    def from_config_value(cls, inst_data: ConfigurableClassData, config_value: Mapping[str, Any]) -> Self:
        return cls(inst_data)

    def launch_run(self, context: LaunchRunContext) -> None:
        run = context.dagster_run
        assert run.job_code_origin
        arguments = ExecuteRunArgs(
            job_origin=run.job_code_origin, run_id=run.run_id, instance_ref=self._instance.get_ref()
        )
        worker = subprocess.Popen(_WORKER, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        self._instance.report_engine_event("Launched the run's process.", run, EngineEventData.in_process(worker.pid))
        watcher = self._watchers[run.run_id] = Thread(target=self._watch, args=(worker, run, arguments), daemon=True)
        watcher.start()

    def terminate(self, run_id: str) -> bool:
        run = self._instance.get_run_by_id(run_id)
        if run is None or run.is_finished:
            return False
        self._instance.report_run_canceling(run)
        if process := process_of(self._instance, run_id):
            with suppress(psutil.NoSuchProcess):
                process.terminate()
        else:
            end_abandoned(self._instance, run_id)
        return True

    def is_live(self, record: RunRecord) -> bool:
        return has_process(self._instance, record)

    def stop_all(self) -> None:
        """Cancels the runs that this process started. A killed run leaves whole sessions or none."""
        watchers = dict(self._watchers)
        for run_id in watchers:
            self.terminate(run_id)
        for run_id, watcher in watchers.items():
            watcher.join(_GRACE_SECONDS)
            if watcher.is_alive() and (process := process_of(self._instance, run_id)):
                with suppress(psutil.NoSuchProcess):
                    process.kill()
                watcher.join(_GRACE_SECONDS)

    def _watch(self, worker: "subprocess.Popen[bytes]", run: DagsterRun, arguments: ExecuteRunArgs) -> None:
        # Not on the command line, which every user of the machine can read.
        worker.communicate(serialize_value(arguments).encode())
        end_abandoned(self._instance, run.run_id)
        log_outcome(self._instance, run.run_id)
        del self._watchers[run.run_id]
