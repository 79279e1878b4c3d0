"""A small corpus as a bag that needs no file of its own, for trying out the theory."""

from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

from lfgdop.analysis import DEFAULTS, Options, Result, Sentence
from lfgdop.dop.bag import build_bag
from lfgdop.dop.parser import BagParser
from lfgdop.dop.settings import Settings
from lfgdop.lfg import Representation


class ListedModel:
    """``types`` is None if the fragments are too many to list."""

    def __init__(self, corpus: Iterable[Representation], settings: Settings) -> None:
        self._folder = TemporaryDirectory()
        self.bag = build_bag(corpus, Path(self._folder.name, "bag"), settings)
        self.parser = BagParser.open(self.bag.path)
        stats = self.bag.stats()
        self.tokens, self.types = stats["tokens"], stats["types"]

    def parse(self, sentence: Sentence, options: Options = DEFAULTS) -> Result:
        return next(self.parser.parse([sentence], options))

    def rank(self, result: Result, options: Options = DEFAULTS) -> Result:
        return self.parser.rank(result, options)
