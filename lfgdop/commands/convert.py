import click

from lfgdop.commands._options import emit, format_option, out_option, output_format, trees_option
from lfgdop.formats.picking import to_convert
from lfgdop.running.progress import track
from lfgdop.running.runtime import own_process


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=click.Path())
@click.option("--all-readings", is_flag=True, help="Give every reading of a packed XLE file.")
@trees_option
@out_option
@format_option
def command(
    files: tuple[str, ...],
    all_readings: bool,
    trees: tuple[str, ...],
    out: str | None,
    format: str | None,
) -> None:
    """Convert files or folders to another format, by default JSON Lines."""
    own_process()
    format = output_format(out, format, default="json")
    results = to_convert(files, trees, all_readings, format)
    emit(track(results, "Converting") if out else results, out, format, (*files, *trees))
