"""Features that two words give one unit, and that do not unify.

That is a fault, unless a word has a reading that the analysis missed (*she hurt*, *that she
leave*), or the verb agrees with the sense of its subject and not its form (*ten miles is far*).
"""

from __future__ import annotations

from collections.abc import Sequence

from lfgdop.annotate.agreement import CLASH
from lfgdop.annotate.tables import listed
from lfgdop.dop.annotated.assembly import Disagreement
from lfgdop.dop.judging.choices import CATEGORY, COLLECTIVE, ENDING, FRAME, Usage, ending_of, shape
from lfgdop.dop.judging.objections import Objection, quoted
from lfgdop.lfg import CHECK, PRED, FStructure, Representation, SemanticForm, links, wording
from lfgdop.text.dictionary import lemmas_of, tags_of

WELL_ATTESTED = 10
"""The uses of a verb that show its persons, and whether it takes a subjunctive."""
_AGREEMENT = ("NUM", "AGR", "PERS")
_CLASSES = ("PRON-TYPE", "PRON-FORM", "NSYN")
"""A clash of these shows that a word has the wrong function, and so is the parser's own."""
_PRESENTING = ("there", "here", "where")
"""In speech, *there's* and its like go with a plural."""
_ALIKE = {"NN": "NNS", "NNS": "NN", "VBP": "VBD"}
"""The tag that would mend agreement, if the dictionary gives it to the same form."""


def against_clashes(
    analysis: Representation, clashes: Sequence[Disagreement], usage: Usage, has_dictionary: bool
) -> list[Objection]:
    found = []
    for clash in clashes:
        sides = {value: word for word, value in clash.claims}
        if len(sides) < 2:
            found.append(Objection(True, str(clash), tuple(sides.values())))
            continue
        if clash.attribute in _CLASSES:
            names = " and ".join(quoted(analysis, word) for word in sorted(sides.values()))
            found.append(Objection(False, f"{names} do not fit together", tuple(sides.values())))
            continue
        claims = [_claim(analysis, word, value, clash.unit) for value, word in sides.items()]
        text, words = wording.clash(clash.attribute, *claims[:2]), tuple(sides.values())
        reasons = (
            reason
            for word in (words if clash.attribute in _AGREEMENT and analysis.morphology else ())
            for reason in (
                _by_corpus(analysis, word, clash, usage, has_dictionary),
                _by_dictionary(analysis, word, usage) if has_dictionary else "",
            )
        )
        excuse = next(filter(None, reasons), "")
        if clash.attribute == "NUM" and has_dictionary and analysis.morphology:
            excuse = excuse or _by_another_noun(analysis, min(words), max(words))
        found.append(Objection(not excuse, f"{text}, unless {excuse}" if excuse else text, words))
    for word, unit, attribute in analysis.credits:
        if attribute == CLASH[0]:
            broken = analysis.fstructure[unit][attribute]
            text = f"{quoted(analysis, word)} breaks {broken}, as a few words of the corpus do"
            found.append(Objection(False, text, (word,)))
    return found


def _unit_of(analysis: Representation, word: int) -> int:
    return analysis.cstructure.leaves()[word].f if analysis.cstructure else 0


def _claim(analysis: Representation, word: int, value: str, unit: int) -> wording.Claim:
    """What a word says of a unit, with the functions that lead there from its own."""
    queue = [_unit_of(analysis, word)]
    paths: dict[int, tuple[str, ...]] = {queue[0]: ()}
    for holder in queue:
        # A filler's unit is named by its gap.
        for name, target in sorted(links(analysis.fstructure[holder]), key=lambda x: "-" in x[0]):
            if target not in paths:
                paths[target] = paths[holder] + (name,) * (name not in (CHECK, "$"))
                queue.append(target)
    return wording.Claim(quoted(analysis, word), value, paths.get(unit, ()))


