"""Sums responses by activity, phase, skill and MCP server."""

from collections.abc import Collection, Mapping

import pandas as pd

from session_analytics_dagster.domain.dimensions import WORK_DIMENSIONS
from session_analytics_dagster.domain.mining.timeline import Move
from session_analytics_dagster.store.bulk import Row
from session_analytics_dagster.store.tables.process import work_rollup
from session_analytics_dagster.store.tables.sessions import SLOT_MS

_FIGURES = work_rollup.c.keys()[4:]
_KEYS = ["session_id", "slot_ms"]


def rollup_rows(moves: Mapping[int, list[Move]], by_person: Collection[str]) -> list[Row]:
    records = [
        _record(session_id, move, by_person) for session_id, own in moves.items() for move in own if move.activity
    ]
    if not records:
        return []
    responses = pd.DataFrame(records, columns=[*WORK_DIMENSIONS, *_KEYS, *_FIGURES, "priced"])
    rows: list[Row] = []
    for dimension in WORK_DIMENSIONS:
        sums = responses.groupby([dimension, *_KEYS], sort=False)[[*_FIGURES, "priced"]].sum().reset_index()
        rows += [
            (dimension, name or None, session_id, slot_ms or None, *counts, cost_usd if priced else None)
            for name, session_id, slot_ms, *counts, cost_usd, priced in zip(
                *(sums[column].tolist() for column in sums), strict=True
            )
        ]
    return rows


def _record(session_id: int, move: Move, by_person: Collection[str]) -> Row:
    errors = refusals = 0
    for call in move.calls:
        if call.error_class:
            errors += 1
            refusals += call.error_class in by_person
    at_ms = move.at_ms or 0
    requests, priced = int(move.input_tokens is not None), int(move.cost_usd is not None)
    return (
        move.activity,
        move.phase,
        move.skill or "",
        move.mcp_server or "",
        session_id,
        at_ms - at_ms % SLOT_MS,
        1,
        0,
        requests,
        0 if priced else requests,
        1 if move.is_approximate else 0,
        move.input_tokens or 0,
        move.output_tokens or 0,
        move.cache_read_tokens or 0,
        move.cache_write_tokens or 0,
        len(move.calls),
        errors,
        refusals,
        move.cost_usd or 0.0,
        priced,
    )
