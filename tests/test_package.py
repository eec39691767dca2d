"""The project as others install it."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import httpx2

from tests.support.clients import Client
from tests.support.servers import Process, environment_for, free_port, is_healthy, wait_for

ROOT = Path(__file__).parents[1]


def run(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


def test_a_wheel_built_from_a_git_url_runs_the_demo_elsewhere(tmp_path, monkeypatch, capfd):
    clone, installed = tmp_path / "clone", tmp_path / "installed"
    for name in run("git", "ls-files", "-co", "--exclude-standard", cwd=ROOT).splitlines():
        if (ROOT / name).exists():
            (clone / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, clone / name)
    author = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
    for step in (["init"], ["add", "."], [*author, "commit", "-m", "Test"]):
        run("git", *step, cwd=clone)
    pip = [sys.executable, "-m", "pip", "install", "--no-deps", "--no-build-isolation"]
    run(*pip, "--target", installed, f"git+{clone.as_uri()}")
    shutil.rmtree(clone / "app")
    assert all(p.name.startswith(("marutsuke", "bin")) for p in installed.iterdir())

    monkeypatch.chdir(tmp_path)
    port = free_port()
    url, command = f"http://127.0.0.1:{port}", [sys.executable, "-m", "marutsuke"]
    settings = environment_for(data_dir=tmp_path / "data", encoder="none")
    environment = os.environ | settings | {"PYTHONPATH": str(installed)}
    where = run(sys.executable, "-c", "import marutsuke as m; print(m.__file__)", env=environment)
    assert where.startswith(str(installed))
    demo = [*command, "demo", "--port", str(port), "--no-browser"]
    with Process(demo, environment, lambda: is_healthy(url)):
        assert re.search(r"/welcome/sign-in-link#\S+", capfd.readouterr().out)
        token = run(*command, "token", "add", "demo@marutsuke.invalid", env=environment).strip()
        api = Client(httpx2.Client(base_url=url, timeout=60), token)
        wait_for(lambda: api.batch(1)["taus"])

        status = api.batch(1)
        assert status["counts"]["total"] >= 1500 > status["queued"] > 0
        assert api.claim(1)
        page = api.http.get("/batches/1", headers=api.headers | {"Accept-Language": "ja"})
        assert "採点する" in page.text
        assert api.http.get("/static/js/grading/main.js").is_success
