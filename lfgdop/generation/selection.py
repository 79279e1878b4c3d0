"""What decides between a phrase's shapes, such as *to sing* and *singing*.

Its function and its governor select one: the XCOMP of *want* has *to*. A later conjunct's is
selected by the first one's, as in *singing and dancing*. Its daughters count too: *not* brings
*do*. So do its *markers*, the words that its atoms name: *that* keeps out *to*. A first conjunct
stands for its set, and has the shape of the set's auxiliary if there is one.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from functools import cache, lru_cache
from typing import Any, NamedTuple

import numpy as np

from lfgdop.dop.annotated.subtrees import Array
from lfgdop.generation.examples import ROOT, Examples, rows
from lfgdop.generation.lexicon import Lexicon
from lfgdop.generation.patterns import Patterns, lift
from lfgdop.generation.regression import Context, Rivals, Weights, hashed

DOUBT = 2.0
"""How many unseen examples a function is taken to have, for each shape that it has."""
ANY = "(any)"
"""The clause type of an input that has none, which leaves it open."""


class Selector(NamedTuple):
    """For a later conjunct, ``function`` is the first one's shape, and ``frame`` their function.

    ``is_under_marker`` tells the governor *in order* from *in*.
    """

    function: Any
    frame: Any
    governor: Any
    is_under_marker: Any
    is_root: Any
    key: Any


class Daughter(NamedTuple):
    role: Any
    cat: Any
    key: Any


def _contexts(shape: Any, force: Any, selector: Selector, governor_cat: Any) -> list[Context]:
    function, frame, governor, is_under_marker, _, key = selector
    return [
        (shape, function, frame),
        (shape, function, governor_cat),
        (shape, function, governor, is_under_marker),
        (shape, function, frame, governor, is_under_marker),
        (shape, force, key),
    ]


def _daughter_contexts(shape: Any, force: Any, is_root: Any, daughter: Daughter) -> list[Context]:
    return [
        (shape, force, is_root, daughter.role),
        (shape, daughter.role, daughter.cat),
        (shape, daughter.role, daughter.key),
    ]


class Selection:
    """Scores are log factors."""

    def __init__(self, examples: Examples, patterns: Patterns, lexicon: Lexicon) -> None:
        self._usual_category = lru_cache(maxsize=1 << 14)(lexicon.usual_category)
        heads = examples.heads
        uses = examples.counted(examples.key[heads], examples.frame[heads], examples.cat[heads])
        self._categories = {use[:2]: use[2] for use, _ in reversed(uses.most_common())}
        phrases = np.setdiff1d(examples.phrases, examples.sets)
        owners = examples.owner[phrases]
        is_first = examples.first[owners] == phrases
        stands_for = np.where(is_first, owners, phrases)
        shapes, force = patterns.shapes[stands_for], examples.setting.force[stands_for]
        setting = rows(examples.setting, phrases)
        is_later = examples.is_conjunct[phrases] & ~is_first
        markers = np.flatnonzero(examples.is_named & ~examples.has_form)
        governors = examples.owner[stands_for]
        selector = Selector(
            np.where(is_later, patterns.shapes[examples.first[owners]], setting.function),
            np.where(is_later, setting.function, setting.frame),
            np.where(is_later, 0, setting.governor),
            np.isin(governors, examples.top[markers]) & ~is_later & (governors != stands_for),
            setting.function == examples.names[ROOT],
            setting.key,
        )
        self._count(examples, shapes, force, selector.function)
        self._with_marker: dict[str, Counter[int]] = defaultdict(Counter)
        marked = examples.counted(examples.word[markers], patterns.shapes[examples.top[markers]])
        for (word, shape), count in marked.items():
            self._with_marker[word][examples.names[shape]] = count
        # Shapes are rivals if they say the same atoms.
        said = patterns.said[phrases], patterns.said[stands_for], force
        groups = examples.numbered(lambda *each: each, *said)
        rivals = _within_function(Rivals.of(groups, shapes), groups, selector.function)
        self._fit(examples, phrases, rivals, force[rivals.case], rows(selector, rivals.case))
        self._names, self.by_function = examples.names, cache(self._by_function)
        self.by_marker = lru_cache(maxsize=1 << 12)(self._by_marker)
        self._by_daughter = lru_cache(maxsize=1 << 15)(self._find_by_daughter)

    def _category(self, lemma: str, frame: Any) -> str:
        """A governor's, which may depend on its frame: *need* is a modal in *need not go*."""
        return self._categories.get((lemma, frame)) or self._usual_category(lemma)

    def _count(self, examples: Examples, shapes: Array, force: Array, function: Array) -> None:
        """A phrase is an example under any clause type, and again under its own if it has one."""
        typed = np.flatnonzero(force)
        cases = np.append(np.arange(len(force)), typed)
        forces = np.append(np.full(len(force), examples.names[ANY]), force[typed])
        self._shapes: dict[tuple, Counter[int]] = defaultdict(Counter)
        """By clause type, and by clause type and function."""
        counts = examples.counted(forces, function[cases], shapes[cases])
        for (force_name, function_name, shape), count in counts.items():
            self._shapes[force_name,][examples.names[shape]] += count
            self._shapes[force_name, examples.names[function_name]][examples.names[shape]] = count

    def _fit(
        self, examples: Examples, phrases: Array, rivals: Rivals, force: Array, selector: Selector
    ) -> None:
        # Each row of the rivals is repeated for each daughter of its phrase.
        daughters = examples.daughters[np.argsort(examples.owner[examples.daughters])]
        owners, mothers = examples.owner[daughters], phrases[rivals.case]
        start, end = (owners.searchsorted(mothers, side) for side in ("left", "right"))
        row = np.repeat(np.arange(len(mothers)), end - start)
        chosen = daughters[start[row] + np.arange(len(row)) - row.searchsorted(row)]
        daughter = rows(Daughter(examples.role, examples.setting.cat, examples.setting.key), chosen)

        known = examples.known()
        governor_cat = examples.numbered(
            lambda n, frame: self._category(known[n], known[frame]),
            selector.governor,
            selector.frame,
        )
        own = _contexts(rivals.outcome, force, selector, governor_cat)
        below = _daughter_contexts(rivals.outcome[row], force[row], selector.is_root[row], daughter)
        repeated = [(row, each) for each in below]
        self._weights = Weights.for_rivals(own, rivals, examples.names, repeated)
        self._own = len(own)

    def _by_function(self, shape: int, force: str, function: str | int) -> float:
        number = function if isinstance(function, int) else self._names.get(function)
        return self._lift(shape, force or ANY, self._shapes.get((force or ANY, number)))

    def _by_marker(self, shape: int, word: str) -> float:
        return self._lift(shape, ANY, self._with_marker.get(word))

    def _lift(self, shape: int, force: str, seen: Counter[int] | None) -> float:
        """Over the shape's share of all the phrases with a clause type."""
        everywhere = self._shapes[force,]
        return lift(seen, shape, everywhere[shape] / max(everywhere.total(), 1), DOUBT)

    def by_rest(self, shape: int, force: str, selector: Selector, below: list[Daughter]) -> float:
        """What the governor, the lemma and the daughters add to the function."""
        governor_cat = self._category(selector.governor, selector.frame)
        own = self._weights.total(_contexts(shape, force, selector, governor_cat))
        return own + sum([self._by_daughter(shape, force, selector.is_root, d) for d in below])

    def _find_by_daughter(self, shape: int, force: str, is_root: bool, daughter: Daughter) -> float:
        return self._weights.total(_daughter_contexts(shape, force, is_root, daughter), self._own)


def _within_function(rivals: Rivals, groups: Array, functions: Array) -> Rivals:
    """With priors that know each case's function, as `Selection.by_function` does."""
    keys = hashed((groups[rivals.case], functions[rivals.case], rivals.outcome), len(rivals.case))
    alike = np.unique(keys, return_inverse=True)[1]
    counts = np.bincount(alike, rivals.is_chosen)[alike]
    return rivals._replace(prior=np.log(counts + DOUBT * rivals.chances(np.zeros(len(keys)))))
