from dataclasses import replace

import click

from lfgdop.commands._options import emit, format_option, out_option, output_format, trees_option
from lfgdop.formats import FORMATS
from lfgdop.formats.picking import pick
from lfgdop.running.runtime import own_process
from lfgdop.views.marks import NUMBER, WITH_CHECK


@click.command()
@click.argument("file", type=click.Path())
@click.option("--id", help="Show only the sentence with this id.")
@click.option(
    "--reading", type=click.IntRange(min=1), metavar="N", help="Show only this reading, from 1."
)
@click.option("--preds-only", is_flag=True, help="Leave out atomic features.")
@click.option("--check", is_flag=True, help="Show the features under CHECK too.")
@trees_option
@out_option
@format_option
def command(
    file: str,
    id: str | None,
    reading: int | None,
    preds_only: bool,
    check: bool,
    trees: tuple[str, ...],
    out: str | None,
    format: str | None,
) -> None:
    """Draw the trees and f-structures in a file."""
    own_process()
    results, format = pick(file, trees, id, reading), output_format(out, format)
    if reading and FORMATS[format].is_view:
        results = (
            replace(each, analyses=(replace(one, details={**one.details, NUMBER: reading}),))
            for each in results
            for one in each.analyses
        )
    if check and FORMATS[format].is_view:
        results = (replace(each, details={**each.details, WITH_CHECK: True}) for each in results)
    emit(results, out, format, (file, *trees), preds_only=preds_only)
