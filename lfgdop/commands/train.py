from pathlib import Path
from typing import Any

import click

from lfgdop.commands._options import force_option, forced, guard, trees_option
from lfgdop.dag.settings import (
    DECODERS,
    ENGLISH_ENCODER,
    INPUTS,
    MULTILINGUAL_ENCODER,
    PRESETS,
    preset,
)

_FILE = click.Path(exists=True)


@click.command("train")
@click.argument("corpus", nargs=-1, required=True, type=_FILE)
@click.option("--dev", required=True, type=_FILE, help="The corpus that chooses the best epoch.")
@click.option("-o", "--out", required=True, type=click.Path(dir_okay=False), help="The model.")
@click.option(
    "--preset",
    "name",
    type=click.Choice(list(PRESETS)),
    default="default",
    help="paper is the published network. Other options change its settings.",
)
@click.option("--decoder", type=click.Choice(DECODERS), help="seq2seq is the paper's baseline.")
@click.option("--inputs", metavar="A,B", help=f"Embeddings: {', '.join(INPUTS)}, or none.")
@click.option("--vectors", metavar="FILE|NAME", help="A GloVe-style file or Hugging Face model.")
@click.option(
    "--encoder",
    metavar="NAME",
    help=f"A Hugging Face name or folder, or none. [default: {ENGLISH_ENCODER} for English, "
    f"and otherwise {MULTILINGUAL_ENCODER}]",
)
@click.option("--encoder-layers", type=click.IntRange(1), help="Use only its lowest layers.")
@click.option("--silver", multiple=True, type=_FILE, help="Noisy data, for the early epochs only.")
@click.option(
    "--copy-concepts/--no-copy-concepts",
    default=None,
    help="Without copying, a model can go on to parse other languages.",
)
@click.option("--restrict/--no-restrict", default=None, help="The paper's rank restriction.")
@click.option("--epochs", type=click.IntRange(1), help="Passes over the corpus.")
@click.option("--seed", type=click.IntRange(0, 2**32), help="One seed gives one model.")
@force_option
@trees_option
@click.option("--dev-trees", multiple=True, type=_FILE, help="Bracketed trees for --dev.")
def command(
    corpus: tuple[str, ...],
    dev: str,
    out: str,
    name: str,
    silver: tuple[str, ...],
    trees: tuple[str, ...],
    dev_trees: tuple[str, ...],
    **options: Any,
) -> None:
    """Train a neural parser on f-structures, DRSs, SBN or PENMAN graphs.

    After a kill, the same command goes on from the last whole epoch.
    """
    from lfgdop.dag.corpus import tokens_file
    from lfgdop.dag.training import train

    changes = {key: value for key, value in options.items() if value is not None}
    if "inputs" in changes:
        names = (part.strip() for part in changes["inputs"].split(","))
        changes["inputs"] = tuple(dict.fromkeys(n for n in names if n not in ("", "none")))
    if changes.get("encoder") == "none":
        changes["encoder"] = None
    settings = preset(name, **changes)
    read = [*corpus, dev, *silver]
    tokens = [tokens_file(path) for path in read if Path(path).is_file()]
    guard(out, [*read, *tokens, *trees, *dev_trees, settings.vectors])
    train(
        corpus, dev, out, settings, silver=silver, trees=trees, dev_trees=dev_trees, force=forced()
    )
