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
@click.option("--jobs", type=click.IntRange(min=1), default=1, help="Models to work on at once.")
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
    """Parse or rank under a grid of settings, parsers, training sizes and seeds.

    Run the same command again to resume, or after adding to the grid.
    """
    from lfgdop.evaluate.tables import render
    from lfgdop.running.progress import notice
    from lfgdop.studies.design import read_designs
    from lfgdop.studies.experiment import run_experiment
    from lfgdop.studies.folds import require_lfg

    folder = out or f"{Path(config).stem}-results"
    designs = read_designs(config)
    designs = {name: replace(each, pairs=(*each.pairs, *pair)) for name, each in designs.items()}
    for design in designs.values():
        require_lfg(design)
    summaries = {name: run_experiment(d, Path(folder, name), jobs) for name, d in designs.items()}
    if format == "json":
        records = {name: summary.to_json() for name, summary in summaries.items()}
        click.echo(json.dumps(records.get("", records), ensure_ascii=False))
    else:
        tables = [
            replace(table, title=f"{name}: {table.title}") if name else table
            for name, summary in summaries.items()
            for table in summary.tables()
        ]
        click.echo(render(tables, format), nl=False)
    notice(f"Tables and plots are in {folder}")
