"""``lfgdop test``"""

import json

import click

from lfgdop import formats
from lfgdop.analysis import Parser
from lfgdop.commands._options import emit, out_option, output, output_format
from lfgdop.commands._tables import table_format
from lfgdop.errors import UsageError

TABLE_FORMATS = ("text", "json", "csv", "latex")


@click.command()
@click.argument("model", type=click.Path())
@click.argument("files", nargs=-1, required=True, type=click.Path(), metavar="SUITE|PAIRS...")
@click.option("--record", is_flag=True, help="Write the suite with today's counts as its own.")
@out_option
@click.option(
    "--format",
    type=click.Choice(list(dict.fromkeys([*formats.FORMATS, *TABLE_FORMATS]))),
    help="The format of the results.",
)
def command(
    model: str, files: tuple[str, ...], record: bool, out: str | None, format: str | None
) -> None:
    """Run a test suite, or minimal pairs, on a grammar or a bag.

    SUITE has a sentence a line, each with an optional count of its analyses, such as (1+2), or a
    star. The exit status is 1 if any item comes out otherwise. Keep what --record writes, and run
    that later to see what has changed.

    PAIRS is BLiMP's JSON Lines, or has a good sentence, a tab and a bad one on each line. A bag
    must give the good one the higher probability, and a grammar must accept only that one.
    """
    from lfgdop import models
    from lfgdop.dag.model_file import is_model
    from lfgdop.studies.judgements import holds_pairs

    if "-" in files:
        raise UsageError("a suite or pairs must be in a file")
    are_pairs = len(files) > 1 or holds_pairs(files[0])
    if record and (are_pairs or not models.is_grammar(model)):
        raise UsageError("--record writes a grammar's counts for one suite")
    if record and format not in (None, "text"):
        raise UsageError(f"--record writes a suite, not {format}")
    if not models.is_grammar(model) and is_model(model):
        raise UsageError("a neural model does not judge sentences; give a bag or a grammar")
    if are_pairs:
        _pairs(model, files, out, table_format(out, format, TABLE_FORMATS))
    else:
        format = "text" if record else output_format(out, format)
        if format not in formats.FORMATS:
            raise UsageError(f"a suite's items cannot be written as {format}")
        _suite(models.load(model), [model, *files], record, out, format)


def _pairs(model: str, files: tuple[str, ...], out: str | None, format: str) -> None:
    from lfgdop import models
    from lfgdop.evaluate.tables import render
    from lfgdop.running.progress import notice
    from lfgdop.studies.judgements import judge, pair_tables, read_pairs
    from lfgdop.studies.running import with_progress

    pairs = [pair for path in files for pair in read_pairs(path)]
    with output(out, format, [model, *files]) as stream:
        judgements = []
        for each in with_progress(judge(models.load(model), pairs), "Judging pairs", len(pairs)):
            judgements.append(each)
            if error := each.good.error or each.bad.error:
                notice(f"line {each.pair.line} counts as a tie: {error}")
            if format == "json":
                print(json.dumps(each.to_json(), ensure_ascii=False), file=stream)
        if format == "json":
            notice(pair_tables(judgements)[-1].text())
        else:
            stream.write(render(pair_tables(judgements), format))


def _suite(parser: Parser, inputs: list[str], record: bool, out: str | None, format: str) -> None:
    from lfgdop.rules.parser import GrammarParser
    from lfgdop.rules.suite import recorded, run_suite, summary
    from lfgdop.running.progress import notice
    from lfgdop.studies.judgements import run_bag_suite, suite_table

    if isinstance(parser, GrammarParser):
        outcomes = list(run_suite(parser, inputs[1], n_best=0 if format == "text" else 1))
        if any(e.item.heading for e in outcomes) and any(e.passed is False for e in outcomes):
            notice(suite_table(outcomes).text())
        ending = summary(outcomes)
    else:
        outcomes = list(run_bag_suite(parser, inputs[1]))
        ending = "\n" + suite_table(outcomes).text().rstrip()
    if record:
        with output(out, format, inputs) as stream:
            print(*recorded(outcomes), sep="\n", end="", file=stream)
        notice(summary(outcomes))
        return
    if format == "text":
        with output(out, format, inputs) as stream:
            print(*outcomes, ending, sep="\n", file=stream)
    else:
        emit((outcome.record() for outcome in outcomes), out, format, inputs)
        notice(ending)
    if any(outcome.passed is False for outcome in outcomes):
        raise SystemExit(1)
