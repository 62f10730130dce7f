"""The judge's instructions, and the schema of its replies."""

from functools import cache
from string import Template
from typing import Any

import msgspec

from session_analytics_dagster.ask.facts import AskFacts
from session_analytics_dagster.ask.tools import LOOKUPS
from session_analytics_dagster.backends.chat import Schema, object_schema
from session_analytics_dagster.config.ask import load_ask_rules
from session_analytics_dagster.domain.fitting import Json, as_json_text
from session_analytics_dagster.queries.graph.catalogue import catalogue

_TEXT = {"type": "string"}
_ANSWER_FIELDS: dict[str, Schema] = {"answer": _TEXT, "sessions": {"type": "array", "items": {"type": "integer"}}}
ANSWER_SCHEMA = object_schema(_ANSWER_FIELDS)


def instructions(facts: AskFacts) -> str:
    rules = load_ask_rules()
    return Template("\n".join(rules.instructions)).substitute(
        max_steps=rules.max_steps,
        result_chars=rules.result_chars,
        tools="\n".join(map(_described, rules.tools)),
        facts=as_json_text(facts),
    )


def reply_schema(backend: str) -> Schema:
    """Ollama holds even a small model to each lookup's own arguments. The others take no choice at a schema's top."""
    if backend == "ollama":
        lookups = [
            object_schema({"why": _TEXT, "tool": {"enum": [name]}, "args": _argument_schema(name)}) for name in LOOKUPS
        ]
        return {"anyOf": [ANSWER_SCHEMA, *lookups]}
    lookup = {"why": _TEXT, "tool": _TEXT | {"enum": list(LOOKUPS)}, "args": {"type": "object"}}
    return {"type": "object", "properties": lookup | _ANSWER_FIELDS}


@cache
def _argument_schema(tool: str) -> Json:
    _, components = msgspec.json.schema_components([LOOKUPS[tool]])
    schema: Json = components[LOOKUPS[tool].__name__]
    if tool == "graph_question":
        schema["properties"]["id"] = {"enum": [query.id for query in catalogue().queries]}
    return schema


def _described(tool: str) -> str:
    wording, schema = load_ask_rules().tools[tool], _argument_schema(tool)
    arguments = []
    for name, meaning in wording.arguments.items():
        is_graph_id = (tool, name) == ("graph_question", "id")
        allowed = _graph_questions() if is_graph_id else _allowed(schema["properties"][name])
        hint = "; ".join(filter(None, (meaning, allowed)))
        arguments.append(name + "*" * (name in schema["required"]) + (f" ({hint})" if hint else ""))
    return f"- {tool}: {wording.purpose} Arguments: {', '.join(arguments) or 'none'}."


def _allowed(schema: dict[str, Any]) -> str:
    if "maximum" in schema:
        return f"up to {schema['maximum']}"
    return "|".join(value for choice in schema.get("anyOf", [schema]) for value in choice.get("enum", ()))


def _graph_questions() -> str:
    return "|".join(
        query.id + "".join(f"[{each.name}{'*' * each.required}]" for each in query.params)
        for query in catalogue().queries
    )
