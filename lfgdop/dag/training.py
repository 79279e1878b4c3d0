"""Training a neural model from corpus files."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from lfgdop.analysis import Result
from lfgdop.dag.corpus import Entry, entries_of, has_input, read_entries
from lfgdop.dag.model_file import CHECKPOINT, read_header
from lfgdop.dag.settings import (
    BY_LANGUAGE,
    COLUMNS,
    ENGLISH_ENCODER,
    MULTILINGUAL_ENCODER,
    PRESETS,
    Settings,
)
from lfgdop.errors import InputError
from lfgdop.files import StrPath, replacing
from lfgdop.lfg import Representation
from lfgdop.running.progress import notice
from lfgdop.text.model import is_english

if TYPE_CHECKING:
    from lfgdop.dag.network.parser import NeuralParser


def train(
    corpus: Sequence[StrPath],
    dev: StrPath,
    out: StrPath,
    settings: Settings = PRESETS["default"],
    *,
    silver: Sequence[StrPath] = (),
    trees: Sequence[StrPath] = (),
    dev_trees: Sequence[StrPath] = (),
    force: bool = False,
) -> "NeuralParser":
    """Train a model and save it at ``out``. Calling again after a kill resumes the run.

    Without ``force``, a file there must be a model.
    """
    out = Path(out)
    checkpoint = out.with_name(f"{out.name}.{CHECKPOINT}")
    if not force and out.exists() and out.stat().st_size:
        try:
            read_header(out)
        except InputError as fault:
            cause = f"{fault.cause}, so it is not overwritten; give --force to replace it"
            raise InputError(cause, out) from None
    if checkpoint.exists():
        read_header(checkpoint, CHECKPOINT)
    from lfgdop.dag.network.training import fit

    tagged = settings.is_paper or not COLUMNS.keys().isdisjoint(settings.inputs)
    gold, held_out = read_entries(corpus, trees, tagged), read_entries([dev], dev_trees, tagged)
    for entries, source in ((gold, corpus[0]), (held_out, dev)):
        if not entries:
            raise InputError("no analysed sentence to learn from", source)
    noisy = read_entries(silver, (), tagged) if silver else []
    settings = _with_encoder_for(gold, _with_inputs_of(gold, held_out, settings))
    with replacing(out) as scratch:
        parser = fit(gold, noisy, held_out, settings, checkpoint)
        parser.save(scratch)
    checkpoint.unlink()
    return parser


def learn(
    corpus: Iterable[Representation | Result],
    dev: Iterable[Representation | Result] | None,
    settings: Settings = PRESETS["default"],
) -> "NeuralParser":
    """Train on analyses that are in memory. The parser's ``save`` writes it to a file.

    ``dev`` chooses the best epoch. With None, the last one is kept.
    """
    from lfgdop.dag.network.training import fit

    gold, held_out = (
        entries_of(Result.of(x) if isinstance(x, Representation) else x for x in analyses)
        for analyses in (corpus, dev or ())
    )
    if not gold or (dev is not None and not held_out):
        raise InputError("no analysed sentence to learn from")
    settings = _with_encoder_for(gold, _with_inputs_of(gold, held_out or gold, settings))
    return fit(gold, [], held_out, settings, None)


def _with_encoder_for(gold: list[Entry], settings: Settings) -> Settings:
    if settings.encoder != BY_LANGUAGE:
        return settings
    if is_english(Counter(word for entry in gold for word in entry.sentence.words)):
        encoder, language = ENGLISH_ENCODER, "looks like English"
    else:
        encoder, language = MULTILINGUAL_ENCODER, "does not look like English"
    notice(f"the corpus {language}, so the encoder is {encoder}; --encoder names another")
    return replace(settings, encoder=encoder)


def _with_inputs_of(gold: list[Entry], dev: list[Entry], settings: Settings) -> Settings:
    """The paper's preset goes without a column that the corpus lacks. Asking for one is a fault."""

    def has(entries: list[Entry], name: str) -> bool:
        return any(has_input(entry.sentence, name) for entry in entries)

    missing = [n for n in settings.inputs if n in COLUMNS and not (has(gold, n) and has(dev, n))]
    if not missing:
        return settings
    lack = f"the corpus or the dev set has no {', '.join(missing)}"
    if settings.inputs != PRESETS[settings.preset].inputs:
        raise InputError(f"{lack}; they are read from NAME.tokens.conllu beside NAME.txt")
    notice(f"{lack}, so the model does without")
    return replace(settings, inputs=tuple(n for n in settings.inputs if n not in missing))
