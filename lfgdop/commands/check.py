import json
from dataclasses import asdict
from typing import Any

import click

from lfgdop.commands._options import out_option, output, output_format, trees_option
from lfgdop.errors import UsageError
from lfgdop.formats.checking import Report, check
from lfgdop.models import is_grammar
from lfgdop.running.progress import notice
from lfgdop.running.runtime import own_process


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=click.Path())
@trees_option
@out_option
@click.option("--format", type=click.Choice(["text", "json"]), help="The format of the problems.")
def command(
    files: tuple[str, ...], trees: tuple[str, ...], out: str | None, format: str | None
) -> None:
    """Name each sentence, unit and condition that is not valid. Exit with 1 if there is any.

    In an .lfg grammar, name each entry that cannot be read, category that is never defined or
    used, mark that is never assigned, argument that is not governable, and breach of a feature
    declaration.
    """
    own_process()
    format = output_format(out, format)
    if format not in ("text", "json"):
        raise UsageError(f"check writes text or json, not {format}")
    with output(out, format, (*files, *trees)) as stream:
        grammars = [path for path in files if is_grammar(path)]
        corpora = [path for path in files if path not in grammars]
        findings = [each for path in grammars for each in _findings(path)]
        report = check(corpora, trees) if corpora else Report()
        for problem in (*findings, *report.problems):
            line = json.dumps(asdict(problem), ensure_ascii=False) if format == "json" else problem
            print(line, file=stream)
    for reason in report.unchecked:
        notice(f"not checked: {reason}")
    if grammars:
        notice(f"Slips in {', '.join(grammars)}: {len(findings):,}")
    if corpora:
        notice(str(report))
    if report.invalid or findings:
        click.get_current_context().exit(1)


def _findings(grammar: str) -> list[Any]:
    from lfgdop.rules import check_grammar

    return check_grammar(grammar)
