"""Results as CoNLL-U: the text, each word's columns, and re-entrancies as enhanced dependencies."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from typing import TextIO

from lfgdop.analysis import Result
from lfgdop.annotate import Token, tokens_of
from lfgdop.annotate.enhanced import enhanced_dependencies
from lfgdop.annotate.reading import Reading
from lfgdop.annotate.tables import table
from lfgdop.annotate.to_dependencies import arcs_of
from lfgdop.lfg import Dependency, Morphology, Surface
from lfgdop.text import normalize, unwrapped

NO_SPACE = "SpaceAfter=No"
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
    misc = dict(surface.misc if surface else ())
    empty: dict[str, list[str]] = {}
    for node in first.empty_nodes if first else ():
        row = _row(*node[:6], "_", "_", node.heads, misc.get(node.id, "_"))
        empty.setdefault(node.id.partition(".")[0], []).append(row)
    yield from empty.get("0", ())
    for start, end, form, space in tokens:
        token = f"{start + 1}-{end}" if end > start + 1 else str(end)
        # The text does not show whether a space follows its last token.
        if end < len(words):
            misc[token] = _spaced(misc.get(token, "_"), bool(space))
        if end > start + 1:
            yield _row(token, form, *"_" * 7, misc.get(token, "_"))
        else:
            words[start] = Token(form, *words[start][1:])
        for number, word in enumerate(words[start:end], start + 1):
            id, head = str(number), "_" if word.head < 0 else str(word.head)
            yield _row(id, *word[:5], head, *word[6:], misc.get(id, "_"))
            yield from empty.get(id, ())


def _row(*cells: str) -> str:
    row = "\t".join(cells)
    is_clean = tuple(row.split()) == cells
    return row if is_clean else "\t".join(map(_cell, cells))


def _spaced(misc: str, has_space: bool) -> str:
    """A token's MISC, with the SpaceAfter that the text has."""
    fields = [] if misc == "_" else misc.split("|")
    if has_space:
        fields = [field for field in fields if field != NO_SPACE]
    elif NO_SPACE not in fields:
        fields.append(NO_SPACE)
    return "|".join(fields) or "_"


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
        if "\n" in space and _is_inside_word(text, right, right + len(space)):
            space = ""
        elif space != " " and not all(unicodedata.category(letter) == "Zs" for letter in space):
            space = " "
        yield first, end, _cell(form), space


def _is_inside_word(text: str, start: int, end: int) -> bool:
    """Whether a line break leaves no space: in *well-/known*, but not in *pre-/and post-war*."""
    before, after = text[:start].split()[-1:], text[end:].split()[:1]
    around = "".join([" ", *before, text[start:end], *after, " "])
    return len(unwrapped(around).split()) < len(around.split())


def _cell(text: str) -> str:
    return (" ".join(text.split()) if "\u00a0" not in text else unwrapped(text.strip())) or "_"


def words_of(result: Result) -> list[Token]:
    """The columns that are written for each word. With no analysis, its head is -1."""
    representation = result.analyses[0].representation if result.analyses else None
    if not representation:
        columns = result.morphology or [Morphology()] * len(result.words)
        return [Token(w, *m, -1, "_") for w, m in zip(result.words, columns, strict=True)]
    reading = Reading(representation)
    arcs, tags = columns_of(reading)
    enhanced = enhanced_dependencies(reading, arcs)
    return [
        Token(word, *morphology, *arc, heads)
        for word, morphology, arc, heads in zip(
            representation.words, tags, arcs, enhanced, strict=True
        )
    ]


def columns_of(reading: Reading) -> tuple[Sequence[Dependency], Sequence[Morphology]]:
    """Each word's arc and tags: the analysis's own or, where it lacks them, what it shows."""
    representation = reading.representation
    arcs, columns = representation.dependencies, representation.morphology
    if arcs and columns:
        return arcs, columns
    if not (columns and all(each.lemma != "_" != each.upos for each in columns)):
        columns = tuple(_filled(reading))
    if arcs:
        return arcs, columns
    arcs = arcs_of(reading)
    return arcs, [_punctuated(word, arc.relation) for word, arc in zip(columns, arcs, strict=True)]


def _punctuated(word: Morphology, relation: str) -> Morphology:
    """In UD, a word that is not the root is PUNCT just when its relation is ``punct``."""
    if relation == "punct":
        return word if word.upos == "PUNCT" else word._replace(upos="PUNCT", feats="_")
    return word._replace(upos="SYM") if word.upos == "PUNCT" and relation != "root" else word


def _filled(reading: Reading) -> Iterator[Morphology]:
    """Each word's own columns or, where it lacks them, what the f-structure shows."""
    derived = tokens_of(reading.representation, reading)
    given = reading.representation.morphology or [Morphology()] * len(derived)
    for (lemma, upos, xpos, feats), token, atoms in zip(
        given, derived, _atoms_by_word(reading), strict=True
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


def _atoms_by_word(reading: Reading) -> list[dict[str, str]]:
    """The atoms that each word gives its own unit, and that unit's TNS-ASP."""
    representation = reading.representation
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
        anchors = reading.anchors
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
