from typing import Any

import click

from lfgdop.commands._options import emit, format_option, out_option, trees_option
from lfgdop.commands._parsing import (
    explain_option,
    forbid_option,
    n_best_option,
    objective_option,
    require_option,
)
from lfgdop.runtime import own_process


@click.command("rank")
@click.argument("bag", type=click.Path())
@click.argument("files", nargs=-1, required=True, type=click.Path(allow_dash=True))
@n_best_option("all")
@objective_option
@require_option
@forbid_option
@explain_option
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
    from lfgdop.progress import track

    candidates = formats.read(files, trees, all_readings=True)
    if out:
        candidates = track(candidates, "Ranking")
    emit(rank(bag, candidates, **options), out, format, [bag, *files, *trees])
