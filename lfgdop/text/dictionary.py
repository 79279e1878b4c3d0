"""English word forms, from LemmInflect, for what a corpus cannot say.

>>> sorted(tags_of("hid", "hide")), sorted(tags_of("walked", "walk"))
(['VBD'], ['VBD', 'VBN'])
"""

import gzip
from bisect import bisect_left, bisect_right
from collections.abc import Callable
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Any


class _Table(dict[str, Any]):
    """One of LemmInflect's files, which are in order of word. Lines are parsed when asked for."""

    def __init__(self, path: str, parse: Callable[[str], dict[str, tuple[str, ...]]]) -> None:
        self._path, self._parse = Path(path), parse

    @cached_property
    def _lines(self) -> list[str]:
        return gzip.decompress(self._path.read_bytes()).decode().splitlines()

    def get(self, word: str, default: Any = None) -> Any:
        if word in self:
            return self[word]
        first, end = (find(self._lines, word, key=_word) for find in (bisect_left, bisect_right))
        found = [self._parse(line) for line in self._lines[first:end]]
        return {name: forms for each in found for name, forms in each.items()} or default


def _word(line: str) -> str:
    return line.partition(",")[0]


@cache
def english_dictionary() -> Any:
    """The module ``lemminflect``. By itself, it takes half a second and 80 MB to read its files."""
    import lemminflect
    from lemminflect.codecs.InflectionLUCodec import InflectionLUCodec
    from lemminflect.codecs.LemmaLUCodec import LemmaLUCodec
    from lemminflect.core.LexicalUtils import categoryToUPos

    def lemmas(line: str) -> dict[str, tuple[str, ...]]:
        _, category, forms = LemmaLUCodec.fromString(line)
        return {categoryToUPos(category): forms}

    lemmatizer, inflector = lemminflect.Lemmatizer(), lemminflect.Inflections()
    lemmatizer.lemma_dict = _Table(lemmatizer.lemma_lu_fn, lemmas)
    forms = _Table(inflector.infl_lu_fn, lambda line: InflectionLUCodec.fromString(line)[2])
    inflector.infl_dict = InflectionLUCodec.updateForAuxMod(forms)
    return lemminflect


def lemmas_of(form: str, upos: str = "_") -> list[str]:
    listed = _lemmas(form)
    return [lemma for name in listed if upos in (name, "_") for lemma in listed[name]]


@lru_cache(maxsize=1 << 12)
def _lemmas(form: str) -> dict[str, tuple[str, ...]]:
    return english_dictionary().getAllLemmas(form)


@lru_cache(maxsize=1 << 13)
def verb_lemma(form: str, given: str) -> str:
    """A treebank's lemma, unless that is no verb and the form has one that is.

    >>> verb_lemma("fled", "flead"), verb_lemma("blicked", "blick")
    ('flee', 'blick')
    """
    form, given = form.lower(), given.lower()
    listed = lemmas_of(form, "VERB")
    return listed[0] if listed and given not in listed + lemmas_of(given, "VERB") else given


def is_irregular_plural(form: str) -> bool:
    """Whether a word is like *geese*: a plural, and nothing else, with no ending to show it."""
    listed = _lemmas(form) if form.isalpha() and not form.endswith("s") else {}
    return listed.keys() == {"NOUN"} and form not in listed["NOUN"]


@lru_cache(maxsize=1 << 12)
def tags_of(form: str, lemma: str) -> frozenset[str]:
    """The Penn tags under which a lemma has this form."""
    forms = dict(english_dictionary().getAllInflections(lemma.lower()))
    if "VBD" in forms:
        forms.setdefault("VBN", forms["VBD"])
    # Most nouns also list their singular as a plural, after the real one.
    forms["NNS"] = forms.get("NNS", ())[:1]
    return frozenset([tag for tag in forms if form.lower() in forms[tag]])
