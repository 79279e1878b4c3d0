"""The words that one phrase of the input could have: its wordings, voted on and inflected."""

from __future__ import annotations

from functools import lru_cache
from math import inf
from operator import add
from typing import NamedTuple

from lfgdop.dop.annotated.descriptions import SUBJECT, WORD, Path
from lfgdop.generation.examples import CLAUSE_TYPE, LAST, PRONOUN, ROOT, Frame, Setting, frame_of
from lfgdop.generation.features import Demand, Feature, Place, Site, atoms_of
from lfgdop.generation.inflection import Inflection
from lfgdop.generation.lexicon import Word
from lfgdop.generation.patterns import Shape
from lfgdop.generation.plan import Phrase, Plan, Unsayable
from lfgdop.generation.selection import ANY, Daughter, Selection, Selector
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


class Option(NamedTuple):
    """The words of one phrase, its head first. ``says`` has what another phrase could say too."""

    shape: Shape
    words: tuple[Word, ...]
    says: tuple[Feature, ...]
    force: Value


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
        selector = Selector(phrase.force or ANY, outer.role, frame, governor)
        if phrase.mother and phrase.role in (MEMBERS, LAST) and not phrase.is_first_conjunct:
            elder = below[phrase.mother.conjuncts[0]][0].option.shape.outer
            selector = Selector(selector.force, elder, outer.role, "")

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
        head, *others = (word.cell for word in first.words)
        helpers = (cell for cell in others if cell not in self.wordings.patterns.loose)
        return MEMBERS + next(helpers, head).cat

    def _demand(self, plan: Plan, phrase: Phrase) -> tuple[Demand, dict[Place, Site]]:
        demand, sites = self.features.demand(plan, phrase)
        if phrase.unit in plan.stranding:
            # A stranded marker is its gap's to say, and not its filler's.
            marks = demand.true & self.stranded
            at_filler = Demand(demand.true & ~marks, demand.false | marks, demand.own & ~marks)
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
        options = self._options(
            phrase.lemma, head, demand, tuple(spelled), selector.force, function
        )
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
        shapes = [option.shape for _, option in options]
        if len(set(shapes)) == 1:
            return options
        if phrase.is_first_conjunct and phrase.form and phrase.mother:
            demand = self._demand(plan, phrase.mother)[0]
            selected = [self._under_set(option, demand, selector) for _, option in options]
        elif phrase.conjuncts:
            first = below[phrase.conjuncts[0]][0].option.shape.outer
            selected = self._selected(selector, [shape.outer or first for shape in shapes])
        else:
            selected = self.selection.by_governor(selector, [shape.outer for shape in shapes])

        is_root = ROOT in (selector.function, selector.frame)
        daughters = [Daughter(d.role, below[d][0].setting.cat, d.key) for d in phrase.daughters]
        wholes = tuple([shape.whole for shape in shapes])
        hinted = self.selection.by_daughters(selector.force, is_root, daughters, wholes)
        # A sentence with a subject is a clause, so it costs nothing to add that.
        is_clause = is_root and not phrase.force and any(d.role == SUBJECT for d in daughters)
        return _leading(
            [
                (score + vote + hint - ADDING * bool(is_clause and option.force), option)
                for (score, option), vote, hint in zip(options, selected, hinted, strict=True)
            ]
        )

    def _selected(self, selector: Selector, outers: list[int]) -> list[float]:
        by_function = self.selection.by_function(selector.force, selector.function, outers)
        return list(map(add, by_function, self.selection.by_governor(selector, outers)))

    def _under_set(self, first: Option, demand: Demand, selector: Selector) -> float:
        """A first conjunct is weighed by the best that its set can then do: *will come and go*."""
        cat = self._set_category(first)
        wordings, patterns = self.wordings.of("", cat, demand), self.wordings.patterns.of.get(cat)
        if not wordings:
            return FAULT
        votes = self._selected(selector, [w.shape.outer or first.shape.outer for _, w in wordings])
        best = max(score + vote for (score, _), vote in zip(wordings, votes, strict=True))
        return best - (patterns[0].weight if patterns else 0)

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
        if function and len(outers := list({w.shape.outer: 0 for _, w in scored})) > 1:
            votes = dict(
                zip(outers, self.selection.by_function(force, function, outers), strict=True)
            )
            scored = [(score + votes[each.shape.outer], each) for score, each in scored]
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

    def _option(self, shape: Shape, words: tuple[Word, ...]) -> Option:
        features = self.features
        says = {
            (at, attribute): Feature(at, attribute, word.form if value == WORD else value)
            for word in words
            for _, (at, attribute, value) in features.of_mask(word.gives & features.contested)
        }
        force = says.get(((0, ()), CLAUSE_TYPE))
        return Option(shape, words, tuple(says.values()), force.value if force else "")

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
                is_unsaid = stem and bit & self._pronoun and not gives & self._pronoun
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
