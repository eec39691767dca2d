"""`serve` as a process: its first start, and being killed."""

import random
import re
import subprocess
import threading
from contextlib import suppress

import httpx2

from tests.support.classes import synthetic_class
from tests.support.clients import Client
from tests.support.servers import MARUTSUKE, Server


def test_killing_the_server_loses_no_acknowledged_grade(tmp_path):
    students, moments = synthetic_class("en", 400), random.Random(0)
    acknowledged = set()
    with Server(data_dir=tmp_path, encoder="none") as server:
        api = Client.admin_of(server)
        batch = api.upload(api.question(**students.question, target_rmse=0.15), students.answers())
        for _ in range(3):
            killer = threading.Timer(moments.uniform(0.3, 3), server.kill)
            killer.start()
            with suppress(httpx2.TransportError):
                while True:
                    for task in api.claim(batch, 5):
                        assert task["text"] not in acknowledged
                        api.grade(task, students.truth[task["text"]])
                        acknowledged.add(task["text"])
            killer.join()
            server.start()
            graded = [row for row in api.export(batch) if row["Source"] == "human"]
            assert acknowledged <= {row["Answer"].strip() for row in graded}

        api.mark(batch, students.truth)

        assert acknowledged
        assert api.batch(batch)["counts"]["model"] > 0
        students.check_export(api.export(batch))


def test_the_first_start_prints_a_setup_link_and_a_busy_port_is_named(tmp_path, capfd):
    with Server(data_dir=tmp_path) as server:
        assert re.search(rf"{server.url}/welcome/setup-link#\S{{40}}", capfd.readouterr().out)
        second = subprocess.run(server.command, env=server.environment, capture_output=True)
        worker = subprocess.run([*MARUTSUKE, "worker"], env=server.environment, capture_output=True)
    assert (second.returncode, b"--port" in second.stderr) == (1, True)
    assert (worker.returncode, b"MARUTSUKE_BROKER_URL" in worker.stderr) == (1, True)
