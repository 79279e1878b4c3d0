"""The words that one phrase could have, weighed by its setting.

The corpus's phrases vote on a wording's shape: *want* has *to* in its XCOMP, *not* brings *do*,
and a second conjunct is like the first.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from math import inf, log, prod
from typing import Any, NamedTuple

import numpy as np

from lfgdop.dop.annotated.descriptions import WORD, Path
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
from lfgdop.generation.features import Demand, Feature, Place, Site
from lfgdop.generation.lexicon import Word
from lfgdop.generation.plan import Phrase, Plan, Unsayable
from lfgdop.generation.votes import Chains, Votes
from lfgdop.generation.wording import MARGIN, Wording, Wordings
from lfgdop.lfg import MEMBERS, Value

Atom = tuple[int, Path, str]
"""A site and an attribute."""
Spelled = tuple[tuple[int, str], ...]
"""The bits that name a word, each with the word that the input has for it."""

WIDTH = 12
"""How many options of a phrase are kept."""
GUESS = -7.0
"""The log factor for a form that no analogy gives."""
ANY = "(any)"
"""The clause type of an input that has none, which leaves it open."""


class Option(NamedTuple):
    """The words of one phrase, its head first. ``says`` has what another phrase could say too."""

    shape: int
    words: tuple[Word, ...]
    says: tuple[Feature, ...]
    force: Value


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
        [(*role, setting.key)],
        [(*role, kin)],
    ]


def _daughter_chains(force: Any, is_root: Any, role: Any, key: Any) -> Chains:
    return [[(force,), (force, is_root)], [(force, is_root, role), (force, is_root, role, key)]]


class Options:
    def __init__(self, examples: Examples, wordings: Wordings, stranded: int) -> None:
        self.wordings, self.lexicon, self.features = wordings, wordings.lexicon, wordings.features
        self.stranded = stranded
        names, shapes = examples.names, wordings.patterns.shapes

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
            _role_chains(setting.force, setting.function, place), shapes[phrases], names
        )
        self.by_setting = Votes(_setting_chains(setting, place, kin), shapes[phrases], names)

        places, setting = cases(examples.owner[examples.daughters])
        daughters = examples.daughters[places]
        daughter = examples.role[daughters], examples.setting.key[daughters]
        chains = _daughter_chains(setting.force, setting.function == names[ROOT], *daughter)
        self.by_daughter = Votes(chains, shapes[examples.owner[daughters]], names)
        remember: Callable = lru_cache(maxsize=1 << 14)
        self._options, self._factors = remember(self._find_options), remember(self._find_factors)

    def of(self, plan: Plan, phrase: Phrase, below: dict[Phrase, list[Choice]]) -> list[Choice]:
        """The best first. ``below`` has those of its daughters and its elder sisters."""
        features, outer, cat, place, kin = self.features, phrase, "", 0, 0
        while outer.mother and outer.role in (MEMBERS, LAST):
            outer = outer.mother
        if outer is not phrase and phrase.mother:
            elder = phrase.mother.conjuncts[0]
            place, kin = (1, 0) if elder is phrase else (2, below[elder][0].option.shape)
        if phrase.conjuncts:
            first = below[phrase.conjuncts[0]][0]
            cat = MEMBERS + first.setting.cat * bool(phrase.conjuncts[0].form)
            kin = first.option.shape
        above = (outer.mother.key, frame_of(outer.mother.form)) if outer.mother else ("", "")
        force = phrase.force or ANY

        demand, sites = features.demand(plan, phrase)
        if phrase.unit in plan.stranding:
            demand = self._shared_out(phrase, demand)
        if phrase.form:
            demand = demand.within(self.wordings.heads(demand.within(~features.agreement))[1])
        named = features.of_mask(demand.true & features.spelled)
        spelled = tuple(
            [(bit, str(plan.units[sites[at][0]][name])) for bit, (at, name, _) in named]
        )
        head = frame_of(phrase.form) or cat
        options, shapes = self._options(
            phrase.lemma, head, demand, spelled, (force, outer.role, place)
        )
        if not options:
            raise Unsayable(phrase.unit, "no word in the corpus has all its features")

        if len(shapes) > 1:
            # A complement's form is its governor's to choose, whatever its own lemma mostly has.
            key = (
                None
                if outer.role in self.wordings.lexicon.governed and force == ANY
                else phrase.key
            )
            chains = _setting_chains(Setting(outer.role, *above, cat, key, force), place, kin)
            votes = [self.by_setting.factors(chains, shapes)]
            for role, key in dict.fromkeys([(each.role, each.key) for each in phrase.daughters]):
                votes.append(self._factors(shapes, force, outer.role == ROOT, role, key))
            factors = {shape: log(prod(each)) for shape, *each in zip(shapes, *votes, strict=True)}
            options = _leading([(score + factors[each.shape], each) for score, each in options])
        found = []
        for score, option in options:
            own = option.words[0].cell.cat if phrase.form else cat
            setting = Setting(outer.role, *above, own, phrase.key, phrase.force or option.force)
            says = [((*sites[at], attribute), value) for at, attribute, value in option.says]
            found.append(Choice(score, option, setting, sites, says))
        return found

    def _find_factors(self, shapes: tuple[int, ...], *daughter: Any) -> list[float]:
        return self.by_daughter.factors(_daughter_chains(*daughter), shapes)

    def _shared_out(self, phrase: Phrase, demand: Demand) -> Demand:
        """A stranded marker is its gap's to say, and not its filler's."""
        marks = demand.true & self.stranded
        if phrase.bundles:
            return Demand(demand.true & ~marks, demand.false | marks, demand.own & ~marks)
        return demand._replace(own=marks)

    def _find_options(
        self, lemma: str, head: Frame | str, demand: Demand, spelled: Spelled, role: tuple
    ) -> tuple[list[tuple[float, Option]], tuple[int, ...]]:
        """The options that a role leaves in the running, and their shapes."""
        features, scored = self.features, self.wordings.of(lemma, head, demand)
        if len(shapes := list({each.shape: 0 for _, each in scored})) > 1:
            factors = dict(
                zip(shapes, self.by_role.factors(_role_chains(*role), shapes), strict=True)
            )
            scored = [(score + log(factors[each.shape]), each) for score, each in scored]
        found, seen = list[tuple[float, Option]](), dict[tuple, list[int]]()
        visible, best = self.lexicon.shared & ~features.hidden | features.agreement, -inf
        for score, wording in sorted(scored, key=lambda each: -each[0]):
            if score < best - MARGIN or len(found) == WIDTH:
                break
            if (words := self._words(lemma, wording, spelled)) is None:
                continue
            if wording.head and not self.lexicon.forms(lemma, wording.head):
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

    def _option(self, shape: int, words: tuple[Word, ...]) -> Option:
        features = self.features
        says = {
            (at, attribute): Feature(at, attribute, word.form if value == WORD else value)
            for word in words
            for _, (at, attribute, value) in features.of_mask(word.gives & features.contested)
        }
        force = says.get(((0, ()), CLAUSE_TYPE))
        return Option(shape, words, tuple(says.values()), force.value if force else "")

    def _words(self, lemma: str, wording: Wording, spelled: Spelled) -> tuple[Word, ...] | None:
        """None if the input names another pronoun than this entry's."""
        words, cells = [], [(cell, cell.gives, "") for cell in wording.others]
        if wording.head:
            cells.insert(0, (wording.head, wording.head.gives | wording.rest, lemma))
        for cell, gives, stem in cells:
            forms = self.lexicon.forms(stem, cell) or [self.lexicon.nearest(stem, cell)]
            named = [form for bit, form in spelled if bit & gives]
            # "She" cannot borrow the entry of "it". Only a new pronoun can.
            if (
                stem
                and named
                and named[0] not in forms
                and (stem, named[0].lower()) in self.lexicon.spellings
            ):
                return None
            words.append(Word(cell, gives, stem, next(iter(named or forms)), bool(named)))
        return tuple(words)


def _leading(scored: list[tuple[float, Option]]) -> list[tuple[float, Option]]:
    scored.sort(key=lambda each: -each[0])
    return [each for each in scored if each[0] > scored[0][0] - MARGIN]
