"""`marutsuke serve`, `demo` and `worker`."""

import socket
import threading
import webbrowser
from contextlib import nullcontext
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from marutsuke.cli.site import HEARTBEAT, HOST, PORT, Port, open_database, read_settings
from marutsuke.errors import UserError

if TYPE_CHECKING:
    from marutsuke.db import Database
    from marutsuke.settings import Settings

Host = Annotated[
    str,
    typer.Option(help="The address to listen on; 0.0.0.0 for all.", envvar="MARUTSUKE_HOST"),
]
Browser = Annotated[bool, typer.Option(help="Open one-time links in the browser.")]


class Served(StrEnum):
    ALL = "all"
    LIGHT = "light"
    MODEL = "model"
    TUNING = "tuning"


def serve(host: Host = HOST, port: Port = PORT, browser: Browser = True) -> None:
    """Run the service. Unless MARUTSUKE_BROKER_URL is set, it also runs the background jobs."""
    from marutsuke.accounts import credentials, users

    settings = read_settings()
    database = open_database(settings)
    listener, address = _listen(settings, host, port)
    with database.transaction() as session:
        first_start = not users.has_admin(session)
        link = credentials.issue_link(session, "setup-link", None, address) if first_start else ""
    if link:
        _show_link("Create the administrator's account with this one-time link:", link, browser)
    _run(settings, database, listener)


def demo(host: Host = HOST, port: Port = PORT, browser: Browser = True) -> None:
    """Open a course of synthetic answers, ready to grade."""
    from marutsuke.accounts import credentials
    from marutsuke.calibration.store import ModelStore
    from marutsuke.demo.seed import seed_demo

    settings = read_settings()
    if "data_dir" not in settings.model_fields_set:
        settings = settings.model_copy(update={"data_dir": settings.data_dir / "demo"})
    database = open_database(settings)
    listener, address = _listen(settings, host, port)
    with database.transaction() as session:
        teacher = seed_demo(session, ModelStore(settings))
        link = credentials.issue_link(session, "sign-in-link", teacher, address)
    _show_link("Open the demo with this one-time link:", link, browser)
    _run(settings, database, listener)


def worker(
    queue: Annotated[
        list[Served] | None,
        typer.Option(help="light plans; model encodes and refits; tuning fine-tunes. Repeatable."),
    ] = None,
) -> None:
    """Run background jobs from the broker at MARUTSUKE_BROKER_URL."""
    from marutsuke.jobs.models import QUEUES
    from marutsuke.operations import logs
    from marutsuke_workers.broker import consume, relay
    from marutsuke_workers.supervisor import supervised

    settings = read_settings()
    if not settings.broker_url:
        raise UserError("Set MARUTSUKE_BROKER_URL. Without a broker, `serve` runs the jobs itself.")
    database = open_database(settings)
    logs.configure(settings.log_level)
    named = {*(queue or [Served.ALL])}
    # Encoding has a process of its own, so that no refit waits behind it.
    lanes = [q for q in QUEUES if named & {Served.ALL, "model" if q == "encoding" else q}]
    with supervised(consume, settings, lanes):
        relay(settings, database, HEARTBEAT)


def _listen(settings: "Settings", host: str, port: int) -> tuple[socket.socket, str]:
    """Listen before any link is shown, so that a browser waits instead of failing."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise UserError(
            "Cannot listen on {host}, port {port}: {reason}. Choose another with --host or --port.",
            host=host,
            port=port,
            reason=error.strerror,
        ) from None
    # Otherwise each reply on a kept-alive connection waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    name = "localhost" if host in ("0.0.0.0", "::", "::1") else host
    address = settings.public_url or f"http://{name}:{listener.getsockname()[1]}"
    typer.echo(f"marutsuke is at {address}, with its data in {settings.data_dir}")
    return listener, address


def _show_link(what: str, link: str, browser: bool) -> None:
    typer.echo(f"{what}\n\n    {link}\n")
    if browser:
        threading.Thread(target=webbrowser.open, args=[link], daemon=True).start()


def _run(settings: "Settings", database: "Database", listener: socket.socket) -> None:
    import uvicorn

    from marutsuke.jobs.models import QUEUES
    from marutsuke.main import create_app
    from marutsuke.operations import logs, memory
    from marutsuke_workers.embedded import poll
    from marutsuke_workers.supervisor import supervised

    logs.configure(settings.log_level)
    memory.collect_less_often()
    with nullcontext() if settings.broker_url else supervised(poll, settings, QUEUES):
        config = uvicorn.Config(create_app(settings, database), log_config=None, access_log=False)
        uvicorn.Server(config).run([listener])
