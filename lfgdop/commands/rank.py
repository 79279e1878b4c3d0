from typing import Any

import click

from lfgdop.commands._options import emit, format_option, out_option, output_format, trees_option
from lfgdop.commands._parsing import (
    derivations_option,
    explain_option,
    forbid_option,
    n_best_option,
    objective_option,
    require_option,
    with_derivations,
)
from lfgdop.running.runtime import own_process


@click.command("rank")
@click.argument("bag", type=click.Path())
@click.argument("files", nargs=-1, required=True, type=click.Path(allow_dash=True))
@n_best_option("all")
@objective_option
@require_option
@forbid_option
@explain_option
@derivations_option
@trees_option
@out_option
@format_option
def command(
    bag: str,
    files: tuple[str, ...],
    trees: tuple[str, ...],
    out: str | None,
    format: str | None,
    **options: Any,
) -> None:
    """Order the readings in packed XLE or JSON Lines files by a bag's probabilities."""
    own_process()
    from lfgdop import formats
    from lfgdop.api import rank
    from lfgdop.running.progress import track

    options = with_derivations(options, output_format(out, format))
    candidates = formats.read(files, trees, all_readings=True)
    if out:
        candidates = track(candidates, "Ranking")
    emit(rank(bag, candidates, **options), out, format, [bag, *files, *trees])
