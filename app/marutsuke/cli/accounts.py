"""`marutsuke user` and `marutsuke token`."""

import sys
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from marutsuke.cli.site import HOST, PORT, open_database, read_settings

if TYPE_CHECKING:
    from sqlalchemy.orm import Session

    from marutsuke.accounts.models import User
    from marutsuke.settings import Settings

user_commands = typer.Typer(help="Manage accounts.", no_args_is_help=True)
token_commands = typer.Typer(help="Manage API tokens.", no_args_is_help=True)


@user_commands.command("add")
def add_user(
    email: str,
    role: Annotated[Literal["admin", "teacher", "reviewer"], typer.Option()] = "teacher",
    name: str = "",
) -> None:
    """Create an account. Asks for its password, or with no terminal prints a link to set it."""
    from marutsuke.accounts import users

    settings = read_settings()
    password = None
    if sys.stdin and sys.stdin.isatty() and sys.stdout.isatty():
        password = typer.prompt("Password", hide_input=True, confirmation_prompt=True)
    with open_database(settings).transaction() as session:
        user = users.add_user(session, email, role, name)
        if password is not None:
            users.set_password(session, user, password)
            return
        link = _password_link(session, settings, user)
    typer.echo(link)


@user_commands.command("reset")
def reset_password(email: str) -> None:
    """Print a one-time link with which a user chooses a new password."""
    from marutsuke.accounts import users

    settings = read_settings()
    with open_database(settings).transaction() as session:
        link = _password_link(session, settings, users.existing_user(session, email))
    typer.echo(link)


@token_commands.command("add")
def add_token(
    email: str,
    label: str = "",
    course: Annotated[int | None, typer.Option(help="The id of the one course it opens.")] = None,
    access: Annotated[Literal["read", "write"], typer.Option()] = "write",
) -> None:
    """Print a new API token that acts as this user."""
    from marutsuke.accounts import courses, users

    with open_database(read_settings()).transaction() as session:
        user = users.existing_user(session, email)
        token = courses.issue_token(session, user, label, course, access)
    typer.echo(token)


def _password_link(session: "Session", settings: "Settings", user: "User") -> str:
    from marutsuke.accounts.credentials import issue_link

    site = settings.public_url or f"http://{HOST}:{PORT}"
    return issue_link(session, "password-link", user, site)
