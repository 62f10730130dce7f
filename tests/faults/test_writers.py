"""Commands and the sensor write at once, and `up` is killed in the middle of a run."""

import json
import signal
import subprocess

import dagster as dg

from session_analytics_dagster.config.paths import data_paths
from session_analytics_dagster.defs.instance import open_instance
from session_analytics_dagster.stages.workspace import open_workspace
from tests.support.faults import REQUESTS_PER_SESSION, add_sessions, assert_exact
from tests.support.product import COMMAND, report
from tests.support.up import running_up, survivors


def runs_under_way():
    with open_instance(data_paths()) as instance:
        return {run.run_id for run in instance.get_runs(dg.RunsFilter(statuses=[dg.DagsterRunStatus.STARTED]))}


def test_writers_take_turns_and_a_killed_up_carries_on(home, tmp_path, monkeypatch):
    monkeypatch.setenv("CCT_SA_SENSOR_INTERVAL_SECONDS", "1")
    with running_up(tmp_path) as up, open_workspace() as workspace:
        # Holding the lock lines the writers up, so that they do meet.
        with workspace.store.write():
            add_sessions(home, 30)
            up.wait_for(runs_under_way)
            commands = [
                subprocess.Popen([*COMMAND, name, "--json"], stdout=subprocess.PIPE, stderr=subprocess.PIPE)
                for name in ("findings", "cost", "usage")
            ]
            up.wait_for(lambda: len(runs_under_way()) >= 4)
        outputs = [command.communicate(timeout=300) for command in commands]
        assert [command.returncode for command in commands] == [0, 0, 0], outputs
        assert json.loads(outputs[2][0])["totals"]["cost_usd"] == 30 * REQUESTS_PER_SESSION / 2
        assert_exact(30)

        up.wait_for(lambda: not runs_under_way())
        with workspace.store.write():
            add_sessions(home, 5)
            abandoned = up.wait_for(runs_under_way)
            children = up.descendants()
            up.stop(signal.SIGKILL)
            assert survivors(children) == []
        assert "Traceback" not in up.output
    with running_up(tmp_path) as up:
        assert_exact(35)
        assert not abandoned & runs_under_way()
        add_sessions(home, 1)
        up.wait_for(lambda: report().totals.cost_usd == 36 * REQUESTS_PER_SESSION / 2)
