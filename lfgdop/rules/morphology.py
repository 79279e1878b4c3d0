"""A grammar's MORPHOLOGY section: the tokenisers and analysers that it names."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from lfgdop.rules.config import Config
from lfgdop.rules.notation import Place, unescape
from lfgdop.rules.transducers import (
    EPSILON,
    Acceptor,
    States,
    Transducer,
    read_transducer,
    reader_of,
)
from lfgdop.text.dictionary import english_dictionary

_OTHER_FORMS = (".att", ".pl", ".prolog", ".foma", ".fomabin", ".bin", ".fst", ".txt")
_ANALYSERS = ("ANALYZE", "ANALYZE USEFIRST", "ANALYZE USEALL")
_NO_BEARING = ("NAME", "PROPERTIES", "BREAKTEXT")


class Token(NamedTuple):
    """A word between two nodes of a lattice."""

    start: int
    end: int
    word: str


class Morpheme(NamedTuple):
    spelling: str
    is_tag: bool


Morphemes = tuple[Morpheme, ...]
Analyser = Callable[[str], list[Morphemes]]


class Morphology:
    """The transducers of one line are composed, the first reading the text.

    Of the lines under ``ANALYZE`` or ``ANALYZE USEFIRST``, the first that knows a word is used.
    All those under ``ANALYZE USEALL`` are, and all those under ``TOKENIZE`` are composed.
    """

    def __init__(self, config: Config, headwords: Container[str]) -> None:
        self._config, self._headwords = config, headwords
        self._first: list[Analyser] = []
        self._all: list[Analyser] = []
        self.tags: dict[str, Place] = {}
        self.has_spaces = self.guesses_names = False
        self.analyses = lru_cache(1 << 14)(self._analyses)
        named: list[tuple[str, Place]] = []
        for heading, names, place in _lines(config):
            if heading == "TOKENIZE":
                named += [(name, place) for name in names]
            elif heading in _ANALYSERS:
                chosen = self._all if heading.endswith("ALL") else self._first
                chosen.append(self._analyser(names, place))
            elif heading not in _NO_BEARING:
                config.notice(place, f"{heading}: {' '.join(names)} is not used")
        self.names_tokenizer = bool(named)
        self.tokenizers = self._tokenizers(named)

    @property
    def has_analyser(self) -> bool:
        return bool(self._first or self._all)

    def _analyses(self, word: str) -> list[Morphemes]:
        first = next(filter(None, (analyse(word) for analyse in self._first)), [])
        return list(dict.fromkeys(first + [each for use in self._all for each in use(word)]))

    def tokens(self, text: str) -> list[Token]:
        """The tokenisers' lattice, with its nodes in order. No two of its paths are alike."""
        if not self.tokenizers:
            return []
        output = _applied(self.tokenizers, text)
        alphabet = self.tokenizers[-1].alphabet
        boundary = next((mark for mark in ("TB", "@", "\n") if mark in alphabet), " ")
        silent = (EPSILON, boundary)
        arcs: dict[States, list[tuple[str, States]]] = {}
        finished: dict[States, None] = {}
        end: States = frozenset()

        def visit(node: States) -> None:
            arcs[node] = []
            for symbols, states in output.runs(node, boundary):
                if word := _joined(symbols).strip():
                    if (onward := output.closure(states, silent)) not in arcs:
                        visit(onward)
                    if onward in finished and arcs[onward]:
                        arcs[node].append((word, onward))
                    if not onward.isdisjoint(output.finals):
                        arcs[node].append((word, end))
            finished[node] = None

        visit(output.closure([0], silent))
        order = [node for node in reversed(finished) if arcs[node]]
        number = {node: at for at, node in enumerate([*order, end])}
        found = (Token(number[n], number[to], word) for n in order for word, to in arcs[n])
        return list(dict.fromkeys(found))

    def _tokenizers(self, named: Sequence[tuple[str, Place]]) -> list[Transducer]:
        """All or none, since each reads what the one before it wrote."""
        paths = [path for each in named if (path := _readable(*each))]
        if len(paths) == len(named):
            return [self._read(path, *each) for path, each in zip(paths, named, strict=True)]
        names = " ".join(name for name, _ in named)
        self._config.notice(named[0][1], f"lfgdop's tokeniser stands in for {names}")
        return []

    def _analyser(self, names: Sequence[str], place: Place) -> Analyser:
        cascade = []
        for name in names:
            if path := _readable(name, place):
                cascade.append(self._read(path, name, place))
            elif _named(name, place).name.startswith("english.infl"):
                text = f"an analyser built on LemmInflect stands in for {name}"
                self._config.notice(place, text + (" and its line" if names[1:] else ""))
                self.guesses_names = True
                return _english
            else:
                raise place.error(_how_to_make(_named(name, place)))
        self.has_spaces |= " " in cascade[0].inputs
        written = {upper for arcs in cascade[-1].arcs.values() for upper, _, _ in arcs}
        tags = [each for each in written if each[:1] not in ("", "@") and self._is_tag(each)]
        if not tags and any(s[:1] == "+" and self._is_tag(s) for s in cascade[0].inputs):
            raise place.error(f"{names[0]} has its tags on the lower side; invert it")
        self.tags = dict.fromkeys(tags, place) | self.tags
        return partial(self._look_up, cascade)

    def _read(self, path: Path, name: str, place: Place) -> Transducer:
        if path != _named(name, place):
            self._config.notice(place, f"{path.name} is read in place of {name}")
        return read_transducer(path, self._config.encoding)

    def _look_up(self, cascade: Sequence[Transducer], word: str) -> list[Morphemes]:
        """A symbol of several characters is a tag, and the letters between tags are a stem."""
        output, found = _applied(cascade, word), []
        for symbols, _ in output.runs(output.closure([0])):
            morphemes = []
            for is_tag, run in groupby(symbols, self._is_tag):
                morphemes += [
                    Morpheme(each, is_tag) for each in (run if is_tag else [_joined(run)])
                ]
            found.append(tuple(morphemes))
        return sorted(set(filter(None, found)))

    def _is_tag(self, symbol: str) -> bool:
        """A digraph such as *ch*, or a letter with its accents, is part of a stem."""
        if len(symbol) == 1:
            return False
        kinds = [unicodedata.category(letter) for letter in symbol]
        is_spelling = all(kind[0] in "LM" for kind in kinds) and "Lu" not in kinds[1:]
        return not is_spelling or (len(symbol) > 2 and symbol in self._headwords)


