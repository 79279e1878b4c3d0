"""What no single dependent shows: control, unspoken arguments and frames."""

from collections.abc import Iterable
from typing import NamedTuple

from lfgdop.annotate.agreement import agree
from lfgdop.annotate.entries import FILLERS
from lfgdop.annotate.functions import Skeleton
from lfgdop.annotate.gaps import link_fillers, restore_gaps
from lfgdop.annotate.predicates import controller, raised, semantic_form
from lfgdop.annotate.relations import modifier
from lfgdop.annotate.tables import listed
from lfgdop.lfg import MEMBERS, PRED, SemanticForm, Unit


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
    governs_nothing = frozenset(skeleton.ud["governable"]).isdisjoint
    for unit, word in reversed(skeleton.anchors.items()):
        if unit in skeleton.clauses or not governs_nothing(skeleton.units[unit]):
            _control(skeleton, unit, word)
    for unit, word in skeleton.anchors.items():
        attributes = skeleton.units[unit]
        if governs_nothing(attributes):
            attributes[PRED] = SemanticForm(skeleton.lemma(word), word)
        else:
            attributes[PRED] = _semantic_form(skeleton, unit, word)
    agree(skeleton)
    _type_adjuncts(skeleton)


def _type_adjuncts(skeleton: Skeleton) -> None:
    """Say what kind of modifier an adjunct is, where the classes of the words would mislead."""
    types, units = skeleton.ud["adjunct_types"], skeleton.units

    def attributes(unit: int) -> Unit:
        if MEMBERS in (found := units[unit]):
            return (
                attributes(min(skeleton.members(unit, MEMBERS), key=skeleton.leaders.__getitem__))
                | found
            )
        return found

    for holder in range(len(units)):
        for adjunct in skeleton.members(holder, "ADJUNCT"):
            if (word := skeleton.leaders.get(adjunct)) is not None:
                relation = skeleton.relation_of(word).relation
                if relation in types and relation != modifier(
                    attributes(holder), attributes(adjunct)
                ):
                    skeleton.contribute(
                        word, skeleton.own[word], [("ADJUNCT-TYPE", types[relation])]
                    )


def _share(skeleton: Skeleton, chain: Chain) -> None:
    shared = None if chain.filler is None else skeleton.outer[chain.filler]
    for word, function in chain.places:
        if skeleton.outer[word] < 0 or shared == -1:
            continue
        if shared is None and skeleton.is_bare_preposition(skeleton.own[word]):
            clause = skeleton.clause_of(skeleton.own[chain.places[-1][0]])
            if clause in skeleton.clauses:
                shared = skeleton.strand(word, skeleton.anchors[clause])
                continue
        if function == "XCOMP" and (
            shared is None or shared not in skeleton.leaders or not skeleton.is_clause(shared)
        ):
            function = "PREDLINK"
        own = skeleton.own[word]
        own = skeleton.clause_of(own) if function == "ADJUNCT" else own
        clausal = function in ("SUBJ", *FILLERS)
        for unit in _clauses_of(skeleton, word) if clausal else [own]:
            # A predicate that is no verb is a closed complement, and has no subject.
            if unit == shared or unit not in (
                skeleton.clauses if function in ("SUBJ", "PREDLINK") else skeleton.anchors
            ):
                continue
            if shared is None:
                if function in skeleton.units[unit] and function != "ADJUNCT":
                    return
                # A relative's pro belongs with the verb of the clause that it opens.
                top = skeleton.clause_of(skeleton.own[chain.places[-1][0]])
                fronted = chain.places[-1][1] in FILLERS and top in skeleton.anchors
                shared = skeleton.pro(top if fronted else unit)
            skeleton.share(unit, function, shared)


def _clauses_of(skeleton: Skeleton, word: int) -> list[int]:
    """The clause that a word heads, and those conjoined with it that have no subject yet."""
    own = skeleton.clause_of(skeleton.own[word])
    conjuncts = skeleton.conjuncts(skeleton.outer[word])
    bare = [u for u in conjuncts if u in skeleton.clauses and "SUBJ" not in skeleton.units[u]]
    return bare if own in bare else [own if own in skeleton.clauses else conjuncts[0]]


