"""Sums responses by activity, phase, skill and MCP server."""

from collections.abc import Collection, Mapping
from itertools import chain

import numpy as np

from session_analytics_dagster.domain.dimensions import WORK_DIMENSIONS
from session_analytics_dagster.domain.mining.timeline import Move
from session_analytics_dagster.domain.records import CLIENT_ACTION
from session_analytics_dagster.store.bulk import Row
from session_analytics_dagster.store.tables.sessions import SLOT_MS


def rollup_rows(moves: Mapping[int, list[Move]], by_person: Collection[str]) -> list[Row]:
    """Rows of `work_rollup`. Responses alike in every dimension are summed first, which leaves far fewer rows."""
    keys = [
        (move.activity, move.phase, move.skill, move.mcp_server, id_, move.at_ms and move.at_ms - move.at_ms % SLOT_MS)
        for id_, own in moves.items()
        for move in own
        if move.activity
    ]
    if not keys:
        return []
    figures = chain.from_iterable(_figures(move, by_person) for own in moves.values() for move in own if move.activity)
    groups, sums = _summed(keys, np.fromiter(figures, float).reshape(len(keys), -1))
    rows: list[Row] = []
    for place, dimension in enumerate(WORK_DIMENSIONS):
        names, totals = _summed([(dimension, group[place], *group[-2:]) for group in groups], sums)
        counts, costs, priced = totals[:, :-2].astype(int).tolist(), totals[:, -2].tolist(), totals[:, -1].tolist()
        rows += [(*name, *counts[row], costs[row] if priced[row] else None) for row, name in enumerate(names)]
    return rows


def _summed(keys: list[Row], figures: np.ndarray) -> tuple[list[Row], np.ndarray]:
    codes: dict[Row, int] = {}
    places = np.array([codes.setdefault(key, len(codes)) for key in keys])
    return list(codes), np.column_stack([np.bincount(places, column) for column in figures.T])


def _figures(move: Move, by_person: Collection[str]) -> Row:
    """In the order of the table's columns, and then whether it has a price."""
    errors = refusals = 0
    calls = [call for call in move.calls if call.tool_name_raw != CLIENT_ACTION]
    for call in calls:
        if call.error_class:
            errors += 1
            refusals += call.error_class in by_person
    is_request, is_priced = move.input_tokens is not None, move.cost_usd is not None
    return (
        1,
        0,
        is_request,
        is_request and not is_priced,
        move.is_approximate or 0,
        move.input_tokens or 0,
        move.output_tokens or 0,
        move.cache_read_tokens or 0,
        move.cache_write_tokens or 0,
        len(calls),
        errors,
        refusals,
        move.cost_usd or 0.0,
        is_priced,
    )
