"""The process of one launched run.

Dagster's own worker loads a `.env` from the current folder, which may be any project's, and could redirect the store.
"""

import gc
import sys


def execute(serialized_arguments: bytes) -> None:
    # Imported here because the processes that parse transcripts import this module again.
    from dagster import DagsterInstance
    from dagster._grpc.impl import core_execute_run
    from dagster._grpc.types import ExecuteRunArgs
    from dagster._serdes import deserialize_value
    from dagster._utils.hosted_user_process import recon_job_from_origin
    from dagster._utils.interrupts import capture_interrupts

    from session_analytics_dagster.defs.instance import executing

    arguments = deserialize_value(serialized_arguments.decode(), ExecuteRunArgs)
    assert arguments.instance_ref
    with (
        capture_interrupts(),
        DagsterInstance.from_ref(arguments.instance_ref) as instance,
        executing(instance, arguments.run_id),
    ):
        if run := instance.get_run_by_id(arguments.run_id):
            job = recon_job_from_origin(arguments.job_origin)
            for _event in core_execute_run(job, run, instance, inject_env_vars=False):
                pass


if __name__ == "__main__":
    # As in a command: collecting often during imports takes a third of their time.
    gc.set_threshold(100_000)
    execute(sys.stdin.buffer.read())
    gc.freeze()
