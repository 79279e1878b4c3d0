"""The words that one phrase could have, weighed by its setting.

The corpus's phrases vote on a wording's shape: *want* has *to* in its XCOMP, *not* brings *do*,
and a second conjunct is like the first.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from math import inf, log
from typing import Any, NamedTuple

import numpy as np

from lfgdop.dop.annotated.descriptions import SUBJECT, WORD, Path
from lfgdop.generation.examples import (
    CLAUSE_TYPE,
    LAST,
    ROOT,
    Examples,
    Frame,
    Setting,
    frame_of,
    rows,
)
from lfgdop.generation.features import Demand, Feature, Place, Site, atoms_of
from lfgdop.generation.inflection import Inflection
from lfgdop.generation.lexicon import Word
from lfgdop.generation.patterns import Shape
from lfgdop.generation.plan import Phrase, Plan, Unsayable
from lfgdop.generation.votes import Chains, Votes
from lfgdop.generation.wording import ADDING, FAULT, MARGIN, Wording, Wordings
from lfgdop.lfg import MEMBERS, PRED, Value

Atom = tuple[int, Path, str]
"""A site and an attribute."""
Daughter = tuple[str, str, str]
Spelled = tuple[tuple[int, str], ...]
"""The bits that name a word, each with the word that the input has for it."""

WIDTH = 12
"""How many options of a phrase are kept."""
GUESS = -7.0
"""The log factor for a form that no analogy gives."""
SELECTION, HINT = 0.1, 2.0
"""The priors of the votes. A governor selects a shape, and a daughter mostly just hints at one."""
ANY = "(any)"
"""The clause type of an input that has none, which leaves it open."""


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


def _role_chains(force: Any, function: Any, place: Any) -> Chains:
    """``place`` is 1 for a first conjunct and 2 for a later one. Entries weigh the force itself."""
    return [[(force,)], [(force, function, place)]]


def _setting_chains(setting: Setting, place: Any, kin: Any) -> Chains:
    """``kin`` is the shape of the first conjunct, for its set and for the other conjuncts."""
    role = setting.force, setting.function, place
    return [
        [(setting.force,), role],
        [(*role, setting.frame), (*role, setting.frame, setting.governor)],
        [(*role, kin)],
    ]


def _daughter_chains(force: Any, is_root: Any, *daughter: Any) -> Chains:
    """A daughter is known by its role, its head's category and its lemma."""
    return [[(force,), (force, is_root)], [(force, is_root, *daughter[:n]) for n in (1, 2, 3)]]


