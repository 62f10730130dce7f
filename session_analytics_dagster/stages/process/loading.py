"""Loads just what mining needs of stored sessions."""

from collections import defaultdict

from sqlalchemy import Connection, case, select

from session_analytics_dagster.domain.mining.timeline import Call, Move
from session_analytics_dagster.store.plain_rows import plain_rows
from session_analytics_dagster.store.tables.sessions import tool_call, turn

_TURN_COLUMNS = Move.__struct_fields__[: Move.__struct_fields__.index("prose")]


def load_moves(connection: Connection, session_ids: list[int]) -> dict[int, list[Move]]:
    """Each session's counted turns, in sequence."""
    calls = defaultdict(list)
    query = select(*tool_call.c[*Call.__struct_fields__, "session_id", "sequence_num"])
    for row in plain_rows(
        connection, query.where(tool_call.c.session_id.in_(session_ids)).order_by(*tool_call.primary_key)
    ):
        calls[row[-2:]].append(Call(*row[:-2]))
    prose = case((turn.c.kind == "prompt", turn.c.content_preview))
    query = (
        select(turn.c.session_id, *turn.c[_TURN_COLUMNS], prose)
        .where(turn.c.session_id.in_(session_ids), turn.c.is_counted, turn.c.role != "system")
        .order_by(turn.c.session_id, turn.c.sequence_num)
    )
    moves = defaultdict(list)
    for row in plain_rows(connection, query):
        move = Move(*row[1:])
        move.calls = calls.get(row[:2], ())
        moves[row[0]].append(move)
    return moves
