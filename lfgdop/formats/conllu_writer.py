"""Results as CoNLL-U: the text, each word's columns, and re-entrancies as enhanced dependencies."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import TextIO

from lfgdop.analysis import Result
from lfgdop.annotate import Token, tokens_of
from lfgdop.annotate.reading import Reading
from lfgdop.annotate.relations import relation_of
from lfgdop.annotate.tables import table
from lfgdop.lfg import MEMBERS, Dependency, Morphology, Representation, Surface, links
from lfgdop.text import normalize, unwrapped

_VALUES = {
    "Case": "Nom Acc Dat Gen Ins Loc Abl Erg Abs Voc",
    "Gender": "Masc Fem Neut",
    "Person": "1 2 3",
    "PronType": "Rel Int",
    "Tense": "Pres Past Fut",
}
"""FEATS whose atoms are their values in lower case. The converter's table lists the others."""
_BY_CATEGORY = {name: name for name in ("PRON", "ADJ", "ADV", "DET", "NUM", "AUX", "INTJ")} | {
    "N": "NOUN", "NAME": "PROPN", "PROP": "PROPN", "V": "VERB", "MODAL": "AUX", "A": "ADJ",
    "P": "ADP", "D": "DET", "NUMBER": "NUM", "C": "SCONJ", "CONJ": "CCONJ", "NEG": "PART",
}  # fmt: skip
"""The usual names of categories, as ``PRON`` is in ``PRONrel``."""
_BY_RELATION = {"compound:prt": "ADP", "expl": "PRON", "discourse": "INTJ", "fixed": "ADP"}
_BY_RELATION |= dict.fromkeys(("nsubj", "obj", "iobj", "obl", "nmod", "compound"), "NOUN")
_UNSHARED = ("conj", "parataxis", "ref")
_DISCOURSE = ("TOPIC", "FOCUS", "PRON-REL", "PRON-INT")


def write(results: Iterable[Result], stream: TextIO) -> None:
    """Each sentence's first analysis. With none, it has an ``# error`` line."""
    for result in results:
        stream.write(unicodedata.normalize("NFC", "\n".join(_lines(result))) + "\n\n")


def _lines(result: Result) -> Iterator[str]:
    words = words_of(result)
    first = result.analyses[0].representation if result.analyses else None
    surface = first.surface if first and first.words != result.words else result.surface
    tokens = list(_tokens([word.form for word in words], surface))
    if surface and surface.new_paragraph:
        yield "# newpar"
    yield f"# sent_id = {_cell(result.id)}"
    yield f"# text = {''.join(form + space for _, _, form, space in tokens).rstrip() or '_'}"
    # A sentence of a treebank that has tags and no dependencies stays as it is.
    if not first and (result.exact is not None or not result.morphology):
        yield f"# error = {_cell(result.error or 'no analysis')}"
        words = list(_placeholders(words))
    empty: dict[str, list[str]] = {}
    for node in first.empty_nodes if first else ():
        row = "\t".join(map(_cell, (*node[:6], "_", "_", node.heads, "_")))
        empty.setdefault(node.id.partition(".")[0], []).append(row)
    yield from empty.get("0", ())
    for start, end, form, space in tokens:
        misc = "_" if space else "SpaceAfter=No"
        if end > start + 1:
            yield "\t".join([f"{start + 1}-{end}", form, *"_" * 7, misc])
            misc = "_"
        else:
            words[start] = words[start]._replace(form=form)
        for number, word in enumerate(words[start:end], start + 1):
            head = "_" if word.head < 0 else str(word.head)
            yield "\t".join([str(number), *map(_cell, (*word[:5], head, *word[6:])), misc])
            yield from empty.get(str(number), ())


def _placeholders(words: list[Token]) -> Iterator[Token]:
    """A tree that says nothing. Without one, UD's tools would refuse the whole file."""
    for number, word in enumerate(words, 1):
        head, relation = (len(words), "dep") if number < len(words) else (0, "root")
        upos = "X" if word.upos == "_" else word.upos
        yield word._replace(upos=upos, head=head, relation=relation, enhanced=f"{head}:{relation}")


