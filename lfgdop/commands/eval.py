"""``lfgdop eval``"""

import json

import click

from lfgdop.commands._options import out_option, output, trees_option
from lfgdop.commands._tables import max_words_option, table_format
from lfgdop.running.runtime import no_collection, own_process

FORMATS = ("text", "json", "csv", "latex")


@click.command()
@click.argument("gold", type=click.Path())
@click.argument("predicted", type=click.Path())
@trees_option
@max_words_option
@click.option(
    "--by",
    type=click.Choice(["function", "relation", "feature", "length"]),
    multiple=True,
    help="Add a breakdown. It can be given more than once.",
)
@click.option("--check", is_flag=True, help="Count the features under CHECK too.")
@out_option
@click.option("--format", type=click.Choice(FORMATS), help="The format of the scores.")
@no_collection()
def command(
    gold: str,
    predicted: str,
    trees: tuple[str, ...],
    max_words: int | None,
    by: tuple[str, ...],
    check: bool,
    out: str | None,
    format: str | None,
) -> None:
    """Score predicted analyses against gold ones.

    GOLD and PREDICTED are files or folders in any format, of the same text. Its tokens and
    sentences may differ.
    """
    own_process()
    from lfgdop.evaluate import evaluate_files
    from lfgdop.evaluate.tables import evaluation_tables, render

    format = table_format(out, format, FORMATS)
    with output(out, format, [gold, predicted, *trees]) as stream:
        evaluation = evaluate_files(gold, predicted, trees, max_words, check)
        if format == "json":
            stream.write(json.dumps(evaluation.to_json(by), ensure_ascii=False) + "\n")
        else:
            stream.write(render(evaluation_tables(evaluation, by), format))
