"""The `marutsuke` command. Each subcommand imports what is slow to load only when it runs."""

import io
import sys

import typer

from marutsuke.cli.accounts import token_commands, user_commands
from marutsuke.cli.compare import compare
from marutsuke.cli.evaluate import evaluate
from marutsuke.cli.inspect import inspect
from marutsuke.cli.operations import backup, check, migrate, restore
from marutsuke.cli.reproduce import reproduce
from marutsuke.cli.serve import demo, serve, worker
from marutsuke.cli.simulate import simulate
from marutsuke.cli.slips import slips_commands
from marutsuke.cli.verify import verify
from marutsuke.errors import UserError

app = typer.Typer(
    help="Grade short written answers together with a model.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command()(demo)
app.command()(serve)
app.command()(worker)
app.command()(migrate)
app.command()(check)
app.command()(backup)
app.command()(restore)
app.add_typer(user_commands, name="user")
app.add_typer(token_commands, name="token")
app.command()(verify)
app.command()(inspect)
app.command()(simulate)
app.command()(evaluate)
app.command()(compare)
app.command()(reproduce)
app.add_typer(slips_commands, name="slips")


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # A Windows pipe would garble Japanese.
    try:
        app()
    except UserError as error:
        typer.echo(f"Error: {error}", err=True)
        sys.exit(1)
