"""What is counted in LFG analyses, trees and dependencies.

Each item names words by their places in the gold sentence, and starts with its label.
"""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import accumulate, compress, count, repeat

from lfgdop.analysis import Result
from lfgdop.evaluate.alignment import Part
from lfgdop.evaluate.reading import first_representation, own_arcs, tree_of
from lfgdop.lfg import Dependency, Morphology, Node, Representation, canonical, identity
from lfgdop.lfg.triples import Head, Triple, triples

_CONTENT_NAMES = """
    acl advcl advmod amod appos ccomp compound conj csubj dep discourse dislocated expl fixed flat
    goeswith iobj list nmod nsubj nummod obj obl orphan parataxis reparandum root vocative xcomp
"""
CONTENT_RELATIONS = frozenset(_CONTENT_NAMES.split())
"""The relations that CLAS counts (the CoNLL 2018 shared task)."""

_FEATURE_NAMES = """
    Abbr Animacy Aspect Case Definite Degree Evident Foreign Gender Mood NumType Number Person
    Polarity Polite Poss PronType Reflex Tense VerbForm Voice
"""
UNIVERSAL_FEATURES = frozenset(_FEATURE_NAMES.split())
"""The features that that task's UFeats counts."""

_WRAPPERS = ("ROOT", "TOP", "VROOT")
_PUNCTUATION_TAGS = (",", ":", ".", "``", "''")
"""The words that EVALB deletes under COLLINS.prm. Brackets and hyphens are not among them."""
_ROOT = "root"

Items = list[tuple]
"""In no order. An item may repeat, and then counts each time."""
Columns = tuple[Sequence[Dependency], Sequence[Morphology]]


def content_arcs(dependencies: Sequence[Dependency]) -> Counter[tuple]:
    """(relation without its subtype, head, word) for each content word of a sentence."""
    words = range(len(dependencies))
    return Counter(_content(_arcs(dependencies, words, words)))


def gold_columns(entry: Result) -> Columns:
    """The arcs, lemmas and tags that a treebank gave this sentence, if one did."""
    gold = first_representation(entry)
    return own_arcs(entry) or (gold.dependencies if gold else ()), (gold or entry).morphology


def predicted_columns(entry: Result, result: Result) -> Columns:
    """A CoNLL-U file's own; otherwise those that ``--format conllu`` writes for a parse."""
    from lfgdop.annotate.reading import Reading
    from lfgdop.formats.conllu_writer import columns_of

    predicted = first_representation(result)
    if own_arcs(result) or not predicted:
        return own_arcs(result), (predicted or result).morphology
    # Arcs that came with a converted treebank stand for its f-structure, and for no other.
    gold = first_representation(entry) if predicted.dependencies else None
    if predicted.dependencies and not (gold and likeness(gold, predicted)[0]):
        predicted = replace(predicted, dependencies=())
    return columns_of(Reading(predicted))


def column_items(
    entry: Result, parts: Sequence[Part], columns: Callable[[Result], Columns]
) -> dict[str, Items]:
    """The items of each CoNLL 2018 measure. Those of tags are there if gold has that column."""
    gold = gold_columns(entry)[1]
    names = ("words", "uas", "las", *(("upos", "xpos", "ufeats", "lemmas") if gold else ()))
    found: dict[str, list[tuple]] = {name: [] for name in names}
    # Where gold has no lemma, any is right.
    unknown = {place for place, word in enumerate(gold) if word.lemma == "_"}
    for result, places, within in parts:
        dependencies, morphology = columns(result)
        own = [places[n] for n in within]
        found["words"] += zip(repeat(""), own)
        if dependencies:
            arcs = _arcs(dependencies, places, within)
            found["las"] += arcs
            found["uas"] += [("", head, word) for _, head, word in arcs]
        if gold and morphology and within:
            given, upos, xpos, feats = zip(*[morphology[n] for n in within], strict=True)
            lemmas = ["_" if at in unknown else each for each, at in zip(given, own, strict=True)]
            tags = {"lemmas": lemmas, "upos": upos, "xpos": xpos, "ufeats": map(_universal, feats)}
            for name, values in tags.items():
                found[name] += zip(values, own, strict=True)
    return found | {"clas": _content(found["las"])}


