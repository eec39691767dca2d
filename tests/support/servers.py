"""Real servers on loopback, for tests and benchmarks."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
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


class Postgres:
    """A new server. Without `durable` it does not wait for the disk."""

    def __init__(self, durable=False):
        is_root = hasattr(os, "geteuid") and os.geteuid() == 0
        self._as_user = {"user": "nobody"} if is_root else {}  # Postgres refuses to run as root.
        self._folder = tempfile.TemporaryDirectory()
        if is_root:
            shutil.chown(self._folder.name, "nobody")
        port = free_port()
        self.url = f"postgresql://marutsuke@127.0.0.1:{port}/postgres"
        self._options = f"-p {port} -h 127.0.0.1 -c unix_socket_directories= -c fsync={durable}"
        self._run("initdb", "-U", "marutsuke", "-A", "trust", "-EUTF8", "--locale=C", "--no-sync")

    def start(self):
        self._run("pg_ctl", "-w", "-l", "log", "-o", self._options, "start")

    def kill(self):
        self._run("pg_ctl", "-m", "immediate", "stop")

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *error):
        self.kill()
        self._folder.cleanup()

    def _run(self, name, *arguments):
        command, folder = [program(name), "-D", "data", *arguments], self._folder.name
        subprocess.run(command, check=True, cwd=folder, stdout=subprocess.DEVNULL, **self._as_user)


class Process:
    """A program that can be killed without warning and started again."""

    log = None
    """An open file for what it writes to stderr."""

    def __init__(self, command, environment=(), ready=lambda: True):
        self.command, self.ready = command, ready
        self.environment = os.environ | dict(environment)

    def start(self):
        self.process = subprocess.Popen(self.command, env=self.environment, stderr=self.log)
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
    def __init__(self, options=("--save", "")):
        port = free_port()
        self.url = f"redis://127.0.0.1:{port}/0"
        here = ["--bind", "127.0.0.1", "--port", str(port), "--loglevel", "warning"]
        super().__init__([program("redis-server"), *options, *here], ready=lambda: _listens(port))


class Server(Process):
    """`marutsuke serve`, with these MARUTSUKE_* settings."""

    def __init__(self, arguments=("serve", "--no-browser"), **settings):
        port = free_port()
        self.url = f"http://127.0.0.1:{port}"
        environment = environment_for(port=port, **settings)
        super().__init__([*MARUTSUKE, *arguments], environment, lambda: is_healthy(self.url))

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
