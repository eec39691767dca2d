"""Whatever a program sends, the reply is one that the API's description allows."""

import os

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance

from tests.support.furnished import furnish

EXAMPLES = int(os.environ.get("EXAMPLES", 4))


@pytest.mark.both_databases
def test_generated_requests_cause_no_server_error(site, monkeypatch):
    admin = site.person("admin")
    ids = furnish(site, admin)
    site.undo_every_call(monkeypatch)
    # Generated addresses are somebody's. None is looked up, and nothing is ever sent to one.
    monkeypatch.setattr("marutsuke.webhooks.service.allowed_addresses", lambda *_: [])
    schema = schemathesis.openapi.from_dict(site.http.get("/openapi.json").json())
    operations = [each.ok() for each in schema.get_all_operations()]
    assert len(operations) > 100

    for operation in operations:
        real_ids = {parameter.name: ids[parameter.name] for parameter in operation.path_parameters}

        @settings(
            max_examples=EXAMPLES,
            derandomize=True,
            deadline=None,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        )
        @given(operation.as_strategy(path_parameters=real_ids))
        def check(case):
            request = case.as_transport_kwargs(base_url="http://testserver", headers=admin.headers)
            request.pop("cookies", None)
            if case.media_type == "multipart/form-data":  # Damaged files have tests of their own.
                fields = case.body if isinstance(case.body, dict) else {}
                request["data"] = {k: ascii(v).strip("'") for k, v in fields.items() if k != "file"}
                request["files"] = {"file": b"id,answer,score\n1,text,1\n"}
                request["headers"].pop("Content-Type", None)
            checks = [not_a_server_error, response_schema_conformance]
            case.validate_response(site.http.request(**request), checks=checks)

        check()
