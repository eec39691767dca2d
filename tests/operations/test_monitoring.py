import json
import logging

from prometheus_client.parser import text_string_to_metric_families

from marutsuke.operations import logs


def test_metrics_count_requests_and_work_without_naming_anyone(site, teacher):
    question = teacher.question()
    teacher.upload(question, ["one", "two"])
    teacher.get(f"/questions/{question['id']}/answers/s1")
    monitor = site.token_of(site.person("admin"), access="read")

    text = site.http.get("/metrics", headers=monitor.headers).text

    samples = [each for family in text_string_to_metric_families(text) for each in family.samples]
    assert [each.value for each in samples if each.name == "marutsuke_open_tasks"] == [2]
    assert {"route": "get_answer", "status": "200"} in [each.labels for each in samples]
    assert "s1" not in text


def test_a_logged_error_says_where_but_not_what(capsys, monkeypatch):
    monkeypatch.setattr(logging.root, "handlers", [])
    logs.configure("warning")
    answer = "what a student wrote"
    try:
        float(answer)
    except ValueError:
        logging.getLogger("marutsuke").exception("job crashed", extra={"job_id": 7})
    line = capsys.readouterr().err
    assert answer not in line
    logged = json.loads(line)
    assert (logged["level"], logged["job_id"]) == ("ERROR", 7)
    assert logged["exc_info"][-1] == "builtins.ValueError"