def _by_dictionary(analysis: Representation, word: int, usage: Usage) -> str:
    """How English allows one of the words in a clash of agreement."""
    lemma, _, tag, _ = analysis.morphology[word]
    name, units, own = quoted(analysis, word), analysis.fstructure, _unit_of(analysis, word)
    own_tags = tags_of(analysis.words[word], lemma)
    if _ALIKE.get(tag) in own_tags:
        return f"{name} is {'past' if tag == 'VBP' else 'of the other number'} here"
    if tag == "NNPS" or (tag == "NNS" and _is_amount(units, own)):
        return f"{name} stands for one thing"
    if analysis.words[word] in ("'s", "’s") and analysis.words[word - 1].lower() in _PRESENTING:
        return f"{name} is informal here"
    is_bare = "VB" in own_tags and tag.startswith("VB")
    if is_bare and _may_be_subjunctive(units, own, usage):
        return f"{name} is subjunctive"
    return ""


def _by_another_noun(analysis: Representation, determiner: int, noun: int) -> str:
    """A determiner may go with a noun before or after: *a couple days*, *these dog walks*."""
    tags = [each.xpos for each in analysis.morphology]
    if tags[determiner] != "DT" or not tags[noun].startswith("NN"):
        return ""
    name, is_plural = quoted(analysis, determiner), tags[noun].endswith("S")
    for word in range(determiner + 1, noun):
        is_counting = analysis.morphology[word].lemma in listed("quantity")
        if is_counting if is_plural else tags[word] == "NNS":
            return f"{name} goes with {quoted(analysis, word)}"
    if noun + 1 == len(tags):
        return ""
    form, tag = analysis.words[noun + 1], tags[noun + 1]
    agreeing = "NN" if is_plural else "NNS"
    can_agree = any(agreeing in tags_of(form, each) for each in lemmas_of(form, "NOUN"))
    goes_on = tag.startswith(("NN", "CD")) or (can_agree and tag.startswith("VB"))
    return f"{quoted(analysis, noun)} is part of a compound" if goes_on else ""


def _by_corpus(
    analysis: Representation, word: int, clash: Disagreement, usage: Usage, has_dictionary: bool
) -> str:
    """A noun may be collective, and a rare verb may have any person that its ending has."""
    name, spelling = quoted(analysis, word), analysis.words[word]
    unit = analysis.fstructure[clash.unit]
    form = analysis.fstructure[_unit_of(analysis, word)].get(PRED)
    lemma = form.lemma if type(form) is SemanticForm and form.word == word else ""
    if usage.outcomes(COLLECTIVE, lemma) or (has_dictionary and lemma in listed("collective")):
        is_singular = (word, "sg") in clash.claims or (word, "3sg") in clash.claims
        verbs = (analysis.morphology[other].upos in ("VERB", "AUX") for other, _ in clash.claims)
        return f"{name} is collective" * (is_singular and any(verbs))
    wanted = {f"{person} {unit.get('NUM')}" for person in (clash.old, clash.new)}
    is_rare = sum(usage.outcomes(CATEGORY, spelling.lower()).values()) < WELL_ATTESTED
    has_both = wanted <= usage.outcomes(ENDING, ending_of(spelling)).keys()
    is_open = is_rare and has_both and not has_dictionary
    return f"{name} has both persons, as verbs with its ending do" * is_open


def _is_amount(units: FStructure, noun: int) -> bool:
    """Whether a plural is like *two thirds of it*, or like the subject of *ten miles is far*."""
    specifiers = units[noun].get("SPEC")
    if type(specifiers) is not int or "NUMBER" not in units[specifiers]:
        return False
    is_part = any(shape(units, n) == "of" for name, n in links(units[noun]) if name == "ADJUNCT")
    verbs = [unit for unit in units if unit.get("SUBJ") == noun]
    return is_part or any("XCOMP-PRED" in verb or "PASSIVE" in verb for verb in verbs)


def _may_be_subjunctive(units: FStructure, clause: int, usage: Usage) -> bool:
    """Whether a clause's governor has taken a subjunctive, or is too rare to tell."""
    for unit in units:
        form = unit.get(PRED)
        if clause in (unit.get("COMP"), unit.get("COMP-EX")) and type(form) is SemanticForm:
            frames = usage.outcomes(FRAME, form.lemma.lower())
            is_rare = sum(frames.values()) < WELL_ATTESTED
            return is_rare or any("subjunctive" in frame for frame in frames)
    return False
