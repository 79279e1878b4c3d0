from collections.abc import Sequence
from typing import Any

import click

from lfgdop import formats
from lfgdop.analysis import Analysis, FragmentUse, Result
from lfgdop.commands._options import (
    emit,
    format_option,
    only_once,
    out_option,
    output,
    output_format,
    trees_option,
)
from lfgdop.commands._tables import table_format
from lfgdop.errors import UsageError
from lfgdop.files import read_text
from lfgdop.running.progress import notice
from lfgdop.running.runtime import no_collection, own_process

bag_argument = click.argument("bag", type=click.Path())
_word_option = click.option(
    "--word", multiple=True, help="A word or words in a row, in any case. Repeatable."
)
_category_option = click.option(
    "--category", multiple=True, callback=only_once, help="Its root's category."
)
_function_option = click.option(
    "--function", multiple=True, help="A function in its f-structure. Repeatable."
)
_SOURCES_SHOWN, _VARIANTS_SHOWN = 2, 5


def _limit(_context: click.Context, _option: click.Parameter, given: str) -> int | None:
    return None if given == "all" else click.IntRange(1, 10**9)(given)


@click.group("bag")
def command() -> None:
    """Study a bag's fragments, or change its corpus."""
    own_process()


@command.command()
@bag_argument
@out_option
@click.option("--format", type=click.Choice(["text", "json"]), help="The format of the figures.")
def stats(bag: str, out: str | None, format: str | None) -> None:
    """Show a bag's size and settings."""
    import json

    from lfgdop.dop.bag import Bag

    figures, format = Bag(bag).stats(), output_format(out, format)
    if format not in ("text", "json"):
        raise UsageError(f"a bag's figures cannot be written as {format}; choose text or json")
    with output(out, format, [bag]) as stream:
        stream.write(json.dumps(figures) + "\n" if format == "json" else _stats_text(figures))


@command.command()
@bag_argument
@_word_option
@_category_option
@_function_option
@click.option("--depth", type=click.IntRange(min=1), help="Its depth. A word's is 1.")
@click.option("--min-count", type=click.IntRange(min=1), default=1, help="Its least count.")
@click.option("--limit", type=click.IntRange(min=1), default=20, show_default=True)
@out_option
@format_option
def search(bag: str, out: str | None, format: str | None, **query: Any) -> None:
    """List the commonest fragments that meet all the conditions."""
    from lfgdop.dop.bag import Bag

    opened = Bag(bag)
    uses, depth = opened.search(**query), opened.stats()["listed_depth"]
    if not uses:
        _suggest(bag, query)
    if depth is not None and not opened.is_lexical:
        notice(
            f"under this bag's settings a search reaches depth {depth}; `bag count` has no limit"
        )
    _emit_uses(uses, out, format, bag)


@command.command()
@bag_argument
@_word_option
@_category_option
@_function_option
@click.option("--min-count", type=click.IntRange(min=2), default=2, help="Its least count.")
@click.option("--min-words", type=click.IntRange(min=0), default=0, help="Its fewest words.")
@click.option("--limit", default="20", callback=_limit, metavar="N|all", show_default=True)
@click.option("--ids", multiple=True, metavar="IDS", help="Only these sentences. Repeatable.")
@click.option("--against", type=click.Path(), metavar="BAG", help="Contrast it with another bag.")
@click.option(
    "--against-ids", multiple=True, metavar="IDS", help="Contrast them with these. Repeatable."
)
@click.option("--draw", is_flag=True, help="In text and LaTeX, give figures and not a table.")
@out_option
@click.option(
    "--format", type=click.Choice([*formats.FORMATS, "csv"]), help="The format of the results."
)
def constructions(bag: str, draw: bool, out: str | None, format: str | None, **query: Any) -> None:
    """List the recurring fragments that their parts predict least.

    IDS is a sentence id, a pattern such as 'GUM_news_*', or @FILE with one of those on each line.
    A contrast lists the constructions that set two corpora apart most clearly.
    """
    from lfgdop.studies.constructions import constructions
    from lfgdop.studies.constructions import output as shown

    files = [name[1:] for name in (*query["ids"], *query["against_ids"]) if name.startswith("@")]
    inputs, format = (
        [bag, query["against"], *files],
        table_format(out, format, [*formats.FORMATS, "csv"]),
    )
    query |= {name: _ids(query[name]) for name in ("ids", "against_ids")}
    with output(out, format, inputs) as stream, no_collection():
        found = constructions(bag, **query)
        if format == "csv":
            stream.write(shown.table(found).csv())
        elif format == "latex" and not draw:
            stream.write(shown.table(found, with_examples=False).latex())
        elif format == "text" and not draw:
            stream.write(shown.text(found))
        else:
            formats.write(shown.results(found, format == "json"), stream, format)
    if not found:
        notice("No construction meets the conditions. `bag search` finds what occurs only once.")
        _suggest(bag, query)


