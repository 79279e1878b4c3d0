"""What the corpus and the dictionary show to be wrong with an analysis, and where they cannot tell.

Back-off gives nearly any string a valid analysis, so having one says little. A *fault* is what they
rule out. A *doubt* is what the corpus has hardly seen, though it has had the chance: it may be an
error, or only rare.

    choices      an analysis's frames, orders, gaps and so on, and their odds in the corpus
    objections   in plain words, what is wrong with a rare choice
    clashes      features that do not unify, and when English allows that
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from math import log
from typing import Any, NamedTuple

from lfgdop.dop.annotated.assembly import Disagreement
from lfgdop.dop.chart.grammar import FRAGMENTS
from lfgdop.dop.judging import choices
from lfgdop.dop.judging.choices import Usage
from lfgdop.dop.judging.clashes import against_clashes
from lfgdop.dop.judging.objections import Objection, in_words, quoted, wrong_form
from lfgdop.lfg import Representation
from lfgdop.text.dictionary import tags_of

MOST_DOUBTS = 3


class Limits(NamedTuple):
    """A choice whose odds are under these is a doubt, and a fault."""

    doubt: float
    fault: float


RARE = Limits(1 / 3, 1 / 15)
RARE_ORDER = Limits(1 / 12, 1 / 40)
"""There are many more kinds of phrase than a corpus shows."""
UNLIKELY = log(0.1)
"""A label that is less likely than this is a doubt."""
USUAL_ORDER = 50
"""An order that the corpus has this often is no doubt, however small its share."""
SURE = log(0.02)
"""The sum of a sentence's label logs that a rare choice needs, to be a fault."""
FAIRLY_SURE, SURE_NEARBY = log(0.001), log(0.1)
"""Any other fault needs the first over the sentence, or the second around its own words."""
NEARBY = 2
"""How many words on each side count as around them."""


class Parsed(NamedTuple):
    """All that judging needs from a search."""

    analysis: Representation
    clashes: Sequence[Disagreement]
    label_logs: Sequence[Sequence[float]]
    """For each word, the log probability of its head and of each of its labels."""


class Judge(NamedTuple):
    usage: Usage
    has_dictionary: bool
    backs_off: bool
    """Without back-off, the corpus has derived whatever does not clash."""

    def objections(self, parsed: Parsed) -> list[Objection]:
        found = against_clashes(parsed.analysis, parsed.clashes, self.usage, self.has_dictionary)
        if not self.backs_off:
            return [each._replace(is_fault=True) for each in found if parsed.clashes]
        if (tree := parsed.analysis.cstructure) and tree.cat == FRAGMENTS:
            return [Objection(False, "the words make only separate pieces", ())]
        found = [_tempered(each, parsed) for each in (*found, *self._against_choices(parsed))]
        return found or list(_against_labels(parsed))

    def _against_choices(self, parsed: Parsed) -> Iterator[Objection]:
        analysis, rare = parsed.analysis, []
        for choice in choices.choices(analysis):
            kind, context, outcome, words = choice
            is_order = kind.startswith(choices.ORDER)
            uses = self.usage.outcomes(kind, context).get(outcome, 0)
            if is_order and uses >= USUAL_ORDER:
                continue
            limits = RARE_ORDER if is_order else RARE
            odds = self.usage.odds(kind, context, outcome)
            is_rare = odds < limits.doubt and choices.is_constrained(kind, outcome)
            if kind == choices.CATEGORY and self.has_dictionary and analysis.morphology:
                lemma, _, tag, _ = analysis.morphology[words[0]]
                is_new_verb = tag[:2] == "VB" and not uses
                listed = tags_of(context, lemma) if is_rare or is_new_verb else frozenset()
                if fault := wrong_form(analysis, words[0], listed, tag):
                    yield fault
                is_rare = is_rare and not fault and tag not in listed
            if is_rare:
                # Nearly any noun can go without a determiner: "to have word", "the word 'cat'".
                is_ruled_out = odds < limits.fault and not uses and kind != choices.SPECIFIER
                rare.append((odds / limits.doubt, is_ruled_out, choice))
        # Most long sentences are parsed wrongly somewhere, and that is where rare choices are.
        is_sure = bool(rare) and sum(map(sum, parsed.label_logs)) > SURE
        for _, is_ruled_out, choice in sorted(rare):
            yield in_words(analysis, choice, is_ruled_out and is_sure)


def _tempered(objection: Objection, parsed: Parsed) -> Objection:
    """It is only a doubt if its words may well have another analysis."""
    if not objection.is_fault or not objection.words:
        return objection
    logs = list(map(sum, parsed.label_logs))
    start, end = max(min(objection.words) - NEARBY, 0), max(objection.words) + NEARBY + 1
    is_sure = sum(logs) > FAIRLY_SURE or sum(logs[start:end]) > SURE_NEARBY
    return objection._replace(is_fault=is_sure)


def _against_labels(parsed: Parsed) -> Iterator[Objection]:
    least, word = min((min(logs), word) for word, logs in enumerate(parsed.label_logs))
    if least < UNLIKELY:
        text = f"{quoted(parsed.analysis, word)} has a use that is unlikely in its context"
        yield Objection(False, text, (word,))


def verdict(objections: Sequence[Objection]) -> dict[str, Any]:
    """The fields of a result's record."""
    faults = [each for each in objections if each.is_fault]
    if not (shown := faults or objections[:MOST_DOUBTS]):
        return {"grammatical": True}
    return {
        "grammatical": False if faults else None,
        "blame": list(dict.fromkeys(each.text for each in shown)),
        "blamed": sorted({word for each in shown for word in each.words}),
    }
