"""The choices that an analysis makes, and how often a corpus makes each.

In *Kim relies on two friends*, these are some:

    kind         context   outcome
    category     relies    V[fin]
    frame        rely      OBL:on
    number       two       pl
    order in PP  P         NP

A choice is judged beside the same outcome in any context. *Sleep* with an object is remarkable
because the corpus has often had *sleep*, and other verbs mostly have an object or complement.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import cast

from lfgdop.annotate.entries import FILLERS
from lfgdop.lfg import (
    CHECK,
    MEMBERS,
    PRED,
    FStructure,
    Node,
    Representation,
    SemanticForm,
    Unit,
    links,
)

CATEGORY, FRAME, OBJECT, NUMBER = "category", "frame", "object", "number"
SPECIFIER, SPECIFIERS, CONJUNCT = "specifier", "specifiers", "conjunct"
BINDING, ISLAND = "binding", "island"
ENDING, COLLECTIVE = _EXCUSES = "ending", "collective"
"""These are counted only to excuse a clash."""
ORDER = "order in "
"""Followed by the mother's category, it is a kind too."""
EDGE = ""
"""The context of a first daughter, and the outcome after a last."""
YES, NO = "+", "-"
_PLAIN = {"XCOMP-PRED": "PREDLINK", "OBL2": "OBL", "OBJ2": "OBJ-TH"}
"""Functions that count as another in a frame."""
_BINDERS = {"SUBJ": (), "OBJ": ("SUBJ",), "OBL": ("SUBJ", "OBJ")}
"""The functions that outrank each one. Any other has all three."""
_INDEX = {"PERS", "NUM", "GEND-SEM"}

Choice = tuple[str, str, str, tuple[int, ...]]
"""A kind, a context, an outcome, and the words that it is about. Plain, for speed."""
Choices = dict[str, dict[str, dict[str, int]]]
"""Counts, by kind, context and outcome."""


def counted(
    added: Iterable[Representation], old: Choices, removed: Iterable[Representation] = ()
) -> Choices:
    """``old`` is changed in place."""
    changes = Counter(choice[:3] for each in added for choice in choices(each))
    changes.subtract(choice[:3] for each in removed for choice in choices(each))
    for (kind, context, outcome), change in changes.items():
        outcomes = old.setdefault(kind, {}).setdefault(context, {})
        outcomes[outcome] = outcomes.get(outcome, 0) + change
        if not outcomes[outcome]:
            del outcomes[outcome]
        if not outcomes:
            del old[kind][context]
    return {kind: contexts for kind, contexts in old.items() if contexts}


def is_constrained(kind: str, outcome: str) -> bool:
    """Any noun may have a determiner."""
    return kind not in _EXCUSES and (kind, outcome) != (SPECIFIER, YES)


def ending_of(word: str) -> str:
    return word[-2:].lower()


def choices(analysis: Representation) -> list[Choice]:
    units = analysis.fstructure
    found: list[Choice] = []
    if analysis.cstructure:
        _add_phrase(units, analysis.cstructure, 0, found)
        found.pop()  # How the root ends is no choice, since a final stop may be left out.
    gapped, clauses = set[int](), []
    for number, unit in enumerate(units):
        form = unit.get(PRED)
        if type(form) is not SemanticForm or form.word is None:
            if "COORD-FORM" in unit:
                found += _of_coordination(analysis, number)
        elif "VTYPE" in unit:
            # An auxiliary that stands alone has lost its complement to ellipsis.
            found += _of_verb(units, number, form, form.word) if unit["VTYPE"] != "aux" else ()
            found += _of_agreement(analysis, number, form.word)
            clauses.append((number, form.word))
            gapped.update(_crossed(units, number))
        elif "NUM" in unit and "PRON-TYPE" not in unit:
            found += _of_noun(units, number, form, form.word)
    found += _islands(units, clauses, gapped)
    return found


def _add_phrase(units: FStructure, node: Node, start: int, found: list[Choice]) -> int:
    """Add the choices in a node that starts at some word, and return where it ends."""
    if node.word is not None:
        found.append((CATEGORY, node.word.lower(), node.cat, (start,)))
        return start + 1
    kind, previous, before = ORDER + node.cat, EDGE, start
    for child in node.children:
        end, name = _add_phrase(units, child, start, found), child.cat
        if child.children and units[child.f].get("PRON-TYPE") == "pers" and child.f != node.f:
            name = f"pronominal {name}"  # It has places of its own: "turn it off".
        found.append((kind, previous, name, (before, start, end)))
        previous, before, start = name, start, end
    found.append((kind, previous, EDGE, (before, start, start)))
    return start


