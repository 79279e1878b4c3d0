import gc
import json
from collections.abc import Iterable
from itertools import chain
from typing import TYPE_CHECKING, TextIO

import click

from lfgdop.commands._options import format_option, out_option, output, output_format, trees_option
from lfgdop.commands._parsing import n_best_option
from lfgdop.errors import UsageError
from lfgdop.running.runtime import own_process

if TYPE_CHECKING:
    from lfgdop.generation.generator import Generated


@click.command("generate")
@click.argument("bag", type=click.Path())
@click.argument("files", nargs=-1, type=click.Path(allow_dash=True))
@click.option(
    "-s",
    "--sentence",
    "sentences",
    metavar="TEXT",
    multiple=True,
    help="Parse this, and say it again.",
)
@click.option(
    "--set",
    "edits",
    metavar="PATH=VALUE",
    multiple=True,
    help="Change the f-structure first: 'SUBJ NUM=pl', 'TOPIC=OBJ', or 'TENSE=' to leave it open.",
)
@n_best_option("1", "How many sentences to give for each f-structure.")
@click.option("--explain", is_flag=True, help="Show each sentence's fragments and their sources.")
@trees_option
@out_option
@format_option
def command(
    bag: str,
    files: tuple[str, ...],
    sentences: tuple[str, ...],
    edits: tuple[str, ...],
    n_best: int | None,
    explain: bool,
    trees: tuple[str, ...],
    out: str | None,
    format: str | None,
) -> None:
    """Give the sentences that have some f-structures, out of a bag's examples."""
    own_process()
    from lfgdop import formats
    from lfgdop.api import generate
    from lfgdop.running.progress import notice, track

    if not (files or sentences):
        raise UsageError("give a file of f-structures, or a sentence with --sentence")
    format = output_format(out, format)
    given = chain(sentences, formats.read(files, trees))
    generated = generate(bag, track(given, "Generating") if out else given, n_best, edits, explain)

    gc.freeze()  # The bag's tables stay to the end, so no collection need walk them.

    def reported() -> Iterable["Generated"]:
        for each in generated:
            for message in each.messages():
                notice(f"{each.id}: {message}")
            yield each

    with output(out, format, [bag, *files, *trees]) as stream:
        if format == "json":
            stream.writelines(json.dumps(e.record(), ensure_ascii=False) + "\n" for e in reported())
        elif format == "text" and not explain:
            _write_lines(reported(), stream, n_best == 1)
        else:
            formats.write((r for each in reported() for r in each.results()), stream, format)


def _write_lines(generated: Iterable["Generated"], stream: TextIO, is_one: bool) -> None:
    """A line for each f-structure or, for several sentences, a paragraph with probabilities."""
    from lfgdop.analysis import probability
    from lfgdop.views.captions import printable

    for number, each in enumerate(generated):
        if is_one:
            print(*map(printable, each.texts), file=stream)
            continue
        stream.write("\n" * bool(number))
        for sentence, text in zip(each.sentences, each.texts, strict=True):
            print(f"{probability(sentence.probability or 0):<9} {printable(text)}", file=stream)
