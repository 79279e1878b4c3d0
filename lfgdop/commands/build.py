from typing import Any

import click

from lfgdop.commands._options import force_option, forced, guard, trees_option
from lfgdop.dop.settings import CHOICES, PRESETS, RESTRICTIONS, Settings
from lfgdop.running.progress import notice
from lfgdop.running.runtime import no_collection, own_process


@click.command("build")
@click.argument("corpus", nargs=-1, required=True, type=click.Path(allow_dash=True))
@click.option(
    "-o", "--out", required=True, type=click.Path(dir_okay=False), help="The bag to write."
)
@trees_option
@click.option(
    "--preset",
    type=click.Choice(list(PRESETS)),
    default="treebank",
    show_default=True,
    help="The first two are the published models. The options below change one setting each.",
)
@click.option(
    "--restrictions", metavar="A,B", help=f"Those that are on, or none: {', '.join(RESTRICTIONS)}."
)
@click.option(
    "--features",
    type=click.Choice(CHOICES["features"]),
    help="Whether a fragment has all the features of its units, or only those of its words.",
)
@click.option(
    "--discard", metavar="A,B", help="The features that Discard may delete: none, all or a list."
)
@click.option(
    "--estimator", type=click.Choice(CHOICES["estimator"]), help="How counts become probabilities."
)
@click.option(
    "--backoff",
    type=click.Choice(CHOICES["backoff"]),
    help="What a parse may have that the corpus lacks: nothing, new words, or new phrases too.",
)
@click.option("--max-depth", type=click.IntRange(min=1), help="Drop deeper fragments.")
@click.option("--ignore-features", metavar="A,B", help="Attributes to take out of the corpus.")
@click.option(
    "--tagger/--no-tagger",
    default=None,
    help="Train a small network for what the corpus has not seen (the default), or none.",
)
@click.option(
    "--encoder",
    metavar="NAME",
    help="A Hugging Face model, or its folder, to fine-tune as the scorer. It needs PyTorch.",
)
@force_option
def command(
    corpus: tuple[str, ...],
    out: str,
    trees: tuple[str, ...],
    preset: str,
    encoder: str | None,
    **changes: Any,
) -> None:
    """Learn a parser, called a bag, from annotated corpora.

    A bag holds the corpus, the counts of its fragments and, by default, a small network.
    """
    own_process()
    from lfgdop import formats
    from lfgdop.dop.bag import build_bag
    from lfgdop.dop.bag.store import require_replaceable

    settings = Settings.of(preset, **changes)
    encoder = None if encoder == "none" else encoder
    guard(out, [*corpus, *trees])
    if not forced():
        require_replaceable(out)
    with no_collection():
        bag = build_bag(
            formats.read_corpus(corpus, trees), out, settings, force=forced(), encoder=encoder
        )
    notice(f"{out}: {bag.stats()['sentences']:,} sentences")
