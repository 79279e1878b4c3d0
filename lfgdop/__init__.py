"""Data-oriented parsing for Lexical-Functional Grammar.

Each name is imported when it is first used, so ``import lfgdop`` costs next to nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from lfgdop.analysis import Analysis, Derivation, FragmentUse, Options, Parser, Result, Sentence
    from lfgdop.api import Model, compare, generate, load, parse, rank, score, sentences
    from lfgdop.batch import Batch
    from lfgdop.dop.bag import Bag, build_bag
    from lfgdop.dop.settings import Settings
    from lfgdop.errors import InputError, LfgDopError, LimitError, UsageError
    from lfgdop.formats import read, read_corpus, write
    from lfgdop.formats.checking import check
    from lfgdop.formats.ptb import from_nltk, to_nltk
    from lfgdop.formats.triples import TripleRecord, triple_records, triples
    from lfgdop.generation.generator import BagGenerator, Generated
    from lfgdop.lfg import Morphology, Node, Representation, SemanticForm, Surface
    from lfgdop.lfg.paths import Members, UnitView
    from lfgdop.query import search
    from lfgdop.studies.constructions import Construction, constructions
    from lfgdop.views.notebook import show

__version__ = "0.1.0"
__all__ = [
    "Analysis", "Bag", "BagGenerator", "Batch", "Construction", "Derivation", "FragmentUse",
    "Generated", "InputError", "LfgDopError", "LimitError", "Members", "Model", "Morphology",
    "Node", "Options", "Parser", "Representation", "Result", "SemanticForm", "Sentence", "Settings",
    "Surface", "TripleRecord", "UnitView", "UsageError", "build_bag", "check", "compare",
    "constructions", "from_nltk", "generate", "load", "parse", "rank", "read", "read_corpus",
    "score", "search", "sentences", "show", "to_nltk", "triple_records", "triples", "write",
]  # fmt: skip

_MODULES = (
    "errors", "lfg", "lfg.paths", "analysis", "dop.settings", "formats", "api", "views.notebook",
    "formats.checking", "formats.ptb", "formats.triples", "dop.bag", "batch", "query",
    "studies.constructions", "generation.generator",
)  # fmt: skip
"""Where the names are, lightest first."""

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        for module in _MODULES if name in __all__ else ():
            # A package may have a module of the same name, as `formats` has `triples`.
            if callable(found := getattr(import_module(f"{__name__}.{module}"), name, None)):
                return globals().setdefault(name, found)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
