"""Putting the phrases together: one string of words, one tree, and the f-structure that results."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lfgdop.analysis import Analysis
from lfgdop.dop.annotated.descriptions import WORD
from lfgdop.generation.dialects import is_silent
from lfgdop.generation.examples import is_mark
from lfgdop.generation.features import Features, atoms_of
from lfgdop.generation.inflection import Inflection
from lfgdop.generation.lexicon import Lexicon, Word
from lfgdop.generation.options import Choice
from lfgdop.generation.plan import Phrase, Plan, Unsayable, bundle_at, name_of
from lfgdop.generation.punctuation import PAUSES, bracket
from lfgdop.generation.spacing import Spacing
from lfgdop.generation.trees import Branch
from lfgdop.lfg import (
    CHECK,
    PRED,
    Credit,
    Node,
    Representation,
    SemanticForm,
    Unit,
    merge_nonbranching,
    renumber,
)
from lfgdop.limits import MAX_NESTING


class Layout(NamedTuple):
    """A phrase's words, marks and daughters in order, the nodes over them, and its category."""

    parts: Sequence[Word | Phrase]
    tree: Branch | int
    cat: str


class _Placed(NamedTuple):
    word: Word
    owner: Phrase
    place: int


class Sentence(NamedTuple):
    """``owners`` has each word's phrase, and ``places`` the word at each place in a layout."""

    plan: Plan
    choices: dict[Phrase, Choice]
    layouts: dict[Phrase, Layout]
    words: list[Word]
    owners: list[Phrase]
    places: dict[tuple[Phrase, int], int]

    @classmethod
    def of(
        cls, plan: Plan, choices: dict[Phrase, Choice], layouts: dict[Phrase, Layout]
    ) -> Sentence:
        root = plan.phrases[-1]
        found: list[_Placed] = []
        stack: list[tuple[Word | Phrase, Phrase, int]] = [(root, root, 0)]
        while stack:
            part, owner, place = stack.pop()
            if isinstance(part, Phrase):
                stack += [(each, part, n) for n, each in enumerate(layouts[part].parts)][::-1]
            else:
                _append(found, _Placed(part, owner, place))
        # A daughter's last comma has nothing to part it from.
        if len(found) > 1 and found[-1].word.form in PAUSES and _is_stop(found[-1].word):
            found.pop()
        places = {(each.owner, each.place): number for number, each in enumerate(found)}
        words, owners = [each.word for each in found], [each.owner for each in found]
        return cls(plan, choices, layouts, words, owners, places)

    @property
    def forms(self) -> tuple[str, ...]:
        return tuple([word.form for word in self.words if not _is_mark(word)])

    def spare(self, features: Features) -> list[int]:
        """For each word, the bits that another phrase's words say too."""
        counts = Counter([atom for choice in self.choices.values() for atom, _ in choice.says])
        found = []
        for word, owner in zip(self.words, self.owners, strict=True):
            sites = self.choices[owner].sites
            said = features.of_mask(word.gives & features.agreement)
            found.append(sum([bit for bit, (at, name, _) in said if counts[*sites[at], name] > 1]))
        return found

    def analysis(self, probability: float, inflection: Inflection, spacing: Spacing) -> Analysis:
        lexicon = inflection.lexicon
        words = spacing.capitalised([lexicon.spelled(w.lemma, w.form) for w in self.words])
        units, credits = self._solved(lexicon.features)
        faults = tuple(self._faults(credits, inflection))
        # Units are numbered as the tree meets them, which keeps the order of conjuncts.
        numbers: dict[int, int] = {}
        root = self.plan.phrases[-1]
        tree = self._node(root, self.layouts[root].tree, words, numbers, 0)
        assert tree
        for unit in range(len(units)):
            numbers.setdefault(unit, len(numbers))
        representation = Representation(
            tuple(words),
            merge_nonbranching(tree),
            tuple([renumber(units[unit], numbers.__getitem__) for unit in numbers]),
            credits=tuple([Credit(word, numbers[unit], name) for word, unit, name in credits]),
            surface=spacing.surface(words, self.words),
        )
        return Analysis(representation, probability, faults)

    def _solved(self, features: Features) -> tuple[list[Unit], list[tuple[int, int, str]]]:
        """The input with its anchors and all that the words add, and the word for each atom."""
        plan, credits, anchors, heads = self.plan, [], {}, dict[Phrase, int]()
        units = [dict(unit) for unit in plan.given]
        for place, (word, owner) in enumerate(zip(self.words, self.owners, strict=True)):
            sites = self.choices[owner].sites
            if word.lemma:
                anchors[owner.unit] = heads[owner] = place
            for _, (at, attribute, value) in features.of_mask(word.gives):
                number = bundle_at(units, *sites[at])
                units[number].setdefault(attribute, word.form if value == WORD else value)
                if attribute == PRED:
                    anchors[number] = place
                else:
                    credits.append((place, number, attribute))
        for phrase in plan.phrases:
            if phrase.twin:
                anchors[phrase.unit] = heads[phrase] = heads[phrase.twin]
                credits += self._repeated(phrase, heads[phrase], units, features)
        # An unspoken unit that no entry gives, such as a filler, is anchored at its clause's head.
        for phrase in plan.phrases:
            heads.setdefault(phrase, min((heads[each] for each in phrase.daughters), default=0))
        for number, unit in enumerate(units):
            if type(form := unit.get(PRED)) is SemanticForm:
                anchor = anchors[number] if number in anchors else heads[plan.owners[number]]
                unit[PRED] = form.anchored_at(anchor)
        return units, credits

    def _repeated(
        self, gapped: Phrase, verb: int, units: list[Unit], features: Features
    ) -> Iterator[tuple[int, int, str]]:
        """Credits for what a gapped verb would have said. It adds nothing, and need not agree."""
        choice = self.choices[gapped]
        for word in choice.option.words:
            for _, (at, attribute, _) in features.of_mask(word.gives):
                number, missing = choice.sites[at]
                if not missing and attribute != PRED and attribute in units[number]:
                    yield verb, number, attribute

    def _faults(self, credits: list[tuple[int, int, str]], inflection: Inflection) -> Iterator[str]:
        lexicon = inflection.lexicon
        plan, said = self.plan, {credit[1:] for credit in credits}
        following = [*(word.form for word in self.words[1:]), ""]
        for word, owner, after in zip(self.words, self.owners, following, strict=True):
            clashes = self._clashes(word, owner, lexicon)
            if clashes and not lexicon.is_idiom(word.form, word.cell, after):
                yield from clashes
            if word.lemma and not word.is_fixed and not inflection.forms(word.lemma, word.cell):
                yield f"form: the corpus does not show how to inflect '{word.lemma}' here"
        for number, unit in enumerate(plan.units):
            if plan.homes[number][1] == CHECK:
                continue
            for attribute, value in atoms_of(unit):
                if attribute == PRED or (number, attribute) in said:
                    continue
                if not is_silent(attribute, value, lexicon.features.values.get(attribute, ())):
                    name = name_of(plan.units, plan.owners[number].unit)
                    yield f"unsaid: {attribute} {value} in {name}"

    def _clashes(self, word: Word, owner: Phrase, lexicon: Lexicon) -> list[str]:
        """A word may have had to drop a demand, or have an entry from a slip in the corpus."""
        plan, sites, faults = self.plan, self.choices[owner].sites, []
        dropped = word.cell.gives & ~word.gives | lexicon.dropped(word.lemma, word.cell)
        for _, (place, name, value) in lexicon.features.of_mask(dropped):
            unit, missing = sites.get(place, (0, True))
            if not missing and (given := plan.units[unit].get(name, value)) != value:
                holder = name_of(plan.units, unit)
                faults.append(
                    f'agreement: "{word.form}" needs {name} {value}, but {holder} has {given}'
                )
        is_slip = word.gives & lexicon.features.clashes and CHECK not in plan.units[owner.unit]
        return faults or [f'agreement: "{word.form}" does not agree'] * bool(is_slip)

    def _node(
        self,
        phrase: Phrase,
        tree: Branch | int,
        words: list[str],
        numbers: dict[int, int],
        depth: int,
    ) -> Node | None:
        """That of a part of a phrase's tree. None for a mark that was dropped."""
        unit = numbers.setdefault(phrase.unit, len(numbers))
        if depth >= MAX_NESTING:
            raise Unsayable(phrase.unit, f"its tree would be over {MAX_NESTING} levels deep")
        if not isinstance(tree, int):
            below = [self._node(phrase, each, words, numbers, depth + 1) for each in tree.children]
            return Node(tree.cat, unit, tuple(filter(None, below)))
        if isinstance(part := self.layouts[phrase].parts[tree], Phrase):
            return self._node(part, self.layouts[part].tree, words, numbers, depth)
        place = self.places.get((phrase, tree))
        return None if place is None else Node(part.cell.cat, unit, (), words[place])


def _append(found: list[_Placed], new: _Placed) -> None:
    """Where the marks of two phrases meet, the later stays. None but a bracket comes first.

    An abbreviation's full stop serves for the sentence too.
    """
    if found and new.word.form == "." and found[-1].word.form.endswith(".") and not new.word.gives:
        return
    if found and _is_stop(found[-1].word) and _is_mark(new.word) and bracket(new.word.form) < 1:
        found.pop()
    is_after_word = found and not (_is_mark(found[-1].word) and bracket(found[-1].word.form) >= 0)
    if is_after_word or not _is_stop(new.word):
        found.append(new)


def _is_mark(word: Word) -> bool:
    """An apostrophe is a possessive."""
    return not word.lemma and is_mark(word.form) and word.form != "'"


def _is_stop(word: Word) -> bool:
    """Whether it is a mark that can be dropped: one that says nothing, and is no bracket."""
    return not word.gives and _is_mark(word) and not bracket(word.form)
