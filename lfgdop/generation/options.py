"""The words that one phrase of the input could have: its wordings, voted on and inflected."""

from __future__ import annotations

from functools import lru_cache
from math import inf
from typing import NamedTuple

from lfgdop.annotate.entries import FILLERS
from lfgdop.dop.annotated.descriptions import SUBJECT, WORD, Path
from lfgdop.generation.examples import (
    CLAUSE_TYPE,
    LAST,
    PRONOUN,
    QUESTION,
    ROOT,
    Frame,
    Setting,
    frame_of,
)
from lfgdop.generation.features import Demand, Feature, Place, Site, atoms_of
from lfgdop.generation.inflection import Inflection
from lfgdop.generation.lexicon import Cell, Word
from lfgdop.generation.plan import Phrase, Plan, Unsayable
from lfgdop.generation.selection import Daughter, Selection, Selector
from lfgdop.generation.wording import ADDING, FAULT, MARGIN, Wording, Wordings
from lfgdop.lfg import MEMBERS, PRED, Value

Atom = tuple[int, Path, str]
"""A site and an attribute."""
Spelled = tuple[tuple[int, str], ...]
"""The bits that name a word, each with the word that the input has for it."""

WIDTH = 12
"""How many options of a phrase are kept."""
GUESS = -7.0
"""The log factor for a form that no analogy gives."""
BY_TONE = -2.5
"""For a yes-no question with no auxiliary. *You left?* is common in talk, but *Did you leave?* is
what is meant by a question."""


class Option(NamedTuple):
    """The words of one phrase, its head first. ``says`` has what another phrase could say too."""

    shape: int
    words: tuple[Word, ...]
    says: tuple[Feature, ...]
    force: str


Scored = list[tuple[float, Option]]


class Choice(NamedTuple):
    """An option in its place in the input."""

    score: float
    option: Option
    setting: Setting
    sites: dict[Place, Site]
    says: list[tuple[Atom, Value]]