def _of_coordination(analysis: Representation, number: int) -> Iterator[Choice]:
    units, unit = analysis.fstructure, analysis.fstructure[number]
    words = [each.word for each in analysis.credits if each[1:] == (number, "COORD-FORM")]
    if not words:
        return
    if "NUM" in unit:
        yield NUMBER, str(unit["COORD-FORM"]), str(unit["NUM"]), (words[-1],)
    members = [member for name, member in links(unit) if name == MEMBERS]
    kinds = ["PP" if "PTYPE" in units[member] else shape(units, member) for member in members]
    for first, second in pairwise(kinds):
        yield CONJUNCT, first, second, (words[-1],)


def _of_verb(units: FStructure, verb: int, form: SemanticForm, word: int) -> Iterator[Choice]:
    """A passive counts as its active. Of subjects, only an expletive is selected."""
    unit, frame = units[verb], set()
    is_passive, is_raising = "PASSIVE" in unit, "XCOMP" in unit or "XCOMP-PRED" in unit
    has_expletive = "SUBJ" in form.nonthematic and not is_raising
    for function in form.governed:
        if type(argument := unit.get(function)) is not int or function == "OBL-AG":
            continue
        name = _PLAIN.get(function, function)
        if name == "SUBJ":
            if has_expletive and not is_passive:
                frame.add(f"SUBJ:{units[argument].get('PRON-FORM', '')}")
        elif name.startswith("OBJ") or (name == "PREDLINK" and "PTYPE" in units[argument]):
            frame.add(name)
        else:
            frame.add(f"{name}:{shape(units, argument)}")
        if units[argument].get("PRON-TYPE") in ("pers", "refl"):
            yield from _of_pronoun(units, verb, function, word)
    if is_passive and not has_expletive:
        frame.add("OBJ")
    lemma = form.lemma.lower()
    yield FRAME, lemma, " ".join(sorted(frame)), (word,)
    has_object = any(not each.startswith(("OBL", "SUBJ")) for each in frame)
    yield OBJECT, lemma, YES if has_object else NO, (word,)


def _of_agreement(analysis: Representation, verb: int, word: int) -> Iterator[Choice]:
    if type(number := analysis.fstructure[verb].get("SUBJ")) is not int:
        return
    subject = analysis.fstructure[number]
    if "PERS" in subject:
        yield ENDING, ending_of(analysis.words[word]), f"{subject['PERS']} {subject.get('NUM')}", ()
    is_plural = analysis.morphology and "Number=Plur" in analysis.morphology[word].feats
    is_noun = type(form := subject.get(PRED)) is SemanticForm and "PRON-TYPE" not in subject
    if is_plural and is_noun and subject.get("NUM") == "sg":
        yield COLLECTIVE, cast(SemanticForm, form).lemma, YES, ()


def _of_pronoun(units: FStructure, verb: int, function: str, word: int) -> Iterator[Choice]:
    """Whether a higher argument of its verb agrees with it, and so could bind it."""
    unit = units[verb]
    pronoun = units[cast(int, unit[function])]
    if function == "SUBJ" and "CLAUSE-TYPE" not in unit:
        return  # It is an argument of the verb above too.
    higher = [units[n] for f in _BINDERS.get(function, _BINDERS) if type(n := unit.get(f)) is int]
    is_bound = any(_agree(pronoun, each) for each in higher)
    if type(form := pronoun.get(PRED)) is SemanticForm and form.word is not None:
        kind = f"{pronoun['PRON-TYPE']} {pronoun.get('PERS')}"
        yield BINDING, kind, YES if is_bound else NO, (form.word, word)


def _agree(pronoun: Unit, other: Unit) -> bool:
    return all(other.get(name, pronoun[name]) == pronoun[name] for name in _INDEX & pronoun.keys())


def shape(units: FStructure, phrase: int) -> str:
    """What a predicate can select in a phrase: a preposition, a kind of clause, or a word class."""
    unit = units[phrase]
    atoms = features(units, phrase)
    if "PFORM" in unit:
        return str(unit["PFORM"])
    if "INF-FORM" in atoms:
        return "wh-infinitive" if "CLAUSE-TYPE" in unit else "infinitive"
    if type(members := unit.get(MEMBERS)) is tuple and type(first := members[0]) is int:
        return shape(units, first) if MEMBERS not in units[first] else ""
    if "PTYPE" in unit and type(form := unit.get(PRED)) is SemanticForm:
        return form.lemma.lower().replace(" ", "-")
    if "VTYPE" in unit:
        if atoms.get("VMORPH") == "base" and "COMP-FORM" in unit and "FINITE" not in atoms:
            return "subjunctive"
        kinds = (atoms.get(name) for name in ("CLAUSE-TYPE", "PARTICIPLE", "VMORPH", "VFORM"))
        return str(next(filter(None, kinds), ""))
    if PRED not in unit:
        return str(unit.get("PRON-FORM", ""))
    return "adjective" if "ATYPE" in unit else "adverb" if "ADV-TYPE" in atoms else "noun"


