"""Gives each turn of a case its phase, and the skill that it works under."""

import re

from session_analytics_dagster.domain.mining.rules import PhaseRules
from session_analytics_dagster.domain.mining.timeline import Case, Move

PHASES = ("research", "plan", "build", "review")


def mark_skills(case: Case) -> None:
    """A skill or slash command holds from where it is loaded to the next one, or to the end of the case."""
    skill = case.prompt.slash_command.lstrip("/") if case.prompt and case.prompt.slash_command else None
    for move in case.responses:
        for call in move.calls:
            if call.skill and not call.error_class:
                skill = call.skill
        move.skill = skill


def mark_phases(case: Case, rules: PhaseRules, recorded: str | None) -> None:
    """`recorded` is the phase that the client wrote for the session, which outranks any guess."""
    moves = case.responses
    writes_plan = [move.activity == "edit" and _writes_plan(move, rules) for move in moves]
    changes = [place for place, move in enumerate(moves) if move.activity in rules.building and not writes_plan[place]]
    phase = "research"
    for place, move in enumerate(moves):
        if changes and changes[0] <= place <= changes[-1]:
            phase = "build"
        elif (
            (changes and place > changes[-1])
            or move.activity in rules.shipping
            or (
                not changes
                and (move.activity in rules.checking or (move.skill and re.search(rules.review_skills, move.skill)))
            )
        ):
            phase = "review"
        elif writes_plan[place] or move.activity in rules.planning:
            phase = "plan"
        elif move.calls and phase == "plan":
            phase = "research"
        move.phase = recorded or phase


def _writes_plan(move: Move, rules: PhaseRules) -> bool:
    paths = [path for call in move.calls if call.activity == "edit" for path in call.file_paths or [""]]
    return all(path[-3:].lower() == ".md" and re.search(rules.plan_files, path) for path in paths)
