"""What no single dependent shows: control, unspoken arguments, long distances and frames."""

from collections.abc import Iterable
from functools import lru_cache
from string import digits
from typing import NamedTuple

from lfgdop.annotate.entries import CONJUNCT, CONTENT, COPULA
from lfgdop.annotate.functions import FILLERS, Skeleton
from lfgdop.annotate.tables import table
from lfgdop.lfg import MEMBERS, PRED, SemanticForm

_GAPS = {"nsubj": "SUBJ", "obj": "OBJ"}
_COMPLEMENTS = ("xcomp", "ccomp")


class Chain(NamedTuple):
    """One unit in several places, each a head word and a function.

    The unit is that of the phrase which the word ``filler`` heads or, with none, a pro.
    """

    filler: int | None
    places: tuple[tuple[int, str], ...]


def complete(skeleton: Skeleton, chains: Iterable[Chain] = ()) -> None:
    """Make the skeleton a complete and coherent f-structure."""
    for chain in chains:
        _share(skeleton, chain)
    for word, entry in enumerate(skeleton.entries):
        if entry.wh and skeleton.outer[word] >= 0:
            _front(skeleton, word)
    for word, entry in enumerate(skeleton.entries):
        if entry.subtype == "relcl" and entry.role is CONTENT:
            _fill_gap(skeleton, word)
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
    for word, entry in enumerate(skeleton.entries):
        if entry.demands:
            subject = skeleton.at(skeleton.conjuncts(skeleton.own[word])[0], "SUBJ")
            if subject is not None:
                skeleton.contribute(word, subject, entry.demands)


def _share(skeleton: Skeleton, chain: Chain) -> None:
    shared = None if chain.filler is None else skeleton.outer[chain.filler]
    for word, function in chain.places:
        if skeleton.outer[word] < 0 or shared == -1:
            continue
        clausal = function in ("SUBJ", *FILLERS)
        for unit in _clauses_of(skeleton, word) if clausal else [skeleton.own[word]]:
            # A predicate that is no verb is a closed complement, and has no subject.
            if unit != shared and (function != "SUBJ" or unit in skeleton.clauses):
                if shared is None and function in skeleton.units[unit]:
                    return
                shared = _pro(skeleton, unit) if shared is None else shared
                skeleton.share(unit, function, shared)


def _clauses_of(skeleton: Skeleton, word: int) -> list[int]:
    """The clause that a word heads, and those conjoined with it that have no subject yet."""
    own = _under_copulas(skeleton, skeleton.own[word])
    conjuncts = skeleton.conjuncts(skeleton.outer[word])
    bare = [u for u in conjuncts if u in skeleton.clauses and "SUBJ" not in skeleton.units[u]]
    return bare if own in bare else [own if own in skeleton.clauses else conjuncts[0]]


def _front(skeleton: Skeleton, wh: int) -> None:
    """Make the phrase around a relative or interrogative word its clause's topic or focus."""
    holders, leaders = skeleton.holders, skeleton.leaders
    if any(skeleton.entries[w].subtype == "relcl" for w in skeleton.arcs.dependents[wh]):
        return
    phrase = skeleton.own[wh]
    while phrase and not _holds_clause(skeleton, holders[phrase]):
        if _landing(skeleton, phrase) != holders[phrase]:
            break
        phrase = holders[phrase]
    if not phrase or _holds_clause(skeleton, phrase) or skeleton.functions[phrase] == MEMBERS:
        return
    clause = _landing(skeleton, phrase)
    if leaders[clause] < wh or not _holds_clause(skeleton, clause):
        return
    head = leaders[clause]
    if skeleton.entries[head].role is COPULA:
        head = skeleton.arcs.heads[head]
    while skeleton.entries[head].role is CONJUNCT:
        head = skeleton.arcs.heads[head]
    entry = skeleton.entries[head]
    relative = entry.subtype == "relcl" or skeleton.entries[wh].wh == "Rel"
    if relative or entry.relation != "advcl" or skeleton.entries[wh].upos != "ADV":
        _displace(skeleton, phrase, clause, "TOPIC-REL" if relative else "FOCUS-INT")


def _holds_clause(skeleton: Skeleton, unit: int) -> bool:
    return skeleton.own[skeleton.leaders[unit]] in skeleton.clauses


def _landing(skeleton: Skeleton, phrase: int) -> int:
    """The unit at whose front a phrase stands: the highest whose head parts it from its holder."""
    holders, leaders = skeleton.holders, skeleton.leaders
    landing = above = holders[phrase]
    while above and leaders[phrase] < leaders[holders[above]] <= leaders[above]:
        if leaders[holders[above]] < leaders[above]:
            landing = holders[above]
        above = holders[above]
    return landing


def _displace(skeleton: Skeleton, phrase: int, clause: int, function: str) -> None:
    """Make a phrase a daughter of the clause, with a discourse function. Its own is the gap."""
    conjuncts = skeleton.conjuncts(clause)
    if any(skeleton.units[each].get(function, phrase) != phrase for each in conjuncts):
        return
    for conjunct in conjuncts:
        skeleton.units[conjunct][function] = phrase
    for word in range(skeleton.leaders[clause] + 1, len(skeleton.own)):
        if skeleton.own[word] == phrase and skeleton.entries[word].function == "PCASE":
            skeleton.stranded.setdefault(word, skeleton.holders[phrase])
    skeleton.holders[phrase], skeleton.functions[phrase] = clause, function


