"""lfgdop serve"""

import sys

import click

from lfgdop.running.progress import notice
from lfgdop.running.runtime import own_process


@click.command()
@click.argument("models", metavar="MODEL...", nargs=-1, required=True, type=click.Path())
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8642,
    show_default=True,
    help="0 takes any free port.",
)
@click.option(
    "--corpus",
    type=click.Path(dir_okay=False),
    help="Save chosen readings to this .jsonl or .lfgbank file.  "
    "[default: NAME.choices.jsonl, beside the first bag or else the first file]",
)
@click.option(
    "--host",
    default="127.0.0.1",
    show_default=True,
    help="The address to listen on. There is no login: whoever reaches it can save to the bag.",
)
@click.option("--allow-host", multiple=True, metavar="NAME", help="Also answer to this host name.")
@click.option("--split", is_flag=True, help="Text files hold running text: find their sentences.")
@click.option("--no-browser", is_flag=True, help="Only print the address.")
def command(
    models: tuple[str, ...],
    port: int,
    corpus: str | None,
    host: str,
    allow_host: tuple[str, ...],
    split: bool,
    no_browser: bool,
) -> None:
    """Open a workbench in the browser.

    MODEL is a bag, a grammar or a neural model. It may also be something to work through: a text
    file with a sentence a line, or a file or folder of readings, such as XLE's packed output.
    """
    own_process()
    from lfgdop.web.app import serve
    from lfgdop.web.workbench import Workbench

    workbench = Workbench(models, corpus, split)

    def ready(address: str) -> None:
        click.echo(f"The workbench is at {address}")
        notice(f"Choices are saved to {workbench.choices.path}. Ctrl-C stops the server.")
        if sys.stdout.isatty() and not no_browser:
            click.launch(address)

    serve(workbench, host, port, allow_host, ready)
