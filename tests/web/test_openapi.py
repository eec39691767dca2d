"""Whatever a program sends, the reply is one that the API's description allows."""

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance

pytestmark = pytest.mark.both_databases


def test_generated_requests_cause_no_server_error(site):
    admin = site.person("admin")
    admin.claim(admin.upload(admin.question(), ["one", "two", ""]))
    schema = schemathesis.openapi.from_dict(site.http.get("/openapi.json").json())
    operations = [each.ok() for each in schema.get_all_operations()]
    assert len(operations) > 40

    for operation in (each for each in operations if each.method.upper() != "DELETE"):
        first_ids = {parameter.name: 1 for parameter in operation.path_parameters}

        @settings(
            max_examples=6,
            derandomize=True,
            deadline=None,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        )
        @given(operation.as_strategy(path_parameters=first_ids))
        def check(case):
            if case.media_type == "multipart/form-data":
                return  # Files have tests of their own.
            request = case.as_transport_kwargs(base_url="http://testserver", headers=admin.headers)
            request.pop("cookies", None)
            checks = [not_a_server_error, response_schema_conformance]
            case.validate_response(site.http.request(**request), checks=checks)

        check()