def _tokens(words: list[str], surface: Surface | None) -> Iterator[tuple[int, int, str, str]]:
    """Each token's span of words, its form, and the space after it."""
    if not surface:
        yield from ((place, place + 1, _cell(word), " ") for place, word in enumerate(words))
        return
    text, tokens = surface.text, list(surface.tokens())
    starts = [left for _, (left, _) in tokens[1:]]
    for ((first, end), (left, right)), following in zip(tokens, [*starts, None], strict=False):
        form = unwrapped(text[left:right])
        space = text[right:following] if following is not None else " "
        if "\n" in space and following and len(unwrapped(text[right - 1 : following + 1])) == 2:
            space = ""
        elif not all(unicodedata.category(letter) == "Zs" for letter in space):
            space = " "
        yield first, end, _cell(form), space


def _cell(text: str) -> str:
    return (" ".join(text.split()) if "\u00a0" not in text else unwrapped(text.strip())) or "_"


def words_of(result: Result) -> list[Token]:
    """The columns that are written for each word. With no analysis, its head is -1."""
    representation = result.analyses[0].representation if result.analyses else None
    if not representation:
        columns = result.morphology or [Morphology()] * len(result.words)
        return [Token(w, *m, -1, "_") for w, m in zip(result.words, columns, strict=True)]
    columns, arcs = representation.morphology, representation.dependencies
    if not (columns and arcs):
        derived = tokens_of(representation)
        arcs = arcs or tuple([Dependency(token.head, token.relation) for token in derived])
        columns = list(_filled(representation, derived))
    graph = [
        [f"{head}:{name}" for head, name in each] for each in _Enhanced(representation, arcs).graph
    ]
    for node in representation.empty_nodes:
        for word, name in re.findall(r"([0-9]{1,9}):([^|]+)", node.dependents):
            if 0 < int(word) <= len(graph):
                graph[int(word) - 1].append(f"{node.id}:{name}")
    return [
        Token(word, *morphology, *arc, "|".join(sorted(heads, key=_by_head)))
        for word, morphology, arc, heads in zip(
            representation.words, columns, arcs, graph, strict=True
        )
    ]


def _by_head(arc: str) -> tuple[list[tuple[int, str]], str]:
    return [(len(number), number) for number in arc.partition(":")[0].split(".")], arc


def _filled(representation: Representation, derived: list[Token]) -> Iterator[Morphology]:
    """Each word's own columns or, where it lacks them, what the f-structure shows."""
    given = representation.morphology or [Morphology()] * len(derived)
    if all(each.lemma != "_" != each.upos for each in given):
        yield from given
        return
    for (lemma, upos, xpos, feats), token, atoms in zip(
        given, derived, _atoms_by_word(representation), strict=True
    ):
        key = normalize(token.form)
        if lemma == "_":
            named = (atoms.get(name) for name in ("AUX-FORM", "PRON-FORM"))
            lemma = token.lemma if token.lemma not in ("_", "", "pro") else ""
            lemma = lemma or next(filter(None, named), key.lower())
        if upos == "_":
            upos = _class_of(token, atoms)
            xpos = token.xpos if xpos == "_" else xpos
            feats = _feats(atoms) if feats == "_" and upos != "PUNCT" else feats
        yield Morphology(lemma, upos, xpos, feats)


def _class_of(token: Token, atoms: dict[str, str]) -> str:
    if token.form not in "%&#@" and all(unicodedata.category(x)[0] == "P" for x in token.form):
        return "PUNCT"
    if token.upos not in ("_", "NOUN"):
        return token.upos
    if "PRON-TYPE" in atoms or "PRON-FORM" in atoms:
        return "PRON"
    category = re.split("[^A-Z]", token.xpos)[0]
    return _BY_CATEGORY.get(category) or (
        _BY_RELATION.get(token.relation, "X") if token.upos == "_" else token.upos
    )


