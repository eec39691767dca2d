def test_only_the_web_port_is_published_and_no_secret_has_a_default(services):
    assert {name: each["ports"] for name, each in services.items() if "ports" in each} == {
        "web": ["127.0.0.1:8000:8000"]
    }
    secrets = [
        value
        for each in services.values()
        for name, value in each.get("environment", {}).items()
        if "PASSWORD" in name
    ]
    assert secrets
    assert all(value.startswith("${POSTGRES_PASSWORD:?") for value in secrets)


def test_every_lasting_service_has_a_health_check(services):
    assert [name for name, each in services.items() if "healthcheck" not in each] == ["migrate"]
