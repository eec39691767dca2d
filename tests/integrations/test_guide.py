"""The examples in the guide, as they are written there, against a real server."""

import re
import subprocess
from pathlib import Path

import pytest

from tests.support.clients import Client
from tests.support.receiver import Receiver
from tests.support.servers import Server, wait_for

GUIDE = Path(__file__).parents[2] / "docs" / "integrating.md"


def examples(language):
    blocks = re.findall(rf"^```{language}\n(.*?)^```", GUIDE.read_text("utf-8"), re.S | re.M)
    assert blocks
    return "\n".join(blocks)


@pytest.fixture
def api(tmp_path, monkeypatch):
    with Server(data_dir=tmp_path, encoder="none", webhook_networks="127.0.0.1") as server:
        api = Client.admin_of(server)
        monkeypatch.setenv("MARUTSUKE_URL", server.url)
        monkeypatch.setenv("MARUTSUKE_TOKEN", api.headers["Authorization"].split()[1])
        yield api


def test_the_examples_run(api, capsys):
    shell = ["bash", "-euo", "pipefail", "-c", examples("sh")]
    assert "in_review\n" in subprocess.check_output(shell, text=True)

    with Receiver() as lms:
        secret = api.post("/courses/1/webhooks", url=lms.url)["secret"]
        api.mark(1, {"Water moves to the saltier side.": {"score": 2}})
        body, headers = wait_for(lambda: lms.received)[0]

    exec(examples("python"), defined := {})
    assert capsys.readouterr().out == "0429 final 2.0\n"
    api.correct(defined["results"][0], {"score": 1})
    assert [each["total"] for each in defined["changes"](1, defined["since"])[0]] == [1]
    assert defined["receive"](secret, body, headers) == ("batch.done", 1)