class Options:
    def __init__(
        self, wordings: Wordings, selection: Selection, inflection: Inflection, stranded: int
    ) -> None:
        self.wordings, self.lexicon, self.features = wordings, wordings.lexicon, wordings.features
        self.selection, self.inflection, self.stranded = selection, inflection, stranded
        self._pronoun = self.features.rivals.get((0, ()), {}).get(PRONOUN, 0)
        named = self.features.of_mask(self.features.named)
        self._markers = {feature.attribute for _, feature in named} - {PRONOUN}
        self._options = lru_cache(maxsize=1 << 14)(self._find_options)

    def of(self, plan: Plan, phrase: Phrase, below: dict[Phrase, list[Choice]]) -> list[Choice]:
        """The best first. ``below`` has those of its daughters and its elder sisters."""
        outer = phrase
        while outer.mother and outer.role in (MEMBERS, LAST):
            outer = outer.mother
        governor, frame = (
            (outer.mother.key, frame_of(outer.mother.form)) if outer.mother else ("", "")
        )
        cat, force = "", phrase.force
        if phrase.conjuncts:
            first = below[phrase.conjuncts[0]][0]
            cat = self._set_category(first.option) if phrase.conjuncts[0].form else MEMBERS
            force = force or first.setting.force
        is_marked = outer.mother and not self._markers.isdisjoint(plan.units[outer.mother.unit])
        is_root = outer.role == ROOT
        selector = Selector(outer.role, frame, governor, bool(is_marked), is_root, phrase.key)
        if phrase.mother and outer is not phrase and not phrase.is_first_conjunct:
            elder = below[phrase.mother.conjuncts[0]][0].option.shape
            selector = Selector(elder, outer.role, "", False, is_root, phrase.key)

        demand, sites = self._demand(plan, phrase)
        options = self._worded(plan, phrase, cat, demand, sites, selector)
        if len(options) > 1:
            options = self._voted(plan, phrase, options, selector, below)
        found = []
        for score, option in options:
            own = option.words[0].cell.cat if phrase.form else cat
            setting = Setting(outer.role, governor, frame, own, phrase.key, force or option.force)
            says = [((*sites[at], attribute), value) for at, attribute, value in option.says]
            found.append(Choice(score, option, setting, sites, says))
        return found

    def _set_category(self, first: Option) -> str:
        """That of a set whose first conjunct has some words."""
        return MEMBERS + [*self._helpers(first), first.words[0].cell][0].cat

    def _helpers(self, option: Option) -> list[Cell]:
        loose = self.wordings.patterns.loose
        return [word.cell for word in option.words if not word.lemma and word.cell not in loose]

    def _demand(self, plan: Plan, phrase: Phrase) -> tuple[Demand, dict[Place, Site]]:
        demand, sites = self.features.demand(plan, phrase)
        if phrase.unit in plan.stranding:
            # A stranded marker is its gap's to say, and not its filler's.
            marks, (true, false, own, free) = demand.true & self.stranded, demand
            at_filler = Demand(true & ~marks, false | marks, own & ~marks, free)
            demand = at_filler if phrase.bundles else demand._replace(own=marks)
        if phrase.form:
            demand = demand.within(self.wordings.heads(demand.within(~self.features.agreement))[1])
        return demand, sites

    def _worded(
        self,
        plan: Plan,
        phrase: Phrase,
        cat: str,
        demand: Demand,
        sites: dict[Place, Site],
        selector: Selector,
    ) -> Scored:
        named = self.features.of_mask(demand.true & self.features.spelled)
        spelled = [(bit, str(plan.units[sites[at][0]][name])) for bit, (at, name, _) in named]
        # A conjunct or a set is voted on once both are known.
        function = "" if phrase.is_first_conjunct or phrase.conjuncts else selector.function
        head = frame_of(phrase.form) or cat
        options = self._options(phrase.lemma, head, demand, tuple(spelled), phrase.force, function)
        if not options:
            atoms = [f"{a} {v}" for a, v in atoms_of(plan.units[phrase.unit]) if a != PRED]
            raise Unsayable(phrase.unit, f"no word in the corpus has all of {', '.join(atoms)}")
        return options

    def _voted(
        self,
        plan: Plan,
        phrase: Phrase,
        options: Scored,
        selector: Selector,
        below: dict[Phrase, list[Choice]],
    ) -> Scored:
        if len({(option.shape, option.force) for _, option in options}) == 1:
            return options
        # A sentence with a subject is a clause, so it costs nothing to add that.
        has_subject = any(each.role == SUBJECT for each in phrase.daughters)
        is_clause = selector.is_root and has_subject and not phrase.force
        refund = -ADDING if is_clause and not plan.is_sketch else 0
        is_polar = selector.is_root and has_subject and phrase.force == QUESTION
        is_polar &= not any(each.role.startswith(FILLERS) for each in phrase.daughters)
        speaker = phrase.conjuncts[0] if phrase.conjuncts else phrase
        selector = selector._replace(key=speaker.key)
        daughters = [Daughter(d.role, below[d][0].setting.cat, d.key) for d in speaker.daughters]
        markers = [word.form for word in options[0][1].words if word.is_fixed and not word.lemma]

        def vote(shape: int, force: str) -> float:
            score = self.selection.by_rest(shape, force, selector, daughters)
            score += sum([self.selection.by_marker(shape, word) for word in markers])
            if phrase.is_first_conjunct or phrase.conjuncts:
                score += self.selection.by_function(shape, force, selector.function)
            return score

        found = []
        for score, option in options:
            force = phrase.force or option.force
            if phrase.conjuncts:
                first = below[speaker][0]
                score += vote(option.shape or first.option.shape, force or first.setting.force)
            elif phrase.is_first_conjunct and phrase.form and phrase.mother:
                ways = self._under_set(plan, phrase.mother, option)
                force = force or phrase.mother.force
                score += max((more + vote(shape, force) for more, shape in ways), default=FAULT)
            else:
                score += vote(option.shape, force)
            if is_polar and not self._helpers(option):
                score += BY_TONE
            found.append((score + refund * bool(option.force), option))
        return _leading(found)

    def _under_set(self, plan: Plan, whole: Phrase, first: Option) -> list[tuple[float, int]]:
        """The shapes that its set can have, with their scores: *will* suits only *come*."""
        cat = self._set_category(first)
        patterns = self.wordings.patterns.of.get(cat)
        usual = patterns[0].weight if patterns else 0
        wordings = self.wordings.of("", cat, self._demand(plan, whole)[0])
        return [(score - usual, each.shape or first.shape) for score, each in wordings]

    def _find_options(
        self,
        lemma: str,
        head: Frame | str,
        demand: Demand,
        spelled: Spelled,
        force: str,
        function: str | int,
    ) -> Scored:
        """The options that a function leaves in the running."""
        scored = self.wordings.of(lemma, head, demand)
        if function:
            vote = self.selection.by_function
            scored = [(score + vote(each.shape, force, function), each) for score, each in scored]
        visible = self.lexicon.shared & ~self.features.hidden | self.features.agreement
        found, best, seen = Scored(), -inf, dict[tuple, list[int]]()
        for score, wording in sorted(scored, key=lambda each: -each[0]):
            if score < best - MARGIN or len(found) == WIDTH:
                break
            if (words := self._words(lemma, wording, spelled, demand)) is None:
                continue
            if wording.head and not self.inflection.forms(lemma, wording.head):
                score += GUESS
            # The same words count again only if they say more of the input, or add other things.
            said, added = wording.gives & demand.true, wording.gives & ~demand.true & visible
            rivals = seen.setdefault((wording.shape, added, *[word.form for word in words]), [])
            if all(said & ~other for other in rivals):
                rivals.append(said)
                found.append((score, self._option(wording.shape, words)))
                best = max(best, score)
        return _leading(found)

    def _option(self, shape: int, words: tuple[Word, ...]) -> Option:
        features = self.features
        says = {
            (at, attribute): Feature(at, attribute, word.form if value == WORD else value)
            for word in words
            for _, (at, attribute, value) in features.of_mask(word.gives & features.contested)
        }
        force = says.get(((0, ()), CLAUSE_TYPE))
        return Option(shape, words, tuple(says.values()), str(force.value) if force else "")

    def _words(
        self, lemma: str, wording: Wording, spelled: Spelled, demand: Demand
    ) -> tuple[Word, ...] | None:
        """None if the input names another pronoun than this entry's."""
        entries = [(cell, cell.gives, "") for cell in wording.others]
        if wording.head:
            entries.insert(0, (wording.head, wording.head.gives | wording.rest, lemma))
        words = []
        for cell, gives, stem in entries:
            forms = self.inflection.forms(stem, cell) or [self.inflection.nearest(stem, cell)]
            form, is_named = next(iter(forms)), False
            for bit, named in spelled:
                # Whatever its entry, a pronoun is never said as another pronoun.
                is_unsaid = stem == "pro" and bit & self._pronoun and not gives & self._pronoun
                if bit & gives or is_unsaid:
                    if stem and named not in forms and self._has_entry(stem, named, demand):
                        return None
                    form, is_named = named, True
                    break
            words.append(Word(cell, gives & ~demand.false, stem, form, is_named))
        return tuple(words)

    def _has_entry(self, lemma: str, form: str, demand: Demand) -> bool:
        """*She* cannot borrow the entry of *it*, unless all its own are of another kind."""
        barred = demand.false & ~self.lexicon.shared
        return any(
            form.lower() in self.lexicon.words[cell][lemma] and not cell.gives & barred
            for cell in self.lexicon.paradigms.get(lemma, ())
        )


def _leading(scored: Scored) -> Scored:
    scored.sort(key=lambda each: -each[0])
    return [each for each in scored if each[0] > scored[0][0] - MARGIN]
