"""What no single dependent shows: shared units, frames, and the kinds of adjunct."""

from collections.abc import Iterable
from typing import NamedTuple

from lfgdop.annotate.agreement import agree
from lfgdop.annotate.clause_types import type_clauses
from lfgdop.annotate.control import share_subjects
from lfgdop.annotate.entries import ADPOSITION, COPULA, FILLERS
from lfgdop.annotate.functions import Skeleton
from lfgdop.annotate.gaps import link_fillers, restore_gaps
from lfgdop.annotate.predicates import OPEN, raised, semantic_form
from lfgdop.annotate.reading import Reading
from lfgdop.annotate.relations import MODIFIERS, modifier
from lfgdop.lfg import PRED, Representation, SemanticForm
from lfgdop.text.dictionary import verb_lemma


class Chain(NamedTuple):
    """One unit in several places, each a head word and a function.

    The unit is that of the phrase which the word ``filler`` heads or, with none, a pro.
    """

    filler: int | None
    places: tuple[tuple[int, str], ...]


def complete(skeleton: Skeleton, chains: Iterable[Chain] = ()) -> None:
    """Make the skeleton a complete and coherent f-structure."""
    link_fillers(skeleton)
    for chain in chains:
        _share(skeleton, chain)
    restore_gaps(skeleton)
    share_subjects(skeleton)
    governs_nothing = frozenset(skeleton.ud["governable"]).isdisjoint
    for unit, word in skeleton.anchors.items():
        attributes, name = skeleton.units[unit], _name(skeleton, unit, word)
        if governs_nothing(attributes):
            attributes[PRED] = SemanticForm(name, word)
        else:
            attributes[PRED] = _semantic_form(skeleton, unit, word, name)
        if "SUBJ" in attributes and "ATYPE" in attributes:
            attributes["ATYPE"] = "predicative"
    type_clauses(skeleton)
    agree(skeleton)
    _state_relations(skeleton)


def _name(skeleton: Skeleton, unit: int, word: int) -> str:
    """What a semantic form is called: ``pro``, ``give#up``, or just the word's lemma."""
    attributes, token, lemma = skeleton.units[unit], skeleton.tokens[word], skeleton.lemma(word)
    if "PRON-FORM" in attributes or (token.xpos == "TO" and unit in skeleton.clauses):
        return "pro"
    if skeleton.english and token.upos == "VERB":
        # Within a name, a treebank gives "Rising" the lemma "Rise", and "United" "Unite".
        is_name = token.xpos == "NNP" and unit not in skeleton.clauses
        lemma = token.form if is_name else verb_lemma(token.form, lemma)
    if "PRT-FORM" not in attributes or unit not in skeleton.clauses:
        return lemma
    particle = next(word for word, *slot in skeleton.credits if slot == [unit, "PRT-FORM"])
    skeleton.contribute(particle, unit, [("PRT-VERB", "+")])
    return f"{lemma}#{attributes['PRT-FORM']}"


def _state_relations(skeleton: Skeleton) -> None:
    """Keep the relation of an adjunct, where word classes would mislead `dependencies_of`."""
    words = tuple([token.form for token in skeleton.tokens])
    reading = Reading(Representation(words, None, tuple(skeleton.units)))
    for holder in [n for n, unit in enumerate(skeleton.units) if "ADJUNCT" in unit]:
        for adjunct in skeleton.members(holder, "ADJUNCT"):
            if (word := skeleton.leaders.get(adjunct)) is not None:
                relation = skeleton.relation_of(word).relation
                likely = modifier(reading.attributes(holder), reading.attributes(adjunct))
                if relation in MODIFIERS and relation != likely:
                    skeleton.contribute(word, skeleton.own[word], [("RELATION", relation)])


