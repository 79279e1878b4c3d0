"""``lfgdop compare``"""

import json

import click

from lfgdop.commands._options import out_option, output, trees_option
from lfgdop.commands._tables import max_words_option, table_format

FORMATS = ("text", "json", "csv", "latex", "html")


@click.command(context_settings={"show_default": True})
@click.argument("gold", type=click.Path())
@click.argument("models", nargs=-1, type=click.Path(), metavar="MODEL...")
@trees_option
@max_words_option
@click.option(
    "--train",
    type=click.Path(),
    multiple=True,
    metavar="CORPUS",
    help="Also compare a bag with no network, a bag and a neural parser, learnt from this corpus.",
)
@click.option(
    "--train-trees", type=click.Path(), multiple=True, help="Bracketed trees for --train."
)
@click.option(
    "--seeds", type=click.IntRange(1, 100), default=1, help="Learn each system under so many seeds."
)
@click.option("--seed", type=click.IntRange(min=0), default=0, help="For resampling and --train.")
@click.option(
    "--examples", type=click.IntRange(min=0), default=20, help="Sentences to draw in the report."
)
@click.option(
    "--export",
    type=click.Path(file_okay=False),
    metavar="FOLDER",
    help="Also save the report, each table as CSV and LaTeX, and each plot as SVG and PDF.",
)
@out_option
@click.option("--format", type=click.Choice(FORMATS), help="The format of the comparison.")
def command(
    gold: str,
    models: tuple[str, ...],
    trees: tuple[str, ...],
    max_words: int | None,
    train: tuple[str, ...],
    train_trees: tuple[str, ...],
    seeds: int,
    seed: int,
    examples: int,
    export: str | None,
    out: str | None,
    format: str | None,
) -> None:
    """Compare parsers on the same sentences.

    A MODEL is a bag, a neural model, a grammar or a file of stored output. For the full report,
    give -o report.html.
    """
    from lfgdop.evaluate.tables import render
    from lfgdop.running.progress import notice
    from lfgdop.studies.comparison import Comparison
    from lfgdop.studies.folder import ResultsFolder
    from lfgdop.studies.report import report, save
    from lfgdop.studies.systems import run_systems

    format = table_format(out, format, FORMATS)
    folder = ResultsFolder(export, "comparison") if export else None
    with output(out, format, [gold, *models, *trees, *train, *train_trees]) as stream:
        systems = run_systems(
            gold,
            models,
            trees=trees,
            max_words=max_words,
            train=train,
            train_trees=train_trees,
            seed=seed,
            seeds=seeds,
        )
        comparison = Comparison(systems, seed)
        if format == "html":
            stream.write(report(comparison, examples))
        elif format == "json":
            stream.write(json.dumps(comparison.to_json(), ensure_ascii=False) + "\n")
        else:
            stream.write(render(comparison.tables(), format))
    if folder:
        save(comparison, folder, examples)
    if out and out != "-":
        notice(comparison.scores().text())
