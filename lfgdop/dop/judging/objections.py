"""What is wrong with a choice, in plain words that name the sentence's own."""

from __future__ import annotations

from collections.abc import Collection
from typing import NamedTuple

from lfgdop.dop.judging import choices
from lfgdop.dop.judging.choices import EDGE, NO, ORDER, Choice
from lfgdop.lfg import Representation
from lfgdop.lfg.wording import adjective, function_name, indefinite

_VERB_FORMS = {
    "VBD": "a past tense",
    "VBZ": "a present tense",
    "VB": "a base form",
    "VBP": "a present tense",
    "VBN": "a past participle",
    "VBG": "a present participle",
}
_FINITE = {"VBD", "VBZ", "VBP"}
_CLAUSES = {
    "decl": "a statement",
    "int": "a question",
    "subjunctive": "a subjunctive clause",
    "infinitive": 'an infinitive with "to"',
    "wh-infinitive": "an infinitival question",
    "base": "a bare infinitive",
    "present": "an -ing form",
    "perfect": "a past participle",
    "passive": "a passive participle",
}


class Objection(NamedTuple):
    is_fault: bool
    text: str
    words: tuple[int, ...]


def quoted(analysis: Representation, start: int, end: int | None = None) -> str:
    words = analysis.words[start : end or start + 1]
    return f'"{" ".join(words if len(words) < 6 else (*words[:2], "…", *words[-2:]))}"'


def wrong_form(
    analysis: Representation, word: int, listed: Collection[str], tag: str
) -> Objection | None:
    """A verb that the dictionary lists only in other forms than the one that it is used as."""
    known = [each for each in _VERB_FORMS if each in listed]
    # The dictionary may list only one of two spellings of a participle, such as "proven".
    alike = _FINITE if tag in _FINITE else {tag}
    is_weak = (
        tag == "VBN" and "VBD" in listed and analysis.words[word].lower().endswith(("ed", "t"))
    )
    if tag not in _VERB_FORMS or not known or is_weak or alike.intersection(known):
        return None
    needed = "a finite verb" if tag in _FINITE else _VERB_FORMS[tag]
    text = f"{quoted(analysis, word)} is {_VERB_FORMS[known[0]]}, but its place needs {needed}"
    return Objection(True, text, (word,))


def in_words(analysis: Representation, choice: Choice, is_fault: bool) -> Objection:
    kind, context, outcome, words = choice
    first, last = quoted(analysis, words[0]), quoted(analysis, words[-1])
    match kind:
        case choices.CATEGORY:
            what = f"{first} as {outcome}"
        case choices.FRAME if outcome:
            what = f"{first} with just {' and '.join(map(_argument, outcome.split()))}"
        case choices.FRAME | choices.OBJECT:
            what = f"{first} {'without' if outcome in (NO, '') else 'with'} an object or complement"
        case choices.NUMBER:
            number = adjective("NUM", outcome) or outcome
            noun = f"{number} noun such as {last}" if words[1:] else f"{number} phrase"
            what = f"{first} {'with' if words[1:] else 'in'} {indefinite(noun)}"
        case choices.SPECIFIER:
            what = f"{first} without a determiner"
        case choices.SPECIFIERS:
            what = f"a specifier like {first} with a word like {last} next after it"
        case choices.CONJUNCT:
            kinds = (_CLAUSES.get(each) or indefinite(each or "phrase") for each in choice[1:3])
            what = f"{first} between {' and '.join(kinds)}"
        case choices.BINDING:
            having = "no" if outcome == NO else "an"
            what = f"a pronoun like {first} with {having} antecedent among the arguments of {last}"
        case choices.ISLAND:
            having = "without" if outcome == NO else "with"
            what = f"a clause like that of {first} {having} a gap for a phrase outside it"
        case _:
            what, words = _order(analysis, kind.removeprefix(ORDER), context, outcome, *words)
    return Objection(is_fault, f"the corpus seldom or never has {what}", words)


def _argument(argument: str) -> str:
    function, _, shape = argument.partition(":")
    name = function_name(function)
    if function == "SUBJ" and shape:
        return f'"{shape}" as its subject'
    if shape in _CLAUSES:
        return _CLAUSES[shape]
    if shape in ("noun", "adjective", "adverb"):
        return f"{indefinite(shape)} as its {name}"
    return f'a phrase with "{shape}"' if shape else indefinite(name)


def _order(
    analysis: Representation, mother: str, first: str, second: str, *bounds: int
) -> tuple[str, tuple[int, ...]]:
    """Two sisters, or one at her mother's edge. The words to blame are those where they meet."""
    start, middle, end = bounds
    left, right = quoted(analysis, start, middle), quoted(analysis, middle, end)
    if first == EDGE:
        return f"{indefinite(mother)} that starts with {indefinite(second)}: {right}", (middle,)
    if second == EDGE:
        return f"{indefinite(mother)} that ends in {indefinite(first)}: {left}", (middle - 1,)
    sisters = f"{indefinite(first)} right before {indefinite(second)}"
    return f"{sisters} in {indefinite(mother)}: {left} {right}", (middle - 1, middle)
