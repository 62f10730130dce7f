"""Materializes one asset that does nothing, on a persistent instance: the least that any Dagster run costs."""

import dagster


@dagster.asset
def nothing() -> dagster.MaterializeResult[None]:
    return dagster.MaterializeResult()


if __name__ == "__main__":
    with dagster.DagsterInstance.get() as instance:
        dagster.materialize([nothing], instance=instance)
