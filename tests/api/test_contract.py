"""Holds every route to the OpenAPI document."""

import re

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance, status_code_conformance

from benchmarks.api_calls import calls_for, samples_from
from benchmarks.stand_in_models import stand_in_models
from session_analytics_api.app import create_app
from session_analytics_dagster.stages.catalogue import CATCH_UP, stage_names
from session_analytics_dagster.store import probing
from tests.support.api import ADDRESS, ApiClient

EXAMPLES = 8
# These need folders of files that this history lacks.
NEEDS_MORE = ("/api/runs/", "/api/routing")


@pytest.fixture(scope="module")
def app():
    return create_app()


@pytest.fixture
def api(app, store_dsn, monkeypatch):
    """Variables outrank whatever a request saves, so no request can reach a server but the stand-in."""

    def refuse(_target):
        raise ConnectionRefusedError("refused")

    monkeypatch.setattr(probing, "_open_postgres", refuse)
    with stand_in_models() as variables, ApiClient(app) as client:
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        yield client


@pytest.fixture
def samples(api, history):
    history(*stage_names()[len(CATCH_UP) :])
    return samples_from(api.json)


def test_the_document_has_plain_names_and_a_typed_answer_for_each_route(app):
    document = app.openapi()
    operations = [operation for methods in document["paths"].values() for operation in methods.values()]
    assert len({operation["operationId"] for operation in operations}) == len(operations)
    assert [name for name in document["components"]["schemas"] if not re.fullmatch(r"[A-Z][A-Za-z0-9]*", name)] == []
    for operation in operations:
        assert all(body["schema"] for body in operation["responses"]["200"]["content"].values()), operation


def test_an_empty_store_gives_empty_answers_or_says_what_to_run(app, api):
    for call in calls_for(app.openapi(), {"id": 1, "sequence_num": 0, "q": "test"}):
        response = call.send(api)
        if response.status_code == 503:
            assert call.subject not in ("dashboard", "sessions", "usage", "search", "findings"), call
            assert response.json()["detail"]["guidance"], call
        else:
            assert response.status_code == 200 or (response.status_code == 404 and "{" in call.route), (call, response.text)


def test_every_route_answers_as_documented(app, api, samples):
    schema = schemathesis.openapi.from_dict(app.openapi())
    for call in calls_for(app.openapi(), samples):
        response = call.send(api)
        assert response.status_code == 200 or call.route.startswith(NEEDS_MORE), (call, response.text)
        schema[call.route][call.method].validate_response(response)


def test_no_generated_request_is_a_fault(app, api, samples):
    schema = schemathesis.openapi.from_dict(app.openapi())
    for operation in (result.ok() for result in schema.get_all_operations()):
        cases = operation.as_strategy() | operation.as_strategy(generation_mode=GenerationMode.NEGATIVE)

        @settings(max_examples=EXAMPLES, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
        @given(cases, st.booleans())
        def check(case, is_known):
            if is_known:
                case.path_parameters |= {name: samples[name] for name in case.path_parameters if name in samples}
            request = case.as_transport_kwargs(base_url=ADDRESS)
            response = api.request(request["method"], request["url"], params=request["params"], json=request.get("json"))
            assert response.status_code != 500, request
            case.validate_response(response, checks=[response_schema_conformance, status_code_conformance])

        check()
