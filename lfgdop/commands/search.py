"""lfgdop search"""

import click

from lfgdop.commands._options import (
    emit,
    format_option,
    out_option,
    output,
    output_format,
    trees_option,
)
from lfgdop.running.progress import notice
from lfgdop.running.runtime import no_collection, own_process
from lfgdop.views.captions import printable

_ROWS = 20


@click.command()
@click.argument("corpus", metavar="CORPUS-OR-BAG", type=click.Path())
@click.argument("query")
@click.option(
    "--table",
    metavar="%A,%B",
    help="Print only the whole table of these variables' values, separated by tabs.",
)
@click.option("--count", is_flag=True, help="Print only the count.")
@click.option("--draw", is_flag=True, help="In the terminal, draw each analysis.")
@click.option("--limit", type=click.IntRange(min=0), metavar="N", help="Give N sentences at most.")
@click.option("--preds-only", is_flag=True, help="Draw no atomic features.")
@trees_option
@out_option
@format_option
@no_collection()
def command(
    corpus: str,
    query: str,
    table: str | None,
    count: bool,
    draw: bool,
    limit: int | None,
    preds_only: bool,
    trees: tuple[str, ...],
    out: str | None,
    format: str | None,
) -> None:
    """Find sentences by their words or their structure.

    QUERY is words, or an f-description that some unit must satisfy, in the notation of grammars.
    Every unit also has WORD and CAT, and a name that starts with % is a variable.

    \b
      "doesn't"
      "(^ XCOMP SUBJ)=(^ OBJ)"
      "(^ TOPIC-REL)=(^ COMP+ OBJ)"
      "(^ PASSIVE)=+ (^ OBL-AG) (^ PRED FN)=%verb"
      "(^ SUBJ CAT)=SBAR ~(^ WORD)=is"
    """
    own_process()
    from lfgdop.query import search

    format, inputs = output_format(out, format), (corpus, *trees)
    found = search(corpus, query, trees)
    for hint in found.hints:
        notice(hint)
    if not (table or count) and (draw or preds_only or format != "text"):
        emit((hit.result() for hit in found[:limit]), out, format, inputs, preds_only=preds_only)
        notice(str(found))
        return
    with output(out, "text", inputs) as stream:
        if table:
            for values, times in found.table(*table.replace(",", " ").split()).most_common():
                print(times, *map(printable, values), sep="\t", file=stream)
            notice(str(found))
            return
        marked = click.style("«{}»", bold=True)
        for hit in () if count else found[:limit]:
            is_plain = "".join(hit.words).isprintable()
            words = list(hit.words if is_plain else map(printable, hit.words))
            for place in hit.marked_words:
                words[place] = marked.format(words[place])
            click.echo(f"{printable(hit.id)}: {' '.join(words)}", stream)
        for name in () if count or not found else found.variables:
            rows = found.table(name).most_common()
            print(f"\n{name}", file=stream)
            for (value,), times in rows[:_ROWS]:
                print(f"{times:7,}  {printable(value)}", file=stream)
            if rows[_ROWS:]:
                print(f"         and {len(rows) - _ROWS:,} more: --table {name}", file=stream)
        print("\n" * bool(found and not count) + str(found), file=stream)