@command.command()
@bag_argument
@click.argument("fragment")
@click.option("--tree-only", is_flag=True, help="List every type that has the fragment's tree.")
@out_option
@format_option
def count(bag: str, fragment: str, tree_only: bool, out: str | None, format: str | None) -> None:
    """Count a fragment of any depth, such as '[S [NP (^ SUBJ)=!] [VP]]'.

    FRAGMENT is in the .lfgbank notation. - reads it from standard input.
    """
    from lfgdop.dop.bag import Bag

    opened, written = Bag(bag), read_text("-") if fragment == "-" else fragment
    uses = opened.variants(written) if tree_only else [opened.look_up(written)]
    if tree_only or out or format not in (None, "text"):
        _emit_uses(uses, out, format, bag)
    else:
        click.echo(uses[0].count)
    if any(use.count for use in uses):
        return
    if variants := opened.variants(written):
        notice("The bag has this tree with other f-structures; --tree-only lists them all.")
        notice(_uses_text(variants[:_VARIANTS_SHOWN]).rstrip())
    elif "head-chains" in opened.settings.restrictions:
        notice("Under head-chains, a phrase with its mother's unit cannot be left as a frontier.")
        if opened.settings.backoff == "all":
            notice("Back-off does cut there, and `bag constructions` counts such fragments.")


@command.command()
@bag_argument
@click.argument("corpus", nargs=-1, required=True, type=click.Path(allow_dash=True))
@trees_option
@click.option(
    "--if-known",
    type=click.Choice(["refuse", "replace", "keep-both"]),
    default="refuse",
    show_default=True,
    help="What to do with a sentence whose id the bag has.",
)
def add(bag: str, corpus: tuple[str, ...], trees: tuple[str, ...], if_known: str) -> None:
    """Add annotated sentences. The counts become those of a rebuild."""
    from lfgdop.dop.bag import Bag

    opened = Bag(bag)
    added = opened.add(formats.read_corpus(corpus, trees), if_known)
    notice(f"{bag}: added {len(added):,}, and now has {opened.stats()['sentences']:,} sentences")


@command.command()
@bag_argument
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
def remove(bag: str, ids: tuple[str, ...]) -> None:
    """Remove sentences by their ids. The counts become those of a rebuild."""
    from lfgdop.dop.bag import Bag

    opened = Bag(bag)
    opened.remove(ids)
    notice(
        f"{bag}: removed {len(set(ids)):,}, and now has {opened.stats()['sentences']:,} sentences"
    )


@command.command()
@bag_argument
def refresh(bag: str) -> None:
    """Count a bag again from its own corpus, and train its small network again."""
    from lfgdop.dop.bag import Bag

    Bag(bag).refresh()


def _suggest(bag: str, query: dict[str, Any]) -> None:
    from lfgdop.query.corpus import suggestions

    for hint in suggestions(bag, query["category"], *query["function"]):
        notice(hint)


def _ids(given: Sequence[str]) -> list[str] | None:
    ids: list[str] = []
    for name in given:
        lines = read_text(name[1:]).splitlines() if name.startswith("@") else [name]
        ids += filter(None, map(str.strip, lines))
    return ids if given else None


def _stats_text(figures: dict[str, Any]) -> str:
    types = f"{figures['listed_types']:,}"
    if figures["types"] is None:
        types += f" listed, down to depth {figures['listed_depth']}"
    lines = {name: f"{figures[name]:,}" for name in ("sentences", "words", "tokens")}
    lines["types"] = types
    for name, value in figures["settings"].items():
        if isinstance(value, bool):
            value = "yes" if value else "no"
        lines[name] = ",".join(value) if isinstance(value, tuple) else str(value or "")
    if "encoder" in figures:
        lines["encoder"] = figures["encoder"]
    rows = [(name.replace("_", "-"), text or "none") for name, text in lines.items()]
    return "".join(f"{a:<15}  {b}\n" for a, b in [("Bag", "Value"), ("-" * 15, "-----"), *rows])


def _emit_uses(uses: Sequence[FragmentUse], out: str | None, format: str | None, bag: str) -> None:
    format = output_format(out, format)
    if format == "text":
        with output(out, format, [bag]) as stream:
            stream.write(_uses_text(uses))
    else:
        emit(
            (_result(number, use, format) for number, use in enumerate(uses, 1)), out, format, [bag]
        )


def _result(number: int, use: FragmentUse, format: str) -> Result:
    from lfgdop.formats.lfgbank import format_fragment

    details = {"count": use.count, "probability": use.probability, "sources": list(use.sources)}
    if format == "json":
        details["form"] = format_fragment(use.fragment)
    return Result(str(number), use.fragment.words, (Analysis(use.fragment),), details=details)


def _uses_text(uses: Sequence[FragmentUse]) -> str:
    from lfgdop.formats.lfgbank import format_fragment

    lines = [f"{'Count':>7}  {'P':<8}  Fragment", f"{'-' * 7}  {'-' * 8}  --------"]
    for use in uses:
        sources = ", ".join(use.sources[:_SOURCES_SHOWN])
        if len(use.sources) > _SOURCES_SHOWN:
            sources += f" and {len(use.sources) - _SOURCES_SHOWN:,} more"
        lines.append(f"{use.count:>7,}  {use.probability:<8.3g}  {format_fragment(use.fragment)}")
        lines += [f"{'':19}from {sources}"] * bool(sources)
    if any("GF*" in line for line in lines):
        lines.append("GF*OBJ is an OBJ at any depth: of this unit, or of one inside it.")
    return "\n".join(lines) + "\n"