def _control(skeleton: Skeleton, unit: int, word: int) -> None:
    """Give a clause its subject, and pass a controller to its open complements."""
    attributes = skeleton.units[unit]
    if "SUBJ" not in attributes and (unit in skeleton.clauses or "XCOMP" in attributes):
        subject = _controller_of_adjunct(skeleton, unit, word)
        attributes["SUBJ"] = skeleton.pro(unit) if subject is None else subject
        if skeleton.english and skeleton.entries[word].imperative and subject is None:
            skeleton.contribute(word, skeleton.bundle(unit, "SUBJ"), [("PERS", "2")])
    if "SUBJ" not in attributes:
        return
    shared = attributes[controller(skeleton.lemma(word), attributes)]
    if (predicate := skeleton.at(unit, "PREDLINK")) is not None:
        for conjunct in skeleton.conjuncts(predicate):
            if "XCOMP" in skeleton.units[conjunct] and conjunct not in skeleton.clauses:
                skeleton.units[conjunct].setdefault("SUBJ", shared)
    if (complement := skeleton.at(unit, "XCOMP")) is not None:
        for conjunct in skeleton.conjuncts(complement):
            if conjunct in skeleton.clauses:
                skeleton.units[conjunct].setdefault("SUBJ", shared)


def _controller_of_adjunct(skeleton: Skeleton, unit: int, word: int) -> int | None:
    """In *Kim left to buy tea* or *smiling, Kim left*, the subject of the main clause."""
    phrase = unit
    while phrase and skeleton.functions[phrase] == MEMBERS:
        phrase = skeleton.holders[phrase]
    if not phrase or skeleton.functions[phrase] != "ADJUNCT":
        return None
    if not skeleton.entries[word].nonfinite or skeleton.is_finite(unit):
        return None
    main = skeleton.conjuncts(skeleton.holders[phrase])[0]
    subject = skeleton.at(main, "SUBJ")
    if main not in skeleton.clauses or subject is None or "PRON-FORM" in skeleton.units[subject]:
        return None
    if "INF-FORM" in skeleton.units[unit] or "INF-FORM" in skeleton.units[phrase]:
        # A purpose is the agent's, whom a passive does not name.
        return None if "PASSIVE" in skeleton.units[main] else subject
    marker = skeleton.units[unit].get("COMP-FORM", skeleton.units[phrase].get("COMP-FORM"))
    if marker in listed("object_oriented") and "OBJ" in skeleton.units[main]:
        target = skeleton.bundle(main, "OBJ")
        return None if "PRON-FORM" in skeleton.units[target] else target
    return None if skeleton.lemma(word) in listed("dangling") else subject


def _is_gap(skeleton: Skeleton, clause: int, function: str) -> bool:
    """Whether a function's value has no phrase of its own in the clause."""
    unit = skeleton.at(clause, function)
    return unit is not None and skeleton.functions.get(unit, "TOPIC-REL") in FILLERS[1:]


def _semantic_form(skeleton: Skeleton, unit: int, word: int) -> SemanticForm:
    attributes, lemma = skeleton.units[unit], skeleton.lemma(word)
    functions = [name for name, value in attributes.items() if type(value) is int]
    passive = "PASSIVE" in attributes
    if lemma == "be" and "VTYPE" in attributes and _is_gap(skeleton, unit, "PREDLINK"):
        attributes["VTYPE"] = "copular"
    nonthematic = []
    if (complement := skeleton.at(unit, "XCOMP")) is not None:
        function = raised(lemma, functions, passive)
        below = [skeleton.units[each].get("SUBJ") for each in skeleton.conjuncts(complement)]
        if function and attributes[function] in below:
            nonthematic.append(function)
    for function in ("SUBJ", "OBJ"):
        argument = skeleton.at(unit, function)
        if argument is not None and "PRON-FORM" in skeleton.units[argument]:
            if function not in nonthematic:
                # The predicate chooses between "it" and "there", unless it only passes one on.
                form = str(skeleton.units[argument]["PRON-FORM"])
                skeleton.contribute(word, argument, [("PRON-FORM", form)])
            nonthematic.append(function)
    return semantic_form(lemma, word, functions, passive, nonthematic)