def _atoms_by_word(representation: Representation) -> list[dict[str, str]]:
    """The atoms that each word gives its own unit, and that unit's TNS-ASP."""
    units, tree = representation.fstructure, representation.cstructure
    atoms: list[dict[str, str]] = [{} for _ in representation.words]
    if tree and representation.credits:
        own = [leaf.f for leaf in tree.leaves() if leaf.word is not None]
        given = [
            (word, unit, attribute)
            for word, unit, attribute in representation.credits
            if unit in (own[word], units[own[word]].get("TNS-ASP"))
        ]
    else:
        anchors = Reading(representation).anchors
        given = [(word, unit, name) for unit, word in anchors.items() for name in units[unit]]
    for word, unit, attribute in given:
        if type(value := units[unit].get(attribute)) is str:
            atoms[word][attribute] = value
    return atoms


def _feats(atoms: dict[str, str]) -> str:
    ud = table("ud")
    spelled = {f"{n}={value}": value.lower() for n, v in _VALUES.items() for value in v.split()}
    found: dict[str, str] = {}
    for feature, atom in (ud["values"] | spelled).items():
        name = feature.partition("=")[0]
        if atoms.get(ud["features"].get(name, "").rpartition(" ")[2]) == atom:
            found.setdefault(name, feature)
    return "|".join(sorted(found.values(), key=str.lower)) or "_"


class _Enhanced:
    """``graph`` has each word's basic arc, and one from each other unit that has it as a function.

    As in Universal Dependencies, a later conjunct also has the arcs of the first, and the noun
    that a relative clause modifies takes the place of its pronoun, which becomes a ``ref``.
    """

    def __init__(self, representation: Representation, arcs: Sequence[Dependency]) -> None:
        self.reading, self.arcs = Reading(representation), arcs
        self.graph = [[arc] for arc in arcs]
        self.holders: dict[int, list[tuple[int, str]]] = {}
        for holder, attributes in enumerate(representation.fstructure):
            for function, unit in links(attributes):
                self.holders.setdefault(unit, []).append((holder, function))
        for unit, holders in self.holders.items():
            if len(holders) > 1 and (word := self.reading.heads[unit]) is not None:
                self._add(word, self._uses(unit))
        for verb, attributes in zip(self.reading.heads, representation.fstructure, strict=True):
            topic = attributes.get("TOPIC-REL")
            if type(topic) is int and verb is not None and arcs[verb].relation.startswith("acl"):
                self._relate(arcs[verb].head - 1, topic)
        for word, (first, relation) in enumerate(arcs):
            if relation == "conj" and first:
                self._add(word, [a for a in self.graph[first - 1] if a.relation not in _UNSHARED])

    def _add(self, word: int, arcs: Iterable[Dependency]) -> None:
        for arc in arcs:
            if arc.head not in (0, word + 1, *(head for head, _ in self.graph[word])):
                self.graph[word].append(arc)

    def _uses(self, unit: int) -> Iterator[Dependency]:
        for holder, function in self.holders[unit]:
            head = self.reading.heads[holder]
            if head is not None and function != MEMBERS and not function.startswith(_DISCOURSE):
                relation = relation_of(self.reading, holder, function, unit)
                if function == "SUBJ" and ":" not in relation and self._is_open(holder):
                    relation += ":xsubj"
                yield Dependency(head + 1, relation)

    def _is_open(self, clause: int) -> bool:
        above = self.holders.get(clause, [])
        sets = [self.holders.get(unit, []) for unit, function in above if function == MEMBERS]
        return any(function.startswith("XCOMP") for _, function in chain(above, *sets))

    def _relate(self, noun: int, topic: int) -> None:
        pronoun = self.reading.heads[topic]
        if noun < 0:
            return
        if pronoun is None:
            self._add(noun, self._uses(topic))
        elif self.reading.units[topic].get("PRON-TYPE") == "rel" and not self._rules(pronoun, noun):
            self._add(noun, [arc for arc in self.graph[pronoun] if arc.relation != "ref"])
            self.graph[pronoun] = [Dependency(noun + 1, "ref")]

    def _rules(self, ancestor: int, word: int) -> bool:
        for _ in self.arcs:
            if word in (ancestor, -1):
                break
            word = self.arcs[word].head - 1
        return word == ancestor
