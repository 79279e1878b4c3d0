import os
from typing import Any

import click

from lfgdop.analysis import Options
from lfgdop.commands._options import (
    format_option,
    guard,
    is_file_name,
    only_once,
    out_option,
    output,
    output_format,
)
from lfgdop.commands._parsing import (
    derivations_option,
    explain_option,
    forbid_option,
    n_best_option,
    objective_option,
    require_option,
    with_derivations,
)
from lfgdop.errors import InputError, UsageError
from lfgdop.running.runtime import own_process


@click.command("parse")
@click.argument("model", type=click.Path())
@click.argument("sentences", metavar="[SENTENCE]...", nargs=-1)
@click.option(
    "-i",
    "--input",
    "source",
    multiple=True,
    callback=only_once,
    type=click.Path(dir_okay=False, allow_dash=True),
    help="A sentence a line, or the words of a corpus file. - is standard input.",
)
@click.option("--split", is_flag=True, help="Find the sentences in running text.")
@click.option("--tokenized", is_flag=True, help="Split on white space only.")
@click.option("--tagged", is_flag=True, help="Let a bag use the tags and lemmas of CoNLL-U input.")
@n_best_option("1")
@click.option("--exact", is_flag=True, help="Turn off all pruning.")
@objective_option
@require_option
@forbid_option
@explain_option
@derivations_option
@click.option(
    "--rank-with", metavar="BAG", type=click.Path(), help="Order a grammar's analyses by this bag."
)
@click.option("--jobs", metavar="N", type=click.IntRange(min=1), default=1, help="Use N processes.")
@click.option("--scheduler", metavar="ADDRESS", help="Use the workers of this Dask scheduler.")
@out_option
@format_option
def command(
    model: str,
    sentences: tuple[str, ...],
    source: str | None,
    split: bool,
    tokenized: bool,
    rank_with: str | None,
    jobs: int,
    scheduler: str | None,
    out: str | None,
    format: str | None,
    **options: Any,
) -> None:
    """Parse sentences with a bag, a neural model or a grammar.

    If a run with -o is killed, the same command goes on from where it stopped.
    """
    own_process()
    from lfgdop.batch import Batch
    from lfgdop.formats.sentences import lines_or_sentences
    from lfgdop.models import is_grammar, require_model
    from lfgdop.running.progress import notice

    require_model(model)
    if bool(sentences) == (source is not None):
        raise UsageError("give either sentences in quotes or -i FILE (-i - reads standard input)")
    if any("\udc80" <= letter <= "\udcff" for letter in "".join(sentences)):
        raise InputError("a sentence is not UTF-8 text")
    if options["tagged"] and is_grammar(model):
        raise UsageError("--tagged is for bags: a grammar has its own lexicon")
    format = output_format(out, format)
    options = with_derivations(options, format)
    batch = Batch(model, Options(**options), format, rank_with, jobs, scheduler, split, tokenized)
    if name := next(filter(os.path.isfile, sentences), None):
        notice(f"{name} is parsed as a sentence; to parse what the file holds, say -i {name}")
    # Each argument is a paragraph of its own.
    typed = [*"\n\n".join(sentences).splitlines()] if split else sentences
    items = typed if source is None else lines_or_sentences(source)
    if out and is_file_name(out):
        guard(out, [model, source, rank_with], format)
        batch.save(items, out)
    else:
        with output(out, format) as stream:
            batch.write(items, stream)
