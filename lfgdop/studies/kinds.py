"""What a system is and gives, found without loading it, so that a mismatch costs no time."""

from dataclasses import dataclass
from pathlib import Path

from lfgdop import formats, models
from lfgdop.dag.model_file import is_model, read_header
from lfgdop.dag.notations import DRS, FSTRUCTURE, GRAPH, LATER_DRS, SBN, notation_of
from lfgdop.dop.bag import store
from lfgdop.errors import InputError
from lfgdop.studies.learning import BAG, NEURAL, NO_NETWORK, Training

LFG = "LFG analyses"
_GIVES = {FSTRUCTURE: LFG, DRS: "DRSs", LATER_DRS: "DRSs", SBN: "graphs", GRAPH: "graphs"}
DESCRIPTIONS = {
    NO_NETWORK: "fragments alone",
    BAG: "fragments with a small network",
    NEURAL: "a neural parser, with no pretraining",
}


@dataclass(frozen=True, slots=True)
class Kind:
    """``gives`` is None for stored output. ``texts`` are the sentences that it is known to hold."""

    description: str
    gives: str | None = LFG
    training: Training | None = None
    texts: frozenset[str] = frozenset()


STORED = Kind("stored output", None)


def kind_of(path: Path) -> Kind:
    if models.is_grammar(path):
        return Kind("a grammar")
    if is_model(path):
        header = read_header(path)
        encoder = header.get("settings", {}).get("encoder")
        description = f"a neural parser over {encoder}" if encoder else DESCRIPTIONS[NEURAL]
        return Kind(description, _GIVES.get(header.get("notation", FSTRUCTURE), LFG))
    if path.is_dir() or not _is_sqlite(path):
        return STORED
    with store.reading(path) as database:
        meta = store.read_meta(database)
        texts = [text for (text,) in database.execute("SELECT text FROM sentences")]
    description = DESCRIPTIONS[BAG if meta.settings.tagger else NO_NETWORK]
    if meta.encoder:
        description = f"fragments with {meta.encoder}"
    return Kind(description, LFG, Training.of(texts, meta.words), frozenset(texts))


def held_in(paths: formats.Paths) -> str | None:
    """What the first analysed sentence of some data has, if that can be read."""
    # A pipe can be read only once.
    if not all(path.is_file() for path in formats.files_in(paths)):
        return None
    try:
        analyses = (each for entry in formats.read(paths) for each in entry.analyses)
        return next((_GIVES[notation_of(each)] for each in analyses), None)
    except InputError:
        # The full reading says what is wrong, or goes round it.
        return None


def _is_sqlite(path: Path) -> bool:
    with path.open("rb") as stream:
        return stream.read(16).startswith(b"SQLite format 3")
