"""Real servers on loopback, for tests and benchmarks."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx2

MARUTSUKE = [sys.executable, "-m", "marutsuke"]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (outcome := condition()):
        assert time.monotonic() < deadline, f"{condition} did not come true"
        time.sleep(0.05)
    return outcome


def program(*names):
    folders = [os.environ["PATH"], *map(str, sorted(Path("/usr/lib/postgresql").glob("*/bin")))]
    found = (shutil.which(name, path=os.pathsep.join(folders)) for name in names)
    path = next(filter(None, found), None)
    assert path, f"{names[0]} is not installed. `python run.py test` installs it."
    return path


@contextmanager
def postgres():
    """Yields the URL of a new server's database."""
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    as_user = {"user": "nobody"} if is_root else {}  # Postgres refuses to run as root.
    port = free_port()
    with tempfile.TemporaryDirectory() as folder:
        if is_root:
            shutil.chown(folder, "nobody")

        def run(name, *arguments):
            command = [program(name), "-D", f"{folder}/data", *arguments]
            subprocess.run(command, check=True, cwd=folder, stdout=subprocess.DEVNULL, **as_user)

        run("initdb", "-U", "marutsuke", "-A", "trust", "-E", "UTF8", "--locale=C", "--no-sync")
        options = f"-p {port} -h 127.0.0.1 -c unix_socket_directories= -c fsync=off"
        run("pg_ctl", "-w", "-l", f"{folder}/log", "-o", options, "start")
        try:
            yield f"postgresql://marutsuke@127.0.0.1:{port}/postgres"
        finally:
            run("pg_ctl", "-m", "immediate", "stop")


class Process:
    """A program that can be killed without warning and started again."""

    def __init__(self, command, environment=(), ready=lambda: True):
        self.command, self.ready = command, ready
        self.environment = os.environ | dict(environment)

    def start(self):
        self.process = subprocess.Popen(self.command, env=self.environment)
        wait_for(lambda: self.process.poll() is not None or self.ready())
        assert self.process.poll() is None, f"{self.command} did not start"

    def kill(self):
        self.process.kill()
        self.process.wait()

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *error):
        self.kill()


class Redis(Process):
    def __init__(self):
        port = free_port()
        self.url = f"redis://127.0.0.1:{port}/0"
        options = [
            "--bind",
            "127.0.0.1",
            "--port",
            str(port),
            "--save",
            "",
            "--loglevel",
            "warning",
        ]
        super().__init__([program("redis-server"), *options], ready=lambda: _listens(port))


class Server(Process):
    """`marutsuke serve`, with these MARUTSUKE_* settings."""

    def __init__(self, **settings):
        port = free_port()
        self.url = f"http://127.0.0.1:{port}"
        command = [*MARUTSUKE, "serve", "--port", str(port), "--no-browser"]
        super().__init__(command, environment_for(**settings), lambda: is_healthy(self.url))

    def cli(self, *arguments):
        return subprocess.run(
            [*MARUTSUKE, *arguments],
            env=self.environment | {"MARUTSUKE_PUBLIC_URL": self.url},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            text=True,
            check=True,
        ).stdout.strip()


def environment_for(**settings):
    return {f"MARUTSUKE_{name.upper()}": str(value) for name, value in settings.items()}


def is_healthy(url):
    with suppress(httpx2.TransportError):
        return httpx2.get(f"{url}/healthz").status_code == 200
    return False


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
