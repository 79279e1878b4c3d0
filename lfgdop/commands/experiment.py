"""``lfgdop experiment``"""

import json
from dataclasses import replace
from pathlib import Path

import click


@click.command()
@click.argument("config", type=click.Path(dir_okay=False), metavar="CONFIG.toml")
@click.option(
    "-o",
    "--out",
    type=click.Path(file_okay=False),
    metavar="FOLDER",
    help="The folder for tables, plots and saved trials. The default is CONFIG-results.",
)
@click.option(
    "--format",
    type=click.Choice(["text", "json", "csv", "latex"]),
    default="text",
    help="The format of the tables on standard output.",
)
@click.option("--jobs", type=click.IntRange(min=1), default=1, help="Bags to work on at once.")
@click.option(
    "--pair",
    type=(str, str),
    multiple=True,
    metavar="RUN RUN",
    help="Also test the first of these runs against the second.",
)
def command(
    config: str, out: str | None, format: str, jobs: int, pair: tuple[tuple[str, str], ...]
) -> None:
    """Parse or rank under a grid of settings, with k folds or a dev set.

    Run the same command again to resume, or after adding to the grid.
    """
    from lfgdop.evaluate.tables import render
    from lfgdop.running.progress import notice
    from lfgdop.studies.design import read_design
    from lfgdop.studies.experiment import run_experiment

    folder = out or f"{Path(config).stem}-results"
    design = read_design(config)
    summary = run_experiment(replace(design, pairs=(*design.pairs, *pair)), folder, jobs)
    if format == "json":
        click.echo(json.dumps(summary.to_json(), ensure_ascii=False))
    else:
        click.echo(render(summary.tables(), format), nl=False)
    notice(f"Tables and plots are in {folder}")