def transducer_files(config: Config) -> Iterator[Path]:
    for heading, names, place in _lines(config):
        if heading == "TOKENIZE" or heading in _ANALYSERS:
            yield from filter(None, (_readable(name, place) for name in names))


def _lines(config: Config) -> Iterator[tuple[str, list[str], Place]]:
    """Each line's heading and names, without those that only a generator would use."""
    for section in config.chosen("MORPHOLOGY", "MORPHOLOGY") if config.value("MORPHOLOGY") else ():
        heading = ""
        for offset, line in enumerate(section.text.split("\n")):
            place = Place(section.place.path, section.place.line + offset)
            line = line.partition("#")[0]
            if label := re.match(r"\s*([A-Za-z][A-Za-z ]+):", line):
                heading, line = " ".join(label[1].split()), line[label.end() :]
            if names := [name for name in line.split() if not name.startswith("G!")]:
                if not heading:
                    raise place.error(f"expected TOKENIZE: or ANALYZE: before {names[0]}")
                yield heading, names, place


def _named(name: str, place: Place) -> Path:
    return place.path.parent / unescape(name.removeprefix("P!"))


def _readable(name: str, place: Place) -> Path | None:
    """The file that is named, or else one of the same name in a form that can be read."""
    named = _named(name, place)
    stems = (named.stem, named.name)
    others = [named.parent / (stem + form) for form in _OTHER_FORMS for stem in stems]
    return next((path for path in [named, *others] if path.is_file() and reader_of(path)), None)


def _how_to_make(path: Path) -> str:
    fault = f"there is no file {path}"
    if path.is_file():
        fault = f"{path} is not in a form that can be read, as PARC's binaries are not"
    elif path.suffix in (".att", ".pl", ".prolog", ".txt"):
        return fault
    return (
        f"{fault}. Put {path.stem}.pl beside it (in xfst: load stack {path.name}, then "
        f"write prolog > {path.stem}.pl), or compile its source with foma (save stack {path.name})"
    )


def _joined(symbols: Iterable[str]) -> str:
    return unicodedata.normalize("NFC", "".join(symbols))


def _applied(cascade: Sequence[Transducer], text: str) -> Acceptor:
    strings = cascade[0].spelled(text)
    for transducer in cascade:
        strings = transducer.apply(strings)
    return strings


_ENGLISH_TAGS = {
    "NN": "+Noun +Sg",
    "NNS": "+Noun +Pl",
    "VBP": "+Verb +Pres +Non3sg",
    "VBZ": "+Verb +Pres +3sg",
    "VBG": "+Verb +Prog",
    "VBD": "+Verb +PastTense +123SP",
    "VBN": "+Verb +PastPerf +123SP",
    "JJ": "+Adj",
    "JJR": "+Adj +Comp",
    "JJS": "+Adj +Sup",
    "RB": "+Adv",
    "RBR": "+Adv +Comp",
    "RBS": "+Adv +Sup",
}
_BE = {
    "be": ["+Inf"],
    "am": ["+Pres +1sg"],
    "are": ["+Pres +2sg", "+Pres +Pl"],
    "was": ["+PastTense +Sg"],
    "were": ["+PastTense +2sg", "+PastTense +Pl"],
}


def _english(word: str) -> list[Morphemes]:
    """LemmInflect's nouns, verbs, adjectives and adverbs, with the tags of PARC's analyser."""
    return [
        (Morpheme(stem, False), *(Morpheme(tag, True) for tag in tags.split()))
        for stem, tags in dict.fromkeys(_english_readings(word))
    ]


def _english_readings(word: str) -> Iterator[tuple[str, str]]:
    if word[:1].isupper():
        yield word, "+Prop +Sg"
    elif word.isdecimal():
        yield word, "+Dig +Card"
    elif word in _BE:
        yield from (("be", f"+Verb {tags}") for tags in _BE[word])
    elif word.islower():
        dictionary = english_dictionary()
        for upos, lemmas in dictionary.getAllLemmas(word).items():
            for lemma in lemmas if upos != "AUX" else ():
                forms = dictionary.getAllInflections(lemma, upos)
                # A participle is listed only for irregular verbs, and every noun as a mass noun.
                forms = {"VBN": forms.get("VBD", ())} | forms
                tags = {tag for tag, spellings in forms.items() if word in spellings}
                if {"VBD", "VBN"} <= tags:
                    tags -= {"VBD", "VBN"}
                    yield lemma, "+Verb +PastBoth +123SP"
                if {"NN", "NNS"} <= tags:
                    tags -= {"NN", "NNS"}
                    yield lemma, "+Noun +SP" if forms["NNS"] == (word,) else "+Noun +Sg"
                yield from ((lemma, each) for tag, each in _ENGLISH_TAGS.items() if tag in tags)