def features(units: FStructure, number: int) -> Unit:
    """A unit with what is under its CHECK."""
    check = units[number].get(CHECK)
    return units[number] | units[check] if type(check) is int else units[number]


def _of_noun(units: FStructure, noun: int, form: SemanticForm, word: int) -> Iterator[Choice]:
    unit = units[noun]
    number, specifiers = str(unit["NUM"]), unit.get("SPEC")
    own = [
        (each.word, function, each.lemma.lower())
        for function, value in (links(units[specifiers]) if type(specifiers) is int else ())
        if type(each := units[value].get(PRED)) is SemanticForm and each.word is not None
    ]
    own.sort()
    for (place, function, lemma), (after, other, _) in pairwise([*own, (word, EDGE, "")]):
        yield SPECIFIERS, function if function == "POSS" else lemma, other, (place, after)
        if function != "POSS":
            yield NUMBER, lemma, number, (place, word)
    adjuncts = unit.get("ADJUNCT")
    for clause in adjuncts if type(adjuncts) is tuple else ():
        pronoun = units[clause].get("TOPIC-REL") if type(clause) is int else None
        if type(pronoun) is int and PRED in units[pronoun] and "SPEC" not in units[pronoun]:
            demands = features(units, pronoun)
            verb = units[int(clause)].get(PRED)
            if (demand := demands.get("NUM") or demands.get("AGR")) and type(verb) is SemanticForm:
                yield NUMBER, f"verb {demand}", number, (verb.word or 0, word)
    if number == "sg" and "CASE" in unit:
        yield SPECIFIER, form.lemma, NO if specifiers is None else YES, (word,)


def _crossed(units: FStructure, clause: int) -> Iterator[int]:
    """The units between a clause and the gaps of its fillers."""
    for name in FILLERS:
        if type(filler := units[clause].get(name)) is not int:
            continue
        paths: dict[int, tuple[int, ...]] = {clause: ()}
        queue = [clause]
        for holder in queue:
            for _, target in links(units[holder]):
                if target == filler:
                    yield from paths[holder]
                elif target not in paths:
                    paths[target] = (*paths[holder], target)
                    queue.append(target)
            if units[holder].get("SUBJ") == filler:
                break  # Any deeper use of it is control.


def _islands(
    units: FStructure, clauses: list[tuple[int, int]], gapped: set[int]
) -> Iterator[Choice]:
    """Whether a gap is inside each finite clause, by the kind of clause."""
    complements = {units[number].get("COMP") for number, _ in clauses}
    for number, word in clauses:
        unit = units[number]
        if number and "CLAUSE-TYPE" in unit:
            has_filler = any(name in unit for name in FILLERS)
            kind = "wh" if has_filler else "complement" if number in complements else "other"
            yield ISLAND, kind, YES if number in gapped else NO, (word,)


class Usage:
    """A corpus's `Choices`."""

    def __init__(self, counts: Choices) -> None:
        self.counts = counts
        self._shares: dict[str, dict[str, float]] = {}

    def outcomes(self, kind: str, context: str) -> dict[str, int]:
        return self.counts.get(kind, {}).get(context, {})

    def odds(self, kind: str, context: str, outcome: str) -> float:
        """P(outcome | context) / P(outcome), where the first is smoothed by Witten and Bell.

        It is near 1 if the corpus hardly has the context, and so cannot object.
        """
        seen = self.outcomes(kind, context)
        novelty = len(seen) + 1
        expected = seen[outcome] / self._share(kind)[outcome] if outcome in seen else 0.0
        return (expected + novelty) / (sum(seen.values()) + novelty)

    def _share(self, kind: str) -> dict[str, float]:
        if kind not in self._shares:
            totals = Counter[str]()
            for outcomes in self.counts[kind].values():
                for outcome, count in outcomes.items():
                    totals[outcome] += count
            whole = totals.total()
            self._shares[kind] = {outcome: count / whole for outcome, count in totals.items()}
        return self._shares[kind]