def _arcs(
    dependencies: Sequence[Dependency], places: Sequence[Hashable], within: Sequence[int]
) -> Items:
    heads = [_ROOT, *places]
    return [
        (relation.partition(":")[0], heads[head], places[n])
        for n in within
        for head, relation in [dependencies[n]]
    ]


def _content(arcs: Items) -> Items:
    return [arc for arc in arcs if arc[0] in CONTENT_RELATIONS]


@lru_cache(maxsize=4096)
def _universal(feats: str) -> frozenset[str]:
    return frozenset(f for f in feats.split("|") if f.partition("=")[0] in UNIVERSAL_FEATURES)


def triple_items(parts: Sequence[Part], check: bool = False) -> Items:
    found = Items()
    for result, places, within in parts:
        representation = first_representation(result)
        if representation and isinstance(places, range):
            found += triples(representation, check=check)
        elif representation:
            for relation, head, value in triples(representation, check=check):
                # A function belongs to its dependent, as an arc does.
                own = value.word if isinstance(value, Head) else None
                if (head.word or 0 if own is None else own) in within:
                    placed = value if isinstance(value, str) else _placed(value, places)
                    found.append(Triple(relation, _placed(head, places), placed))
    return found


def _placed(head: Head, places: Sequence) -> Head:
    return head if head.word is None else head._replace(word=places[head.word])


def ending_in_forms(items: Items) -> Items:
    return [triple for triple in items if type(triple[2]) is Head]


def bracket_items(gold: Node, parts: Sequence[Part]) -> Items:
    """(category, first word, last word) for each phrase, as EVALB counts under COLLINS.prm.

    EVALB skips a sentence whose punctuation is tagged otherwise than in gold. Here gold's tags
    say what is punctuation, so every sentence counts.
    """
    gold_tags = dict[Hashable, str](enumerate([leaf.cat for leaf in gold.leaves()]))
    found = Items()
    for result, places, within in parts:
        if not (tree := tree_of(result)):
            continue
        tags: list[str] = []
        phrases: list[tuple[str, int, int]] = []
        _gather(tree, tags, phrases)
        if len(tags) != len(places):
            continue
        counts = [tag not in _PUNCTUATION_TAGS for tag in map(gold_tags.get, places, tags)]
        counted, before = list(compress(count(), counts)), [0, *accumulate(counts)]
        for label, start, end in phrases:
            if before[start] < before[end] and (category := _category(label)) not in _WRAPPERS:
                first, last = counted[before[start]], counted[before[end] - 1]
                if first in within:
                    found.append((category, places[first], places[last]))
    return found


def _gather(node: Node, tags: list[str], phrases: list[tuple[str, int, int]]) -> None:
    """Add the tags under a node, and each phrase with its span of those."""
    start = len(tags)
    for child in node.children:
        if child.children:
            _gather(child, tags, phrases)
        else:
            tags.append(child.cat)
    if node.children:
        phrases.append((node.cat, start, len(tags)))
    else:
        tags.append(node.cat)


def likeness(gold: Representation, predicted: Representation) -> tuple[bool, bool]:
    """Whether the f-structures are the same, and whether the trees and φ, if any, are too."""
    has_trees = bool(gold.cstructure and predicted.cstructure)
    if has_trees and tree_identity(gold) == tree_identity(predicted):
        return True, True
    same = fstructure_identity(gold) == fstructure_identity(predicted)
    return same, same and not has_trees


def fstructure_identity(representation: Representation) -> Hashable:
    """A key that is equal just when the f-structures are the same."""
    return identity(replace(canonical(representation), cstructure=None))


def tree_identity(representation: Representation) -> Hashable:
    """Like `identity`, but blind to the spelling of words, which files differ on (``-LRB-``)."""
    return identity(representation, spelled=False)


@lru_cache(maxsize=4096)
def _category(label: str) -> str:
    category = re.split("[-=]", label)[0]
    return "ADVP" if category == "PRT" else category
