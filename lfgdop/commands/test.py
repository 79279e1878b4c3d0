import click

from lfgdop.commands._options import emit, format_option, out_option, output, output_format
from lfgdop.errors import UsageError


@click.command()
@click.argument("grammar", type=click.Path())
@click.argument("suite", type=click.Path())
@click.option("--record", is_flag=True, help="Write the suite with today's counts as its own.")
@out_option
@format_option
def command(grammar: str, suite: str, record: bool, out: str | None, format: str | None) -> None:
    """Run a test suite on a grammar in XLE's notation.

    SUITE has a sentence a line, each with an optional count of its analyses, such as (1+2).
    The exit status is 1 if any item has another count. Keep what --record writes,
    and run that later to see what has changed.
    """
    from lfgdop.progress import notice
    from lfgdop.rules import load_grammar
    from lfgdop.rules.suite import recorded, run_suite, summary

    if record and format not in (None, "text"):
        raise UsageError(f"--record writes a suite, not {format}")
    format = "text" if record else output_format(out, format)
    outcomes = list(run_suite(load_grammar(grammar), suite, n_best=0 if format == "text" else 1))
    if record:
        with output(out, format, [grammar, suite]) as stream:
            print(*recorded(outcomes), sep="\n", end="", file=stream)
        notice(summary(outcomes))
        return
    if format == "text":
        with output(out, format, [grammar, suite]) as stream:
            print(*outcomes, summary(outcomes), sep="\n", file=stream)
    else:
        emit((outcome.record() for outcome in outcomes), out, format, [grammar, suite])
        notice(summary(outcomes))
    if any(outcome.passed is False for outcome in outcomes):
        raise SystemExit(1)