def _share(skeleton: Skeleton, chain: Chain) -> None:
    shared = None if chain.filler is None else _filler(skeleton, chain.filler, chain)
    top = skeleton.with_modal(skeleton.clause_of(skeleton.own[chain.places[-1][0]]))
    for word, function in chain.places:
        if skeleton.outer[word] < 0 or shared == -1:
            continue
        is_stranded = shared is None and skeleton.is_bare_preposition(skeleton.own[word])
        if is_stranded and top in skeleton.clauses:
            shared = skeleton.strand(word, skeleton.anchors[top])
            continue
        if function == "XCOMP" and (
            shared is None or shared not in skeleton.leaders or not skeleton.is_clause(shared)
        ):
            function = "PREDLINK"
        own = skeleton.own[word]
        own = skeleton.clause_of(own) if function == "ADJUNCT" else own
        clausal = function in ("SUBJ", *FILLERS)
        for unit in _clauses_of(skeleton, word) if clausal else [own]:
            # A predicate that is no verb gets its subject by control.
            if unit == shared or unit not in (
                skeleton.clauses if function in ("SUBJ", "PREDLINK") else skeleton.anchors
            ):
                continue
            if shared is None:
                if function in skeleton.units[unit] and function != "ADJUNCT":
                    return
                # A relative's pro belongs with the verb of the clause that it opens.
                fronted = chain.places[-1][1] in FILLERS and top in skeleton.anchors
                shared = skeleton.pro(top if fronted else unit)
            skeleton.share(unit, function, shared)


def _filler(skeleton: Skeleton, head: int, chain: Chain) -> int:
    """A fronted phrase has the prepositions that stand before it. A controller has none."""
    unit, is_fronted = skeleton.outer[head], chain.places[-1][1] in FILLERS
    while skeleton.role_of(unit) is ADPOSITION:
        if is_fronted and skeleton.anchors[unit] < head:
            break
        unit = skeleton.bundle(unit, "OBJ")
    return unit


def _clauses_of(skeleton: Skeleton, word: int) -> list[int]:
    """The clause that a word heads, and those conjoined with it that have no subject yet."""
    own = skeleton.with_modal(skeleton.clause_of(skeleton.own[word]))
    conjuncts = skeleton.conjuncts(skeleton.object_of(skeleton.outer[word]))
    bare = [u for u in conjuncts if u in skeleton.clauses and "SUBJ" not in skeleton.units[u]]
    return bare if own in bare else [own if own in skeleton.clauses else conjuncts[0]]


def _is_gap(skeleton: Skeleton, clause: int, function: str) -> bool:
    """Whether a function's value has no phrase of its own in the clause."""
    unit = skeleton.at(clause, function)
    return unit is not None and skeleton.functions.get(unit, "TOPIC-REL") in FILLERS[1:]


def _semantic_form(skeleton: Skeleton, unit: int, word: int, name: str) -> SemanticForm:
    attributes, lemma = skeleton.units[unit], skeleton.lemma(word)
    functions = [function for function, value in attributes.items() if type(value) is int]
    passive = "PASSIVE" in attributes
    if lemma == "be" and "VTYPE" in attributes and _is_gap(skeleton, unit, "PREDLINK"):
        attributes["VTYPE"] = "copular"
    nonthematic = set()
    is_copula = skeleton.role_of(unit) is COPULA
    if function := "SUBJ" if is_copula else raised(lemma, functions, passive):
        complements = [skeleton.bundle(unit, each) for each in OPEN if each in functions]
        below = [each for complement in complements for each in skeleton.conjuncts(complement)]
        if attributes[function] in [skeleton.units[each].get("SUBJ") for each in below]:
            nonthematic.add(function)
    oblique = skeleton.at(unit, "OBL")
    if (
        passive
        and oblique is not None
        and skeleton.at(oblique, "OBJ") == attributes.get("SUBJ", -1)
    ):
        nonthematic.add("SUBJ")
    for function in ("SUBJ", "OBJ"):
        if function not in nonthematic and skeleton.is_expletive(skeleton.at(unit, function)):
            # The predicate chooses between "it" and "there", unless it only passes one on.
            argument = skeleton.bundle(unit, function)
            form = str(skeleton.units[argument]["PRON-FORM"])
            skeleton.contribute(word, argument, [("PRON-FORM", form)])
            nonthematic.add(function)
    return semantic_form(name, word, functions, passive, nonthematic)