class Options:
    def __init__(
        self, examples: Examples, wordings: Wordings, inflection: Inflection, stranded: int
    ) -> None:
        self.wordings, self.lexicon, self.features = wordings, wordings.lexicon, wordings.features
        self.inflection, self.stranded = inflection, stranded
        names, (shapes, wholes) = examples.names, wordings.patterns.shapes

        def cases(phrases: np.ndarray) -> tuple[np.ndarray, Setting]:
            """Each phrase under any clause type, and again under its own if it has one."""
            places = np.append(
                np.arange(len(phrases)), np.flatnonzero(examples.setting.force[phrases])
            )
            setting = rows(examples.setting, phrases[places])
            setting.force[: len(phrases)] = names[ANY]
            return places, setting

        places, setting = cases(examples.phrases)
        phrases = examples.phrases[places]
        first, elder = examples.first[phrases], examples.first[examples.owner[phrases]]
        place = np.isin(examples.role[phrases], [names[MEMBERS], names[LAST]]) * (
            1 + (elder != phrases)
        )
        kin = np.where(first >= 0, shapes[first], shapes[elder] * (place == 2))
        self.by_role = Votes(
            _role_chains(setting.force, setting.function, place), shapes[phrases], names, SELECTION
        )
        self.by_setting = Votes(
            _setting_chains(setting, place, kin), shapes[phrases], names, SELECTION
        )

        # A question with no filler and no tag, only arguments and adjuncts, has that as a daughter.
        daughters, setting = examples.daughters, examples.setting
        self.plain = self.features.governable | {"ADJUNCT"}
        is_plain = np.isin(examples.role[daughters], [names.get(name, 0) for name in self.plain])
        plain = np.setdiff1d(np.flatnonzero(setting.force), examples.owner[daughters[~is_plain]])
        mothers = np.append(examples.owner[daughters], plain)
        columns = [
            np.append(c[daughters], 0 * plain) for c in (examples.role, setting.cat, setting.key)
        ]
        places, setting = cases(mothers)
        is_root = setting.function == names[ROOT]
        chains = _daughter_chains(setting.force, is_root, *(each[places] for each in columns))
        self.by_daughter = Votes(chains, wholes[mothers[places]], names, HINT)
        remember: Callable = lru_cache(maxsize=1 << 14)
        self._options, self._factors = remember(self._find_options), remember(self._find_factors)

    def of(self, plan: Plan, phrase: Phrase, below: dict[Phrase, list[Choice]]) -> list[Choice]:
        """The best first. ``below`` has those of its daughters and its elder sisters."""
        outer, cat, place, kin = phrase, "", 0, 0
        while outer.mother and outer.role in (MEMBERS, LAST):
            outer = outer.mother
        if outer is not phrase and phrase.mother:
            elder = phrase.mother.conjuncts[0]
            place, kin = (1, 0) if elder is phrase else (2, below[elder][0].option.shape.outer)
        if phrase.conjuncts:
            first = below[phrase.conjuncts[0]][0]
            cat = MEMBERS + first.setting.cat * bool(phrase.conjuncts[0].form)
            kin = first.option.shape.outer
        above = (outer.mother.key, frame_of(outer.mother.form)) if outer.mother else ("", "")
        setting = Setting(outer.role, *above, cat, phrase.key, phrase.force or ANY)

        demand, sites = self._demand(plan, phrase)
        named = self.features.of_mask(demand.true & self.features.spelled)
        spelled = tuple(
            [(bit, str(plan.units[sites[at][0]][name])) for bit, (at, name, _) in named]
        )
        head, role = frame_of(phrase.form) or cat, (setting.force, outer.role, place)
        options, shapes = self._options(phrase.lemma, head, demand, spelled, role)
        if not options:
            atoms = [f"{a} {v}" for a, v in atoms_of(plan.units[phrase.unit]) if a != PRED]
            raise Unsayable(phrase.unit, f"no word in the corpus has all of {', '.join(atoms)}")
        if len(shapes) > 1:
            daughters = [
                (each.role, below[each][0].setting.cat, each.key) for each in phrase.daughters
            ]
            options = self._voted(options, shapes, setting, daughters, place, kin)
            if place == 1 and phrase.form and phrase.mother:
                options = self._under_set(self._demand(plan, phrase.mother)[0], options)
        found, force = [], phrase.force or (first.setting.force if phrase.conjuncts else "")
        for score, option in options:
            own = option.words[0].cell.cat if phrase.form else cat
            setting = Setting(outer.role, *above, own, phrase.key, force or option.force)
            says = [((*sites[at], attribute), value) for at, attribute, value in option.says]
            found.append(Choice(score, option, setting, sites, says))
        return found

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

    def _voted(
        self,
        options: Scored,
        shapes: tuple[Shape, ...],
        setting: Setting,
        daughters: list[Daughter],
        place: int,
        kin: int,
    ) -> Scored:
        is_root, roles = setting.function == ROOT, {role for role, _, _ in daughters}
        if setting.force != ANY and roles <= self.plain:
            daughters = [*daughters, ("", "", "")]
        outer = [shape.outer for shape in shapes]
        votes = [self.by_setting.factors(_setting_chains(setting, place, kin), outer)]
        votes += [
            self._factors(shapes, setting.force, is_root, *d) for d in dict.fromkeys(daughters)
        ]
        logs = {shape: sum(map(log, each)) for shape, *each in zip(shapes, *votes, strict=True)}
        # A sentence with a subject is a clause, so it costs nothing to add that.
        refund = -ADDING * (is_root and setting.force == ANY and SUBJECT in roles)
        return _leading([(s + logs[o.shape] + refund * bool(o.force), o) for s, o in options])

    def _under_set(self, demand: Demand, options: Scored) -> Scored:
        """A first conjunct must suit its set's auxiliaries, as in *will come and go*."""
        found = []
        for score, option in options:
            cat = MEMBERS + option.words[0].cell.cat
            patterns = self.wordings.patterns.of[cat]
            best = max((each for each, _ in self.wordings.of("", cat, demand)), default=FAULT)
            found.append((score + best - (patterns[0].weight if patterns else 0), option))
        return _leading(found)

    def _find_factors(self, shapes: tuple[Shape, ...], *daughter: Any) -> list[float]:
        return self.by_daughter.factors(_daughter_chains(*daughter), [s.whole for s in shapes])

    def _find_options(
        self, lemma: str, head: Frame | str, demand: Demand, spelled: Spelled, role: tuple
    ) -> tuple[Scored, tuple[Shape, ...]]:
        """The options that a role leaves in the running, and their shapes."""
        features, scored = self.features, self.wordings.of(lemma, head, demand)
        if len(shapes := list({each.shape: 0 for _, each in scored})) > 1:
            factors = dict(
                zip(
                    shapes,
                    self.by_role.factors(_role_chains(*role), [s.outer for s in shapes]),
                    strict=True,
                )
            )
            scored = [(score + log(factors[each.shape]), each) for score, each in scored]
        found, seen = Scored(), dict[tuple, list[int]]()
        visible, best = self.lexicon.shared & ~features.hidden | features.agreement, -inf
        for score, wording in sorted(scored, key=lambda each: -each[0]):
            if score < best - MARGIN or len(found) == WIDTH:
                break
            if (words := self._words(lemma, wording, spelled, demand)) is None:
                continue
            if wording.head and not self.inflection.forms(lemma, wording.head):
                score += GUESS
            # The same words count again only if they say more of the input, or add other things.
            gives, forms = wording.gives, [word.form for word in words]
            rivals = seen.setdefault((wording.shape, gives & ~demand.true & visible, *forms), [])
            if all(gives & demand.true & ~other for other in rivals):
                rivals.append(gives)
                found.append((score, self._option(wording.shape, words)))
                best = max(best, score)
        found = _leading(found)
        return found, tuple({each.shape: 0 for _, each in found})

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
        words, cells = [], [(cell, cell.gives, "") for cell in wording.others]
        if wording.head:
            cells.insert(0, (wording.head, wording.head.gives | wording.rest, lemma))
        for cell, gives, stem in cells:
            forms = self.inflection.forms(stem, cell) or [self.inflection.nearest(stem, cell)]
            named = [form for bit, form in spelled if bit & gives]
            if stem and named and named[0] not in forms:
                # "She" cannot borrow the entry of "it", unless all its own are of another kind.
                own = [
                    c
                    for c in self.lexicon.paradigms.get(stem, ())
                    if named[0].lower() in self.lexicon.words[c][stem]
                ]
                if not all(c.gives & demand.false & ~self.lexicon.shared for c in own):
                    return None
            words.append(
                Word(cell, gives & ~demand.false, stem, next(iter(named or forms)), bool(named))
            )
        return tuple(words)


def _leading(scored: Scored) -> Scored:
    scored.sort(key=lambda each: -each[0])
    return [each for each in scored if each[0] > scored[0][0] - MARGIN]