def _under_copulas(skeleton: Skeleton, unit: int) -> int:
    """The clause of a predicate: the copula's unit, if it has one."""
    holder = skeleton.holders[unit]
    linked = holder >= 0 and skeleton.units[holder].get("VTYPE") == "copular"
    linked = linked and unit not in skeleton.clauses and skeleton.at(holder, "PREDLINK") == unit
    return holder if linked else unit


def _is_clause(skeleton: Skeleton, word: int) -> bool:
    if skeleton.entries[word].role not in (CONTENT, CONJUNCT):
        return False
    return _under_copulas(skeleton, skeleton.own[word]) in skeleton.clauses


def _fill_gap(skeleton: Skeleton, head: int) -> None:
    """In *the book I read*, a pro is topic and object. Enhanced dependencies say where."""
    clause = _under_copulas(skeleton, skeleton.own[head])
    if "TOPIC-REL" in skeleton.units[clause]:
        return
    heads = skeleton.arcs.heads
    for governor, relation in skeleton.tokens[heads[head]].enhanced_arcs():
        function = _GAPS.get(relation.partition(":")[0])
        if function and 0 <= governor < len(heads) and _is_clause(skeleton, governor):
            above = governor
            while above != head and skeleton.entries[above].relation in _COMPLEMENTS:
                above = heads[above]
            unit = _under_copulas(skeleton, skeleton.own[governor])
            free = function == "SUBJ" or unit == skeleton.own[governor]
            if above == head and free and function not in skeleton.units[unit]:
                _share(skeleton, Chain(None, ((governor, function), (head, "TOPIC-REL"))))
                return


def _pro(skeleton: Skeleton, unit: int) -> int:
    word = skeleton.anchors[unit]
    pro = skeleton.new(unit)
    skeleton.units[pro][PRED] = SemanticForm("pro", word)
    skeleton.contribute(word, pro, [("PRON-TYPE", "null")])
    return pro


def _control(skeleton: Skeleton, unit: int, word: int) -> None:
    """Give a clause its subject, and pass a controller to its open complements."""
    attributes = skeleton.units[unit]
    if "SUBJ" not in attributes and (unit in skeleton.clauses or "XCOMP" in attributes):
        attributes["SUBJ"] = _pro(skeleton, unit)
    if (predicate := skeleton.at(unit, "PREDLINK")) is not None and "SUBJ" in attributes:
        for conjunct in skeleton.conjuncts(predicate):
            if "XCOMP" in skeleton.units[conjunct] and conjunct not in skeleton.clauses:
                skeleton.units[conjunct].setdefault("SUBJ", attributes["SUBJ"])
    if (complement := skeleton.at(unit, "XCOMP")) is not None:
        by_subject = skeleton.lemma(word) in skeleton.ud["predicates"]["subject_control"]
        controller = attributes["SUBJ"] if by_subject else attributes.get("OBJ", attributes["SUBJ"])
        for conjunct in skeleton.conjuncts(complement):
            if conjunct in skeleton.anchors:
                skeleton.units[conjunct].setdefault("SUBJ", controller)


def _semantic_form(skeleton: Skeleton, unit: int, word: int) -> SemanticForm:
    attributes, lemma = skeleton.units[unit], skeleton.lemma(word)
    functions = tuple([name for name, value in attributes.items() if type(value) is int])
    expletives = tuple(
        [
            function
            for function in ("SUBJ", "OBJ")
            if (argument := skeleton.at(unit, function)) is not None
            and "PRON-FORM" in skeleton.units[argument]
        ]
    )
    raising = ""
    passive = "PASSIVE" in attributes
    if "XCOMP" in attributes or "PREDLINK" in attributes:
        predicates = skeleton.ud["predicates"]
        if passive or "OBJ" in attributes:
            if lemma in predicates["object_raising"]:
                raising = "SUBJ" if passive else "OBJ"
        elif lemma in predicates["subject_raising"]:
            raising = "SUBJ"
    return SemanticForm(lemma, word, *_frame(functions, (*expletives, raising), passive))


@lru_cache(maxsize=1 << 12)
def _frame(
    functions: tuple[str, ...], nonthematic: tuple[str, ...], passive: bool
) -> tuple[tuple[str | None, ...], tuple[str, ...]]:
    """Thematic and other arguments. A passive starts with its agent, or NULL for none."""
    governed = [
        function
        for plain in table("ud")["governable"]
        for function in sorted(functions)
        if function.rstrip(digits) == plain
    ]
    thematic: list[str | None] = [name for name in governed if name not in nonthematic]
    if passive:
        agent = "OBL-AG" if "OBL-AG" in governed else None
        thematic = [agent, *(name for name in thematic if name != agent)]
    return tuple(thematic), tuple([name for name in governed if name in nonthematic])
