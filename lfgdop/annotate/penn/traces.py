"""Co-indexed traces: fillers go back to their gaps, and what is left over becomes shared."""

from collections import defaultdict
from typing import NamedTuple

from lfgdop.annotate.clauses import Chain
from lfgdop.annotate.penn.phrases import Phrase
from lfgdop.annotate.tables import table

_MOVED = ("*T*", "*ICH*", "*RNR*", "*EXP*")


class Movement(NamedTuple):
    """A filler, the traces that it has not replaced, and the clause that it was fronted in."""

    filler: Phrase
    gaps: list[Phrase]
    landing: Phrase | None


def reconstruct(root: Phrase) -> list[Movement]:
    """Put each moved phrase in the place of its first trace, where its function shows."""
    movements = []
    for group in _coindexed(root):
        filler = next((p for p in group if not p.trace), None)
        filler = filler or next((p for p in group if p.is_a("wh")), None)
        if filler is None:
            continue
        gaps = [phrase for phrase in group if phrase.trace and phrase is not filler]
        gap = next((phrase for phrase in gaps if phrase.trace in _MOVED), None)
        landing = filler.mother if gap and gap.trace == "*T*" else None
        if gap and not filler.trace and filler not in gap.ancestors():
            _move(filler, gap)
            gaps.remove(gap)
        movements.append(Movement(filler, gaps, landing))
    for phrase in root.walk():
        if phrase.trace in ("*", "*PRO*", "*arb*") and "SBJ" in phrase.tags and not phrase.indices:
            movements.append(Movement(phrase, [phrase], None))
    return movements


def _coindexed(root: Phrase) -> list[list[Phrase]]:
    """The phrases that indices join. One with two indices joins both their groups."""
    phrases = [phrase for phrase in root.walk() if phrase.indices]
    names = {index: index for phrase in phrases for index in phrase.indices}

    def name_of(index: str) -> str:
        while names[index] != index:
            index = names[index]
        return index

    for phrase in phrases:
        names[name_of(max(phrase.indices))] = name_of(min(phrase.indices))
    groups = defaultdict(list)
    for phrase in phrases:
        groups[name_of(min(phrase.indices))].append(phrase)
    return list(groups.values())


def _move(filler: Phrase, gap: Phrase) -> None:
    mother = gap.mother
    assert mother and filler.mother
    filler.mother.daughters.remove(filler)
    filler.tags = (filler.tags - {"TPC"}) | gap.tags
    if gap.trace == "*EXP*" and mother.mother:
        # "It" keeps its place, and the clause joins it as a second subject or object.
        mother.daughters.remove(gap)
        mother.relation, filler.relation = "expl", "csubj" if "SBJ" in mother.tags else "ccomp"
        mother = mother.mother
        mother.daughters.append(filler)
    else:
        mother.daughters[mother.daughters.index(gap)] = filler
    filler.mother = mother


def chains_of(movements: list[Movement]) -> list[Chain]:
    """The places that each filler has, once heads and relations are known."""
    functions = table("ud")["functions"]
    chains = []
    for filler, gaps, landing in movements:
        places = []
        for gap in gaps:
            function = functions.get(gap.relation) or functions.get(gap.relation.partition(":")[0])
            # The object trace of a passive is its subject, and no function of its own.
            if function and not (gap.trace == "*" and function != "SUBJ"):
                governor = next((p.head for p in gap.ancestors() if p.head is not None), None)
                # Only an adjunct needs telling that nothing controls it.
                adjunct = gap.mother and gap.mother.relation == "advcl"
                if governor is not None and (gap is not filler or adjunct):
                    places.append((governor, function))
        if landing and landing.head is not None and (places or filler.head is not None):
            places.append((landing.head, _discourse_function(filler, landing)))
        if places:
            chains.append(Chain(filler.head, tuple(places)))
    return chains


def _discourse_function(filler: Phrase, landing: Phrase) -> str:
    outer = next((p for p in landing.ancestors() if p.cat != landing.cat), landing)
    if not filler.is_a("wh") or (filler.trace and outer.cat == "ADJP"):
        return "TOPIC"
    if landing.cat == "CP":
        return "FOCUS-INT" if "QUE" in landing.tags else "TOPIC-REL"
    question = landing.cat == "SBARQ" or not (
        landing.tags - {"NOM", "SBJ", "PRD"} or outer.is_a("nominal ADJP")
    )
    return "FOCUS-INT" if question and not filler.trace else "TOPIC-REL"
